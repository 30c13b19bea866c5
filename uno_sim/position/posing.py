"""Puts the described decision to seat 0, as the engine would have put it."""

from dataclasses import dataclass
from typing import Any

from uno_sim import parse
from uno_sim.card_names import read_colour
from uno_sim.cards import DRAW_FOURS, DRAW_TWOS, WILDS, Card
from uno_sim.deck import DRAW_FOUR_CARD
from uno_sim.editions import COLOUR_NAMES, NO_COLOUR
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import EVERY_COLOUR
from uno_sim.engine.enums import DECLINE, Decision, Event, Step
from uno_sim.engine.legal import holds_colour, playable
from uno_sim.engine.state import Game
from uno_sim.engine.steps.jump_in import may_race
from uno_sim.engine.steps.stacking import answer_choices
from uno_sim.engine.steps.turn import drawn_choices, turn_choices
from uno_sim.errors import InputError
from uno_sim.position.description import about, one_card
from uno_sim.rules import DrawFour
from uno_sim.strategy_api.answers import METHODS

# The decisions that come while a card is acting, each with the step that asks for it.
_ASKED_BY = {
    Decision.DOUBLE: Step.OFFER_MORE,
    Decision.NAME_COLOUR: Step.ASK_COLOUR,
    Decision.SWAP: Step.ASK_SWAP,
    Decision.JUMP_IN: Step.OPEN_RACE,
}


@dataclass
class Moment:
    """What is going on, as a person gave it."""

    decision: Any
    colour: Any
    colour_before: Any
    owed: Any
    drawn: Any
    laid_by: Any


def pose(batch: Batch, game: Game, moment: Moment) -> None:
    """It needs no card but those of seat 0 and the top one."""
    game.decision, game.asked = _decision(moment), 0
    if moment.laid_by is not None:
        with about("laid_by"):
            game.mover = parse.whole(moment.laid_by, 0, batch.book.seats - 1)
    game.layer, game.draw_card = game.mover, game.top
    game.pending_effects = 1 << Step.NEXT_TURN
    if game.decision == Decision.ANSWER_DRAW:
        game.layer = batch.book.seats - 1
    with about("owed"):
        game.owed = _owed(batch, game, moment.owed)
    _set_colours(game, moment)
    _allow_challenge(batch, game)
    if game.decision in _ASKED_BY:
        step = _ASKED_BY[Decision(game.decision)]
        game.pending_effects = batch.book.cards[game.top].effects >> step + 1 << step + 1
    if game.decision == Decision.DOUBLE and game.seats[0].hand.size == 1:
        game.pending_effects |= 1 << Step.CALL_UNO
    game.legal = _legal(batch, game, moment)
    _remember(game, Event.OPENED, game.top)
    if Card(game.top) in WILDS and game.decision != Decision.NAME_COLOUR:
        _remember(game, Event.NAMED, game.colour)


def _decision(moment: Moment) -> Decision:
    signs = {Decision.LAY_DRAWN: moment.drawn, Decision.JUMP_IN: moment.laid_by}
    if moment.decision is None:
        given = [decision for decision, sign in signs.items() if sign is not None]
        decision = given[0] if given else Decision.ANSWER_DRAW if moment.owed else Decision.LAY
    else:
        with about("decision"):
            decision = Decision[parse.choice(moment.decision, list(METHODS.values())[:7]).upper()]
    for (wanted, sign), name in zip(signs.items(), ("drawn", "laid_by"), strict=True):
        if (decision == wanted) != (sign is not None):
            raise InputError(f"{name} goes with the decision {METHODS[wanted]}, and with no other.")
    return decision


def _owed(batch: Batch, game: Game, given: Any) -> int:
    """By default, what the top card alone brings if it has yet to act."""
    top = Card(game.top)
    own = 4 if top in DRAW_FOURS else 2 if top in DRAW_TWOS else 0
    on_a_turn = game.decision <= Decision.LAY_DRAWN
    owed = (0 if on_a_turn else own) if given is None else parse.whole(given, 0, 10**6)
    if on_a_turn and owed:
        raise InputError("a seat that faces a draw answers it first: the decision is answer_draw.")
    if not own and (owed or game.decision == Decision.ANSWER_DRAW):
        raise InputError(f"the {top} on top makes nobody draw.")
    if not on_a_turn and own and not _can_add_up(batch, top, owed):
        raise InputError(f"under these rules, no stack topped by the {top} comes to {owed}.")
    return owed


def _can_add_up(batch: Batch, top: Card, owed: int) -> bool:
    on_two, on_four = (batch.book.cards[Card(last)].replies >> top & 1 for last in ("R+2", "W+4"))
    rest, decks = owed - (4 if top in DRAW_FOURS else 2), batch.book.options.decks
    twos = range(8 * decks - (top in DRAW_TWOS) + 1 if on_two else 1)
    fours = range(4 * decks - (top in DRAW_FOURS) + 1 if on_four else 1)
    return any((rest - 4 * count) / 2 in twos for count in fours)


def _set_colours(game: Game, moment: Moment) -> None:
    top = Card(game.top)
    if moment.colour_before is not None:
        with about("colour_before"):
            game.colour_before = read_colour(moment.colour_before)
    with about("colour"):
        colour = top.colour if moment.colour is None else read_colour(moment.colour)
        if game.decision == Decision.NAME_COLOUR:
            if moment.colour is not None:
                raise InputError("it is yet to be named. The one until now is colour_before.")
            colour = game.colour_before
        elif colour == NO_COLOUR:
            raise InputError(f"say which colour was named for the {top}.")
        elif top not in WILDS and colour != top.colour:
            raise InputError(f"it cannot be {COLOUR_NAMES[colour]} with the {top} on top.")
    game.colour = colour


def _allow_challenge(batch: Batch, game: Game) -> None:
    """A lone Wild Draw Four is taken to have been laid on a turn."""
    alone = game.top == DRAW_FOUR_CARD and game.owed == 4
    game.challengeable = alone and batch.book.options.draw_four == DrawFour.CHALLENGE
    if game.challengeable:
        if game.colour_before == NO_COLOUR:
            raise InputError(
                "colour_before: say which colour the wild draw four was laid on, "
                "as a challenge is judged by it."
            )
        layer = batch.book.seats - 1 if game.decision == Decision.ANSWER_DRAW else game.mover
        game.honest = not holds_colour(batch.book, game.seats[layer].hand, game.colour_before)


def _legal(batch: Batch, game: Game, moment: Moment) -> int:
    book, top, hand = batch.book, Card(game.top), game.seats[0].hand
    if game.decision == Decision.LAY:
        return turn_choices(batch, game)
    if game.decision == Decision.ANSWER_DRAW:
        return answer_choices(batch, game)
    if game.decision == Decision.LAY_DRAWN:
        return drawn_choices(batch, playable(book, game, hand) & _drawn(batch, game, moment).bits)
    acts = book.cards[top].effects >> _ASKED_BY[Decision(game.decision)] & 1
    if game.decision == Decision.NAME_COLOUR:
        return _only_if(acts, EVERY_COLOUR, f"the {top} on top is no wild")
    if game.decision == Decision.SWAP:
        return _only_if(acts, (1 << book.seats) - 2, "only a 7 swaps hands, under seven_zero")
    twin = _only_if(hand.kinds & top.bits, top.bits | DECLINE, f"seat 0 holds no other {top}")
    if game.decision == Decision.DOUBLE:
        return _only_if(book.cards[top].followers, twin, f"these rules do not double a {top}")
    _only_if(acts, twin, f"under these rules, no race follows a {top}")
    why = "it is simply the turn of seat 0" if game.mover else "a seat needs doubles to race itself"
    return _only_if(may_race(batch, game) & 1, twin, why)


def _drawn(batch: Batch, game: Game, moment: Moment) -> Card:
    with about("drawn"):
        card, hand = one_card(moment.drawn), game.seats[0].hand
        if not hand.counts[card] or hand.size == 1:
            raise InputError(f"the hand of seat 0 should hold the {card} and what it had before.")
        before = playable(batch.book, game, hand) & ~(card.bits if hand.counts[card] == 1 else 0)
        if before and not batch.book.options.voluntary_draw:
            raise InputError("seat 0 had a card to lay, so without voluntary_draw it cannot draw.")
    return card


def _only_if(possible: int, legal: int, why_not: str) -> int:
    if not possible:
        raise InputError(f"decision: {why_not}.")
    return legal


def _remember(game: Game, event: Event, value: int) -> None:
    """The history starts as if the top card had been turned up."""
    entry = game.history[game.events]
    entry.event, entry.seat, entry.value = event, game.dealer, value
    game.events += 1
