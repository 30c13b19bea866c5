"""The words follow from the numbers: real tables, with effects put in by hand."""

import copy

import pytest
from report.runs import PLAYERS, odd

import uno_sim
from uno_sim.report.model import ReportData
from uno_sim.report.text.findings import findings

TURNS = 50
RATE = 0.25


@pytest.fixture(scope="module")
def played():
    keys = {"vary": {"stacking": ["none", "same"]}, "across": {"seats": [2, 4]}}
    return uno_sim.simulate(PLAYERS, games=1000, jobs=1, **keys)


def said(played, **changes):
    """Each change is (estimate, margin, p_holm) for each setting; all else is surely nothing."""
    results = copy.copy(played)
    effects = results.effects = played.effects.assign(estimate=0.0, low=0.0, high=0.0, p_holm=1.0)
    effects["baseline"] = effects.figure.map(lambda name: RATE if name == "win_rate" else TURNS)
    for figure, settings in changes.items():
        for seats, (value, margin, p) in zip((2, 4), settings, strict=True):
            rows = (effects.figure == figure) & (effects.seats == seats)
            ends = value, value - margin, value + margin, p
            effects.loc[rows, ["estimate", "low", "high", "p_holm"]] = ends
    (sentence,) = findings(ReportData(results)).main
    return sentence


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ([(-5, 1, 0.01), (-10, 1, 0.01)], "a game has 10% to 20% fewer turns and no change that"),
        ([(2, 1, 0.01), (2, 1, 0.01)], "a game has 4.0% more turns and"),
        ([(-2, 1, 0.01), (3, 1, 0.01)], "from 4.0% fewer to 6.0% more turns"),
        ([(-5, 1, 0.01), (-20, 1, 0.05)], "10% fewer turns (clear in 1 of 2 settings)"),
        ([(0.2, 0.1, 0.001), (0.2, 0.1, 0.001)], "0.4% more turns (too little to matter)"),
        ([(0.1, 0.2, 0.9), (0, 0.2, 1)], "no change that matters in turns or cards played"),
        ([(9, 1, 0.06), (0, 1, 1)], "no clear change in turns"),
    ],
)
def test_a_change_in_length(played, turns, words):
    sentence = said(played, turns=turns)
    assert sentence.startswith("With stacking, ")
    assert words in sentence
    assert sentence.endswith("too short to tell more.") == ("no clear" in words)


def test_a_change_in_a_rate_is_in_points(played):
    sentence = said(played, win_rate=[(0.02, 0.005, 0.01), (0.035, 0.005, 0.01)])
    assert sentence.endswith("the win rate of hold_wilds is 2.0 to 3.5 points higher.")


def test_nothing_clear_claims_nothing(played):
    vague = [(3, 9, 0.5)] * 2
    sentence = said(played, turns=vague, cards_played=vague, win_rate=[(0.1, 0.2, 0.5)] * 2)
    assert sentence == "With stacking, the run is too short to tell whether length or wins change."


def test_many_changes_are_told_by_the_largest():
    results = uno_sim.simulate(PLAYERS, games=400, vary={"hand_size": [7, 3, 5, 9, 11, 20]}, jobs=1)
    turns = results.summary.set_index("hand_size").turns_mean
    fall, rise = (abs(100 * (turns[size] / turns[7] - 1)) for size in (3, 20))
    assert findings(ReportData(results)).main[0] == (
        f"Turns a game: the largest fall is {fall:.0f}%, with hand size = 3; "
        f"the largest rise is {rise:.0f}%, with hand size = 20."
    )


def test_one_variant_is_described():
    results = odd("one variant")
    length, skill = findings(ReportData(results)).main
    assert length.startswith(f"A game has {results.summary.turns_mean[0]:.1f} turns")
    assert f"is {results.players.win_rate.max():.1%} ±" in skill
    assert "fair share of 25.0%" in skill


def test_warnings_come_only_where_they_are_due():
    def warnings(name):
        return " ".join(findings(ReportData(odd(name))).warnings)

    assert warnings("one variant") == ""
    assert "too short to tell much" in warnings("ten games")
    assert "too few games for intervals" in warnings("one game")
    unfinished = odd("unfinished").summary.unfinished.sum()
    assert f"{unfinished} games hit max_turns" in warnings("unfinished")


def test_a_tournament_names_its_leader():
    assert (
        findings(ReportData(odd("tournament"))).main[0].startswith("The strongest is hold_wilds, ")
    )


def test_only_parameters_that_are_not_the_default_are_mentioned():
    bold = {"strategy": "random", "params": {"challenge": 0.5}}
    text = repr(uno_sim.simulate([bold, {"strategy": "hold_wilds", "name": "x"}], games=2, jobs=1))
    assert "random (challenge 0.5) and x (hold_wilds)." in text


def test_seats_that_tie_are_not_given_a_range():
    results = uno_sim.simulate(PLAYERS, games=10, rules={"max_turns": 2}, jobs=1)
    assert "Every seat won equally often." in repr(results)
