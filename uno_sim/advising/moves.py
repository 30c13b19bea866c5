"""Moves as a person thinks of them: a wild comes with its colour, and a 7 with whose hand."""

from typing import NamedTuple

from uno_sim.cards import CHALLENGE, DRAW, Card
from uno_sim.editions import COLOUR_NAMES
from uno_sim.position.choices import Choice
from uno_sim.position.position import Position

_YES_AND_NO = {
    "lay_drawn": ("lay {}", "keep {}"),
    "double": ("lay the other {}", "keep the other {}"),
    "jump_in": ("jump in with {}", "keep {}"),
}
_PARTS_OF_A_MOVE = ("double", "name_colour", "swap")


class Move(NamedTuple):
    """Its last choice, in the position that those before have led to."""

    name: str
    position: Position
    choice: Choice


def moves_in(position: Position) -> list[Move]:
    moves = []
    for choice in position.choices:
        name, after = _name(position, choice), position.step(choice)
        if after.decision in _PARTS_OF_A_MOVE and _nothing_came_between(position, after):
            moves += [move._replace(name=f"{name}, {move.name}") for move in moves_in(after)]
        else:
            moves.append(Move(name, position, choice))
    return moves


def _nothing_came_between(position: Position, after: Position) -> bool:
    """A race or a forgotten call is luck, which one step must not settle for all the games."""
    if position.decision == "jump_in" or after.seat != position.seat:
        return False
    forgets = position._setting.traits[position.view.chair(0)].forget_uno > 0
    return not forgets or after.decision == "double" or position.view.hand_sizes[0] > 2


def _name(position: Position, choice: Choice) -> str:
    view = position.view
    if position.decision in _YES_AND_NO:
        card = next(iter(view.playable), "the card")
        return _YES_AND_NO[position.decision][not choice].format(card)
    if position.decision == "name_colour":
        return f"name {COLOUR_NAMES[choice]}"
    if position.decision == "swap":
        return f"swap with seat {view.chair(choice)}"
    if choice == DRAW:
        return f"draw {view.owed}" if view.owed else "draw"
    return "challenge" if choice == CHALLENGE else f"lay {Card(choice)}"
