"""A rule or an option that never acts changes no game, whichever built-in plays."""

from random import Random

import numpy as np
import pytest
from built_ins import EVERY_BUILT_IN

from uno_sim import HouseRule
from uno_sim.errors import UnsupportedRules
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.rules.options import read_rules
from uno_sim.workers.loading.find import instance_of


class Idle(HouseRule):
    """It even uses its own luck."""

    compiled = True

    def allows(self, table, card):
        return table.random() < 2

    def also_playable(self, table, card):
        return table.random() > 2

    def cards_to_take(self, table, cards):
        return cards + table.below(1)

    def before_turn(self, table):
        table.draw(0, 0)
        table.give(1, 1)

    def after_lay(self, table, card):
        table.swap_hands(0, 0)


def without(*ranks):
    return {"cards": {rank: {"copies": 0} for rank in ranks}}


NO_DRAWS = without("draw_two", "wild_draw_four")
SINGLES = {"cards": {str(number): {"copies": 1} for number in range(10)}}
IDLE_ANYWHERE = [
    {"house_rules": [Idle]},
    {"cards.draw_three": {"copies": 0, "draw": 3}, "cards.blank.copies": 0},
    {"cards.dart": {"copies": 0, "draw": 2, "targeted": True}, "cards.skip.targeted": False},
    {"mercy": 2000, "knock_out_points": 7},
    {"open_hands": "partner", "deflect_with": "skip", "jump_in_stack": "add"},
    {"uno_penalty": 9, "penalties": {"talking": 3}},
]
# A table, and changes to it that have nothing to act on there.
CASES = [
    *(
        (table, change)
        for table in ({"seven_zero": True}, {"preset": "official"}, {"preset": "no_mercy"})
        for change in IDLE_ANYWHERE
        if not (table.get("preset") == "no_mercy" and "mercy" in change)
    ),
    ({}, {"mercy": 90}),
    ({}, {"stack_must_match": True}),
    ({"seats": 2}, {"play_on": True}),
    ({"seats": 3}, {"two_player_reverse": "skip"}),
    ({"seats": 2, **without("reverse")}, {"two_player_reverse": "skip"}),
    ({"matches": False}, {"scoring": "winner_takes", "target": 1}),
    ({"preset": "no_mercy"}, {"draw_four": "challenge"}),
    ({"sets": True, "jump_in": "none"}, {"doubles": False}),
    ({"stacking": "none", **without("draw_two")}, {"stacking": "draw_two"}),
    (without("wild_draw_four"), {"draw_four": "challenge"}),
    (without("wild", "wild_draw_four"), {"finish_on": "coloured"}),
    (without("skip", "reverse"), {"deflect": "any"}),
    ({"cards.wild_draw_four.targeted": True}, {"draw_four": "challenge"}),
    (without("0", "7"), {"seven_zero": True}),
    ({"finish_on": "number", "matches": True}, {"last_card_effect": True}),
    (NO_DRAWS, {"stacking": "none", "deflect": "any", "draw_skips": False}),
    (SINGLES, {"jump_in": "none", "doubles": False}),
]


def rows(name, keys, seed):
    keys, rng = {"max_turns": 150, "target": 60, **keys}, Random(seed)
    seats = keys.pop("seats", rng.randint(2, 4))
    matches = keys.pop("matches", rng.random() < 0.3) and name != "search"
    strategy = instance_of(name)
    games = 30
    if name == "search":
        strategy, games = type(strategy)(budget=24), 1
    plan = Schedule(
        seed, np.arange(games), np.zeros(games, int), np.zeros((games, seats), np.int16), matches
    )
    played = play(read_rules(keys), [Player(name, strategy)], plan)
    return np.vstack([played.winner, played.points, *played.figures.values()]).tolist()


@pytest.mark.filterwarnings("ignore:What the house rule")
@pytest.mark.parametrize("name", EVERY_BUILT_IN)
def test_what_never_acts_changes_no_game(name):
    changed, compared = [], 0
    for seed, (table, change) in enumerate(CASES):
        try:
            if rows(name, table, seed) != rows(name, table | change, seed):
                changed.append((table, change))
        except UnsupportedRules:
            continue
        compared += 1
    assert not changed
    assert compared >= 10
