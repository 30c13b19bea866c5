"""Has the engine put the described decision to seat 0, and refuses one that it would not put.

The table is as the description has it, so the top card has had every effect up to the step that
asks. That step is then taken, and it lists the legal choices as it does in any game.
"""

from dataclasses import dataclass
from typing import Any

from uno_sim import parse
from uno_sim.cards.card_names import read_colour
from uno_sim.cards.editions import DARK, NO_COLOUR, colour_name
from uno_sim.engine.decisions import ask
from uno_sim.engine.enums import DECLINE, NO_DECISION, NOBODY, Decision, Event, Step
from uno_sim.engine.events import announce
from uno_sim.engine.piles import add_to_hand, remove_from_hand
from uno_sim.engine.seats import knock_out, leave_with_no_cards
from uno_sim.engine.state import Game
from uno_sim.engine.steps.lay import effects_after
from uno_sim.engine.steps.stacking import add_to_stack
from uno_sim.engine.steps.turn import drawn_choices, fitting_drawn, turn_choices
from uno_sim.errors import InputError
from uno_sim.players.api.answers import METHODS
from uno_sim.position.context import Context
from uno_sim.position.description import WENT_OUT, Layout
from uno_sim.position.raw import read_as
from uno_sim.position.reading import about, one_card
from uno_sim.position.stepper import Stepper

# The decisions that come while a card is acting, each with the step that asks for it.
_ASKED_BY = {
    Decision.DOUBLE: Step.OFFER_MORE,
    Decision.EXTEND_SET: Step.OFFER_MORE,
    Decision.SWAP: Step.ASK_SWAP,
    Decision.NAME_COLOUR: Step.ASK_COLOUR,
    Decision.NAME_TARGET: Step.ASK_TARGET,
    Decision.JUMP_IN: Step.OPEN_RACE,
    Decision.NAME_ROULETTE: Step.FACE_ROULETTE,
    Decision.ANSWER_DRAW: Step.FACE_DRAW,
}
_AFTER_ANOTHERS_CARD = (Decision.ANSWER_DRAW, Decision.NAME_ROULETTE)
_NAMES_A_COLOUR = 1 << Step.ASK_COLOUR | 1 << Step.FACE_ROULETTE


@dataclass(frozen=True)
class Moment:
    """What is going on at the table."""

    decision: Decision
    layer: int  # the seat that laid the top card, where that still matters
    owed: int
    colour: int  # NO_COLOUR if none was given
    colour_before: int
    drawn: int | None


def read_moment(
    context: Context,
    layout: Layout,
    decision: Any,
    colour: Any,
    colour_before: Any,
    owed: Any,
    drawn: Any,
    laid_by: Any,
) -> Moment:
    decision, layer = _decision(decision, owed, drawn, laid_by), 0
    if laid_by is not None:
        layer = parse.argument("laid_by", parse.whole, laid_by, 0, context.seats - 1)
    elif decision in _AFTER_ANOTHERS_CARD:
        layer = max(set(range(context.seats)) - layout.left.keys())
    with about("owed"):
        owed = _owed(context, layout, decision, owed)
    with about("colour"):
        colour = layout.named if colour is None else read_colour(colour, [layout.side])
        if layout.named not in (None, colour):
            named, given = (
                colour_name(each, layout.side == DARK) for each in (layout.named, colour)
            )
            raise InputError(f"it cannot be {given} with a {named} {layout.top} on top.")
    with about("colour_before"):
        before = NO_COLOUR if colour_before is None else read_colour(colour_before, [layout.side])
    with about("drawn"):
        card = None if drawn is None else int(one_card(drawn, context.deck, layout.side).card)
    return Moment(decision, layer, owed, NO_COLOUR if colour is None else colour, before, card)


def _decision(given: Any, owed: Any, drawn: Any, laid_by: Any) -> Decision:
    signs = {Decision.LAY_DRAWN: drawn, Decision.JUMP_IN: laid_by}
    if given is None:
        shown = [decision for decision, sign in signs.items() if sign is not None]
        decision = shown[0] if shown else Decision.ANSWER_DRAW if owed else Decision.LAY
    else:
        with about("decision"):
            decision = Decision[parse.choice(given, METHODS.values()).upper()]
    for (wanted, sign), name in zip(signs.items(), ("drawn", "laid_by"), strict=True):
        if (decision == wanted) != (sign is not None):
            raise InputError(f"{name} goes with the decision {METHODS[wanted]}, and with no other.")
    return decision


def _owed(context: Context, layout: Layout, decision: Decision, given: Any) -> int:
    """By default, what the top card alone brings if it has yet to act."""
    top, book, on_a_turn = layout.top, context.book, decision not in _ASKED_BY
    own = 0 if on_a_turn or book.deck.targeted[top] else book.deck.draws[top]
    owed = own if given is None else parse.whole(given, 0, 10**6)
    if book.deck.draws_colour[top]:
        if owed:
            raise InputError(f"the {top} has no sum. To face it, give the decision answer_draw.")
        return 0
    if on_a_turn and owed:
        raise InputError("a seat that faces a draw answers it first: the decision is answer_draw.")
    passes_it_on = owed and book.cards[top].effects >> Step.ADD_TO_STACK & 1
    if not own and not passes_it_on and (owed or decision == Decision.ANSWER_DRAW):
        raise InputError(f"the {top} on top makes nobody draw.")
    if owed < own:
        raise InputError(f"under these rules, no stack topped by the {top} comes to {owed}.")
    return owed


def pose(context: Context, game: Game, layout: Layout, moment: Moment, draw_card: int) -> Game:
    """A copy of the game at the decision. It needs no card but those of seat 0 and the top one."""
    stepper = Stepper(context, game)
    game, step = stepper.game, _ASKED_BY.get(moment.decision, Step.NEXT_TURN)
    game.mover = game.layer = moment.layer
    game.counters.turns = min(1, context.rules.max_turns - 1)  # the first, and it is not the last
    effects = _lay_top_card(stepper, moment, draw_card)
    _set_colours(context, game, moment, effects >> step << step)
    game.pending_effects = effects >> step + 1 << step + 1 | 1 << Step.NEXT_TURN
    stepper.call(announce, Event.OPENED, game.dealer, game.top)  # as if it had been turned up
    if game.colour != context.colour_of[game.top] and moment.colour != NO_COLOUR:
        stepper.call(announce, Event.NAMED, game.dealer, game.colour)
    _have_left(stepper, layout)
    game.decision, game.asked = NO_DECISION, 0
    if moment.decision == Decision.LAY:
        stepper.call(ask, Decision.LAY, 0, stepper.call(turn_choices))
    elif moment.drawn is not None:
        with about("drawn"):
            _ask_about_drawn(context, stepper, moment.drawn)
    elif effects >> step & 1:
        stepper.take(step)
    if (game.decision, game.asked) != (moment.decision, 0):
        raise InputError(f"decision: {_why_not(context, layout, moment, effects >> step & 1)}.")
    game.counters.turns = 1
    return stepper.result()


def _lay_top_card(stepper: Stepper, moment: Moment, draw_card: int) -> int:
    """Returns a bit for each of its effects. A lone draw card is taken to be laid on a turn."""
    game, book = stepper.game, stepper.batch.book
    game.draw_card, game.owed = draw_card, max(0, moment.owed - book.deck.draws[game.top])
    game.decision = Decision.ANSWER_DRAW if game.owed else Decision.LAY
    game.colour = game.colour_before = moment.colour_before
    effects = stepper.call(effects_after, game.seats[game.layer].hand)
    if moment.owed or (book.deck.draws_colour[game.top] and moment.decision in _ASKED_BY):
        counters = read_as(type(game.counters), game.counters)
        game.pending_effects = 1 << Step.ADD_TO_STACK
        stepper.call(add_to_stack)
        game.counters, effects = counters, effects | game.pending_effects
    if game.challengeable and moment.colour_before == NO_COLOUR:
        raise InputError(
            f"colour_before: say which colour the {book.source.deck.kinds[game.top].name} was"
            " laid on, as a challenge is judged by it."
        )
    return effects


def _set_colours(context: Context, game: Game, moment: Moment, effects_to_come: int) -> None:
    top, own, given = context.cards[game.top], context.colour_of[game.top], moment.colour
    is_named = context.book.cards[game.top].effects & _NAMES_A_COLOUR
    with about("colour"):
        if effects_to_come & _NAMES_A_COLOUR or moment.decision == Decision.NAME_COLOUR:
            if given not in (own, NO_COLOUR):
                raise InputError("it is yet to be named. The one until now is colour_before.")
            game.colour = moment.colour_before if own == NO_COLOUR else own
        elif given == own == NO_COLOUR:
            raise InputError(f"say which colour was named for the {top}.")
        elif not is_named and given not in (own, NO_COLOUR):
            name = colour_name(given, game.side == DARK)
            raise InputError(f"it cannot be {name} with the {top} on top.")
        else:
            game.colour = own if given == NO_COLOUR else given


def _have_left(stepper: Stepper, layout: Layout) -> None:
    """They are taken to have left in the order of their seats."""
    game = stepper.game
    for seat, way in layout.left.items():
        stepper.call(leave_with_no_cards if way == WENT_OUT else knock_out, seat)
        if way == WENT_OUT and game.winner == NOBODY:
            game.winner = seat
    if game.over:
        raise InputError("hands: so many seats have left that the game is over.")


def _ask_about_drawn(context: Context, stepper: Stepper, card: int) -> None:
    hand = stepper.game.seats[0].hand
    if not hand.counts[card] or hand.size == 1:
        name = context.cards[card]
        raise InputError(f"the hand of seat 0 should hold the {name} and what it had before.")
    remove_from_hand(hand, card)
    if not stepper.call(turn_choices) & DECLINE:
        raise InputError("seat 0 had a card to lay, so without voluntary_draw it cannot draw.")
    add_to_hand(hand, card)
    choices = drawn_choices(stepper.batch, stepper.call(fitting_drawn, 0, card))
    stepper.call(ask, Decision.LAY_DRAWN, 0, choices)


def _why_not(context: Context, layout: Layout, moment: Moment, has_the_effect: int) -> str:
    """In words, why the engine has not asked."""
    top, rules, decision = layout.top, context.rules, moment.decision
    hand, followers = layout.hands[0], context.book.cards[top].followers
    assert not isinstance(hand, int)
    if reason := {
        Decision.NAME_COLOUR: f"the {top} on top is no wild whose player names the colour",
        Decision.NAME_ROULETTE: f"the {top} on top starts no roulette",
        Decision.NAME_TARGET: f"the {top} on top is not targeted",
        Decision.SWAP: f"under these rules, the {top} swaps no hands; a 7 does under seven_zero",
    }.get(decision):
        return reason
    if decision == Decision.EXTEND_SET and not (rules.sets and followers):
        return f"under these rules, the {top} starts no set"
    if decision == Decision.EXTEND_SET and not any(followers >> card & 1 for card in hand):
        return "seat 0 holds no other card of that number"
    if decision != Decision.EXTEND_SET and top not in hand:
        return f"seat 0 holds no other {top}"
    if decision == Decision.DOUBLE and rules.sets:
        return f"these rules do not double a {top}. Try extend_set"
    if decision == Decision.DOUBLE and not followers:
        return f"these rules do not double a {top}"
    if decision == Decision.JUMP_IN and not has_the_effect:
        return f"under these rules, no race follows a {top}"
    barred = "the card is barred, by finish_on or by a house rule"
    if decision != Decision.JUMP_IN:
        return barred
    why = (
        "it is simply the turn of seat 0" if moment.layer else "a seat needs doubles to race itself"
    )
    return f"{why}, or {barred}" if context.book.bars_cards else why
