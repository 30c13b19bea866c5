"""Connects house rules to the engine, which calls each of their methods as an entry point.

A rule in plain Python is a callback, which keeps what the rule raises for the simulator to report.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from uno_sim.engine.batch import RULES_WITH, Batch, HouseRuleHooks
from uno_sim.engine.enums import Hook
from uno_sim.engine.rulebook import known_to_views
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.jit.cache import RAISED, PythonEntry
from uno_sim.jit.known import Known, fields_of
from uno_sim.jit.structs import allocate, i64
from uno_sim.players.api.conversions import EXPIRED
from uno_sim.players.api.house_rule import HouseRule, Table, callers_of, hash_of_name
from uno_sim.players.simulator.compiled import CHOSEN, compiled, insisted, wants_compiling, way_of
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.slips import refuse_slips
from uno_sim.players.simulator.slots import Slots


@dataclass(frozen=True)
class SeatedRule:
    """A house rule with its parameters set, as the simulator takes it in `Rules.house_rules`."""

    name: str
    rule: HouseRule
    compiled: bool | None = None  # None leaves it to the rule's own `compiled`
    player_names: tuple[str, ...] = ()  # all of its experiment's; none if the seats have no names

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


def as_observed(seated: SeatedRule) -> SeatedRule:
    """For a table with an observer, which cannot be made to forget the actions before a trap."""
    is_chosen = way_of(seated.rule, seated.compiled) == CHOSEN
    if is_chosen and compiled(seated.rule).undoes_actions:
        return replace(seated, compiled=False)
    return seated


def name_players(batch: Batch, players: Sequence[Player], seated: Sequence[SeatedRule]) -> None:
    """For `Table.is_player`, once the batch has its people."""
    if names := {name for each in seated for name in each.player_names}:
        hashes = allocate(i64, len(names))
        hashes[:] = list(map(hash_of_name, names))
        batch.names, batch.name_count = hashes, len(names)
        for place, player in enumerate(players):
            batch.people[place].name = hash_of_name(player.stands_for or player.name)


def _known_to(batch: Batch) -> Known:
    """A rule that acts runs some of the engine, which usually has nothing to record."""
    records = fields_of(batch, "observer", "keeps_history", "counts_fun")
    known = {**known_to_views(batch.book), **({} if any(records.values()) else records)}
    is_alone = batch.book.house_rule_count == 1
    return known | fields_of(batch.book, "house_rule_count") if is_alone else known


class HouseRules:
    """The rules of one batch. `on_call` is told of each call of a rule in Python.

    Those in Python are ready at once, and compiled ones after `load_compiled`.
    """

    def __init__(
        self, batch: Batch, slots: Slots, seated: list[SeatedRule], on_call: Callable[[Any], None]
    ) -> None:
        self._batch, self._slots, self._seated, self._on_call = batch, slots, seated, on_call
        self._kept: list[PythonEntry] = []  # what the engine holds only by address
        self.memories: list[Any] = []  # in the forms that `snapshot` copies
        self.holders: list[Any] = []  # for each rule, the rule and its copies, or its `Running`
        self.raised: BaseException | None = None
        self.game_then: Game | None = None  # a copy of the game in which it was raised
        for number, each in enumerate(seated):
            refuse_slips(each.rule, each.name)
            for hook in callers_of(each.rule):
                setattr(batch, RULES_WITH[hook], getattr(batch, RULES_WITH[hook]) | 1 << number)
            if each.runs_compiled:
                self._open_compiled(each, batch.house_rules[number])
            else:
                self._open_plain(each, batch.house_rules[number])

    def load_compiled(self, more: Known) -> None:
        """`more` is what specialised code takes for granted."""
        deck, known = self._batch.book.source.deck, _known_to(self._batch)
        for number, each in enumerate(self._seated):
            for hook in callers_of(each.rule) if each.runs_compiled else ():
                entry = compiled(each.rule).entry(hook, deck, known, more)
                self._batch.house_rules[number].entry_for[hook] = entry

    def _open_plain(self, seated: SeatedRule, hooks: HouseRuleHooks) -> None:
        rule, copies = seated.rule, dict[int, tuple[int, HouseRule]]()

        def with_memory(slot: int, serial: int) -> HouseRule:
            if not rule._memories:
                return rule
            if copies.get(slot, (0,))[0] != serial:
                copies[slot] = serial, rule._with_memory()
            return copies[slot][1]

        self.holders.append((rule, copies))
        self.memories.append((rule, copies))
        for hook in callers_of(rule):
            hooks.entry_for[hook] = self._callback(seated, hook, with_memory, lambda *_: None)

    def _open_compiled(self, seated: SeatedRule, hooks: HouseRuleHooks) -> None:
        from uno_sim.players.simulator.workspace import Running

        rule, batch = seated.rule, self._batch
        program, insists = (
            insisted(rule, seated.name).program,
            way_of(rule, seated.compiled) != CHOSEN,
        )
        running = program and Running(program, rule, batch, batch.width, insists)
        self.holders.append(running)
        self.memories += running.memories() if running else []
        for hook in callers_of(rule):
            in_python = self._callback(seated, hook, running.take_over, running.after_taking_over)
            hooks.workspace_for[hook] = running.workspace(in_python)

    def _callback(
        self,
        seated: SeatedRule,
        hook: Hook,
        instance_for: Callable[[int, int], HouseRule],
        afterwards: Callable[[int, int], None],
    ) -> int:
        """An entry point that runs the hook in Python, on the instance for a slot and a game."""
        batch, slots, call_rule = self._batch, self._slots, callers_of(seated.rule)[hook]

        def run_hook(_: int, game_address: int) -> int:
            slot = slots.at(game_address)
            game = slots.games[slot]
            table = Table(slots.book, game, batch, hook)
            try:
                rule = instance_for(slot, game.serial)
                self._on_call(seated)
                call_rule(rule, table)
                self._on_call(None)
                afterwards(slot, hook)
            except BaseException as error:  # nothing may unwind through machine code
                self.raised, self.game_then = error, Game.from_buffer_copy(game)
                table._game = self.game_then  # for a debugger, as the engine's own game goes on
                return RAISED
            table._game = EXPIRED
            return 0

        self._kept.append(PythonEntry(run_hook))
        return self._kept[-1].address
