"""Whatever an experiment sets, its manifest reads back as the same experiment."""

import json
from dataclasses import fields
from pathlib import Path

import pytest
from runner.helpers import write_strategy

from uno_sim.experiment.config.read import TOP_KEYS, read_experiment
from uno_sim.experiment.model import Plan
from uno_sim.results.storage.identity import differences
from uno_sim.results.storage.manifest import new_manifest, read_manifest, write_manifest
from uno_sim.results.storage.reload import read_to_run, recipe
from uno_sim.rules.options import OPTIONS, TRAITS

BASE = {"players": [{"strategy": "high_first", "name": "bold"}, "random"], "seats": 4}
BOT = """
from uno_sim import Strategy, parameter

class Bot(Strategy):
    risk: float = 1
    word: str = "007"
    reflex: float = 2
    extra_cards: int = 3
    policy: str = parameter("random", strategy=True)

    def score(self, view, card):
        return 0
"""
RULE = """
from uno_sim import HouseRule

class Rule(HouseRule):
    limit: float = 5

    def after_lay(self, table, card):
        pass
"""
TOP = {
    "name": ["Ёж 007", "1e3"],
    "description": ["yes", "two\nlines: here"],
    "seed": [2**63 - 1],
    "seating": ["circle", "fixed"],
    "keep_games": [False],
    "fun_figures": [True],
    "time_limit": [1, 0.25],
    "on_error": ["fail"],
    "headline": ["turns", ["bold.win_rate", "turns"]],
    "seconds": [True, False, {"turn": 4}, {"game": 0, "scale_to_minutes": 12}],
    "precision": [{"turns": 1, "win_rate": "1%"}, {"turns": 1e-300}],
    "goal": [{"fair": True, "at_most": {"turns": 45}}, {"maximise": "bold.win_rate"}],
    "games": [10**9],
    "matches": [7],
    "rules": ["no_mercy", {"house_rules": ["rule.py"]}, {"cards.skip.copies": 3}],
    "players": [["bots/bot.py", {"strategy": "bots/bot.py", "params": {"policy": "other.py"}}]],
    "entrants": [["bots/*.py", "random", "other.py"]],
    "seats": [[2, 3]],
    "across": [
        {"seats": {"small": 2, "large": 6}},
        {"Partners": {"no": {}, "on": {"partners": 1}}},
    ],
    "vary": [
        {"players": [["random"], ["bots/bot.py", "random"]]},
        {"house_rules": [[], ["rule.py"]], "rule.limit": [1, 2.5]},
        {"Mercy": {"low": 20, "none": 0}},
        {"mine": {"007": {}, "1e3": {"decks": 2}, "true": {"bold.challenge": 1}}},
    ],
}
OWN = {"players": ["bots/bot.py", "random"]}


def distinct(samples):
    return list({json.dumps(each): each for each in samples}.values())


def cases():
    for key, values in TOP.items():
        yield from ({key: value} for value in values)
    for key, option in (OPTIONS | TRAITS).items():
        values = distinct(option.samples)
        yield from ({key: v} if key in TRAITS else {"rules": {key: v}} for v in values)
        if values:
            yield {"vary": {key: values}}
        if key in TRAITS:
            yield {"vary": {f"bold.{key}": values}}
    for name in ("risk", "reflex", "params.reflex", "extra_cards", "word"):
        yield OWN | {"vary": {f"bot.{name}": [1, 0]}}
    yield OWN | {"vary": {"bot.policy": ["heuristic", "other.py"]}}
    yield {"seconds": {"scale_to_minutes": 9, "scale_at": {"seats": 3}}, "seats": [2, 3]}
    yield {"entrants": ["random", "high_first", "broken.py"], "on_error": "disqualify"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write_strategy(tmp_path / "project/other.py", "pass")
    monkeypatch.chdir(tmp_path / "project")
    Path("bots").mkdir()
    for name, text in {"bots/bot.py": BOT, "rule.py": RULE, "broken.py": "1 / 0"}.items():
        Path(name).write_text(text)


def read(keys):
    keys = BASE | keys
    if "entrants" in keys:
        del keys["players"]
    if "seats" in keys.get("across", ()):
        del keys["seats"]
    return read_experiment(keys, tournament=None)


def seated(experiment):
    return [
        (s.seats, v.labels, v.rules, [(p.name, p.traits, p.fingerprint) for p in v.players])
        for s in experiment.settings
        for v in s.variants
    ]


def test_every_key_has_a_case():
    assert {*TOP, *TRAITS} == {*TOP_KEYS}


@pytest.mark.parametrize("keys", list(cases()), ids=lambda keys: json.dumps(keys)[:70])
def test_a_manifest_reads_back_as_the_same_experiment(keys):
    experiment = read(keys)
    write_manifest(Path("out"), new_manifest(experiment, {}, Path("out")))
    stored, again = read_manifest(Path("out")), read_to_run("out", {})
    assert differences(stored, new_manifest(again, {})) == []
    assert seated(again) == seated(experiment)
    plan = Plan.from_json(stored)
    for name in {each.name for each in fields(Plan)} - {"settings", "resolved", "figures"}:
        assert getattr(plan, name) == getattr(again, name) == getattr(experiment, name), name
    assert json.loads(json.dumps(plan.as_json())).items() <= stored.items()


@pytest.mark.parametrize(
    ("keys", "files"),
    [
        ({}, []),
        (OWN, ["bot.py"]),
        (OWN | {"rules": {"house_rules": ["rule.py"]}}, ["bots/bot.py", "rule.py"]),
        (OWN | {"vary": {"bot.policy": ["heuristic", "other.py"]}}, ["bots/bot.py", "other.py"]),
    ],
)
def test_a_recipe_runs_beside_its_files_on_another_machine(tmp_path, keys, files):
    stored = new_manifest(read(keys), {})
    found = recipe(stored)
    assert sorted(found.files) == files
    assert str(tmp_path) not in found.text
    for name in found.files:
        (copy := tmp_path / "friend" / name).parent.mkdir(parents=True, exist_ok=True)
        next(Path().rglob(name)).rename(copy)
    (tmp_path / "friend").mkdir(exist_ok=True)
    (file := tmp_path / "friend/experiment.yaml").write_text(found.text, encoding="utf-8")
    assert differences(stored, new_manifest(read_experiment(file), {})) == []
