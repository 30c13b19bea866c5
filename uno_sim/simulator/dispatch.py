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
from uno_sim.rules import MAX_SEATS, Rules
from uno_sim.simulator.compiled import compiled, wants_compiling
from uno_sim.simulator.house_rules import SeatedRule
from uno_sim.simulator.interpreted import Interpreted
from uno_sim.simulator.schedule import Player
from uno_sim.strategy_api.answers import deciding_method, makes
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
        code = compiled(owner)
        batch.keeps_knowledge |= code.reads_knowledge
        batch.keeps_shown |= code.reads_shown and shows_hands(batch.book.source.rules)
        batch.keeps_history |= code.reads_history


def open_queues(
    batch: Batch,
    players: Sequence[Player],
    interpret: Callable[[Any], Interpreted],
    timed: bool,
    more: Known,
) -> list[DecisionHandler]:
    """Sends each player's decisions to a queue: its own, or the one that has the default."""
    possible = decisions_under(batch.book.source.rules)
    own = [
        [each for each in possible if player.strategy is None or makes(player.strategy, each)]
        for player in players
    ]
    left = [each for each in possible if not all(each in made for made in own)]
    handlers = _handlers_of(_DEFAULTS, EVERYBODY, left, batch, interpret, more)
    defaults = {handler.decision: STEPS + number for number, handler in enumerate(handlers)}
    for index, player in enumerate(players):
        strategy, queue_for = player.strategy, batch.people[index].queue_for
        for decision in Decision:
            queue_for[decision] = defaults.get(decision, Step.IDLE)
        for handler in _handlers_of(player, index, own[index], batch, interpret, more):
            decision = handler.decision
            handler.queue.at_once &= not timed
            queue_for[decision] = STEPS + len(handlers)
            handlers.append(handler)
            if strategy and handler.interpreted and deciding_method(strategy, decision) == "score":
                shortcut = DecisionQueue(_lone_card_entry(), True, params=queue_for[decision])
                queue_for[decision] = STEPS + len(handlers)
                handlers.append(DecisionHandler(EVERYBODY, decision, shortcut))
    queues = batch.queues = allocate(DecisionQueue, len(handlers))
    queues[:] = [handler.queue for handler in handlers]
    return handlers


def compile_decisions(player: Player | None, rules: Rules) -> None:
    """Compiles the player's own decisions, or with None the default ones, but not the engine."""
    player = player or _DEFAULTS
    if player.strategy and runs_compiled(player):
        known = known_to_views(write_rulebook(rules, MAX_SEATS))
        for decision in decisions_under(rules):
            if player is _DEFAULTS or makes(player.strategy, decision):
                compiled(player.strategy).entry(decision, player.name, known)


def _handlers_of(
    player: Player,
    index: int,
    decisions: list[Decision],
    batch: Batch,
    interpret: Callable[[Any], Interpreted],
    more: Known,
) -> list[DecisionHandler]:
    if player.strategy is None or not decisions:
        return [DecisionHandler(index, decision, DecisionQueue()) for decision in decisions]
    if not runs_compiled(player):
        interpreted = interpret(player.strategy)
        return [DecisionHandler(index, each, DecisionQueue(), interpreted) for each in decisions]
    code, deck = compiled(player.strategy), batch.book.source.deck
    memories = code.memories(deck, batch.width * batch.book.seats)
    addresses = address_of(code.params(deck)), address_of(memories)
    entries = [
        code.entry(each, player.name, known_to_views(batch.book), more) for each in decisions
    ]
    queues = [DecisionQueue(entry, True, *addresses) for entry in entries]
    pairs = zip(decisions, queues, strict=True)
    return [DecisionHandler(index, decision, queue, None, memories) for decision, queue in pairs]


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
