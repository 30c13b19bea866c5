"""Compiled loops that turn the waiting games into arrays, and scores back into answers."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards import Card, Cards, keep_best
from uno_sim.engine.rulebook import Rulebook
from uno_sim.engine.state import Game
from uno_sim.jit.cache import Entry, entry_point
from uno_sim.jit.intrinsics import address_of, at, call, lowest_bit
from uno_sim.jit.structs import Array, Frozen, f64, i64, pointer
from uno_sim.strategy_api.view import View

Words = NDArray[np.int64]
_WHAT = "the arrays for batch strategies"


class _Job(Frozen):
    rows: int = i64
    keys: Array[int] = pointer(i64)
    first: Array[int] = pointer(i64)
    second: Array[int] = pointer(i64)
    words: Array[int] = pointer(i64)
    floats: Array[float] = pointer(f64)


_JOB_WORDS = i64 * len(_Job._fields_)


def _run(entry: int, extra: int, rows: int, *arrays: NDArray[Any] | None) -> int:
    """The arrays are the job's, in its order, and are contiguous."""
    job = _JOB_WORDS(rows, *(0 if array is None else array.ctypes.data for array in arrays))
    return call(entry, address_of(job), extra)


@cache
def _compiled(function: Entry) -> int:
    return entry_point(function, _WHAT)


def spread(sets: Words) -> tuple[Words, Words]:
    """A row for each member of each set: which set it is in, and its number."""
    rows = int(np.bitwise_count(sets).sum())
    owners, members = np.empty((2, rows), np.int64)
    _run(_compiled(_spread), 0, len(sets), sets, owners, members)
    return owners, members


def _spread(address: int, _: int) -> int:
    job, row = at(_Job, address), 0
    for owner in range(job.rows):
        bits = job.keys[owner]
        while bits:
            job.first[row], job.second[row] = owner, lowest_bit(bits)
            bits &= bits - 1
            row += 1
    return 0


def best_of_each(sets: Words, owners: Words, members: Words, scores: NDArray[np.float64]) -> None:
    """Replaces each set that has rows by its members with the highest score, which is no NaN."""
    _run(_compiled(_best_of_each), 0, len(owners), None, owners, members, sets, scores)


def _best_of_each(address: int, _: int) -> int:
    job, row = at(_Job, address), 0
    while row < job.rows:
        owner, highest, chosen = job.first[row], -float("inf"), 0
        while row < job.rows and job.first[row] == owner:
            highest, chosen = keep_best(highest, chosen, job.floats[row], 1 << job.second[row])
            row += 1
        job.words[owner] = chosen
    return 0


def gather(member: Any, book: Rulebook, games: Words, *arguments: Any) -> NDArray[Any]:
    """Calls a function of a view for each game address. Sets of cards go in and out as bits."""
    columns = [np.ascontiguousarray(np.broadcast_to(a, games.shape), np.int64) for a in arguments]
    first, second = (*columns, games, games)[:2]
    is_float = member.__annotations__["return"] is float
    out = np.empty(len(games), np.float64 if is_float else np.int64)
    if _run(_gatherer(member), address_of(book), len(games), games, first, second, out, out):
        raise IndexError(f"{member.__name__} was given a seat, colour or limit out of range")
    return out


@cache
def _gatherer(member: Any) -> int:
    read = _with_two_words(member)
    write = {float: _write_float, Cards: _write_set}.get(member.__annotations__["return"], _write)

    def gather_all(address: int, book: int) -> int:
        job = at(_Job, address)
        for row in range(job.rows):
            view = View(at(Rulebook, book), at(Game, job.keys[row]))
            write(job, row, read(view, job.first[row], job.second[row]))
        return 0

    return entry_point(gather_all, _WHAT)


def _with_two_words(member: Any) -> Callable[[View, int, int], Any]:
    kinds = [given.annotation for given in inspect.signature(member).parameters.values()][1:]
    one, two = (*(_as_word if kind is int else _as_set for kind in kinds), None, None)[:2]
    return (
        lambda view, first, second: member(view),
        lambda view, first, second: member(view, one(first)),  # type: ignore[misc]
        lambda view, first, second: member(view, one(first), two(second)),  # type: ignore[misc]
    )[len(kinds)]


def _as_word(word: int) -> Any:
    return word


def _as_set(word: int) -> Any:
    return Cards(word)


def _write(job: _Job, row: int, value: int | Card) -> None:
    job.words[row] = value


def _write_set(job: _Job, row: int, value: Any) -> None:
    job.words[row] = value.bits


def _write_float(job: _Job, row: int, value: Any) -> None:
    job.floats[row] = value
