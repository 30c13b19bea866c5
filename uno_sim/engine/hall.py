"""All that a batch of games shares: the rules, the people, the games, the work and the results."""

from uno_sim.engine.names import DECISIONS
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game, Happening
from uno_sim.machine.primitives import address_of, at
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

LANES = 64


class Person(Frozen):
    desk_for: Row[int] = row(i32, DECISIONS)
    reflex: float = f64
    forget_uno: float = f64
    vigilance: float = f64
    slips: Row[float] = row(f64, MAX_PENALTIES)


class Bay(Record):
    """64 slots, or lanes, each of which holds one game after another."""

    waiting_for: Row[int] = row(i16, LANES)  # a step, or STEPS + the number of a desk


class Desk(Frozen):
    """Where one strategy makes one kind of decision."""

    answerer: int = i64  # an entry point (hall, desk) that answers in `run.lanes` of `run.bay`
    # Whether the engine calls it. If not, the games wait until somebody outside does, or sets
    # their `answer` and sends them on to ACCEPT_ANSWER.
    at_once: bool = flag
    params: int = i64  # addresses, for the answerer's own use
    memories: int = i64


class Run(Record):
    """How far the work has come."""

    next_sitting: int = i64
    games_begun: int = i64
    rows: int = i64
    rounds: int = i64
    bay: int = i64  # the one in play
    lanes: int = i64  # a bit for each of its games that a desk is called for
    answering: int = i64  # the address of the game that a desk is busy with, or 0
    culprit: int = i64  # the address of the game in which a strategy failed
    raised: bool = flag  # by an error, and not by an illegal choice
    happening: Happening = inline(Happening)  # what the observer is called for


class Hall(Frozen):
    book: Rulebook = inline(Rulebook)
    run: Run = inline(Run)
    people: Row[Person] = pointer(Person)
    anyone_forgets: bool = flag
    anyone_slips: bool = flag
    keeps_notes: bool = flag  # see `notes`
    keeps_shown: bool = flag  # and only with notes
    keeps_history: bool = flag  # and always with an observer
    desks: Row[Desk] = pointer(Desk)
    bays: Row[Bay] = pointer(Bay)
    bay_count: int = i64
    quorum: int = i64  # a bay is left once so many of its games wait for answers from outside
    first_game: int = i64  # an address
    stride: int = i64  # from one game's address to the next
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
    # of every event. The opener sets up each game in place of a deal, and returns its first step.
    observer: int = i64
    observer_data: int = i64
    opener: int = i64
    opener_data: int = i64


def game_in(hall: Hall, slot: int) -> Game:
    return at(Game, hall.first_game + slot * hall.stride)


def slot_of(hall: Hall, game: Game) -> int:
    return (address_of(game) - hall.first_game) // hall.stride
