"""The words follow from the numbers: real tables, with effects put in by hand."""

import copy
import re
from statistics import NormalDist

import numpy as np
import pytest
from report.runs import PLAYERS, odd

import uno_sim
from uno_sim.report.model import Effect, Estimate, Measure, ReportData
from uno_sim.report.text.findings import findings
from uno_sim.report.verdicts import enough_games

SEATS, DECKS = [2, 3, 4, 6, 10], [1, 4]
BASELINES = {"turns": 100, "win_rate": 0.25}  # so a change in turns is in per cent as it stands


@pytest.fixture(scope="module")
def played():
    keys = {"vary": {"stacking": ["none", "same"]}, "across": {"seats": SEATS, "decks": DECKS}}
    return uno_sim.simulate(PLAYERS, games=1000, jobs=1, **keys)


def with_effects(played, **changes):
    """Each change is the estimates, by seats and then decks, and their margin. The rest are 0."""
    results = copy.copy(played)
    effects = results.effects = played.effects.assign(estimate=0.0, low=0.0, high=0.0, p=1.0)
    effects["baseline"] = effects.figure.map(lambda name: BASELINES.get(name, 100))
    for figure, (values, margin) in changes.items():
        rows = (effects.figure == figure) & effects.seat.isna() & (effects.player != PLAYERS[1])
        values = np.broadcast_to(np.array(values, float), 10)
        p = [2 * NormalDist().cdf(-1.96 * abs(value) / margin) for value in values]
        ends = values, values - margin, values + margin, p
        effects.loc[rows, ["estimate", "low", "high", "p"]] = np.transpose(ends)
    return results


def opening(results):
    return findings(ReportData(results)).main


def said(played, **changes):
    return " ".join(opening(with_effects(played, **changes)))


def by_seats(*values):
    return np.repeat(values, len(DECKS))


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        ((4, 0.1), "a game has 4.0% more turns; there is no change in cards played."),
        ((-4, 4), "a game has about 4.0% fewer turns on average"),
        ((by_seats(-1, -2, -3, -2, -1), 0.05), "a game has 1.0% to 3.0% fewer turns"),
        ((by_seats(-1, -2, -3, -2, -1), 0.3), "a game has about 1.0% to 3.0% fewer turns"),
        ((0.4, 0.1), "0.4% more turns (too little to matter)"),
        ((0.02, 0.2), "no clear change in turns (at most 0.3%)"),
        (
            (by_seats(-4, -8, -12, -20, -35), 0.3),
            "fewer turns, the more so the larger the table: 4.0% at 2 seats and 35% at 10 seats.",
        ),
        (
            ([-4, -8, -8, -12, -12, -18, -20, -28, -35, -43], 0.3),
            "with 1 deck, 4.0% at 2 seats and 35% at 10 seats; with 4 decks, 8.0% and 43%.",
        ),
        (
            (by_seats(5, 20, 10, 8, 7), 0.3),
            "depends on the size of the table: 5.0% at 2 seats and 20% at 3 seats.",
        ),
        ((by_seats(9, 0, 0, 0, 0), 0.5), "next to none at 3 seats and 9.0% at 2 seats."),
        (
            (by_seats(-6, -3, 0, 3, 6), 0.5),
            "from 6.0% fewer turns (2 seats, 1 deck) to 6.0% more (10 seats, 1 deck). There is ",
        ),
    ],
)
def test_a_change_in_length(played, turns, words):
    first = opening(with_effects(played, turns=turns))[0]
    assert first.startswith("With stacking, ")
    assert words in first


def test_a_change_in_a_rate_is_in_percentage_points(played):
    text = said(played, win_rate=(by_seats(0.03, 0.03, 0.035, 0.04, 0.04), 0.002))
    assert (
        "The win rate of hold_wilds is 3.0 to 4.0 percentage points higher with stacking." in text
    )


@pytest.mark.parametrize(("margin", "words"), [(0.001, "up to 5.0"), (0.01, "up to about 5.0")])
def test_an_estimate_is_not_given_as_a_bound(played, margin, words):
    text = said(played, win_rate=(by_seats(0.05, 0.02, 0, 0, 0), margin))
    assert f"is {words} percentage points higher" in text


def test_the_luckiest_setting_does_not_give_the_size(played):
    text = said(played, win_rate=([0.06, 0.04, *[0] * 8], 0.012))
    assert "is up to about 5.0 percentage points higher" in text


def test_one_setting_of_ten_is_not_the_finding(played):
    results = with_effects(played, win_rate=([-0.022, *[0] * 9], 0.012))
    data = ReportData(results)
    assert data.effects(data.players[0])[0].clear
    text = " ".join(opening(results))
    assert "no clear change in the win rate of hold_wilds (at most 3.4 percentage points)." in text
    assert "2.2" not in text


def test_noise_is_seldom_taken_for_an_effect_or_a_dependence(played):
    rng, runs = np.random.default_rng(1), 60
    noise = rng.normal(0, 3 / 1.96, (runs, 10))
    texts = [opening(with_effects(played, turns=(each, 3)))[0] for each in noise]
    claims = sum("no clear change" not in text for text in texts)
    assert claims <= 0.05 * runs + 3 * (0.05 * 0.95 * runs) ** 0.5


def test_a_run_that_cannot_tell_says_how_many_games_would(played):
    text = said(played, turns=(0.5, 4))
    assert "too short to tell more about turns a game" in text
    games = int(re.search(r"about ([\d,]+) games a variant would", text)[1].replace(",", ""))
    # Five independent sizes of table. An effect of 1% must be 2.8 standard errors.
    expected = ReportData(played).played * (2.8 * 4 / 1.96 / 5**0.5) ** 2
    assert games == pytest.approx(expected, rel=0.05)
    assert "too short" not in said(played, turns=(4, 0.1))


def test_marks_are_corrected_over_their_own_question_alone(played):
    results = with_effects(played, win_rate=([0.066, *[0] * 9], 0.04))
    results.effects["p_holm"] = 1.0  # as among thousands of rows on other players and seats
    data = ReportData(results)
    assert [each.clear for each in data.effects(data.players[0])] == [True, *[False] * 9]
    data = ReportData(with_effects(played, turns=([2.2, *[0] * 9], 2)))  # p = 0.03, one of ten
    assert not any(each.clear for each in data.effects(Measure.of("turns")))


def test_the_dealer_has_an_edge_unless_the_seats_are_fixed(played):
    results = copy.copy(played)
    seats = results.seats = played.seats.copy()
    seats["win_rate"] = 1 / seats.seats + 0.02 * (seats.seat == seats.seats - 1)
    seats["low"], seats["high"] = seats.win_rate - 0.002, seats.win_rate + 0.002
    edge = "The dealer has an edge: 2.0 percentage points above a fair share on average."
    assert edge in opening(results)
    results.manifest = copy.deepcopy(played.manifest)
    results.manifest["experiment"]["seating"] = "fixed"
    assert "dealer" not in " ".join(opening(results))


def test_a_sweep_is_told_by_its_largest_rise_and_fall():
    results = uno_sim.simulate(
        PLAYERS, games=3000, vary={"hand_size": [7, 3, 5, 9, 11, 20]}, jobs=1
    )
    turns = results.summary.set_index("hand_size").turns_mean
    fall, rise = (abs(100 * (turns[size] / turns[7] - 1)) for size in (3, 20))
    assert opening(results)[0] == (
        f"A game has {rise:.0f}% more turns with hand size = 20 and "
        f"about {fall:.0f}% fewer with hand size = 3; values of hand size in between do less."
    )


def test_a_grid_is_told_by_its_main_effects():
    results = odd("grid")
    row = results.main_effects.query("factor == 'draw' and figure == 'turns'").iloc[0]
    first, *_, averaged = (each for each in opening(results) if "too short" not in each)
    size = 100 * row.estimate / row.baseline
    assert first.startswith(
        f"By far the largest effect on turns is that of draw: a game has about {size:.0f}% more "
    )
    assert "averaged over all combinations of the other factors" in averaged
    assert re.search(rf"(?m)^draw = until_playable +\+{size:.1f}% ", repr(results))


def test_one_variant_is_described():
    results = odd("one variant")
    length, wins, *_ = opening(results)
    assert length.startswith(f"A game has {results.summary.turns_mean[0]:.1f} turns")
    best, other = results.players.win_rate
    assert f"hold_wilds {best:.1%} and random {other:.1%} per seat" in wins
    assert "Equal players would win 25.0% each." in wins


def test_every_player_is_in_the_opening_and_in_the_table():
    results = odd("family")
    _, sentences, table, *_ = repr(results).split("\n\n")
    for row in results.players.query("stacking == 'none' and not doubles").itertuples():
        assert f"{row.player} {row.win_rate:.1%}" in " ".join(sentences.split())
        assert f"{row.player} wins, %" in table


def test_a_player_whom_a_change_brings_in_is_shown():
    tables = {"alike": {"players": ["random"]}, "mixed": {"players": PLAYERS}}
    results = uno_sim.simulate(games=600, seats=2, vary={"table": tables}, jobs=1)
    rate = results.players.set_index("player").win_rate["hold_wilds"]
    assert any(
        s.startswith('With "mixed"') and f"hold_wilds {rate:.1%}" in s for s in opening(results)
    )


@pytest.mark.parametrize(
    ("headline", "start"),
    [(["cards_drawn"], "cards drawn"), (["Ivy.win_rate", "turns"], "Ivy wins, %")],
)
def test_the_file_says_which_figures_lead(headline, start):
    results = copy.copy(odd("family"))
    results.manifest = copy.deepcopy(results.manifest)
    results.manifest["experiment"]["headline"] = headline
    assert ("cards drawn" in opening(results)[0]) == (start == "cards drawn")
    header, first = repr(results).split("\n\n")[2].splitlines()[:2]
    assert header.strip().startswith("stacking  doubles  " + start) or first.startswith(start)
    assert "cards played" not in repr(results)


def test_warnings_come_only_where_they_are_due():
    def warnings(name):
        return " ".join(findings(ReportData(odd(name))).warnings)

    assert warnings("one variant") == ""
    assert "too short to tell much" in warnings("ten games")
    assert "too few games for intervals" in warnings("one game")
    unfinished = odd("unfinished").summary.unfinished.sum()
    assert f"{unfinished} games hit max_turns" in warnings("unfinished")


def test_a_tournament_names_its_leader_and_the_games_that_would_break_a_tie():
    sentences = opening(odd("tournament"))
    assert sentences[0].startswith("The strongest is hold_wilds, ")
    assert re.match(r"About [\d,]+ games would tell ", sentences[-1])


def test_only_parameters_that_are_not_the_default_are_mentioned():
    bold = {"strategy": "random", "params": {"challenge": 0.5}}
    text = repr(uno_sim.simulate([bold, {"strategy": "hold_wilds", "name": "x"}], games=2, jobs=1))
    assert "random (challenge 0.5) and x (hold_wilds)." in " ".join(text.split())


@pytest.mark.parametrize("play", [uno_sim.simulate, uno_sim.tournament])
def test_if_nobody_won_it_says_so(play, tmp_path):
    results = play(PLAYERS, games=10, rules={"max_turns": 2}, jobs=1)
    page = uno_sim.write_report(results, tmp_path).read_text(encoding="utf-8")
    for text in (repr(results), results._repr_html_(), page):
        assert "Nobody won: every game stopped unfinished." in text
        assert not re.search("equally often|wins (the )?most|strongest", text)


@pytest.mark.parametrize(
    ("seconds", "words", "ours"),
    [
        (True, "from 5 seconds a turn, 1 a card laid, 1.5 a card drawn and 60 to deal", "That is"),
        ({"turn": 8, "game": 0}, "from 8 seconds a turn, ", "for card_played and card_drawn are"),
        ({"turn": 8, "card_played": 2, "card_drawn": 2, "game": 0}, "from 8 seconds", None),
        ({"scale_to_minutes": 12}, "scaled so that a game takes 12 minutes", "proportions are"),
    ],
)
def test_minutes_lead_and_say_whose_assumption_they_are(seconds, words, ours):
    results = uno_sim.simulate(PLAYERS, games=20, seconds=seconds, jobs=1)
    assert opening(results)[0].startswith(f"A game takes {results.summary.minutes_mean[0]:.1f} min")
    text = " ".join(repr(results).split())
    assert f"Minutes: {words}" in text
    assert f"{ours} our assumption" in text if ours else "assumption" not in text


def test_a_precision_that_was_not_reached_is_a_warning():
    results = uno_sim.simulate(PLAYERS, games=2000, precision={"turns": 0.01}, jobs=1)
    (warning,) = findings(ReportData(results)).warnings
    assert f"in turns: about {int(results.precision.games_needed[0]):,} a variant" in warning


def test_a_handful_of_matches_gives_no_absurd_figure():
    keys = {"matches": 6, "vary": {"stacking": ["none", "draw_two"], "target": [500, 100]}}
    results = uno_sim.simulate([*PLAYERS, "high_first"], jobs=1, **keys)
    text, data = " ".join(opening(results)), ReportData(results)
    assert not re.search(r"\d{3} percentage points", text)
    assert "turns a game (at most" in text  # beside those of a match
    # Two deals give an interval of 12.7 standard errors, where a long run's has 1.96.
    needed = enough_games(data, Estimate(0, -12.71, 12.71), smallest=0.028)
    assert needed == pytest.approx(6 * 100**2, rel=0.05)
    alike = Effect(data.variants[1], data.players[0], Estimate(0.5, 0.5, 0.5), 0.5)
    assert alike.doubtful


def test_where_an_effect_is_largest_is_said_once_in_a_sentence():
    vary = {"hand_size": [7, 2, 12], "finish_on": ["any", "coloured"]}
    results = uno_sim.simulate(PLAYERS, games=3000, seats=[2, 8], vary=vary, jobs=1)
    assert opening(results)[0].count("(most at 8 seats)") == 1


def test_what_holds_in_one_setting_names_it():
    keys = {"rules": {"play_on": True}, "seconds": {"scale_to_minutes": 12}, "seats": [3, 5]}
    results = uno_sim.simulate(PLAYERS, games=60, vary={"hand_size": [7, 5]}, jobs=1, **keys)
    text = " ".join(repr(results).split())
    assert re.search(r"At the baseline \(hand size = 7\), [\w ]+ last most often at 3 seats:", text)
    assert "takes 12 minutes at the baseline with 3 seats, from" in text
