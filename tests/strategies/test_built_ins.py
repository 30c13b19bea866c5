"""What holds for every built-in, found by listing them."""

import pytest
from built_ins import EVERY_BUILT_IN
from click.testing import CliRunner

import uno_sim
from uno_sim.cli import cli
from uno_sim.workers.loading.find import find
from uno_sim.workers.loading.installed import built_in_names

CEILING = {"preset": "official", "opening": "number", "draw_four": "free"}
SMALL = {"search": {"budget": 4}}


@pytest.mark.parametrize("name", EVERY_BUILT_IN)
def test_it_passes_the_check(name):
    checked = uno_sim.check({"strategy": name, "params": SMALL.get(name, {})}, games=24)
    assert checked, checked


def test_each_is_listed_with_how_it_plays():
    listed = " ".join(CliRunner().invoke(cli, ["strategies"]).stdout.split())
    for name in built_in_names():
        assert f"{name} {find(name).load().__doc__.splitlines()[0]}" in listed
    in_full = CliRunner().invoke(cli, ["strategies", "random"]).stdout
    assert "challenge  float from 0 to 1; default 0" in in_full


def test_no_two_play_alike():
    names = [name for name in built_in_names() if name not in SMALL]
    vary = {"who": {name: {"players": [name]} for name in names}}
    games = uno_sim.simulate(vary=vary, seats=3, games=600, seating="fixed", jobs=1).games
    lengths = games.pivot(index="block", columns="who", values="turns")
    for first in names:
        agreement = lengths.drop(columns=first).eq(lengths[first], axis=0).mean()
        assert agreement.max() < 0.5, (first, agreement.idxmax())


@pytest.mark.parametrize(
    ("name", "seats", "to_beat"), [("heuristic", 2, 0.64), ("tuned", 2, 0.688), ("tuned", 6, 0.242)]
)
def test_it_beats_the_published_figure_against_random(name, seats, to_beat):
    games = 20_000 * seats
    results = uno_sim.simulate([name, "random"], seats=seats, games=games, rules=CEILING, jobs=1)
    assert results.players["low"].iloc[0] > to_beat


@pytest.mark.parametrize("preset", ["baratov", "official"])
def test_tuned_beats_heuristic(preset):
    found = uno_sim.compare("tuned", "heuristic", seats=4, rules=preset, jobs=1, quiet=True)
    assert found.stronger == "tuned"


def test_the_match_player_is_better_in_a_match_for_minding_the_score():
    from uno_sim.strategies.match_player import MatchPlayer

    found = uno_sim.compare(MatchPlayer, MatchPlayer(danger=0), seats=4, matches=200_000, jobs=1)
    assert found.verdict == "first"
