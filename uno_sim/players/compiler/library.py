"""The part of a user's machine code that is the same for all: the view, and the loop round a call.

It is written in the engine's dialect. `jit` turns each piece into LLVM text once, when some program
first needs it, and LLVM then inlines it. So only that first time needs Numba. Arguments and results
pass through a `Frame`, of which nothing is left in the machine code.

The loop also undoes a call that ends in a trap, and hands it to Python.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from uno_sim.cards.card import Card, Cards
from uno_sim.cards.deck import FACTS
from uno_sim.engine.batch import Batch, DecisionQueue, Progress, copy_game, slot_of
from uno_sim.engine.decisions import accept
from uno_sim.engine.pairs import card_laid
from uno_sim.engine.rulebook import Options
from uno_sim.engine.scheduler import sweep
from uno_sim.engine.state import Game
from uno_sim.engine.steps import actions
from uno_sim.jit.cache import Entry, Piece, piece_of
from uno_sim.jit.intrinsics import (
    address_of,
    assume,
    at,
    call,
    copy_bytes,
    select,
    size_of,
    unlikely,
)
from uno_sim.jit.known import KNOWABLE, ONE_WORD
from uno_sim.jit.structs import Frozen, Struct, bitset, f64, flag, i64, inline
from uno_sim.jit.vectors import blank
from uno_sim.players.api import sequences, strategy
from uno_sim.players.api.house_rule import Table
from uno_sim.players.api.view import View


class Frame(Struct):
    game: int = i64
    workspace: int = i64
    memory: int = i64
    asked: int = i64  # the decision or the hook
    acts: int = i64  # of a house rule, in this call
    first: int = i64
    second: int = i64
    third: int = i64
    fourth: int = i64
    cards: int = bitset
    fraction: float = f64


class Workspace(Frozen):
    """What one player's or one rule's code has at one table. Most of it is addresses."""

    constants: int = i64
    scratch: int = i64
    scratch_size: int = i64
    memories: int = i64  # a fresh one, and then each seat's
    memory_size: int = i64
    spare_memory: int = i64
    spare: int = i64
    in_python: int = i64  # where a trap leads: a queue, or for a rule an entry point
    # These are known while compiling.
    body: int = i64
    hook: int = i64
    remembers: bool = flag
    changes_memory: bool = flag
    undoes_actions: bool = flag  # whether a trap can follow one
    fixed_size: int = i64  # of a memory that never grows; else 0


class MemoryHead(Struct):
    serial: int = i64  # of the game
    used: int = i64
    trap: int = i64  # the last one that was met, from 1. Python has the memory from then on


class Spare(Struct):
    """The state before a house rule's first action."""

    run: Progress = inline(Progress)
    game: Game = inline(Game)


NUMBERS, SET = ("first", "second", "third", "fourth"), ("cards_low", "cards_high")
MEMORY_HEAD, USED = size_of(MemoryHead), vars(MemoryHead)["used"].offset
ONE_WORD_READ = KNOWABLE + ONE_WORD


def _size_in_use(space: Workspace, memory: MemoryHead) -> int:
    return space.fixed_size or memory.used


def _memory_of(batch: Batch, game: Game, space: Workspace, by_seat: bool) -> MemoryHead:
    index = slot_of(batch, game)
    if by_seat:
        index = index * batch.book.seats + game.asked
    return at(MemoryHead, space.memories + (1 + index) * space.memory_size)


def _call_body(batch: Batch, game: Game, space: Workspace, frame: Frame, by_seat: bool) -> int:
    """Below 0 after a trap, with the memory as it was."""
    memory = fresh = at(MemoryHead, space.memories)
    spare = at(MemoryHead, space.spare_memory)
    if space.remembers:
        memory = _memory_of(batch, game, space, by_seat)
        if memory.serial != game.serial:
            copy_bytes(memory, fresh, _size_in_use(space, fresh))
            memory.serial = game.serial
        if unlikely(memory.trap):
            return -1
    if space.changes_memory:
        copy_bytes(spare, memory, _size_in_use(space, memory))
    frame.game, frame.workspace, frame.memory = (
        address_of(game),
        address_of(space),
        address_of(memory),
    )
    outcome = call(space.body, address_of(batch), address_of(frame))
    if unlikely(outcome < 0):
        if space.changes_memory:
            copy_bytes(memory, spare, _size_in_use(space, spare))
        _memory_of(batch, game, space, by_seat).trap = -outcome
    return outcome


def _answer_game(place: tuple[Batch, Workspace], game: Game) -> int:
    batch, space = place
    batch.run.answering = address_of(game)
    stream = game.rngs[game.asked]
    luck = stream.state
    step = _call_body(batch, game, space, blank(Frame), True)
    if unlikely(step < 0):
        stream.state = luck
        return space.in_python
    return step


def answer_lanes(batch_address: int, queue_address: int) -> int:
    batch, queue = at(Batch, batch_address), at(DecisionQueue, queue_address)
    sweep(batch, batch.run.lanes, _answer_game, (batch, at(Workspace, queue.params)))
    return 0


def run_hook(batch_address: int, game_address: int) -> int:
    batch, game, frame = at(Batch, batch_address), at(Game, game_address), blank(Frame)
    rule = select(batch.book.house_rule_count == 1, 0, batch.run.house_rule - 1)  # often known
    hook = at(Workspace, batch_address).hook  # known, so that nothing is read
    space = at(Workspace, batch.house_rules[rule].workspace_for[hook])
    stream = game.rule_rngs[rule]
    luck = stream.state
    if not unlikely(_call_body(batch, game, space, frame, False) < 0):
        return 0
    if space.undoes_actions and frame.acts:
        spare = at(Spare, space.spare)
        copy_bytes(batch.run, spare.run, size_of(spare.run))
        copy_game(batch, game, spare.game)
    stream.state = luck
    return call(space.in_python, batch_address, game_address)


def _before_acting(batch: Batch, game: Game, frame: Frame) -> None:
    space = at(Workspace, frame.workspace)
    if space.undoes_actions and not frame.acts:
        spare = at(Spare, space.spare)
        copy_bytes(spare.run, batch.run, size_of(spare.run))
        copy_game(batch, spare.game, game)
    frame.acts += 1


class Operation(NamedTuple):
    """An expression of `view`, of the numbers `a` to `d`, and of the set `cards`."""

    source: str
    result: str = ""
    takes: tuple[str, ...] = ()  # what a method of the view is given
    acts: bool = False  # and then it raises only before it has changed anything


def _members(result: str, names: str, *takes: str) -> dict[str, Operation]:
    numbers = iter("abcd")
    arguments = ", ".join("cards" if each == "cards" else next(numbers) for each in takes)
    return {
        name: Operation(
            f"view.{name}"
            if isinstance(getattr(Table, name), property)
            else f"view.{name}({arguments})",
            result,
            takes,
            acts=not result,
        )
        for name in names.split()
    }


_HISTORY = "sequences.History(book, game, a, b)"
OPERATIONS: dict[str, Operation] = {
    **_members("cards", "playable hand matching pile_back"),
    "top": Operation("game.top", "card"),
    **_members("colour", "colour color colour_before color_before"),
    **_members("bool", "can_draw can_challenge clockwise in_match dark"),
    **_members("int", "owed points seats mover pile_size turns deck_size"),
    **_members("int", "chairs partner game_number dealer"),
    **_members("int", "count copies discarded unseen", "cards"),
    **_members("int", "held", "colour"),
    **_members("int", "chair", "seat"),
    **_members("int", "below", "plain"),
    **_members("int", "laid drew_on could_hold", "seat", "colour"),
    **_members("int", "shown", "seat", "cards"),
    **_members("int", "_count_backs", "seat", "code"),
    **_members("bool", "has_left is_open", "plain"),
    **_members("cards", "last_laid _back_kinds", "seat"),
    **_members("colour", "named", "seat"),
    **_members("float", "random"),
    **_members("view.history", "history"),
    **_members("", "draw", "seat", "count"),
    **_members("", "swap_hands", "seat", "seat"),
    **_members("", "skip", "count"),
    **_members("", "reverse again"),
    **_members("", "_give", "seat", "seat", "cards"),
    **_members("bool", "_is_player", "seat", "plain"),
    **_members("int", "target _to_take"),
    **_members("cards", "_offered"),
    "_card_laid": Operation("card_laid(book, game)", "card"),
    "hand_sizes": Operation("view.hand_sizes[a]", "int"),
    "totals": Operation("view.totals[a]", "int"),
    **{
        f"{struct}.{name}": Operation(f"book.{struct}.{name}", "int")
        for struct in ("options", "in_force")
        for name, _ in Options._fields_
    },
    "card": Operation("Card(a)", "card"),
    "card.colour": Operation("book.deck.colour[a]", "colour"),
    "card.color": Operation("book.deck.colour[a]", "colour"),
    "card.rank": Operation("book.deck.rank[a]", "rank"),
    **{
        f"card.{name}": Operation(f"book.deck.{name}[a]", Card.__annotations__[name].__name__)
        for name in FACTS
    },
    "of colour": Operation("Cards(book.deck.by_colour[a].bits)", "cards"),
    "of rank": Operation("Cards(-1).of_rank(a)", "cards"),
    "history.length": Operation(f"len({_HISTORY})", "int"),
    "history.has_any": Operation(f"bool({_HISTORY})", "bool"),
    "history.item": Operation(f"{_HISTORY}[c]", "entry of view.history"),
    "history.first": Operation(f"{_HISTORY}._first()", "entry of view.history"),
    "history.rest": Operation(f"{_HISTORY}._rest()", "view.history"),
    "history.slice": Operation(f"{_HISTORY}[c:d]", "view.history"),
    "entry.card": Operation("sequences.Entry(a, b, c).card", "card"),
    "any of": Operation("strategy._any_of(view, a)", "int"),
    "is asked": Operation("assume(game.decision == frame.asked)"),
    "accept cards": Operation("accept(batch, game, frame.asked, cards._bits)", "int"),
    "accept number": Operation("accept(batch, game, frame.asked, a)", "int"),
    # These end a call, so there is never a trap to undo them for.
    "bar": Operation("actions.bar(batch, game, cards._bits)"),
    "allow": Operation("actions.allow(batch, game, cards._bits)"),
    "_change_draw": Operation("view._change_draw(a)", takes=("count",)),
}
_KEEPING = {
    "": "pass",
    "cards": "frame.cards = result._bits",
    "float": "frame.fraction = result",
    "view.history": "frame.first, frame.second = result._start, result._stop",
    "entry of view.history": (
        "frame.first, frame.second, frame.third = result.event, result.seat, result.value"
    ),
}
_TEMPLATE = """
def operation(batch_address, frame_address):
    batch, frame = at(Batch, batch_address), at(Frame, frame_address)
    book, game, cards = batch.book, at(Game, frame.game), Cards(frame.cards)
    a, b, c, d = frame.first, frame.second, frame.third, frame.fourth
    view = {view}
    {before}
    result = {source}
    {keeping}
    return 0
"""
# What only the template and the operations use.
_IN_SCOPE = (Card, Cards, View, accept, actions, assume, card_laid, sequences, strategy)


def symbol_of(name: str) -> str:
    return f"uno_sim.{name.replace(' ', '_')}"


def piece(name: str) -> Piece:
    """One of the operations, or `answer_lanes` or `run_hook`. A rule's own have `rule.` before."""
    return piece_of(f"{symbol_of(name)}.{own_hash()}", lambda: _function(name))


def _function(name: str) -> Entry:
    if name in ("answer_lanes", "run_hook"):
        return globals()[name]
    operation, scope = OPERATIONS[name.removeprefix("rule.")], dict(globals())
    is_rules = name.startswith("rule.")
    source = _TEMPLATE.format(
        view="Table(book, game, batch, frame.asked)" if is_rules else "View(book, game)",
        before="_before_acting(batch, game, frame)" if operation.acts else "pass",
        source=operation.source,
        keeping=_KEEPING.get(operation.result, "frame.first = result"),
    )
    exec(source, scope)
    return scope["operation"]


def name_for(name: str, is_rule: bool) -> str:
    """A table has members and a random stream of its own, and shares the rest with a view."""
    return (
        f"rule.{name}" if is_rule and (name in vars(Table) or name in ("random", "below")) else name
    )


@cache
def own_hash() -> str:
    return hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]


def offset_of(struct: Any, field: str) -> int:
    return int(vars(struct)[field].offset)
