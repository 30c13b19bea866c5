"""Compiled loops that turn the waiting games into arrays.

In NumPy, sets of choices are an array [set, 2] of their low and high words.
"""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.card import Card, Cards
from uno_sim.cards.deck import CODES, in_play
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call, wrap
from uno_sim.jit.structs import Array, Frozen, Struct, bitset, f64, i64, pointer
from uno_sim.players.api.view import View

Words = NDArray[np.int64]
Sets = NDArray[np.int64]
_WHAT = "the arrays for batch strategies"


class _Set(Struct):
    bits: int = bitset


class _Job(Frozen):
    rows: int = i64
    keys: Array[int] = pointer(i64)
    first: Array[int] = pointer(i64)
    second: Array[int] = pointer(i64)
    sets: Array[_Set] = pointer(_Set)
    floats: Array[float] = pointer(f64)
    words: Array[int] = pointer(i64)
    sets_out: Array[_Set] = pointer(_Set)


def _run(entry: int, extra: int, rows: int, **arrays: NDArray[Any]) -> int:
    """The arrays are the job's, and are contiguous."""
    job = _JOB_WORDS(rows)
    for name, array in arrays.items():
        job[_PLACES[name]] = array.ctypes.data
    return call(entry, address_of(job), extra)


_PLACES = {name: place for place, (name, *_) in enumerate(_Job._fields_)}
_JOB_WORDS = i64 * len(_Job._fields_)


def as_sets(bitsets: Sequence[int]) -> Sets:
    sets = np.zeros((len(bitsets), 2), np.int64)
    try:
        sets[:, 0] = bitsets
    except OverflowError:
        sets[:] = [(wrap(bits), wrap(bits >> 64)) for bits in bitsets]
    return sets


SET_OF = as_sets([1 << code for code in range(CODES)])  # each choice alone


def as_columns(sets: Sets, columns: int) -> NDArray[np.bool_]:
    """[set, code]: whether the set has it."""
    in_order = sets.astype("<i8", copy=False).view(np.uint8)
    return np.unpackbits(in_order, axis=1, count=columns, bitorder="little").view(np.bool_)


def gather(
    member: Any, book: Rulebook, games: Words, numbers: Sequence[Any], sets: Sets | None
) -> NDArray[Any]:
    """Calls a function of a view for each game address, with numbers and then perhaps a set."""
    rows, result = len(games), member.__annotations__["return"]
    out = np.empty((rows, 2) if result is Cards else rows, float if result is float else np.int64)
    arrays = {"keys": games, _OUTPUTS.get(result, _WORD_OUTPUT)[0]: out}
    for name, given in zip(("first", "second"), numbers, strict=False):
        arrays[name] = np.ascontiguousarray(np.broadcast_to(given, rows), np.int64)
    if sets is not None:
        arrays["sets"] = np.ascontiguousarray(np.broadcast_to(sets, (rows, 2)))
    with in_play(book.source.deck):
        if _run(_gatherer(member), address_of(book), rows, **arrays):
            raise IndexError(f"{member.__name__} was given a seat, colour or limit out of range")
    return out


@cache
def _gatherer(member: Any) -> int:
    read = _with_arguments(member)
    write = _OUTPUTS.get(member.__annotations__["return"], _WORD_OUTPUT)[1]

    def gather_all(address: int, book: int) -> int:
        job = at(_Job, address)
        for row in range(job.rows):
            write(job, row, read(View(at(Rulebook, book), at(Game, job.keys[row])), job, row))
        return 0

    return entry_point(gather_all, _WHAT)


def _with_arguments(member: Any) -> Callable[[View, _Job, int], Any]:
    kinds = [given.annotation for given in inspect.signature(member).parameters.values()][1:]
    takes = {
        (): lambda view, job, row: member(view),
        (True,): lambda view, job, row: member(view, job.first[row]),
        (False,): lambda view, job, row: member(view, Cards(job.sets[row].bits)),
        (True, True): lambda view, job, row: member(view, job.first[row], job.second[row]),
        (True, False): lambda view, job, row: member(
            view, job.first[row], Cards(job.sets[row].bits)
        ),
    }
    return takes[tuple(kind is int for kind in kinds)]


def _write_word(job: _Job, row: int, value: int | Card) -> None:
    job.words[row] = value


def _write_set(job: _Job, row: int, value: Cards) -> None:
    job.sets_out[row].bits = value._bits


def _write_float(job: _Job, row: int, value: float) -> None:
    job.floats[row] = value


# By what a member returns: the job's array for it, and how that is written.
_WORD_OUTPUT = ("words", _write_word)
_OUTPUTS: dict[Any, tuple[str, Any]] = {
    float: ("floats", _write_float),
    Cards: ("sets_out", _write_set),
}
