"""One list of actions for every kind of decision, at every table."""

from typing import Any

import numpy as np

from uno_sim.cards import ALL_CARDS
from uno_sim.deck import DECLINE_CODE, FIRST_EXTRA
from uno_sim.editions import COLOUR_NAMES, COLOURS
from uno_sim.engine.enums import Decision
from uno_sim.errors import InputError
from uno_sim.jit.structs import ConstTable
from uno_sim.rules import MAX_SEATS
from uno_sim.strategy_api.gathering import Words

ACTION_NAMES = (
    *(f"lay {card!r}" for card in ALL_CARDS),
    "draw or pass",
    "challenge",
    *(f"name {COLOUR_NAMES[colour]}" for colour in COLOURS),
    *(f"swap with seat {seat}" for seat in range(1, MAX_SEATS)),
)
ACTION_COUNT = len(ACTION_NAMES)
PASS = DECLINE_CODE

_STARTS = {
    Decision.NAME_COLOUR: FIRST_EXTRA,
    Decision.SWAP: FIRST_EXTRA + len(COLOURS) - 1,  # there is no swap with seat 0
}
# By decision, what to add to the engine's number for a choice to get its action.
OFFSET_OF = ConstTable(_STARTS.get(decision, 0) for decision in Decision)


def read_actions(given: Any, games: int) -> Words:
    """An action for each game, whether legal or not."""
    actions = np.asarray(given)
    if actions.dtype.kind not in "iu":
        raise InputError(f"An action is a whole number, not of the type {actions.dtype}.")
    if actions.size != games:
        raise InputError(f"Give one action for each game: {games}, not {actions.size}.")
    if not 0 <= actions.min() <= actions.max() < ACTION_COUNT:
        wrong = actions.min() if actions.min() < 0 else actions.max()
        raise InputError(f"Actions are numbered from 0 to {ACTION_COUNT - 1}, not {wrong}.")
    return actions.reshape(games)
