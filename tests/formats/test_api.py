"""Programs written against the first release keep working: griffe compares the two APIs."""

import json
from pathlib import Path

import pytest
from formats.public_api import breakages, describe_api

import uno_sim

RELEASED = json.loads((Path(__file__).parent / "1/api.json").read_bytes())


def test_nothing_that_the_release_offered_is_broken():
    assert breakages(RELEASED, describe_api()) == []


@pytest.mark.parametrize(
    ("owner", "name", "changed", "said"),
    [
        (uno_sim, "load", lambda folder: None, "uno_sim.load: Parameter was removed"),
        (uno_sim, "load", lambda path, mode: None, "uno_sim.load: Parameter was added as required"),
        (uno_sim, "WILD", 99, "uno_sim.WILD: Value was changed"),
        (uno_sim, "__all__", [], "uno_sim.simulate: Public object was removed"),
        (uno_sim.Results, "replay", lambda self, game, *, seat=0, debug=False: None, "default"),
    ],
)
def test_a_break_is_found(monkeypatch, owner, name, changed, said):
    monkeypatch.setattr(owner, name, changed)
    assert any(said in each for each in breakages(RELEASED, describe_api()))


def test_a_new_optional_argument_is_no_break(monkeypatch):
    monkeypatch.setattr(uno_sim, "load", lambda path, *, lazily=False: None)
    assert not [each for each in breakages(RELEASED, describe_api()) if "uno_sim.load" in each]
