"""The words follow from the numbers: real tables, with effects put in by hand."""

import copy
import re
from dataclasses import replace
from statistics import NormalDist

import numpy as np
import pytest
from matplotlib.figure import Figure
from report.runs import PLAYERS, odd, printed, shipped, told, verdict

import uno_sim
from uno_sim.report import findings
from uno_sim.report.judging import enough_games, judge
from uno_sim.report.model import Effect, Interval, Measure, ReportData
from uno_sim.report.rule_words import in_words
from uno_sim.rules.options import OPTIONS, PRESETS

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


def said(played, **changes):
    return " ".join(verdict(with_effects(played, **changes)))


def by_seats(*values):
    return np.repeat(values, len(DECKS))


SHORTER = "At 4 seats with 1 deck, a game is shorter with stacking (88 turns in place of 100). "


@pytest.mark.parametrize(
    ("turns", "words"),
    [
        (
            (-12, 0.3),
            "(88 turns in place of 100), and likewise in every other setting.",
        ),
        (
            (by_seats(-4, -8, -12, -20, -35), 0.3),
            SHORTER + "The effect of stacking is larger at 10 seats, where a game takes 65 turns",
        ),
        (
            (by_seats(-4, -11, -12, -13, -13), 0.3),
            SHORTER + "The effect of stacking is smaller at 2 seats, where a game takes 96 turns",
        ),
        (
            (by_seats(6, -11, -12, -13, -13), 0.3),
            SHORTER + "The effect of stacking is reversed at 2 seats, where a game takes 106 turns",
        ),
        (
            (by_seats(0.1, -11, -12, -13, -13), 0.3),
            SHORTER + "At 2 seats, there is no clear effect of stacking on the length of a game.",
        ),
        ((0.4, 0.1), "a game is longer with stacking (100.4 turns in place of 100.0)"),
        ((by_seats(9, 0, 0, 0, 0), 0.5), "At 2 seats with 1 deck, a game is longer with stacking"),
        ((0.02, 0.2), "With stacking, the length of a game moves by 0.3% at most."),
    ],
)
def test_a_change_in_length(played, turns, words):
    assert words in said(played, turns=turns)


def test_a_change_in_a_rate_gives_both_rates(played):
    text = said(played, win_rate=(0.04, 0.002))
    assert "hold_wilds wins more often with stacking (29% in place of 25%), and" in text


def test_one_setting_of_ten_is_not_the_finding(played):
    text = said(played, win_rate=([-0.022, *[0] * 9], 0.012))  # clear, but only just
    assert "the win rate of hold_wilds moves by 3.4 percentage points at most." in text
    assert "less often" not in text


def test_noise_is_seldom_taken_for_an_effect(played):
    rng, runs = np.random.default_rng(1), 60
    noise = rng.normal(0, 3 / 1.96, (runs, 10))
    verdicts = [judge(ReportData(with_effects(played, turns=(each, 3)))).verdict for each in noise]
    claims = sum(any(isinstance(each, findings.Moved) for each in own) for own in verdicts)
    assert claims <= 0.05 * runs + 3 * (0.05 * 0.95 * runs) ** 0.5


def test_a_run_that_cannot_tell_says_how_many_games_would(played):
    text = said(played, turns=(0.5, 12))
    assert "too few games to tell the effect of stacking on the length of a game" in text
    games = int(re.search(r"about ([\d,]+) games a variant", text)[1].replace(",", ""))
    # An effect of 1% must be 2.8 standard errors.
    assert games == pytest.approx(ReportData(played).played * (2.8 * 12 / 1.96) ** 2, rel=0.1)
    assert "too few" not in " ".join(told(with_effects(played, turns=(4, 0.1))))


@pytest.mark.parametrize("games", [1, 4, 60])
def test_a_few_games_that_came_out_alike_are_no_proof(games):
    results = uno_sim.simulate(PLAYERS, games=games, vary={"max_turns": [9000, 9999]}, jobs=1)
    assert any(each.startswith("There are too few games to tell") for each in verdict(results))
    assert not re.search("of the changes|the same|any difference|at most", printed(results))


def test_many_games_that_came_out_alike_are_said_to():
    results = uno_sim.simulate(PLAYERS, games=1000, vary={"max_turns": [9000, 9999]}, jobs=1)
    said = "With a limit of 9999 turns, the length of a game stays exactly the same."
    assert said in verdict(results)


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
    edge = "the dealer has an edge: it wins 27"
    assert edge in printed(results)
    results.plan = replace(played.plan, seating="fixed")
    assert "dealer" not in printed(results)


def test_a_sweep_is_told_by_its_largest_rise_and_fall():
    results = uno_sim.simulate(
        PLAYERS, games=3000, vary={"hand_size": [7, 3, 5, 9, 11, 20]}, jobs=1
    )
    turns = results.summary.set_index("hand_size").turns_mean
    assert verdict(results)[:2] == [
        f"A game is longer with 20 cards dealt ({turns[20]:.0f} turns in place of {turns[7]:.0f}).",
        f"A game is shorter with 3 cards dealt ({turns[3]:.0f} turns in place of {turns[7]:.0f}).",
    ]


def test_a_grid_is_told_by_its_main_effects_in_minutes():
    results = odd("grid")
    row = results.main_effects.query("factor == 'draw' and figure == 'minutes'").iloc[0]
    start = r"A game is longer with drawing until a card fits \((.+?) minutes in place of (.+?)\)"
    lengths = re.match(start + ".*, averaged over the other factors", verdict(results)[0]).groups()
    expected = [row.baseline + row.estimate, row.baseline]
    assert list(map(float, lengths)) == pytest.approx(expected, abs=0.05)
    size = 100 * row.estimate / row.baseline
    assert re.search(rf"(?m)^drawing until a card fits +\+{size:.1f}% ", repr(results))


@pytest.mark.parametrize(
    "labels",
    [
        {"nothing": {}, "long draws": {"draw": "one"}},
        {"none": {}, "long draws": {"draw": "one"}, "stacking": {"stacking": "none"}},
    ],
)
def test_a_label_goes_with_the_name_of_its_factor(labels):
    rules = {"draw": "until_playable"}
    results = uno_sim.simulate(PLAYERS, games=600, rules=rules, vary={"drop": labels}, jobs=1)
    assert verdict(results)[0].startswith('A game is shorter with drop "long draws" (')
    assert re.search(r"(?m)^drop .* long draws", repr(results))
    key = uno_sim.plots.lengths(results, ax=Figure().subplots()).get_legend()
    assert 'drop "long draws"' in [each.get_text() for each in key.get_texts()]


def test_a_finding_is_not_said_again_for_another_measure_of_length():
    keys = {"headline": ["minutes", "turns", "cards_played"], "seconds": True}
    results = uno_sim.simulate(PLAYERS, games=600, vary={"hand_size": [7, 3]}, jobs=1, **keys)
    (length,) = (each for each in told(results) if "a game" in each.lower() and "3 cards" in each)
    assert "minutes in place of" in length


def test_the_main_experiment_is_answered():
    length, larger, wins = verdict(shipped("stacking", 4000))
    assert length.startswith("At 4 seats with 1 deck, a game is shorter with jump-ins (")
    assert larger.startswith("The effect of jump-ins is larger at 10 seats")
    assert wins.startswith("None of the changes moves the win rate of heuristic by more than")


def test_one_variant_is_described():
    results = odd("one variant")
    rate = results.players.win_rate[0]
    assert verdict(results) == [
        f"hold_wilds wins the most games: {rate:.0%}, where a fair share is 25%.",
        f"A game takes {results.summary.turns_mean[0]:.0f} turns on average.",
    ]


def test_equal_players_have_no_leader():
    assert "nobody clearly wins most" in verdict(odd("family"))[0]


def test_a_player_whom_a_change_brings_in_is_shown():
    tables = {"alike": {"players": ["random"]}, "mixed": {"players": PLAYERS}}
    results = uno_sim.simulate(games=2000, seats=2, vary={"table": tables}, jobs=1)
    assert verdict(results)[0].startswith('With table "mixed", hold_wilds wins the most games')


def test_a_sweep_of_a_trait_says_where_an_edge_ends():
    vary = {"hold_wilds.forget_uno": [0, 0.9, 1]}
    results = uno_sim.simulate(PLAYERS, games=2000, vary=vary, jobs=1)
    crossing = (
        "hold_wilds wins over a fair share with UNO never forgotten, and under it with UNO "
        "forgotten 90% of the time."
    )
    assert crossing in verdict(results)


@pytest.mark.parametrize(
    ("headline", "start"),
    [(["cards_drawn"], "cards drawn"), (["Ivy.win_rate", "turns"], "Ivy wins, %")],
)
def test_the_file_says_which_figures_lead(headline, start):
    results = copy.copy(odd("family"))
    results.plan = replace(results.plan, headline=headline)
    assert ("cards drawn" in " ".join(verdict(results))) == (start == "cards drawn")
    assert repr(results).split("\n\n")[2].splitlines()[1].startswith(start)
    assert "cards played" not in repr(results)


def test_a_headline_of_wins_gives_the_length_where_one_player_holds_every_seat():
    results = uno_sim.simulate(["random"], seats=2, games=40, headline=["win_rate"], jobs=1)
    assert verdict(results)[0].startswith("A game takes ")


def test_notes_come_only_where_they_are_due():
    assert judge(ReportData(odd("one variant"))).notes == []
    unfinished = odd("unfinished").summary.unfinished.sum()
    assert f"! {unfinished} games (" in printed(odd("unfinished"))


def test_every_value_of_every_rule_has_words():
    for key, option in OPTIONS.items():
        if key not in ("cards", "house_rules"):  # these get sentences of their own
            for value in PRESETS if key == "preset" else option.samples:
                assert "=" not in in_words(key, value)


def test_a_tournament_names_its_leader_and_the_games_that_would_break_a_tie():
    first, tie = verdict(odd("tournament"))
    assert first.startswith("hold_wilds is the strongest: it wins ")
    assert re.match(r".+ are close, and it takes about [\d,]+ games to tell them apart", tie)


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
        (True, "5 seconds a turn, 1 a card laid, 1.5 a card drawn and 60 to deal", "That is"),
        ({"turn": 8, "game": 0}, "8 seconds a turn, ", "for card_played and card_drawn are"),
        ({"turn": 8, "card_played": 2, "card_drawn": 2, "game": 0}, "8 seconds", None),
        ({"scale_to_minutes": 12}, "scaled so that a game takes 12 minutes", "proportions are"),
    ],
)
def test_minutes_lead_and_say_whose_assumption_they_are(seconds, words, ours):
    results = uno_sim.simulate(PLAYERS, games=20, seconds=seconds, jobs=1)
    assert re.search(r"A game takes [\d.]+ minutes", " ".join(verdict(results)))
    text = printed(results)
    assert words in text.partition("Minutes: ")[2]
    assert f"{ours} our assumption" in text if ours else "assumption" not in text


def test_a_precision_that_was_not_reached_is_a_warning():
    results = uno_sim.simulate(PLAYERS, games=2000, precision={"turns": 0.01}, jobs=1)
    warning = printed(results)
    assert f"in turns: it takes about {int(results.precision.games_needed[0]):,} games" in warning


def test_a_handful_of_matches_gives_no_absurd_figure():
    keys = {"matches": 6, "vary": {"stacking": ["none", "draw_two"], "target": [500, 100]}}
    results = uno_sim.simulate([*PLAYERS, "high_first"], jobs=1, **keys)
    data = ReportData(results)
    assert verdict(results)[0].startswith("There are too few matches to tell anything")
    # Two deals give an interval of 12.7 standard errors, where a long run's has 1.96.
    needed = enough_games(data, 0, 12.71, smallest=0.028)
    assert needed == pytest.approx(6 * 100**2, rel=0.05)
    alike = Effect(data.variants[1], data.players[0], Interval(0.5, 0.5, 0.5), 0.5)
    assert alike.doubtful


def test_what_holds_in_one_setting_names_it():
    keys = {"rules": {"play_on": True}, "seconds": {"scale_to_minutes": 12}, "seats": [3, 5]}
    results = uno_sim.simulate(PLAYERS, games=60, vary={"hand_size": [7, 5]}, jobs=1, **keys)
    text = " ".join(repr(results).split())
    assert verdict(results)[0].startswith("At 3 seats, a game is shorter with 5 cards dealt")
    assert "takes 12 minutes with 3 seats, 7 cards dealt." in text
