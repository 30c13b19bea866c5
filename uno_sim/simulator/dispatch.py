"""Who answers each player's decisions: machine code, Python, or somebody outside."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from uno_sim.cards import CARD_BITS
from uno_sim.engine.batch import Batch, DecisionQueue
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import DECLINE, STEPS, Decision
from uno_sim.engine.knowledge import shows_hands
from uno_sim.engine.scheduler import sweep
from uno_sim.engine.state import Game
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, select
from uno_sim.jit.structs import allocate
from uno_sim.simulator.compiled import compiled, wants_compiling
from uno_sim.simulator.interpreted import InBatches, Interpreted, OneByOne
from uno_sim.simulator.schedule import Player
from uno_sim.simulator.slots import Slots
from uno_sim.strategy_api.answers import makes, only_scores_cards
from uno_sim.strategy_api.batch import BatchStrategy
from uno_sim.strategy_api.strategy import Strategy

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


def keep_what_is_read(batch: Batch, players: Sequence[Player], observed: bool) -> None:
    if observed or not all(map(runs_compiled, players)):
        # Nobody can tell beforehand what Python code will read.
        batch.keeps_knowledge = batch.keeps_shown = batch.keeps_history = True
        return
    for code in (compiled(player.strategy) for player in players if player.strategy):
        batch.keeps_knowledge |= code.reads_knowledge
        batch.keeps_shown |= code.reads_shown
        batch.keeps_history |= code.reads_history
    batch.keeps_shown &= shows_hands(batch.book.options)


def open_queues(
    batch: Batch, slots: Slots, players: Sequence[Player], timed: bool
) -> list[DecisionHandler]:
    """Sends each player's decisions to a queue: its own, or the one that has the default."""
    handlers = _handlers_of(_DEFAULTS, EVERYBODY, list(Decision), batch, slots)
    for index, player in enumerate(players):
        strategy, queue_for = player.strategy, batch.people[index].queue_for
        own = [each for each in Decision if strategy is None or makes(strategy, each)]
        for decision in Decision:
            queue_for[decision] = STEPS + decision
        for handler in _handlers_of(player, index, own, batch, slots):
            handler.queue.at_once &= not timed
            queue_for[handler.decision] = STEPS + len(handlers)
            handlers.append(handler)
            if strategy and handler.interpreted and only_scores_cards(strategy, handler.decision):
                sieve = DecisionQueue(
                    answerer=sieve_entry(), at_once=True, params=queue_for[handler.decision]
                )
                queue_for[handler.decision] = STEPS + len(handlers)
                handlers.append(DecisionHandler(EVERYBODY, handler.decision, sieve))
    queues = batch.queues = allocate(DecisionQueue, len(handlers))
    queues[:] = [handler.queue for handler in handlers]
    return handlers


def _handlers_of(
    player: Player, index: int, decisions: list[Decision], batch: Batch, slots: Slots
) -> list[DecisionHandler]:
    if player.strategy is None or not decisions:
        return [DecisionHandler(index, decision, DecisionQueue()) for decision in decisions]
    if not runs_compiled(player):
        form = InBatches if isinstance(player.strategy, BatchStrategy) else OneByOne
        interpreted = form(player.strategy, slots)
        return [
            DecisionHandler(index, decision, DecisionQueue(), interpreted) for decision in decisions
        ]
    code = compiled(player.strategy)
    memories = code.memories(batch.width * batch.book.seats)
    shared = {"at_once": True, "params": address_of(code.params), "memories": address_of(memories)}
    queues = {
        each: DecisionQueue(answerer=code.entry(each, player.name), **shared) for each in decisions
    }
    return [
        DecisionHandler(index, decision, queue, None, memories)
        for decision, queue in queues.items()
    ]


@cache
def sieve_entry() -> int:
    """Its queue's `params` is what the games with several cards are to wait for next."""
    return entry_point(_sieve, "the engine")


def _sieve(batch_address: int, queue_address: int) -> int:
    batch, queue = at(Batch, batch_address), at(DecisionQueue, queue_address)
    sweep(batch, batch.run.lanes, _sieve_game, (batch, queue))
    return 0


def _sieve_game(place: tuple[Batch, DecisionQueue], game: Game) -> int:
    batch, queue = place
    cards = game.legal & CARD_BITS
    if cards & (cards - 1):
        return queue.params
    return accept(batch, game, game.decision, select(cards, cards, DECLINE))
