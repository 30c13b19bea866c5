"""Asking strategies that run in Python: one game at a time, or a batch in NumPy."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from uno_sim.cards import CARD_BITS, EVERY_CHOICE, Cards
from uno_sim.engine.enums import DECLINE, Decision
from uno_sim.simulator.slots import Slots
from uno_sim.strategy_api.answers import METHODS, SCORES, answerer, only_scores_cards
from uno_sim.strategy_api.batch import CardArray, Views
from uno_sim.strategy_api.gathering import Words, best_of_each, spread

_YES_OR_NO = (Decision.LAY_DRAWN, Decision.DOUBLE, Decision.JUMP_IN)
_BY_NUMBER = (Decision.NAME_COLOUR, Decision.SWAP)


class Interpreted:
    """After an error, or from another thread, `current()` is the slot being answered."""

    def __init__(self, strategy: Any, slots: Slots) -> None:
        self._strategy, self._slots = strategy, slots
        self._rows: Words = np.zeros(1, np.int64)
        self._left: Iterator[int] = iter(())

    def answer(self, decision: Decision, waiting: Words) -> Words:
        """A set of choices for each of the waiting slots."""
        self._rows, self._left = waiting, iter(())
        legal = self._slots.legal[waiting]
        if only_scores_cards(self._strategy, decision):
            return self._best("score", waiting, legal & CARD_BITS)
        if decision in _BY_NUMBER and not self._strategy._defines(METHODS[decision]):
            return self._best(SCORES[decision], waiting, legal)
        return self._decide(decision, waiting, legal)

    def current(self) -> int:
        rows = self._rows
        return int(rows[max(0, len(rows) - 1 - operator.length_hint(self._left))])

    def progress(self) -> int:
        return -operator.length_hint(self._left)

    def _best(self, method: str, waiting: Words, sets: Words) -> Words:
        owners, choices = spread(sets)
        rows = self._rows = waiting.take(owners)
        scores = self._scores(method, rows, choices)
        if np.isnan(scores).any():
            self._rows = rows[np.isnan(scores)][:1]
            raise ValueError("a score is not a number (NaN)")
        best_of_each(sets, owners, choices, scores)
        return sets

    def _decide(self, decision: Decision, waiting: Words, legal: Words) -> Words:
        raise NotImplementedError

    def _scores(self, method: str, rows: Words, choices: Words) -> Any:
        raise NotImplementedError


class OneByOne(Interpreted):
    def __init__(self, strategy: Any, slots: Slots) -> None:
        super().__init__(strategy, slots)
        self._copies: dict[tuple[int, int], tuple[int, Any]] = {}

    def _decide(self, decision: Decision, waiting: Words, legal: Words) -> Words:
        answer, views = answerer(self._strategy, decision), self._slots.views
        self._left = iter(waiting.tolist())
        return np.array([answer(self._seated(slot), views[slot]) for slot in self._left], np.int64)

    def _scores(self, method: str, rows: Words, choices: Words) -> Any:
        views, score = self._slots.views, getattr(type(self._strategy), method)
        options = (
            [EVERY_CHOICE[c] for c in choices.tolist()] if method == "score" else choices.tolist()
        )
        self._left = iter(rows.tolist())
        pairs = zip(self._left, options, strict=True)
        return np.array([float(score(self._seated(s), views[s], option)) for s, option in pairs])

    def _seated(self, slot: int) -> Any:
        """The strategy with the memory of the seat that is being asked."""
        if not self._strategy._memories:
            return self._strategy
        game = self._slots.views[slot]._game
        serial, copy = self._copies.get((slot, game.asked), (0, None))
        if serial != game.serial:
            copy = self._strategy._with_memory()
            self._copies[slot, game.asked] = game.serial, copy
        return copy


class InBatches(Interpreted):
    def __init__(self, strategy: Any, slots: Slots) -> None:
        self._fresh = {
            name: np.asarray(start.bits if isinstance(start, Cards) else start)
            for name, start in strategy._memories.items()
        }
        self._serials = np.zeros(slots.width * slots.book.seats, np.int64)
        memories = {
            name: np.zeros((len(self._serials), *start.shape), start.dtype)
            for name, start in self._fresh.items()
        }
        super().__init__(strategy._with_memory(memories), slots)

    def _decide(self, decision: Decision, waiting: Words, legal: Words) -> Words:
        method = METHODS[decision]
        if decision in _YES_OR_NO:
            cards = legal & CARD_BITS
            return np.where(self._scores(method, waiting, spread(cards)[1]), cards, DECLINE)
        if decision in _BY_NUMBER:
            raise TypeError(f"a batch strategy defines {SCORES[decision]}, not {method}")
        return self._best(method, waiting, legal)

    def _scores(self, method: str, rows: Words, choices: Words) -> Any:
        options = choices if method.startswith("score_") else choices.view(CardArray)
        result = getattr(self._strategy, method)(self._views(rows), options.copy())
        if result is None or np.shape(result) not in ((), rows.shape):
            given = "None" if result is None else f"shape {np.shape(result)}"
            raise ValueError(f"{method} must return one value for each of its rows, not {given}")
        scores = np.empty(len(rows))
        scores[:] = result
        return scores

    def _views(self, rows: Words) -> Views:
        slots = self._slots
        views = Views(
            slots.book,
            slots.addresses.take(rows),
            lambda: rows * slots.book.seats + slots.asked[rows],
        )
        if self._fresh:
            seats = views.slot
            stale = seats[self._serials[seats] != slots.serial[rows]]
            self._serials[seats] = slots.serial[rows]
            for name, start in self._fresh.items():
                getattr(self._strategy, name)[stale] = start
        return views
