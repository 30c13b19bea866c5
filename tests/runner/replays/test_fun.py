"""The compiled fun figures against plain sums over the event log, in the manual's words."""

from itertools import pairwise

import pandas as pd
import pytest
from runner.replays.tables import DRAWING, EXPERIMENT, LAYING, NEW_EXPERIMENT

import uno_sim

FIGURES = ["lead_changes", "comeback", "largest_draw", "longest_wait", "real_choices"]


def hand_sizes_at_each_look(events):
    """Follows the sizes through swaps and passes by itself, from the direction of play."""
    sizes, gone_out, direction = {}, {}, 1
    for event in events:
        if event.event in ("dealt", "received", "redealt"):
            sizes[event.seat] = sizes.get(event.seat, 0) + 1
        elif event.event == "gave":
            sizes[event.seat] -= 1
        elif event.event == "swapped":
            sizes[event.seat], sizes[event.value] = sizes[event.value], sizes[event.seat]
        elif event.event == "passed_hands":
            ring = sorted(sizes)
            sizes = {ring[(at + direction) % len(ring)]: sizes[s] for at, s in enumerate(ring)}
        elif event.event == "shuffled_hands":
            sizes = dict.fromkeys(sizes, 0)
        elif event.event == "went_out":
            gone_out[event.seat] = sizes.pop(event.seat)
        elif event.event == "knocked_out":
            del sizes[event.seat]
        elif event.event in ("turn_began", "ended"):
            yield sizes | gone_out
        elif event.event in (*LAYING, "opened"):
            sizes[event.seat] -= event.event != "opened"
            direction *= -1 if "reverse" in event.card and event.event != "shed" else 1


def longest_wait(events):
    waits, longest = {}, 0
    for event in events:
        if event.event == "dealt":
            waits[event.seat] = 0
        elif event.event in ("went_out", "knocked_out"):
            del waits[event.seat]
        elif event.event in ("turn_began", "stacked", "jumped_in"):
            waits = {seat: 0 if seat == event.seat else wait + 1 for seat, wait in waits.items()}
            longest = max(longest, *waits.values())
    return longest


def plainly(rows):
    events = list(rows.itertuples())
    looks, winner = list(hand_sizes_at_each_look(events)), events[-1].seat
    smallest = [[s for s in sizes if sizes[s] == min(sizes.values())] for sizes in looks]
    leaders = [seats[0] for seats in smallest if len(seats) == 1]
    behind = [] if pd.isna(winner) else [sizes[winner] - min(sizes.values()) for sizes in looks]
    questions = [e for e in events if e.event in ("turn_began", "faced_draw", "stacked")]
    options = [e.value for e in questions if e.event == "turn_began"]
    options += [asked.value for asked, then in pairwise(questions) if then.event == "stacked"]
    return {
        "lead_changes": sum(before != after for before, after in pairwise(leaders)),
        "comeback": int(any(cards >= 5 for cards in behind)),
        "largest_draw": max((e.value for e in events if e.event in DRAWING), default=0),
        "longest_wait": longest_wait(events),
        "real_choices": sum(count >= 2 for count in options),
    }


# A high target makes a match outgrow the room that was first made for its rows.
@pytest.mark.parametrize(
    "experiment",
    [
        EXPERIMENT | {"games": 40},
        EXPERIMENT | {"matches": 1, "rules": {"target": 1500}},
        NEW_EXPERIMENT | {"games": 36},
    ],
)
def test_the_figures_are_those_of_the_event_log(experiment):
    results = uno_sim.simulate(**experiment, fun_figures=True)
    games = results.games.set_index("game").sample(250, random_state=0).sort_index()
    expected = {game: plainly(rows) for game, rows in results.events(games.index).groupby("game")}
    assert games[FIGURES].to_dict("index") == expected
    assert (games[FIGURES].nunique() > 1).all()


def test_counting_them_changes_no_game_and_they_reach_the_effects():
    plain, fun = (uno_sim.simulate(**EXPERIMENT, games=40, fun_figures=on) for on in (False, True))
    pd.testing.assert_frame_equal(fun.games.drop(columns=FIGURES), plain.games)
    assert set(fun.effects.figure) - set(plain.effects.figure) == {*FIGURES[:4], "choice_share"}
    sums = fun.games.groupby(["seats", "rule_set"], sort=False)[["real_choices", "turns"]].sum()
    shares = (sums.real_choices / sums.turns).tolist()
    assert fun.summary.choice_share_mean.tolist() == pytest.approx(shares)
