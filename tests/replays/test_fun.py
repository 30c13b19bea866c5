"""The compiled fun figures against plain sums over the event log, in the manual's words."""

from itertools import pairwise

import pandas as pd
import pytest
from replays.tables import DRAWING, EXPERIMENT

import uno_sim

FIGURES = ["lead_changes", "comeback", "largest_draw", "longest_wait", "real_choices"]


def hand_sizes_at_each_look(events):
    """Follows the sizes through swaps and passes by itself, from the direction of play."""
    sizes, direction = {}, 1
    for event in events:
        seats = len(sizes)
        if event.event in ("dealt", "received"):
            sizes[event.seat] = sizes.get(event.seat, 0) + 1
        elif event.event == "swapped":
            sizes[event.seat], sizes[event.value] = sizes[event.value], sizes[event.seat]
        elif event.event == "passed_hands":
            sizes = {(seat + direction) % seats: size for seat, size in sizes.items()}
        elif event.event in ("turn_began", "ended"):
            yield dict(sizes)
        elif isinstance(event.card, str):
            sizes[event.seat] -= event.event != "opened"
            direction *= -1 if event.card.endswith("reverse") else 1


def plainly(rows):
    events = list(rows.itertuples())
    looks, winner = list(hand_sizes_at_each_look(events)), events[-1].seat
    smallest = [[s for s in sizes if sizes[s] == min(sizes.values())] for sizes in looks]
    leaders = [seats[0] for seats in smallest if len(seats) == 1]
    behind = [] if pd.isna(winner) else [sizes[winner] - min(sizes.values()) for sizes in looks]
    movers = "".join(
        str(e.seat) for e in events if e.event in ("turn_began", "stacked", "jumped_in")
    )
    questions = [e for e in events if e.event in ("turn_began", "faced_draw", "stacked")]
    options = [e.value for e in questions if e.event == "turn_began"]
    options += [asked.value for asked, then in pairwise(questions) if then.event == "stacked"]
    return {
        "lead_changes": sum(before != after for before, after in pairwise(leaders)),
        "comeback": int(any(cards >= 5 for cards in behind)),
        "largest_draw": max((e.value for e in events if e.event in DRAWING), default=0),
        "longest_wait": max(len(wait) for seat in looks[0] for wait in movers.split(str(seat))),
        "real_choices": sum(count >= 2 for count in options),
    }


# A high target makes a match outgrow the room that was first made for its rows.
@pytest.mark.parametrize("count", [{"games": 40}, {"matches": 1, "rules": {"target": 1500}}])
def test_the_figures_are_those_of_the_event_log(count):
    results = uno_sim.simulate(**EXPERIMENT, **count, fun_figures=True)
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
