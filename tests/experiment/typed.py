"""Reading experiments from text, as a user's file would be."""

import textwrap

import pytest

from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment

PLAYERS = "players: [{strategy: high_first, name: bold}, random]\n"


def read(folder, text, overrides=None, *, name="file.yaml"):
    """Text that names no players gets `PLAYERS` as its last line."""
    if isinstance(text, str):
        text = textwrap.dedent(text).strip("\n") + "\n"
        has_players = any(key in text.lower() for key in ("players", "entrants"))
        text = (text if has_players else text + PLAYERS).encode()
    (folder / name).write_bytes(text)
    return read_experiment(folder / name, overrides, tournament=None)


def refusal(folder, text, overrides=None):
    with pytest.raises(InputError) as caught:
        read(folder, text, overrides)
    return str(caught.value).replace(f"{folder / 'file.yaml'}, ", "")


def variants(experiment):
    return [variant for setting in experiment.settings for variant in setting.variants]
