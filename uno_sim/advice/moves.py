"""Moves as a person thinks of them: a wild comes with its colour, and a 7 with whose hand."""

from collections.abc import Iterator
from typing import NamedTuple

from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import COLOUR_NAMES
from uno_sim.engine.enums import LAYING, Decision
from uno_sim.engine.state import Game
from uno_sim.players.api.answers import OF_A_COLOUR, OF_A_SEAT
from uno_sim.position.choices import legal_codes
from uno_sim.position.position import Position
from uno_sim.position.stepper import Stepper

_YES_AND_NO = {
    Decision.LAY_DRAWN: ("lay {}", "keep {}"),
    Decision.DOUBLE: ("lay the other {}", "keep the other {}"),
    Decision.JUMP_IN: ("jump in with {}", "keep {}"),
    Decision.EXTEND_SET: ("add {}", "add no more"),
}
PARTS_OF_A_MOVE = (Decision.DOUBLE, Decision.EXTEND_SET, Decision.NAME_COLOUR, *OF_A_SEAT)


class Move(NamedTuple):
    name: str
    choices: tuple[int, ...]  # their codes, in the order in which they are made


def moves_in(position: Position) -> list[Move]:
    return list(_moves(position, (), set()))


def _moves(position: Position, laid: tuple[int, ...], seen: set[object]) -> Iterator[Move]:
    """`seen` has the sets met so far. The order of a set is no matter, but for its last card."""
    decision = position._game.decision
    for code in legal_codes(position._game):
        now = (*laid, code) if decision in LAYING and code != DECLINE_CODE else laid
        if decision == Decision.EXTEND_SET and code != DECLINE_CODE:
            if (a_set := (*sorted(now), code)) in seen:
                continue
            seen.add(a_set)
        name = name_of(position, code)
        if _goes_on(position, code):
            rest = _moves(position._after(code), now, seen)
            yield from (Move(f"{name}, {each.name}", (code, *each.choices)) for each in rest)
        else:
            yield Move(name, (code,))


def _goes_on(position: Position, code: int) -> bool:
    """Whether the seat decides more about the same card, with no luck and no new cards between.

    One step must not settle for all the games who wins a race, or what a swap brings.
    """
    before, stepper = position._whole, Stepper(position._context, position._whole)
    stepper.choose(code)
    after, seat = stepper.game, before.asked
    if before.decision == Decision.JUMP_IN or after.decision not in PARTS_OF_A_MOVE:
        return False
    forgets = position._context.traits[seat].forget_uno > 0
    same_hand = after.seats[seat].hand.dealt_to == before.seats[seat].hand.dealt_to
    return after.asked == seat and same_hand and _luck(after, forgets) == _luck(before, forgets)


def _luck(game: Game, forgets: bool) -> bytes:
    """The streams that change when chance has a say."""
    streams = [game.pile_rng, game.rule_rngs, game.trait_rng if forgets else b""]
    return b"".join(map(bytes, streams))  # type: ignore[arg-type]


def name_of(position: Position, code: int) -> str:
    """One choice, in words."""
    view, decision = position.view, position._game.decision
    if decision in _YES_AND_NO:
        declines = code == DECLINE_CODE
        card = next(iter(view.playable), "the card") if declines else position._context.cards[code]
        return _YES_AND_NO[Decision(decision)][declines].format(card)
    if decision in OF_A_COLOUR:
        return f"name {COLOUR_NAMES[code]}"
    if decision == Decision.SWAP:
        return f"swap with seat {view.chair(code)}"
    if decision == Decision.NAME_TARGET:
        return f"target seat {view.chair(code)}"
    if code == DECLINE_CODE:
        return f"draw {view.owed}" if view.owed else "draw"
    return "challenge" if code == CHALLENGE_CODE else f"lay {position._context.cards[code]}"
