"""Agents and tables that several of these tests use."""

import numpy as np

from uno_sim import HouseRule, memory
from uno_sim.envs import Policy


def by_every_feature(observations):
    """A legal action that any change in the observation is likely to change."""
    features, masks = observations["observation"], observations["action_mask"]
    picks = features @ np.arange(1, features.shape[-1] + 1) % 1009 % masks.sum(axis=-1)
    return (masks.cumsum(axis=-1) > picks[..., None]).argmax(axis=-1)


class Fickle(Policy):
    def act(self, observations, rng):
        return by_every_feature(observations)


class Fickle2(Fickle):
    observation_version = 2


class EveryFifth(HouseRule):
    """Every fifth card laid makes the next seat draw one."""

    laid: int = memory(0)

    def after_lay(self, table, card):
        self.laid += 1
        if self.laid % 5 == 0:
            table.draw(1, 1)


OWN_CARDS = {
    "leapfrog": {"wild": True, "copies": 3, "points": 40, "skip": 2},
    "draw_three": {"copies": 1, "points": 30, "draw": 3, "reverse": True},
    "shuffle_hands": {"copies": 1},
}
# Seats leave in both ways, and every kind of decision but a double comes up.
LEAVING = {
    "preset": "no_mercy",
    "cards": OWN_CARDS | {"wild_draw_four": {"copies": 6}},
    "draw_four": "challenge",
    "play_drawn": "may",
    "jump_in": "all",
    "deflect": "any",
    "sets": True,
    "play_on": True,
    "mercy": 18,
    "hand_size": 4,
    "target": 400,
    "max_turns": 100,
}
PARTNERS = {"partners": True, "open_hands": "partner", "mercy": 10, "hand_size": 4, "target": 120}
