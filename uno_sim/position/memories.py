"""What house rules have come to remember in a position's steps, and handing it back to them."""

import copy
from collections.abc import Sequence
from typing import Any

from uno_sim.players.api.house_rule import HouseRule

Memory = dict[str, Any]  # one rule's, by name. It is empty until the rule has run


def remembered(holders: Sequence[Any]) -> tuple[Memory, ...]:
    """Of the first slot, where the rules ran in Python. `holders` are `HouseRules.holders`."""
    found = tuple(
        {name: getattr(copies[0][1], name) for name in rule._memories} if copies else {}
        for rule, copies in holders
    )
    return found if any(found) else ()


def remind(holder: Any, rule: HouseRule, memory: Memory, slot: int, serial: int) -> None:
    """Gives the rule that memory for the game with this serial. Later games start afresh."""
    if isinstance(holder, tuple):
        holder[1][slot] = serial, rule._with_memory(copy.deepcopy(memory))
    elif memory:
        holder.remind(slot, serial, copy.deepcopy(memory))
