"""Forced lines: where a move leads to a seat's going out, that is not left to its strategy.

A *way out* is a run of one seat's choices that empties its hand before another seat has a turn. It
is looked for at a table where every rival holds every unseen card and lays none. If no rival could
even have laid one there, the way out is certain. Otherwise the roll-outs show how often a stack or
a jump-in breaks it: each deal is stepped along the line, and the engine plays on from there.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from uno_sim.advice.moves import Move
from uno_sim.cards.card import ALL_CARDS, DRAW, Card
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.engine.enums import ANY_CARD, CHALLENGE, LAYING, Decision
from uno_sim.engine.state import Game
from uno_sim.players.api.base import BaseStrategy
from uno_sim.position.choices import code_chosen, legal_codes
from uno_sim.position.position import Position
from uno_sim.position.raw import as_array, read_as

# Limits on the search for one move, as a hand full of Skips can be laid in countless orders.
_LARGEST_HAND, _MOST_STEPS = 12, 200
_OUT_OF_TURN = (Decision.JUMP_IN, Decision.ANSWER_DRAW, Decision.NAME_ROULETTE)


class Planned(NamedTuple):
    seat: int
    decision: int
    code: int


class Line(NamedTuple):
    steps: tuple[Planned, ...]
    goes_out: bool = False  # for the seat that begins it
    is_certain: bool = False


def forced_lines(position: Position, moves: Sequence[Move]) -> dict[Move, Line]:
    """For the moves that have one: the seat's way out, or else the rival's answer that it forces.

    A rival challenges a bluff that would otherwise go out. It cannot tell which colour would do
    that, so it challenges whichever is named.
    """
    worst = _against_every_card(position)
    lines = {move: line for move in moves if (line := _way_out(worst, move.choices))}
    if any(move.is_bluff for move in lines):
        challenge = Planned(position.view.chair(1), Decision.ANSWER_DRAW, CHALLENGE_CODE)
        for move in (each for each in moves if each.is_bluff):
            lines[move] = Line((*steps_of(position, move)[0], challenge))
    if known := hands_known(position):
        for move in (each for each in moves if each not in lines):
            steps, after = steps_of(position, move)
            if after.seat in known and after.hands[after.seat] == position.hands[after.seat]:
                answer = _way_out(_against_every_card(after), ())
                if answer and answer.is_certain:
                    lines[move] = Line(steps + answer.steps)
    return lines


def hands_known(position: Position) -> list[int]:
    """The other seats whose every card was typed, or has been seen."""
    view, typed = position.view, position._typed
    known = []
    for seat in range(1, view.seats):
        chair = view.chair(seat)
        was_typed = typed and sorted(typed.hands[chair]) == position.hands[chair]
        if was_typed or view.shown(seat, ALL_CARDS) == view.hand_sizes[seat]:
            known.append(chair)
    return known


def follow(
    position: Position, line: Line, strategies: Sequence[BaseStrategy]
) -> tuple[Position, int]:
    """Steps one deal along the line. Gives where to play on from, and the choices left there."""
    steps = list(line.steps)
    while steps:
        game = position._whole
        if steps[0][:2] == (game.asked, game.decision) and game.legal >> steps[0].code & 1:
            code = steps.pop(0).code
        elif game.decision == Decision.LAY:
            break
        else:
            code = code_chosen(strategies[game.asked], position._context, game)
            if game.decision in LAYING and 1 << code & ANY_CARD:
                return position, 1 << code
        after = position._after(code)
        if not after.decision:  # the engine must end the game, to go on with a match
            return position, 1 << code
        position = after
    return position, position._game.legal


def steps_of(position: Position, move: Move) -> tuple[tuple[Planned, ...], Position]:
    steps = []
    for code in move.choices:
        steps.append(Planned(position._game.asked, position._game.decision, code))
        position = position._after(code)
    return tuple(steps), position


def cards_laid(position: Position, steps: Sequence[Planned]) -> list[Card]:
    codes = (step.code for step in steps if step.decision in LAYING)
    return [position._context.cards[code] for code in codes if 1 << code & ANY_CARD]


def _against_every_card(position: Position) -> Position:
    """The hands keep their sizes, by which a seat is knocked out."""
    game, view = read_as(Game, position._whole), position.view
    unseen = [card for card in position._context.cards.values() if 1 << card & ANY_CARD]
    unseen = [card for card in unseen if view.unseen(card)]
    for seat in range(1, view.seats):
        hand = game.seats[view.chair(seat)].hand
        hand.kinds |= sum(1 << card for card in unseen)
        as_array(hand.counts)[unseen] = 1
    return Position._of(position._context, game, position._seed)


def _way_out(position: Position, first: tuple[int, ...]) -> Line | None:
    """The one that begins with these choices and gives the rivals fewest chances to break it."""
    game, context = position._game, position._context
    if game.seats[game.asked].hand.size > _LARGEST_HAND:
        return None
    tried = islice(_walk(position, game.asked, first, (), 0), _MOST_STEPS)
    if not (found := list(filter(None, tried))):
        return None
    risks, steps = min(found, key=lambda each: each[0])
    traits = context.traits[game.asked]
    is_left_to_chance = traits.forget_uno or traits.slips or context.house_rules
    return Line(steps, goes_out=True, is_certain=not (risks or is_left_to_chance))


def _walk(
    position: Position, seat: int, first: tuple[int, ...], steps: tuple[Planned, ...], risks: int
) -> Iterator[tuple[int, tuple[Planned, ...]] | None]:
    """Yields for each step that it takes: None, or a way out with the risks that it runs."""
    game = position._game
    if game.asked != seat:
        laid = sum(step.decision in LAYING for step in steps)
        is_late_bluff = game.legal & CHALLENGE and not game.honest and laid > 1
        if game.decision in _OUT_OF_TURN and not is_late_bluff:
            may_lay = game.decision in LAYING and game.legal & ANY_CARD != 0
            passes = DECLINE_CODE if game.decision in LAYING else legal_codes(game)[0]
            after = position._after(passes)
            if after.decision and has_no_new_card(game, after._game, seat):
                yield from _walk(after, seat, first, steps, risks + may_lay)
        return
    for code in first[:1] or legal_codes(game):
        card = position._context.cards[code] if game.decision in LAYING else DRAW
        if 1 << card & ANY_CARD and card.shuffles and game.seats[seat].hand.size > 1:
            continue  # it would deal out the rivals' made-up hands
        after, taken = position._after(code), (*steps, Planned(seat, game.decision, code))
        hand = after._game.seats[seat].hand
        if not hand.size and not after._game.knocked_out >> seat & 1 and not first[1:]:
            yield risks + any(step.decision == Decision.JUMP_IN for step in taken), taken
            continue
        yield None
        if after.decision and has_no_new_card(game, after._game, seat):
            yield from _walk(after, seat, first[1:], taken, risks)


def has_no_new_card(before: Game, after: Game, seat: int) -> bool:
    old, new = before.seats[seat].hand, after.seats[seat].hand
    return (old.dealt_to, old.received, before.side) == (new.dealt_to, new.received, after.side)
