"""Work that version 0.1.0 began goes on, unless a correction could have changed its games."""

import json
import shutil

import pytest

import uno_sim
from uno_sim.files import write_files

QUICK = {"jobs": 1, "quiet": True, "report": False}
TOUCHED, UNTOUCHED = {"preset": "official", "edition": "swap_hands"}, {"preset": "official"}


def train(out, rules, more=False):
    return uno_sim.train(against="random", rules=rules, games=3 if more else 2, out=out, **QUICK)


def tune(out, rules, more=False):
    keys = {"search": "bearable", "games": 10, "population": 4, "final_games": 10, "rules": rules}
    return uno_sim.tune("defender", generations=2 if more else 1, out=out, **keys, **QUICK)


def design(out, rules, more=False):
    if more:  # as if it had been stopped after its first round
        stored = json.loads((out / "search.checkpoint").read_bytes())
        del stored["rounds"][1:]
        write_files(out, {"search.checkpoint": json.dumps(stored).encode()})
    file = {"players": ["random", "random"], "rules": rules, "goal": {"minimise": "turns"}}
    return uno_sim.design(
        file | {"vary": {"hand_size": range(2, 22)}}, games=2000, out=out, **QUICK
    )


def adapt(out, rules, more=False):
    if more:  # as if it had been stopped after its first policy
        shutil.rmtree(out / "policies/2", ignore_errors=True)
    file = {"players": ["champion_1", "random"], "rules": rules, "vary": {"hand_size": [2, 3]}}
    return uno_sim.adapt(file, games=4, training=2, out=out, **QUICK)


def begun_by_the_release(command, out, rules, monkeypatch):
    with monkeypatch.context() as release:
        release.setattr(uno_sim, "__version__", "0.1.0")
        command(out, rules)


@pytest.mark.parametrize("command", [train, tune, design, adapt])
def test_where_a_correction_could_apply_it_opens_but_adds_no_games(tmp_path, monkeypatch, command):
    begun_by_the_release(command, tmp_path, TOUCHED, monkeypatch)
    command(tmp_path, TOUCHED)
    for _ in range(2):  # a refusal leaves the checkpoint as it was
        with pytest.raises(uno_sim.InputError, match=r"begun in uno-sim 0\.1\.0.*Swap Hands"):
            command(tmp_path, TOUCHED, more=True)


@pytest.mark.parametrize("command", [train, tune, design])
def test_elsewhere_it_goes_on(tmp_path, monkeypatch, command):
    begun_by_the_release(command, tmp_path, UNTOUCHED, monkeypatch)
    command(tmp_path, UNTOUCHED, more=True)
    (checkpoint,) = tmp_path.glob("*.checkpoint")
    assert f'"uno_sim": "{uno_sim.__version__}"'.encode() in checkpoint.read_bytes()
