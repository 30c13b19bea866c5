"""Choices as strategies and people give them, and as the engine numbers them."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from types import FunctionType
from typing import Any

import numpy as np

from uno_sim import parse
from uno_sim.cards.card import Card, Cards
from uno_sim.cards.card_names import read_colour
from uno_sim.cards.deck import CODES, DECLINE_CODE, NO_CARD, in_play, playing
from uno_sim.cards.editions import COLOURS, DARK, colour_name
from uno_sim.engine.enums import ANY_CARD, DECLINE, LAYING, Decision
from uno_sim.engine.state import Game
from uno_sim.errors import InputError, StrategyError
from uno_sim.jit.intrinsics import copy_bytes, lowest_bit, nth_of, size_of
from uno_sim.players.api.answers import (
    METHODS,
    OF_A_COLOUR,
    OF_A_SEAT,
    YES_OR_NO,
    answerer,
    deciding_method,
    makes,
)
from uno_sim.players.api.base import BaseStrategy, classes_kept, is_bookkeeping
from uno_sim.players.api.method_names import is_ours
from uno_sim.players.api.shared import ARRAY_FIX
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.api.view import View
from uno_sim.players.simulator.interpreted import InBatches
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import refuse_unplayable
from uno_sim.players.simulator.slots import Slots
from uno_sim.position.context import Context
from uno_sim.position.raw import bits_in, read_as
from uno_sim.position.reading import check_side, choices_in
from uno_sim.workers.kept import BUILT_IN, IN_PLAY
from uno_sim.workers.loading.classes import is_strategy
from uno_sim.workers.loading.find import instance_of
from uno_sim.workers.loading.installed import built_in_names, is_built_in
from uno_sim.workers.loading.objects import code_hash
from uno_sim.workers.loading.references import Named, instance_for_run

Choice = Card | bool | int
_DEFAULTS = Strategy()
_UNCHANGING = {FunctionType, property, staticmethod, int, float, bool, str, type(None)}


def legal_codes(game: Game) -> list[int]:
    return list(bits_in(game.legal))


def choice_for(context: Context, game: Game, code: int) -> Choice:
    """What the strategy's method for this decision would return."""
    if game.decision in YES_OR_NO:
        return code != DECLINE_CODE
    return context.cards[code] if game.decision in LAYING else code


def read_choice(context: Context, game: Game, choice: Any) -> tuple[int, int | None]:
    """Its code, and the colour if one was written with a wild. Refuses one that is not legal."""
    named = None
    if game.decision in YES_OR_NO:
        if isinstance(choice, Card):
            raise InputError(f"{METHODS[Decision(game.decision)]} takes True or False, not a card.")
        cards = game.legal & ANY_CARD
        agrees = choice if isinstance(choice, bool) else parse.flag(choice)
        code = DECLINE_CODE if not agrees else lowest_bit(cards) if cards else NO_CARD
    elif game.decision in OF_A_COLOUR:
        is_number = type(choice) is int and choice < len(COLOURS)
        code = choice if is_number else read_colour(choice, [game.side])
    elif game.decision in OF_A_SEAT:
        code = parse.whole(choice)
    elif isinstance(choice, Card) and context.cards.get(int(choice)) is choice:
        code = choice
    else:
        ((code, named),) = choices_in([str(choice)], context.deck)
        check_side(choice, int(code), named, context.deck, game.side)
    if code < 0 or not game.legal >> code & 1:
        raise InputError(f"{choice} is not legal here. The choices are: {listed(context, game)}.")
    return int(code), named


def openings_for(context: Context, game: Game, choices: Any) -> list[int]:
    """Each choice as the set of cards that holds only it."""
    if not isinstance(choices, list | tuple | Cards) or not 0 < len(choices) <= CODES:
        raise InputError(f"choices: this takes a list of some of these: {listed(context, game)}.")
    read = [read_choice(context, game, choice) for choice in choices]
    if any(named is not None for _, named in read):
        raise InputError(
            "choices: a wild's colour is a decision of its own. To compare colours, step with the"
            " wild first."
        )
    return [1 << code for code, _ in read]


def listed(context: Context, game: Game) -> str:
    if game.decision in OF_A_COLOUR:
        return ", ".join(colour_name(code, game.side == DARK) for code in legal_codes(game))
    return ", ".join(repr(choice_for(context, game, code)) for code in legal_codes(game))


def seated(strategy: Any, *, in_python: bool = False) -> BaseStrategy:
    """An instance of the strategy as it is now. `in_python` promises that it won't be compiled.

    An unchanged strategy gets the same instance as before, so that its simulator is used again.
    """
    if isinstance(strategy, BaseStrategy):
        return strategy
    if isinstance(strategy, Named):
        return instance_for_run(strategy, strategy.params)
    if not playing.deck:
        IN_PLAY.clear()
    if not is_strategy(strategy):
        make = partial(instance_of, strategy)
        return BUILT_IN.get(strategy, make) if strategy in built_in_names() else make()
    if is_built_in(strategy):
        return BUILT_IN.get(strategy, strategy)
    if playing.deck:  # a strategy asks, in the middle of its run
        return IN_PLAY.get(strategy, strategy)
    if strategy._defines("prepare") or strategy._takes_over_init():
        return strategy()  # these may read anything, so no hash can tell that it is unchanged
    own = (vars(base).items() for base in strategy.__mro__[:-1] if not is_ours(base))
    members = [each for items in own for name, each in items if not is_bookkeeping(name)]
    if in_python and {*map(type, members)} <= _UNCHANGING:  # a quicker key than the hash
        return _instance_as_of(strategy, *members)
    return _instance_as_of(strategy, code_hash(strategy))


@lru_cache(maxsize=64, typed=True)
def _instance_as_of(strategy: type[BaseStrategy], *code: Any) -> BaseStrategy:
    return strategy()


def seated_all(strategies: list[Any]) -> list[BaseStrategy]:
    """One that has several seats is loaded once."""
    loaded = {id(each): each for each in strategies}
    loaded = {key: seated(each) for key, each in loaded.items()}
    return [loaded[id(each)] for each in strategies]


def code_chosen(strategy: BaseStrategy, context: Context, game: Game) -> int:
    """Asks in plain Python, so that an error has its traceback and nothing need be compiled."""
    if game.legal.bit_count() == 1:
        return lowest_bit(game.legal)
    decision, name = Decision(game.decision), type(strategy).__name__
    if strategy._defines("cannot_play"):
        refuse_unplayable(context.rules, [Player(name, strategy)])
    strategy = strategy if makes(strategy, decision) else _DEFAULTS
    with in_play(context.deck), classes_kept([(name, strategy)]), _showing_the_fix():
        if isinstance(strategy, Strategy):
            view = View(context.book, read_as(Game, game))
            fresh = strategy._with_memory() if strategy._memories else strategy
            answer = answerer(strategy, decision)(fresh, view)
        else:
            view, answer = _ask_in_a_batch(strategy, context, game)
    if not answer or answer & ~game.legal:
        raise StrategyError(
            f"{name} made a choice in {METHODS[decision]} that is not legal. "
            f"The choices are: {listed(context, game)}.",
            name,
        )
    return lowest_bit(nth_of(answer, view.below(answer.bit_count())))


def scores_given(policy: BaseStrategy, context: Context, game: Game) -> list[float]:
    """In the order of the legal codes."""
    from uno_sim.strategies._policy.network import NetworkPlayer  # which imports `uno_sim`

    if not isinstance(policy, NetworkPlayer):
        raise InputError(
            f"{type(policy).__name__} is no trained policy. Give champion or a policy file."
        )
    fresh = policy._with_memory() if policy._memories else policy
    with in_play(context.deck):
        scores = fresh.scores(View(context.book, read_as(Game, game)))
    return [scores[code] for code in legal_codes(game)]


@contextmanager
def _showing_the_fix() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        if "read-only" in str(error):
            error.add_note(ARRAY_FIX)
        raise


def _ask_in_a_batch(strategy: BaseStrategy, context: Context, game: Game) -> tuple[View, int]:
    decision, slots = Decision(game.decision), Slots(context.book, 1)
    copy_bytes(slots.games[0], game, size_of(game))
    cards = game.legal & ANY_CARD
    if cards.bit_count() < 2 and deciding_method(strategy, decision) == "score":
        return slots.view(0), cards or DECLINE  # as at a table, a lone card is not scored
    InBatches(strategy, slots).answer(decision, np.zeros(1, np.int64))
    return slots.view(0), slots.games[0].answer
