"""All that a batch of games shares: the rules, the people, the queues, the work and the results."""

from uno_sim.engine.names import DECISIONS
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Happening
from uno_sim.machine.records import (
    Frozen,
    Record,
    Row,
    f64,
    flag,
    i16,
    i32,
    i64,
    inline,
    pointer,
    row,
)
from uno_sim.rules import MAX_PENALTIES


class Person(Frozen):
    queue_for: Row[int] = row(i32, DECISIONS)
    reflex: float = f64
    forget_uno: float = f64
    vigilance: float = f64
    slips: Row[float] = row(f64, MAX_PENALTIES)


class Queue(Record):
    """Games that wait for one step, or for one strategy to make one kind of decision."""

    size: int = i64
    games: Row[int] = pointer(i64)  # their addresses
    # An entry point (hall, queue) that fills in each game's `answer`. Without one, the games wait
    # until somebody outside has done that and set `answered`.
    answerer: int = i64
    answered: bool = flag
    progress: int = i64  # the place of the game being answered
    params: int = i64  # addresses, for the answerer's own use
    memories: int = i64


class Run(Record):
    """How far the work has come."""

    next_sitting: int = i64
    games_begun: int = i64
    rows: int = i64
    moves: int = i64
    answering: int = i64  # a queue, or 0
    culprit: int = i64  # the address of the game in which a strategy failed
    happening: Happening = inline(Happening)  # what the observer is called for


class Hall(Frozen):
    book: Rulebook = inline(Rulebook)
    run: Run = inline(Run)
    people: Row[Person] = pointer(Person)
    anyone_forgets: bool = flag
    anyone_slips: bool = flag
    queues: Row[Queue] = pointer(Queue)  # one for each step, then the strategies'
    queue_count: int = i64
    first_game: int = i64  # an address
    width: int = i64

    # The schedule.
    seed: int = i64
    sittings: int = i64
    block: Row[int] = pointer(i64)
    rotation: Row[int] = pointer(i64)
    seating: Row[int] = pointer(i16)

    results: Row[int] = pointer(i32)  # [column][row]
    capacity: int = i64
    sitting_winner: Row[int] = pointer(i32)

    # Optional entry points (hall, game), each with an address for its own use. The observer is told
    # of every event. The opener sets up each game in place of a deal, and returns its first queue.
    observer: int = i64
    observer_data: int = i64
    opener: int = i64
    opener_data: int = i64
