"""Choices as strategies and people give them, and as the engine numbers them."""

from functools import lru_cache
from typing import Any

import numpy as np

from uno_sim import parse
from uno_sim.card_names import read_colour
from uno_sim.cards import Card, Cards
from uno_sim.deck import CODES, DECLINE_CODE, in_play
from uno_sim.editions import COLOUR_NAMES
from uno_sim.engine.enums import DECLINE, Decision
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.errors import InputError, StrategyError
from uno_sim.jit.intrinsics import copy_bytes, lowest_bit, nth_of, size_of
from uno_sim.loading.classes import is_strategy
from uno_sim.loading.find import instance_of
from uno_sim.loading.installed import built_in_names
from uno_sim.loading.references import Named
from uno_sim.position.classic import CARD_BITS
from uno_sim.simulator.interpreted import InBatches, OneByOne
from uno_sim.simulator.slots import Slots
from uno_sim.strategy_api.answers import METHODS, deciding_method, makes
from uno_sim.strategy_api.base import BaseStrategy
from uno_sim.strategy_api.batch import BatchStrategy
from uno_sim.strategy_api.strategy import Strategy

Choice = Card | bool | int
_YES_OR_NO = (Decision.LAY_DRAWN, Decision.DOUBLE, Decision.JUMP_IN)
_DEFAULTS = Strategy()


def legal_codes(game: Game) -> list[int]:
    return [int(code) for code in Cards(game.legal)]


def choice_for(game: Game, code: int) -> Choice:
    """What the strategy's method for this decision would return."""
    if game.decision in _YES_OR_NO:
        return code != DECLINE_CODE
    return code if game.decision >= Decision.NAME_COLOUR else Card(code)


def code_for(game: Game, choice: Any) -> int:
    """Refuses a choice that is not legal."""
    if game.decision in _YES_OR_NO:
        if isinstance(choice, Card):
            raise InputError(f"{METHODS[Decision(game.decision)]} takes True or False, not a card.")
        code = lowest_bit(game.legal & CARD_BITS) if parse.flag(choice) else DECLINE_CODE
    elif game.decision == Decision.NAME_COLOUR:
        code = read_colour(choice)
    elif game.decision == Decision.SWAP:
        code = parse.whole(choice)
    else:
        code = choice if isinstance(choice, Card) else Card(str(choice))
    if code not in legal_codes(game):
        raise InputError(f"{choice} is not legal here. The choices are: {listed(game)}.")
    return int(code)


def openings_for(game: Game, choices: Any) -> list[int]:
    """A set of one for each of the choices."""
    if not isinstance(choices, list | tuple | Cards) or not 0 < len(choices) <= CODES:
        raise InputError(f"choices: this takes a list of some of these: {listed(game)}.")
    return [1 << code_for(game, choice) for choice in choices]


def listed(game: Game) -> str:
    if game.decision == Decision.NAME_COLOUR:
        return ", ".join(COLOUR_NAMES[code] for code in legal_codes(game))
    return ", ".join(repr(choice_for(game, code)) for code in legal_codes(game))


def seated(strategy: Any) -> BaseStrategy:
    """The same instance for what cannot change, so that its table can be used again."""
    lasting = is_strategy(strategy) or isinstance(strategy, Named) or strategy in built_in_names()
    return _lasting_instance(strategy) if lasting else instance_of(strategy)


def seated_all(strategies: list[Any]) -> list[BaseStrategy]:
    """One that has several seats is loaded once."""
    loaded = {id(each): each for each in strategies}
    loaded = {key: seated(each) for key, each in loaded.items()}
    return [loaded[id(each)] for each in strategies]


@lru_cache(maxsize=64)
def _lasting_instance(strategy: Any) -> BaseStrategy:
    return strategy() if is_strategy(strategy) else instance_of(strategy)


def code_chosen(strategy: BaseStrategy, book: Rulebook, game: Game) -> int:
    """Asks in plain Python, so that an error has its traceback and nothing need be compiled."""
    if game.legal.bit_count() == 1:
        return lowest_bit(game.legal)
    decision, slots = Decision(game.decision), Slots(book, 1)
    copy_bytes(slots.games[0], game, size_of(game))
    with in_play(book.source.deck):
        answer = _answer(strategy if makes(strategy, decision) else _DEFAULTS, decision, slots)
    if not answer or answer & ~game.legal:
        name = type(strategy).__name__
        raise StrategyError(
            f"{name} made a choice in {METHODS[decision]} that is not legal. "
            f"The choices are: {listed(game)}.",
            name,
        )
    return lowest_bit(nth_of(answer, slots.view(0).below(answer.bit_count())))


def _answer(strategy: BaseStrategy, decision: Decision, slots: Slots) -> int:
    cards = slots.view(0).playable
    if len(cards) < 2 and deciding_method(strategy, decision) == "score":
        return cards.bits or DECLINE  # as at a table, a lone card is not scored
    form = InBatches if isinstance(strategy, BatchStrategy) else OneByOne
    return int(form(strategy, slots).answer(decision, np.zeros(1, np.int64))[0, 0])
