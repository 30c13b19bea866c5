"""A folder with other decks, outcomes, handicaps and house rules opens, replays and goes on."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from runner.helpers import files_in, tables_in

import uno_sim

QUIETLY = {"quiet": True, "report": False, "jobs": 1}
FILE = """\
games: 24
players: [{strategy: hold_wilds, extra_cards: 2}, {strategy: random, extra_cards: -1}]
seats: 4
rules:
  max_turns: 200
  cards:
    draw_three: {copies: 1, draw: 3}
    7: {swap: true}
  house_rules: [{rule: kind.py, params: {limit: 6}}]
across:
  table:
    pairs: {partners: true, mercy: 12, open_hands: partner}
    to the last: {play_on: true, edition: shuffle_hands}
    no mercy: {preset: no_mercy}
vary:
  cards.draw_three.copies: [1, 0]
  kind.limit: [6, 9]
"""
KIND = """\
from uno_sim import ATTACKS, HouseRule


class Kind(HouseRule):
    limit: int = 7

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < self.limit
"""


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """A project's folder, and what its run returned."""
    home = tmp_path_factory.mktemp("project")
    (home / "ours.yaml").write_text(FILE)
    (home / "kind.py").write_text(KIND)
    return home, uno_sim.run(home / "ours.yaml", out=home / "results/ours", **QUIETLY)


@pytest.fixture(autouse=True)
def in_a_copy_elsewhere(played, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(played[0], tmp_path / "moved"))


@pytest.mark.parametrize("lost", [None, "*.csv", "chunks/*"])
def test_it_opens_whole_from_its_tables_or_its_sums(played, lost):
    for file in Path("results/ours").glob(lost) if lost else ():
        file.unlink()
    loaded = uno_sim.load("ours.yaml")
    for name, table in played[1].frames().items():
        pd.testing.assert_frame_equal(getattr(loaded, name), table)
    assert "knock_outs_mean" in loaded.summary
    assert loaded.players.place_mean.notna().equals(loaded.players.table == "to the last")


@pytest.mark.filterwarnings("error")
def test_it_replays_as_the_same_games():
    results = uno_sim.load("results/ours")
    games = results.games
    assert games.query("table == 'pairs'").eval("won_0 == won_2 != won_1").all()
    assert games.place_0.notna().equals((games.table == "to the last") & games.winner.notna())
    events = results.events(games.iloc[::8])
    assert {"red draw three", "wild draw ten", "shuffle hands"} <= set(events.card)
    assert set(events.house_rule.dropna()) == {"kind"}
    assert results.replay("longest").same


def test_it_goes_on_to_the_tables_of_an_unbroken_run_from_its_manifest():
    chunks = files_in(Path("results/ours"), "chunks/*")
    unbroken = uno_sim.run("results/ours/manifest.json", games=48, out="unbroken", **QUIETLY)
    assert uno_sim.run("ours.yaml", games=48, **QUIETLY).folder == Path("results/ours")
    assert tables_in(Path("results/ours")) == tables_in(unbroken.folder)
    assert chunks.items() <= files_in(Path("results/ours"), "chunks/*").items()


@pytest.mark.parametrize(
    ("file", "old", "new", "difference"),
    [
        ("kind.py", "< self", "<= self", "the house rule kind has changed"),
        ("ours.yaml", "draw: 3", "draw: 5", "draw_three.draw was 3 and is now 5"),
        ("ours.yaml", "extra_cards: 2", "extra_cards: 1", "extra_cards was 2 and is now 1"),
        ("ours.yaml", "mercy: 12", "mercy: 13", "mercy was 12 and is now 13"),
    ],
)
def test_a_change_makes_another_experiment(file, old, new, difference):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    with pytest.raises(uno_sim.InputError, match=difference):
        uno_sim.run("ours.yaml", out="results/ours", **QUIETLY)
