"""Compiling a user's strategy or house rule by uno-sim's own choice.

The `compiled` of a seated `Player` or `SeatedRule` says how its code runs:

| `compiled` | if the code cannot be compiled | if its machine code meets a trap |
|---|---|---|
| True, which insists | an error with the user's line | an error with the user's line |
| `CHOSEN` | it runs as plain Python | that game goes on as plain Python |
| False | it runs as plain Python anyway | |
| None | as its class says; plain Python if that says nothing | |

A *trap* is a value that machine code cannot hold as Python does, such as an integer of over 64
bits. The games are the same in every case, and nobody is asked anything twice. So:

    if is_left_to_us(player):
        if refusal := refusal_of(player):
            print(f"{player.name} stays plain Python: {refusal}")
        else:
            player = replace(player, compiled=CHOSEN)
"""

from dataclasses import replace
from typing import Any

from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.simulator.compiled import CHOSEN as CHOSEN
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.refusal import Refusal
from uno_sim.players.simulator.schedule import Player


def is_left_to_us(seated: Player | SeatedRule) -> bool:
    """Whether it could be compiled, and neither it nor its class says if it should be."""
    owner = seated.rule if isinstance(seated, SeatedRule) else seated.strategy
    if seated.compiled is not None or not isinstance(owner, Strategy | HouseRule):
        return False
    return owner.compiled is None


def by_choice(seated: Any) -> Any:
    """The player or the house rule, compiled by our choice if that is left to us."""
    return replace(seated, compiled=CHOSEN) if is_left_to_us(seated) else seated


def refusal_of(seated: Player | SeatedRule) -> Refusal | None:
    """Why it cannot be compiled, if it cannot. That is so under any rules, and needs no Numba.

    Once it has played, a trap that it keeps meeting counts too.
    The result has a `reason`, a `file` and a `line`, and prints as all three.
    """
    owner = seated.rule if isinstance(seated, SeatedRule) else seated.strategy
    assert owner
    return compiled(owner).why_not
