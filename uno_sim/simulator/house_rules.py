"""Connects house rules to the engine, which calls each of their methods as an entry point.

A rule in plain Python is a callback, which keeps what the rule raises for the simulator to report.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from uno_sim.engine.batch import RULES_WITH, Batch
from uno_sim.engine.enums import Hook
from uno_sim.engine.rulebook import known_to_views
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.jit.cache import RAISED, PythonEntry
from uno_sim.jit.intrinsics import address_of
from uno_sim.jit.known import Known, fields_of
from uno_sim.simulator.compiled import compiled, wants_compiling
from uno_sim.simulator.slots import Slots
from uno_sim.strategy_api.conversions import EXPIRED
from uno_sim.strategy_api.house_rule import HouseRule, Table, callers_of


@dataclass(frozen=True)
class SeatedRule:
    """A house rule with its parameters set, as the simulator takes it in `Rules.house_rules`."""

    name: str
    rule: HouseRule
    compiled: bool | None = None  # None leaves it to the rule's own `compiled`

    @property
    def runs_compiled(self) -> bool:
        return wants_compiling(self.rule, self.compiled)


def seated_rule(given: Any) -> SeatedRule:
    """Also takes a rule's class or an instance, which need no finding."""
    if isinstance(given, type) and issubclass(given, HouseRule):
        given = given()
    if isinstance(given, HouseRule):
        return SeatedRule(type(given).__name__, given)
    if not isinstance(given, SeatedRule):
        raise InputError(f"house_rules: {given!r} has not been loaded as a house rule.")
    return given


def _known_to(batch: Batch) -> Known:
    """A rule that acts runs some of the engine, which usually has nothing to record."""
    records = fields_of(batch, "observer", "keeps_history", "counts_fun")
    return {**known_to_views(batch.book), **({} if any(records.values()) else records)}


class HouseRules:
    """The rules of one batch. `on_call` is told of each call of a rule in Python.

    Those in Python are ready at once, and compiled ones after `load_compiled`.
    """

    def __init__(
        self, batch: Batch, slots: Slots, seated: list[SeatedRule], on_call: Callable[[Any], None]
    ) -> None:
        self._batch, self._slots, self._seated, self._on_call = batch, slots, seated, on_call
        self._kept: list[Any] = []  # what the engine holds only by address
        self.memories: list[Any] = []  # in the forms that `snapshot` copies
        self.raised: BaseException | None = None
        self.game_then: Game | None = None  # a copy of the game in which it was raised
        deck = batch.book.source.deck
        for number, each in enumerate(seated):
            hooks = batch.house_rules[number]
            if each.runs_compiled:
                code = compiled(each.rule)
                self._kept.append(code.memories(deck, slots.width))
                hooks.params = address_of(code.params(deck))
                hooks.memories = address_of(self._kept[-1])
                hooks.deck_tables = address_of(deck.tables)
            copies: dict[int, tuple[int, HouseRule]] = {}
            self.memories.append(self._kept[-1] if each.runs_compiled else (each.rule, copies))
            for hook in callers_of(each.rule):
                setattr(batch, RULES_WITH[hook], getattr(batch, RULES_WITH[hook]) | 1 << number)
                if not each.runs_compiled:
                    self._kept.append(PythonEntry(self._callback(each, hook, copies)))
                    hooks.entry_for[hook] = self._kept[-1].address

    def load_compiled(self, more: Known) -> None:
        """`more` is what specialised code takes for granted."""
        for number, each in enumerate(self._seated):
            for hook in callers_of(each.rule) if each.runs_compiled else ():
                entry = compiled(each.rule).entry(hook, each.name, _known_to(self._batch), more)
                self._batch.house_rules[number].entry_for[hook] = entry

    def _callback(
        self, seated: SeatedRule, hook: Hook, copies: dict[int, tuple[int, HouseRule]]
    ) -> Callable[[int, int], int]:
        """`copies` has the rule with each slot's memory, and the game that it is of."""
        batch, slots, call_rule = self._batch, self._slots, callers_of(seated.rule)[hook]

        def run_hook(_: int, game_address: int) -> int:
            slot = slots.at(game_address)
            game, rule = slots.games[slot], seated.rule
            table = Table(slots.book, game, batch, hook)
            try:
                if rule._memories:
                    if copies.get(slot, (0,))[0] != game.serial:
                        copies[slot] = game.serial, rule._with_memory()
                    rule = copies[slot][1]
                self._on_call(seated)
                call_rule(rule, table)
                self._on_call(None)
            except BaseException as error:  # nothing may unwind through machine code
                self.raised, self.game_then = error, Game.from_buffer_copy(game)
                table._game = self.game_then  # for a debugger, as the engine's own game goes on
                return RAISED
            table._game = EXPIRED
            return 0

        return run_hook
