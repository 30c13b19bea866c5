"""Takes one game through the engine's own steps, as plain Python, from decision to decision."""

import copy
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from uno_sim.cards.deck import DECLINE_CODE, in_play
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import DECLINE, NO_DECISION, Decision, Event
from uno_sim.engine.scheduler import STEP_TABLE
from uno_sim.engine.state import Game
from uno_sim.errors import HouseRuleError
from uno_sim.jit.intrinsics import at, copy_bytes, interpreted_entries, size_of
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.simulator.house_rules import HouseRules
from uno_sim.players.simulator.slots import Slots
from uno_sim.position.context import Context, Memory
from uno_sim.position.raw import read_as


class _Stop(Exception):
    """The game has come to a decision, be it one with a single choice, or to its end."""


def _watch(batch_address: int, game_address: int) -> int:
    event, game = at(Batch, batch_address).run.event.event, at(Game, game_address)
    if event == Event.ENDED:
        game.decision, game.legal = NO_DECISION, 0
    if event in (Event.ASKED, Event.ENDED):
        raise _Stop
    return 0


interpreted_entries[id(_watch)] = _watch  # only plain Python calls it, so it may raise


class Stepper:
    """`game` is a copy of the one given, in a batch of its own."""

    def __init__(self, context: Context, game: Game) -> None:
        batch = self.batch = Batch(book=context.book, width=1, observer=id(_watch))
        batch.keeps_knowledge = batch.keeps_shown = batch.keeps_history = True
        self._context, self._slots = context, Slots(batch.book, 1)
        batch.first_game, batch.stride = int(self._slots.addresses[0]), self._slots.stride
        context.seat_everyone(batch)
        in_python = [replace(each, compiled=False) for each in context.house_rules]
        self._house_rules = HouseRules(batch, self._slots, in_python, lambda _: None)
        self.game = self._slots.games[0]
        copy_bytes(self.game, game, size_of(game))
        for holder, memory in zip(self._house_rules.holders, context.memories, strict=False):
            if memory:
                remind(holder, holder[0], memory, 0, game.serial)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """What an engine function of (batch, game, …) returns; None if it puts a decision.

        Raises:
            HouseRuleError: if a house rule fails meanwhile.
        """
        try:
            with in_play(self._context.deck):
                result = function(self.batch, self.game, *arguments)
        except _Stop:
            result = None
        if error := self._house_rules.raised:
            if not isinstance(error, Exception):
                raise error
            name = self._context.house_rules[self.batch.run.house_rule - 1].name
            what = f"The house rule {name} raised {type(error).__name__}: {error}"
            raise HouseRuleError(what, name) from error
        return result

    def take(self, step: int) -> int | None:
        """Takes one step, and returns the next; None if it puts a decision."""
        return self.call(STEP_TABLE[step][1])  # type: ignore[index]

    def choose(self, choice: int) -> None:
        """Goes on to the next decision. A drawn card that cannot be laid makes none."""
        self.play_from(self.call(accept, self.game.decision, 1 << choice))

    def play_from(self, step: int | None) -> None:
        """Takes this step and those that follow, up to the next decision."""
        while step is not None:
            step = self.take(step)
        if (self.game.decision, self.game.legal) == (Decision.LAY_DRAWN, DECLINE):
            self.choose(DECLINE_CODE)

    def result(self) -> Game:
        return read_as(Game, self.game)

    def context(self) -> Context:
        """With what the house rules now remember."""
        memories = tuple(
            {name: getattr(copies[0][1], name) for name in rule._memories} if copies else {}
            for rule, copies in self._house_rules.holders
        )
        return self._context.remembering(memories if any(memories) else ())


def remind(holder: Any, rule: HouseRule, memory: Memory, slot: int, serial: int) -> None:
    """Gives the rule that memory for the game with this serial. Later games start afresh."""
    if isinstance(holder, tuple):
        holder[1][slot] = serial, rule._with_memory(copy.deepcopy(memory))
    elif memory:
        holder.remind(slot, serial, copy.deepcopy(memory))
