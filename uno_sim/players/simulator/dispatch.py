"""Who answers each player's decisions: machine code, Python, or somebody outside."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from uno_sim.engine.batch import Batch, DecisionQueue
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import ANY_CARD, DECLINE, STEPS, Decision, Step
from uno_sim.engine.knowledge import shows_hands
from uno_sim.engine.rulebook import decisions_under, known_to_views, write_rulebook
from uno_sim.engine.scheduler import sweep
from uno_sim.engine.state import Game
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, select, without_lowest
from uno_sim.jit.known import Known
from uno_sim.jit.structs import allocate
from uno_sim.players.api.answers import deciding_method, makes
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.simulator.compiled import CHOSEN, compiled, insisted, wants_compiling, way_of
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.interpreted import Interpreted
from uno_sim.players.simulator.native import once_for_class
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.slots import Slots
from uno_sim.rules.options import MAX_SEATS, Rules

EVERYBODY = -1
_DEFAULTS = Player("the default", Strategy(), compiled=True)


@dataclass
class DecisionHandler:
    """Python's side of one of the batch's queues."""

    player: int  # or EVERYBODY
    decision: Decision
    queue: DecisionQueue
    interpreted: Interpreted | None = None
    memories: Any = None  # the engine holds them only by address


def runs_compiled(player: Player) -> bool:
    strategy = player.strategy
    return isinstance(strategy, Strategy) and wants_compiling(strategy, player.compiled)


def keep_what_is_read(
    batch: Batch, players: Sequence[Player], house_rules: Sequence[SeatedRule]
) -> None:
    """Players without a strategy are left out: what they read is for their caller to say."""
    seated = [player for player in players if player.strategy]
    if not all(map(runs_compiled, seated)) or not all(each.runs_compiled for each in house_rules):
        # Nobody can tell beforehand what Python code will read.
        batch.keeps_knowledge = batch.keeps_history = True
        # A position may start with cards shown, under any rules.
        batch.keeps_shown |= bool(batch.opener) or shows_hands(batch.book.source.rules)
        return
    for owner in [*(each.strategy for each in seated), *(each.rule for each in house_rules)]:
        code = compiled(owner)  # type: ignore[arg-type]
        batch.keeps_knowledge |= code.reads_knowledge
        batch.keeps_shown |= code.reads_shown and shows_hands(batch.book.source.rules)
        batch.keeps_history |= code.reads_history


def open_queues(
    batch: Batch,
    slots: Slots,
    players: Sequence[Player],
    interpret: Callable[[Any], Interpreted],
    timed: bool,
    more: Known,
) -> list[DecisionHandler]:
    """Sends each player's decisions to a queue: its own, or the one that has the default."""
    possible = decisions_under(batch.book.source.rules)
    own = [[each for each in possible if each in made] for made in map(_made_by, players)]
    left = [each for each in possible if not all(each in made for made in own)]
    opened = _Queues(batch, slots, interpret, more)
    defaults = opened.add(_DEFAULTS, EVERYBODY, left, timed=False)
    for index, player in enumerate(players):
        steps = defaults | opened.add(player, index, own[index], timed)
        queue_for = batch.people[index].queue_for
        for decision in Decision:
            queue_for[decision] = steps.get(decision, Step.IDLE)
    handlers = opened.handlers
    queues = batch.queues = allocate(DecisionQueue, len(handlers))
    queues[:] = [handler.queue for handler in handlers]
    return handlers


def _made_by(player: Player) -> set[Decision]:
    """The decisions that it does not leave to the default."""
    if (strategy := player.strategy) is None:
        return set(Decision)
    return once_for_class(strategy, "makes", lambda: {d for d in Decision if makes(strategy, d)})


def compile_decisions(player: Player | None, rules: Rules) -> None:
    """Compiles the player's own decisions, or with None the default ones, but not the engine."""
    player = player or _DEFAULTS
    if player.strategy and runs_compiled(player):
        code = insisted(player.strategy, player.name)
        known = known_to_views(write_rulebook(rules, MAX_SEATS))
        for decision in decisions_under(rules):
            if player is _DEFAULTS or makes(player.strategy, decision):
                code.entry(decision, rules.deck, known)


class _Queues:
    def __init__(
        self, batch: Batch, slots: Slots, interpret: Callable[[Any], Interpreted], more: Known
    ) -> None:
        self._batch, self._slots, self._interpret, self._more = batch, slots, interpret, more
        self._known = known_to_views(batch.book)
        self.handlers: list[DecisionHandler] = []

    def add(
        self, player: Player, index: int, decisions: list[Decision], timed: bool
    ) -> dict[Decision, int]:
        """What a game waits for, to have the player make each of these decisions."""
        strategy = player.strategy
        if strategy is None or not decisions:
            return {each: self._open(index, each, DecisionQueue()) for each in decisions}
        if runs_compiled(player):
            return self._add_compiled(player, index, decisions, timed)
        interpreted, steps = self._interpret(strategy), {}
        for each in decisions:
            steps[each] = self._open(index, each, DecisionQueue(), interpreted)
            if deciding_method(strategy, each) == "score":
                shortcut = DecisionQueue(_lone_card_entry(), True, params=steps[each])
                steps[each] = self._open(EVERYBODY, each, shortcut)
        return steps

    def _add_compiled(
        self, player: Any, index: int, decisions: list[Decision], timed: bool
    ) -> dict[Decision, int]:
        batch, code = self._batch, insisted(player.strategy, player.name)
        deck, seats = batch.book.source.deck, batch.width * batch.book.seats
        memories = code.native.memories(deck, seats) if code.native else None
        if code.program:
            from uno_sim.players.simulator.workspace import AfterTrap, Running

            insists = way_of(player.strategy, player.compiled) != CHOSEN
            running = Running(code.program, player.strategy, batch, seats, insists)
            after_trap = AfterTrap(running, player.strategy, self._slots)
        steps = {}
        for each in decisions:
            entry = code.entry(each, deck, self._known, self._more)
            if code.program and each in code.program.bodies:
                workspace = running.workspace(self._open(index, each, DecisionQueue(), after_trap))
                steps[each] = self._open(index, each, DecisionQueue(entry, not timed, workspace))
            else:
                assert code.native
                addresses = address_of(code.native.params(deck)), address_of(memories)
                queue = DecisionQueue(entry, not timed, *addresses)
                steps[each] = self._open(index, each, queue, None, memories)
        return steps

    def _open(self, *handler: Any) -> int:
        self.handlers.append(DecisionHandler(*handler))
        return STEPS + len(self.handlers) - 1


@cache
def _lone_card_entry() -> int:
    """Answers for a Python strategy that only scores cards, wherever there is at most one.

    Its queue's `params` is what the games with several cards are to wait for next.
    """
    return entry_point(_lay_lone_cards, "the engine")


def _lay_lone_cards(batch_address: int, queue_address: int) -> int:
    batch, queue = at(Batch, batch_address), at(DecisionQueue, queue_address)
    sweep(batch, batch.run.lanes, _lay_lone_card, (batch, queue))
    return 0


def _lay_lone_card(place: tuple[Batch, DecisionQueue], game: Game) -> int:
    batch, queue = place
    cards = game.legal & ANY_CARD
    if without_lowest(cards):
        return queue.params
    return accept(batch, game, game.decision, select(cards, cards, DECLINE))
