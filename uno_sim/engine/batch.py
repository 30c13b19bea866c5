"""All that a batch of games shares: the rules, the players, the games, the work and the results."""

from uno_sim.engine.enums import DECISIONS, Hook
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import EventRecord, Game
from uno_sim.jit.intrinsics import address_of, assume, at, copy_bytes, size_of
from uno_sim.jit.structs import (
    Array,
    Frozen,
    PadTo,
    Struct,
    array,
    bitset,
    f64,
    flag,
    i16,
    i32,
    i64,
    inline,
    pointer,
)
from uno_sim.rules.options import MAX_HOUSE_RULES, MAX_PENALTIES

LANES = 64
RULES_WITH = {hook: f"rules_with_{hook.name.lower()}" for hook in Hook}  # fields of `Batch`


class PlayerTraits(Frozen):
    queue_for: Array[int] = array(i32, DECISIONS)
    reflex: float = f64
    forget_uno: float = f64
    vigilance: float = f64
    slips: Array[float] = array(f64, MAX_PENALTIES)
    extra_cards: int = i32
    name: int = i64  # one of `Batch.names`
    _to_a_power_of_two = PadTo(256)


class LaneGroup(Struct):
    """64 slots, or lanes, each of which holds one game after another."""

    waiting_for: Array[int] = array(i16, LANES)  # a step, or STEPS + the number of a queue


class DecisionQueue(Frozen):
    """Where one strategy makes one kind of decision."""

    answerer: int = i64  # an entry point (batch, queue) that answers in `run.lanes` of `run.group`
    # Whether the engine calls it. If not, the games wait until somebody outside does, or sets
    # their `answer` and sends them on to ACCEPT_ANSWER.
    at_once: bool = flag
    params: int = i64  # addresses, for the answerer's own use
    memories: int = i64


class HouseRuleHooks(Frozen):
    """One house rule, as the engine calls it."""

    entry_for: Array[int] = array(i64, len(Hook))  # entry points (batch, game)
    workspace_for: Array[int] = array(i64, len(Hook))  # addresses, for their own use


class Progress(Struct):
    """How far the work has come."""

    next_episode: int = i64
    games_begun: int = i64
    just_dealt: int = i64  # the address of a game that has not moved since its deal, or 0
    rows: int = i64
    rounds: int = i64
    group: int = i64  # the one in play
    lanes: int = i64  # a bit for each game to answer for
    answering: int = i64  # the address of the game that a strategy or a rule is busy with, or 0
    house_rule: int = i64  # the one that is running or has failed, from 1; otherwise 0
    rule_calls: int = i64
    offered: int = bitset  # the cards that `also_playable` is asked about
    to_take: int = i64  # the number that `cards_to_take` is given, and then its answer
    rule_acts: Array[int] = array(i64, MAX_HOUSE_RULES)  # how often each has barred or done a thing
    failed_game: int = i64  # the address of the game in which a strategy or a rule failed
    raised: bool = flag  # by an error, and not by an illegal choice
    event: EventRecord = inline(EventRecord)  # what the observer is called for


class Batch(Frozen):
    run: Progress = inline(Progress)
    people: Array[PlayerTraits] = pointer(PlayerTraits)
    anyone_forgets: bool = flag
    anyone_slips: bool = flag
    anyone_is_handicapped: bool = flag
    keeps_knowledge: bool = flag  # see `knowledge`
    keeps_shown: bool = flag  # and only with knowledge
    keeps_history: bool = flag
    counts_fun: bool = flag  # see `fun`
    house_rules: Array[HouseRuleHooks] = array(HouseRuleHooks, MAX_HOUSE_RULES)
    # For each hook, a bit for each house rule that has it: see `RULES_WITH`.
    rules_with_allows: int = i32
    rules_with_before_turn: int = i32
    rules_with_after_lay: int = i32
    rules_with_also_playable: int = i32
    rules_with_cards_to_take: int = i32
    names: Array[int] = pointer(i64)  # a hash of each name that a house rule may ask for
    name_count: int = i64  # 0 where the seats have no names
    queues: Array[DecisionQueue] = pointer(DecisionQueue)
    groups: Array[LaneGroup] = pointer(LaneGroup)
    group_count: int = i64
    quorum: int = i64  # a group is left once so many of its games wait for answers from outside
    first_game: int = i64  # an address
    stride: int = i64  # from one game's address to the next
    width: int = i64

    # The schedule.
    seed: int = i64
    episodes: int = i64
    block: Array[int] = pointer(i64)
    rotation: Array[int] = pointer(i64)
    seating: Array[int] = pointer(i16)

    results: Array[int] = pointer(i32)  # [column][row]
    capacity: int = i64
    episode_winner: Array[int] = pointer(i32)

    # Optional entry points (batch, game), each with an address of its own. The observer is told
    # of every event. The opener sets up each game in place of a deal, and returns its first step;
    # or it returns DEAL, to have the game dealt as usual.
    observer: int = i64
    observer_data: int = i64
    opener: int = i64
    opener_data: int = i64

    book: Rulebook = inline(Rulebook)


def game_in(batch: Batch, slot: int) -> Game:
    return at(Game, batch.first_game + slot * batch.stride)


def slot_of(batch: Batch, game: Game) -> int:
    assume(batch.stride > 0)
    return (address_of(game) - batch.first_game) // batch.stride


def copy_game(batch: Batch, target: Game, source: Game) -> None:
    """All that this batch uses of it, which leaves out most of the room for the pile."""
    to_the_pile = address_of(source.pile) - address_of(source)
    to_the_seats = address_of(source.seats) - address_of(source)
    copy_bytes(target, source, to_the_pile + batch.book.deck.size)
    copy_bytes(target.seats, source.seats, min(batch.stride, size_of(source)) - to_the_seats)
