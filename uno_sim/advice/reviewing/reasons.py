"""A move in a player's words: what kind of choice it was, and what is wrong with it.

The roll-outs say that a move is worse, and not why. A reason is the first of some plain differences
from the better move that holds. Each is checked on the cards, so it is true, though it may not be
all that counts.
"""

from collections.abc import Iterator
from typing import NamedTuple

from uno_sim.advice.judge import Judge
from uno_sim.advice.lines import cards_laid, has_no_new_card, steps_of
from uno_sim.advice.moves import Move
from uno_sim.advice.wording import cards_in_words
from uno_sim.cards.card import Card
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import NO_COLOUR, colour_name
from uno_sim.engine.enums import CHALLENGE, Decision
from uno_sim.players.api.answers import OF_A_SEAT
from uno_sim.players.api.view import View
from uno_sim.position.position import Position
from uno_sim.report.formatting import counted

STAGES = OPENING, MIDDLE, END = "opening", "middle", "end"
_NEARLY_OUT, _OPENING_ROUNDS = 2, 2
_KINDS = {
    Decision.LAY: "which card to lay",
    Decision.LAY_DRAWN: "whether to lay a drawn card",
    Decision.ANSWER_DRAW: "how to answer a draw card",
    Decision.DOUBLE: "whether to lay more cards",
    Decision.EXTEND_SET: "whether to lay more cards",
    Decision.JUMP_IN: "whether to jump in",
    Decision.NAME_COLOUR: "which colour to name",
    Decision.NAME_ROULETTE: "which colour to name",
    Decision.SWAP: "whose hand to take",
    Decision.NAME_TARGET: "which seat to target",
}


def stage_of(view: View) -> str:
    if min(view.hand_sizes) <= _NEARLY_OUT:
        return END
    return OPENING if view.turns <= _OPENING_ROUNDS * view.chairs else MIDDLE


def kind_of(position: Position, made: Move, best: Move) -> str:
    """By the first decision in which the two moves differ."""
    own, other = made.choices[0], best.choices[0]
    if own == other and made != best:
        rest = (move._replace(choices=move.choices[1:]) for move in (made, best))
        return kind_of(position._after(own), *rest)
    game, cards = position._game, position._context.cards
    if game.decision == Decision.ANSWER_DRAW and game.legal & CHALLENGE:
        return "whether to challenge"
    if game.decision == Decision.LAY and made != best:
        if made.draws_by_choice:
            return "drawing with a card to lay"
        for what, fits in (("a wild", _is_wild), ("an action card", _is_action)):
            if fits(cards[own]) != fits(cards[other]):
                return f"{'spending' if fits(cards[own]) else 'holding back'} {what}"
    return _KINDS[Decision(game.decision)]


def reason_against(judge: Judge, made: Move, best: Move, bluffs: float) -> str:
    """Empty if there is no plain one. `bluffs` is the chance that the card faced is one."""
    return next(_reasons(judge, made, best, bluffs), "")


class _Result(NamedTuple):
    """What a move does, as far as the seat can tell beforehand."""

    laid: list[Card]
    left: list[Card] | None  # None if the hand changes in other ways
    colour: int  # NO_COLOUR if it is yet to be named
    to_play: int | None  # the seat whose turn it then is, unless one must first draw
    picked: int | None  # the seat swapped with or targeted

    @property
    def of_the_colour(self) -> int:
        return sum(card.colour == self.colour for card in self.left or ())


def _result_of(position: Position, move: Move) -> _Result:
    steps, after = steps_of(position, move)
    while after._game.decision == Decision.JUMP_IN:  # whether a rival can is the luck of this deal
        after = after._after(DECLINE_CODE)
    game, seat, laid = after._game, position._game.asked, cards_laid(position, steps)
    picked = [position.view.chair(code) for _, decision, code in steps if decision in OF_A_SEAT]
    return _Result(
        laid,
        after.hands[seat] if has_no_new_card(position._game, game, seat) else None,
        NO_COLOUR if game.decision == Decision.NAME_COLOUR else game.colour,
        game.asked if game.decision == Decision.LAY else None,
        picked[0] if picked and not any(card.reverses for card in laid) else None,
    )


def _reasons(judge: Judge, made: Move, best: Move, bluffs: float) -> Iterator[str]:
    position, view = judge.position, judge.position.view
    own, other = _result_of(position, made), _result_of(position, best)
    sizes = {view.chair(seat): size for seat, size in enumerate(view.hand_sizes)}
    if (line := judge.lines.get(best)) and line.goes_out:
        unless = "" if line.is_certain else ", unless somebody stopped you"
        cards = cards_in_words(cards_laid(position, line.steps))
        yield f"you could have gone out with {cards}{unless}"
    if made.is_bluff and not best.is_bluff:
        yield f"you hold {colour_name(view.colour, view.dark)}, so a challenge would catch it"
    if position._game.decision == Decision.ANSWER_DRAW:
        if CHALLENGE_CODE in (made.choices[0], best.choices[0]):
            yield f"the card was a bluff in {bluffs:.0%} of the deals that fit what you had seen"
        if other.laid and not own.laid:
            yield "you take cards that you could have passed on"
    if own.picked is not None and other.picked not in (None, own.picked):
        held = counted(sizes[own.picked], "card")
        yield f"seat {own.picked} has {held}, and seat {other.picked} has {sizes[other.picked]}"
    let_in = None  # a rival to whom only the move made gives the turn
    if own.to_play not in (judge.seat, view.chair(view.partner), other.to_play):
        let_in = own.to_play
    if let_in is not None and sizes[let_in] <= _NEARLY_OUT:
        yield f"it lets seat {let_in} play, who has only {counted(sizes[let_in], 'card')}"
    if made.draws_by_choice:
        yield "you take a card when you could have got rid of one"
    if any(map(_is_wild, own.laid)) and not any(map(_is_wild, other.laid)):
        yield "it spends a wild, which you could have kept for when nothing else fits"
    yield from _on_the_hand(view, own, other)
    if own.laid and _attacks(own.laid[0]) and not any(map(_attacks, other.laid)):
        yield f"it spends your {own.laid[0]}, which you could have kept for later"
    if let_in is not None and any(map(_attacks, other.laid)):
        yield f"it lets seat {let_in} play, whom your {other.laid[0]} would have held up"


def _on_the_hand(view: View, own: _Result, other: _Result) -> Iterator[str]:
    if own.left is None or other.left is None:
        return
    if len(own.left) > len(other.left):
        yield f"it leaves you {counted(len(own.left), 'card')}, and not {len(other.left)}"
    if NO_COLOUR not in (own.colour, other.colour) and own.colour != other.colour:
        colour, better = (colour_name(each.colour, view.dark) for each in (own, other))
        if own.of_the_colour < other.of_the_colour:
            few = f"only {own.of_the_colour}" if own.of_the_colour else "no"
            yield (
                f"it leaves you {few} {colour} to follow with, while the better move leaves"
                f" {better} in play, of which you keep {other.of_the_colour}"
            )
        is_next = other.to_play == view.chair(1) and view.partner != 1
        has_few = 2 * view.could_hold(1, other.colour) <= view.hand_sizes[1]
        if is_next and has_few and view.drew_on(1, other.colour):
            yield f"seat {view.chair(1)} has drawn on {better}, and may still have none"
    kept, could_keep = ({card.colour for card in each} for each in (own.left, other.left))
    if len(kept) < len(could_keep):
        for lost in sorted(could_keep - kept - {NO_COLOUR}):
            yield f"it leaves you no {colour_name(lost, view.dark)}"


def _is_wild(card: Card) -> bool:
    return card.colour == NO_COLOUR


def _attacks(card: Card) -> bool:
    return card._kind.type.attacks


def _is_action(card: Card) -> bool:
    return not card._kind.type.is_number
