"""A fingerprint follows the user's code and a built-in's version, and nothing else of ours."""

import json
import sys
from pathlib import Path

import pytest

import uno_sim
from uno_sim.players.api.parameters import Parameter
from uno_sim.strategies.high_first import HighFirst
from uno_sim.workers.loading import installed
from uno_sim.workers.loading.find import find
from uno_sim.workers.loading.references import named

RELEASED = json.loads((Path(__file__).parents[2] / "formats/1/digests.json").read_bytes())

CELL = """
import uno_sim
from uno_sim import WILDS, Card, Position, memory
from uno_sim.strategies.high_first import HighFirst

FAVOURITE, HELPER = Card("red 5"), HighFirst(challenge=0.5)

class Base(HighFirst):
    @classmethod
    def bonus(cls):
        return 3

class Mine(Base):
    compiled = False
    risk: float = 0.25
    seen = memory(0)

    def score(self, view, card):
        Position.from_view(view).choice_of(HELPER)
        return Mine.bonus() * (card in WILDS | uno_sim.SKIPS) + (card == FAVOURITE)
"""


def fingerprint_of(source):
    scope = {"__name__": "a_cell"}
    exec(source, scope)
    return find(scope["Mine"]).fingerprint


def test_the_built_ins_have_the_fingerprints_that_users_folders_hold():
    for name, released in RELEASED["built_ins"].items():
        assert find(name).fingerprint == released["hash"], name


def test_every_built_in_has_a_version():
    for name in installed.built_in_names():
        assert sys.modules[find(name).module].VERSION >= 1


def test_a_new_version_is_another_strategy_and_so_are_its_subclasses(monkeypatch):
    before = find("high_first").fingerprint, fingerprint_of(CELL)
    monkeypatch.setattr(sys.modules[HighFirst.__module__], "VERSION", 2)
    assert not {find("high_first").fingerprint, fingerprint_of(CELL)} & set(before)


def test_a_built_ins_data_still_counts(monkeypatch):
    before, uncached = find("learned").fingerprint, installed._versioned_fingerprint.__wrapped__
    monkeypatch.setattr(installed, "_versioned_fingerprint", uncached)
    monkeypatch.setattr("uno_sim.workers.loading.bundle.read_file", lambda path: b"other weights")
    assert find("learned").fingerprint != before


def test_a_users_own_version_keeps_its_meaning():
    class Dated:
        version = "spring"

    class Mine(HighFirst, Dated):
        pass

    assert Mine.version == "spring"
    source = CELL.replace("risk: float", "version = 1\n    risk: float")
    assert fingerprint_of(source) != fingerprint_of(source.replace("return 3", "return 4"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("return 3", "return 4"),
        ("red 5", "red 6"),
        ("challenge=0.5", "challenge=0.6"),
        ("0.25", "0.5"),
        ("memory(0)", "0"),
        ("SKIPS", "REVERSES"),
        ("class Base(HighFirst)", "class Base(uno_sim.Strategy)"),
    ],
)
def test_an_edit_to_a_class_changes_its_fingerprint(old, new):
    assert fingerprint_of(CELL.replace(old, new)) != fingerprint_of(CELL)


def test_changes_to_our_own_code_do_not(monkeypatch):
    def fingerprints():
        return fingerprint_of(CELL), named(HighFirst(challenge=0.5), find).fingerprint

    before = fingerprints()
    monkeypatch.setattr(uno_sim.Strategy, "new_decision", lambda self, view: 0, raising=False)
    monkeypatch.setattr(HighFirst, "lay", lambda self, view: view.playable)
    monkeypatch.setitem(HighFirst._parameters, "new", Parameter(1, type=int))
    monkeypatch.setattr(uno_sim.Position, "__module__", "uno_sim.renamed")
    monkeypatch.setattr(uno_sim.Position, "choice_of", lambda self, strategy: None)
    assert fingerprints() == before
