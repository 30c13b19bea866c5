"""Who answers each player's decisions: machine code, Python, or somebody outside."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uno_sim.contract.answers import makes, only_scores_cards
from uno_sim.contract.batch import BatchStrategy
from uno_sim.contract.strategy import Strategy
from uno_sim.engine.hall import Desk, Hall
from uno_sim.engine.names import STEPS, Decision
from uno_sim.engine.notes import shows_hands
from uno_sim.machine.primitives import address_of
from uno_sim.machine.records import allocate
from uno_sim.playing.compiled import compiled, wants_compiling
from uno_sim.playing.interpreted import InBatches, Interpreted, OneByOne
from uno_sim.playing.schedule import Player
from uno_sim.playing.sieve import sieve_entry
from uno_sim.playing.slots import Slots

EVERYBODY = -1
_DEFAULTS = Player("the default", Strategy(), compiled=True)


@dataclass
class Clerk:
    """Python's side of one of the hall's desks."""

    player: int  # or EVERYBODY
    decision: Decision
    desk: Desk
    interpreted: Interpreted | None = None
    memories: Any = None  # the engine holds them only by address


def runs_compiled(player: Player) -> bool:
    strategy = player.strategy
    return isinstance(strategy, Strategy) and wants_compiling(strategy, player.compiled)


def keep_what_is_read(hall: Hall, players: Sequence[Player], observed: bool) -> None:
    if observed or not all(map(runs_compiled, players)):
        # Nobody can tell beforehand what Python code will read.
        hall.keeps_notes = hall.keeps_shown = hall.keeps_history = True
        return
    for code in (compiled(player.strategy) for player in players if player.strategy):
        hall.keeps_notes |= code.reads_notes
        hall.keeps_shown |= code.reads_shown
        hall.keeps_history |= code.reads_history
    hall.keeps_shown &= shows_hands(hall.book.options)


def open_desks(hall: Hall, slots: Slots, players: Sequence[Player], timed: bool) -> list[Clerk]:
    """Sends each player's decisions to a desk: its own, or the one that has the default."""
    clerks = _clerks_of(_DEFAULTS, EVERYBODY, list(Decision), hall, slots)
    for index, player in enumerate(players):
        strategy, desk_for = player.strategy, hall.people[index].desk_for
        own = [each for each in Decision if strategy is None or makes(strategy, each)]
        for decision in Decision:
            desk_for[decision] = STEPS + decision
        for clerk in _clerks_of(player, index, own, hall, slots):
            clerk.desk.at_once &= not timed
            desk_for[clerk.decision] = STEPS + len(clerks)
            clerks.append(clerk)
            if strategy and clerk.interpreted and only_scores_cards(strategy, clerk.decision):
                sieve = Desk(answerer=sieve_entry(), at_once=True, params=desk_for[clerk.decision])
                desk_for[clerk.decision] = STEPS + len(clerks)
                clerks.append(Clerk(EVERYBODY, clerk.decision, sieve))
    desks = hall.desks = allocate(Desk, len(clerks))
    desks[:] = [clerk.desk for clerk in clerks]
    return clerks


def _clerks_of(
    player: Player, index: int, decisions: list[Decision], hall: Hall, slots: Slots
) -> list[Clerk]:
    if player.strategy is None or not decisions:
        return [Clerk(index, decision, Desk()) for decision in decisions]
    if not runs_compiled(player):
        form = InBatches if isinstance(player.strategy, BatchStrategy) else OneByOne
        interpreted = form(player.strategy, slots)
        return [Clerk(index, decision, Desk(), interpreted) for decision in decisions]
    code = compiled(player.strategy)
    memories = code.memories(hall.width * hall.book.seats)
    shared = {"at_once": True, "params": address_of(code.params), "memories": address_of(memories)}
    desks = {each: Desk(answerer=code.entry(each, player.name), **shared) for each in decisions}
    return [Clerk(index, decision, desk, None, memories) for decision, desk in desks.items()]
