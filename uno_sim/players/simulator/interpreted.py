"""Asking strategies that run in Python: one game at a time, or a batch in NumPy."""

import math
import operator
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from uno_sim.cards.card import Card, Cards, as_score, choices_of
from uno_sim.cards.deck import CODES, DECLINE_CODE
from uno_sim.engine.enums import Decision
from uno_sim.players.api.answers import METHODS, YES_OR_NO, Answerer, answerer, deciding_method
from uno_sim.players.api.batch import CardArray, Views, as_colours
from uno_sim.players.api.conversions import EXPIRED
from uno_sim.players.api.gathering import SET_OF, Words, as_sets
from uno_sim.players.simulator.choice_rows import ChoiceRows
from uno_sim.players.simulator.plain_view import FactReader, PlainView, reads_facts
from uno_sim.players.simulator.slots import Slots

_DECLINE = SET_OF[DECLINE_CODE]
_MOST_GROWTH = 8  # of the games in one call of a batch strategy, from one call to the next


class Interpreted:
    """After an error, or from another thread, `current()` is the slot being answered."""

    def __init__(self, strategy: Any, slots: Slots) -> None:
        self._strategy, self._slots = strategy, slots
        self._rows: Words = np.zeros(1, np.int64)
        self._left: Iterator[Any] = iter(())
        self._calls = 0

    @cached_property
    def _choices(self) -> ChoiceRows:
        return ChoiceRows(self._slots)

    def answer(self, decision: Decision, waiting: Words) -> None:
        """Gives each of the waiting slots its answer. The deck must be in play."""
        raise NotImplementedError

    def current(self) -> int:
        rows = self._rows
        return int(rows[max(0, len(rows) - 1 - operator.length_hint(self._left))])

    def in_call(self) -> Words:
        """The slots that the strategy is deciding for at once."""
        return np.array([self.current()])

    def progress(self) -> tuple[int, int]:
        return self._calls, -operator.length_hint(self._left)

    def memories(self) -> list[Any]:
        """What holds the strategy's memory, in the forms that `snapshot` copies."""
        raise NotImplementedError


class OneByOne(Interpreted):
    def __init__(self, strategy: Any, slots: Slots) -> None:
        super().__init__(strategy, slots)
        self._copies: dict[tuple[int, int], tuple[int, Any]] = {}
        self._answerers: dict[Decision, Answerer] = {}
        self._facts = FactReader(slots)
        self._reads_facts = reads_facts(type(strategy))

    def memories(self) -> list[Any]:
        return [(self._strategy, self._copies)]

    def answer(self, decision: Decision, waiting: Words) -> None:
        self._rows, self._left = waiting, iter(())
        self._calls += 1
        in_bulk = self._slots.width > 1 and not self._strategy._memories
        if in_bulk and deciding_method(self._strategy, decision) == "score":
            self._by_score(waiting)
        else:
            self._slots.answer(waiting, as_sets(self._ask_each(decision, waiting)))

    def _ask_each(self, decision: Decision, waiting: Words) -> list[int]:
        if decision not in self._answerers:
            self._answerers[decision] = answerer(self._strategy, decision)
        answer, strategy, answers = self._answerers[decision], self._strategy, []
        self._left = iter(waiting.tolist())
        if self._slots.width == 1:  # so that a position's choice needs nothing compiled
            view = self._slots.view(0)
            answers.append(answer(self._seated(0) if strategy._memories else strategy, view))
            view._game = EXPIRED
            return answers
        book, games, remembers = self._slots.book, self._slots.games, strategy._memories
        source, new = book.source, object.__new__
        for facts, slot in zip(self._facts.read(waiting), self._left, strict=False):
            view = new(PlainView)
            view._book, view._source, view._game, view._facts = book, source, games[slot], facts
            answers.append(answer(self._seated(slot) if remembers else strategy, view))
            # After an error the view stays alive, for a debugger.
            view._game = view._facts = EXPIRED
        return answers

    def _by_score(self, waiting: Words) -> None:
        """What the default decisions come to, with all but the calls of `score` done in bulk."""
        rows, codes = self._choices.list(waiting, cards_only=True)
        cards = self._cards.take(codes).tolist()
        score = self._score_with_facts if self._reads_facts else self._score_without_facts
        self._choices.answer(self._as_scores(score(waiting, rows, cards), rows))

    def _score_with_facts(self, waiting: Words, rows: Words, cards: list[Card]) -> list[Any]:
        book, games, score = self._slots.book, self._slots.games, self._strategy.score
        source, new, left, scores = book.source, object.__new__, iter(cards), []
        counts = np.bincount(rows)[waiting].tolist()
        self._left = iter(waiting.tolist())
        for slot, facts, count in zip(self._left, self._facts.read(waiting), counts, strict=False):
            view = new(PlainView)
            view._book, view._source, view._game, view._facts = book, source, games[slot], facts
            for card in islice(left, count):
                scores.append(score(view, card))
            view._game = view._facts = EXPIRED
        return scores

    def _score_without_facts(self, waiting: Words, rows: Words, cards: list[Card]) -> list[Any]:
        """Making a view would take longer than such a `score`, so each slot's is used again."""
        score, views = self._strategy.score, self._views
        self._rows, self._left = rows, iter(views.take(rows).tolist())
        scores = [score(view, card) for view, card in zip(self._left, cards, strict=True)]
        # A view that the strategy has kept has a reference more than the spare one. It expires now,
        # before its game goes on.
        holders = list(map(sys.getrefcount, views.take([*waiting.tolist(), -1])))
        if max(holders) > holders[-1]:
            for slot in waiting.tolist():
                views[slot]._game, views[slot] = EXPIRED, self._slots.view(slot)
        return scores

    @cached_property
    def _views(self) -> Any:
        """One for each slot, and a last that is never given out."""
        return np.fromiter(map(self._slots.view, [*range(self._slots.width), 0]), object)

    @cached_property
    def _cards(self) -> Any:
        return np.fromiter(map(choices_of(self._slots.book.source.deck).get, range(CODES)), object)

    def _as_scores(self, given: list[Any], rows: Words) -> Any:
        """Scores that may not be numbers are converted one by one, so an error names its game."""
        if set(map(type, given)) <= {int, float, bool}:
            with suppress(OverflowError):
                if not np.isnan(scores := np.array(given, float)).any():
                    return scores
        self._rows, self._left = rows, iter(given)
        return np.array([as_score(each) for each in self._left])

    def _seated(self, slot: int) -> Any:
        """The strategy with the memory of the seat that is asked."""
        game = self._slots.games[slot]
        serial, copy = self._copies.get((slot, game.asked), (0, None))
        if serial != game.serial:
            copy = self._strategy._with_memory()
            self._copies[slot, game.asked] = game.serial, copy
        return copy


class InBatches(Interpreted):
    """With `call_seconds`, its calls start with one game, and grow to take about that long."""

    def __init__(
        self,
        strategy: Any,
        slots: Slots,
        call_seconds: float = math.inf,
        most_at_once: int | None = None,
    ) -> None:
        deck = slots.book.source.deck
        self._fresh = {
            name: np.asarray(start._bits_in(deck) if isinstance(start, Cards) else start)
            for name, start in strategy._memories.items()
        }
        self._serials = np.zeros(slots.width * slots.book.seats, np.int64)
        memories = {
            name: np.zeros((len(self._serials), *start.shape), start.dtype)
            for name, start in self._fresh.items()
        }
        super().__init__(strategy._with_memory(memories), slots)
        self._methods = {each: deciding_method(strategy, each) for each in Decision}
        self._call_seconds, self._limit = call_seconds, most_at_once or slots.width
        self._at_once = dict.fromkeys(Decision, self._limit if math.isinf(call_seconds) else 1)
        self._in_game = slots.column("in_game")

    def answer(self, decision: Decision, waiting: Words) -> None:
        for left in self._by_seats_in_game(waiting):
            while len(left):
                now, left = left[: self._at_once[decision]], left[self._at_once[decision] :]
                start = time.perf_counter()
                self._answer_at_once(decision, now)
                self._resize(decision, len(now), time.perf_counter() - start)

    def in_call(self) -> Words:
        return np.unique(self._rows)

    def memories(self) -> list[Any]:
        return [self._serials, self._strategy]

    def _resize(self, decision: Decision, games: int, seconds: float) -> None:
        if not math.isinf(self._call_seconds):
            fitting = int(games * self._call_seconds / max(seconds, 1e-6))
            before = self._at_once[decision]
            is_short_of_games = games < before and seconds < self._call_seconds
            most = before if is_short_of_games else min(fitting, games * _MOST_GROWTH)
            self._at_once[decision] = max(1, min(most, self._limit))

    def _by_seats_in_game(self, waiting: Words) -> list[Words]:
        """The rows of one call all count the same number of seats."""
        if not self._slots.book.seats_leave:
            return [waiting]
        own = 1 << self._slots.asked[waiting].astype(np.int16)
        seats = np.bitwise_count(self._in_game[waiting] | own)
        return [waiting[seats == count] for count in np.unique(seats)]

    def _answer_at_once(self, decision: Decision, waiting: Words) -> None:
        self._rows = waiting
        self._calls += 1
        method = self._methods[decision] or METHODS[decision]
        if method.startswith(("name_", "swap")):
            scores = f"score_{method.removeprefix('name_')}"
            raise TypeError(f"a batch strategy defines {scores}, not {method}")
        cards_only = method == "score" or decision in YES_OR_NO
        self._rows, choices = self._choices.list(waiting, cards_only=cards_only)
        result = self._call(method, self._rows, choices)
        if decision in YES_OR_NO:
            agrees = np.asarray(result, float).reshape(-1, 1) != 0
            self._slots.answer(waiting, np.where(agrees, SET_OF[choices], _DECLINE))
        elif (row := self._choices.answer(result)) is not None:
            self._rows = self._rows[row : row + 1]
            raise ValueError("a score is not a number (NaN)")

    def _call(self, method: str, rows: Words, choices: Words) -> Any:
        options = choices if method.startswith("score_") else choices.view(CardArray)
        options = as_colours(choices) if method in ("score_colour", "score_roulette") else options
        views = self._views(rows)
        result = getattr(self._strategy, method)(views, options.copy())
        views._expire()
        if result is None or np.shape(result) not in ((), rows.shape):
            given = "None" if result is None else f"shape {np.shape(result)}"
            raise ValueError(f"{method} must return one value for each of its rows, not {given}")
        return result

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
