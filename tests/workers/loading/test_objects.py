"""Classes from a script or a notebook, and plug-ins."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from workers.loading.submitted import WITH_DATA, favours, turns_of, utils_for, write

import uno_sim
from uno_sim.cli import cli
from uno_sim.workers.loading.find import find

# A notebook runs its cells in a `__main__` that has no file, as `python -` does.
CELLS = """
import json, os, uno_sim, utils

COLOUR, PARENT = 0, os.getpid()

class Mine(uno_sim.Strategy):
    def score(self, view, card):
        assert os.getpid() != PARENT
        return utils.worth(card) if COLOUR is None else card.colour == COLOUR

for COLOUR in (0, 1, None):
    experiment = {"players": [Mine], "seats": 3, "games": 150}
    results = uno_sim.run(experiment, jobs=2, report=False)
    print(json.dumps(results.games["turns"].tolist()))
"""


def test_a_class_from_a_cell_reaches_the_workers_as_it_is_now(tmp_path):
    write(tmp_path, {"utils.py": utils_for(2)})
    ran = subprocess.run(
        [sys.executable, "-"], input=CELLS, cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    played = list(map(json.loads, ran.stdout.splitlines()))
    assert played == [favours(colour, games=150) for colour in range(3)]


def cell(source):
    scope = {"__name__": "a_cell"}
    exec(source.replace("\n    ", "\n"), scope)
    return scope["Mine"]


def test_a_class_is_the_same_until_it_or_its_data_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"colour.txt": "1"})
    mine = cell(WITH_DATA)
    first = find(mine).fingerprint
    assert turns_of(mine) == favours(1)
    assert find(mine).fingerprint == find(cell(WITH_DATA)).fingerprint == first
    assert find(cell(WITH_DATA.replace("==", "!="))).fingerprint != first
    write(tmp_path, {"colour.txt": "2"})
    assert find(mine).fingerprint != first
    assert turns_of(mine) == favours(2)


def test_a_library_that_a_class_uses_counts_by_its_name_alone(monkeypatch):
    import pandas as pd

    class Mine(uno_sim.Strategy):
        def score(self, view, card):
            return pd.concat([pd.Series([card.points])]).sum()

    before = find(Mine).fingerprint
    monkeypatch.setattr(pd.Series, "sum", lambda self: 0)
    assert find(Mine).fingerprint == before


def test_a_built_in_class_is_the_built_in():
    found = find(find("hold_wilds").load()(challenge=0.5))
    assert (found.reference, found.params) == ("hold_wilds", {"challenge": 0.5})


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package as pip leaves it."""
    entry_points = """
        [uno_sim.strategies]
        green-lover = club_bots.green:Mine
        broken = club_bots.absent:Mine
        random = club_bots.green:Mine
        [uno_sim.house_rules]
        slap = uno_sim.shipped_experiments.house_rules.slap:Slap
    """
    files = {
        "club_bots/__init__.py": "",
        "club_bots/green.py": WITH_DATA.replace("):\n", '):\n        """Likes green."""\n', 1),
        "club_bots/colour.txt": "2",
        "club_bots-1.0.dist-info/METADATA": "Name: club-bots\nVersion: 1.0\n",
        "club_bots-1.0.dist-info/entry_points.txt": entry_points,
    }
    write(tmp_path, files)
    monkeypatch.syspath_prepend(tmp_path)
    yield tmp_path
    for name in ("club_bots", "club_bots.green"):
        sys.modules.pop(name, None)


def test_a_plug_in_is_named_like_a_built_in(installed):
    assert turns_of("green-lover") == favours(2)
    before = find("green-lover").fingerprint
    write(installed, {"club_bots/colour.txt": "3"})
    assert find("green-lover").fingerprint != before
    assert turns_of("green-lover") == favours(3)
    assert find("random").load().__module__ == "uno_sim.strategies.random"
    with pytest.raises(uno_sim.InputError, match="Did you mean 'green-lover'"):
        find("green-lovr")


def test_a_house_rule_can_be_a_plug_in(installed):
    rules = {"house_rules": [{"rule": "slap", "params": {"cards": 0}, "compiled": False}]}
    assert turns_of("random", rules=rules) == turns_of("random")
    assert turns_of("random", rules=rules, vary={"slap.cards": [2]}) != turns_of("random")
    with pytest.raises(uno_sim.InputError, match="there is no strategy 'slap'"):
        find("slap")


def test_a_broken_plug_in_spoils_only_itself(installed):
    with pytest.raises(uno_sim.InputError, match="the plug-in broken fails to load"):
        find("broken")
    listed = CliRunner().invoke(cli, ["strategies"])
    assert listed.exit_code == 0
    assert "green-lover  Likes green." in listed.stdout
    assert "broken" in listed.stderr
