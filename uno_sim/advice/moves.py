"""Moves as a person thinks of them: a wild comes with its colour, and a 7 with whose hand."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import colour_name
from uno_sim.engine.enums import DECLINE, LAYING, Decision
from uno_sim.engine.legal import holds_colour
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
    is_bluff: bool = False  # a challenge would catch it
    draws_by_choice: bool = False  # with a card to lay


def moves_in(position: Position) -> list[Move]:
    return [_marked(position, move) for move in _moves(position, (), set())]


def move_made(position: Position, codes: Iterable[int]) -> Move:
    """The move that the first of these choices make up. It takes no more of them than that."""
    names, choices, now = [], [], position
    for code in codes:
        names.append(name_of(now, code))
        choices.append(code)
        if not _goes_on(now, code):
            break
        now = now._after(code)
    return _marked(position, Move(", ".join(names), tuple(choices)))


def _marked(position: Position, move: Move) -> Move:
    game, book, code = position._game, position._context.book, move.choices[0]
    if game.decision == Decision.NAME_COLOUR:
        is_bluff = bool(book.challengeable >> game.top & 1) and game.challengeable
        return move._replace(is_bluff=is_bluff and not game.honest)
    on_own_turn = game.decision in (Decision.LAY, Decision.LAY_DRAWN)
    holds = holds_colour(book, game.seats[game.asked].hand, game.colour)
    draws = game.decision == Decision.LAY and code == DECLINE_CODE
    return move._replace(
        is_bluff=on_own_turn and holds and bool(book.challengeable >> code & 1),
        draws_by_choice=draws and game.legal != DECLINE,
    )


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
    old, new = (_luck(game, forgets, position.rules.is_flip) for game in (before, after))
    return after.asked == seat and same_hand and old == new


def _luck(game: Game, forgets: bool, flips: bool) -> bytes:
    """What changes when chance has a say.

    In Flip the pile's stream also picks the copy that is laid, which the seat cannot tell.
    """
    cards = f"{game.side} {game.pile_size}".encode() if flips else game.pile_rng
    streams = [cards, game.rule_rngs, game.trait_rng if forgets else b""]
    return b"".join(map(bytes, streams))  # type: ignore[arg-type]


def faces_a_colour(position: Position) -> bool:
    """Whether the seat is to answer a Wild Draw Colour, for which no sum is owed."""
    return position._game.decision == Decision.ANSWER_DRAW and not position._game.owed


def name_of(position: Position, code: int) -> str:
    """One choice, in words."""
    view, decision = position.view, position._game.decision
    if decision in _YES_AND_NO:
        declines = code == DECLINE_CODE
        card = next(iter(view.playable), "the card") if declines else position._context.cards[code]
        return _YES_AND_NO[Decision(decision)][declines].format(card)
    if decision in OF_A_COLOUR:
        return f"name {colour_name(code, view.dark)}"
    if decision == Decision.SWAP:
        return f"swap with seat {view.chair(code)}"
    if decision == Decision.NAME_TARGET:
        return f"target seat {view.chair(code)}"
    if code == DECLINE_CODE:
        if faces_a_colour(position):
            return f"draw until {colour_name(view.colour, view.dark)}"
        return f"draw {view.owed}" if view.owed else "draw"
    return "challenge" if code == CHALLENGE_CODE else f"lay {position._context.cards[code]}"
