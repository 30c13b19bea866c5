"""Keeps the games of version 0.1.0 apart from those that a later correction has changed.

Each correction touches few tables, so the engine's version, which would lock every folder, was not
raised. Where one could apply, the stored games are played again, and only a difference is refused.
"""

from collections.abc import Iterable
from pathlib import Path

from uno_sim.aggregate.totals import Chunk
from uno_sim.editions import EXTRA_WILDS
from uno_sim.engine.rulebook import dormant_options
from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment
from uno_sim.rules import Rules
from uno_sim.runner.guard import first_changed
from uno_sim.storage.chunks import FolderStore
from uno_sim.storage.manifest import Manifest
from uno_sim.strategies._sensible import FAR_FROM_MERCY
from uno_sim.workers.pool import Workers

_UNCORRECTED = "0.1.0"


def correction_to(manifest: Manifest, rules: Rules, seats: int) -> str:
    """The correction that could have changed a folder's games under these rules, if any."""
    if manifest["versions"].get("uno_sim") != _UNCORRECTED:
        return ""
    if rules.opening == "official" and any(each.name in EXTRA_WILDS for each in rules.deck.types):
        return "a blank, Swap Hands or Shuffle Hands card that is turned up now opens the game"
    if rules.house_rules:
        return (
            "a house rule no longer changes what the players infer, or how the seats are numbered"
            " while it acts"
        )
    if dormant_options(rules, seats) or rules.mercy > FAR_FROM_MERCY:
        return "the built-in strategies no longer play to an option that does not come into play"
    return ""


def corrected(what: str, correction: str, consequence: str) -> InputError:
    return InputError(
        f"{what} came out otherwise in uno-sim {_UNCORRECTED}, which played them, because"
        f" {correction}. {consequence} The stored tables and the report still open. For today's"
        " games, run the experiment again with another --out."
    )


def check_corrected_games(
    manifest: Manifest,
    experiment: Experiment,
    store: FolderStore,
    chunks: Iterable[Chunk],
    workers: Workers,
    folder: Path,
) -> None:
    """Plays every chunk again that a correction could touch, and refuses if one has changed."""
    corrections = [
        max(correction_to(manifest, each.rules, setting.seats) for each in setting.variants)
        for setting in experiment.settings
    ]
    doubtful = sorted(chunk for chunk in chunks if corrections[chunk.setting])
    if doubtful and (changed := first_changed(experiment, store, doubtful, workers)):
        what = f"Games stored in {folder}"
        raise corrected(what, corrections[changed.setting], "So this run cannot go on from them.")
