"""Entry points: functions of two words that are compiled once and then loaded from a cache.

Each is one file, named by a hash of all that it is compiled from, in a folder named by a hash of
the core's source and the toolchain. One with known values also leaves its LLVM text, from which
other values compile. The cache only ever saves time: a file that is missing or damaged is compiled
again, and one that cannot be written is done without.
"""

import ctypes
import gc
import hashlib
import os
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import platformdirs

from uno_sim.errors import InternalError
from uno_sim.files import write_whole
from uno_sim.jit.hashing import core_hash, hash_of, hash_of_code
from uno_sim.jit.intrinsics import ENTRY, interpreted_entries
from uno_sim.jit.known import Known
from uno_sim.jit.machine_code import (
    MACHINE_FAULTS,
    Compiled,
    Lowered,
    MachineCode,
    link_pieces,
    load,
    toolchain,
)
from uno_sim.jit.machine_code import RAISED as RAISED
from uno_sim.jit.machine_code import Entry as Entry
from uno_sim.jit.machine_code import Piece as Piece
from uno_sim.log import say

# How long to wait for another process that is compiling the same thing. It may have been stopped.
_LOCK_SECONDS = 120
_CHECKSUM_SIZE = hashlib.sha256().digest_size

_seconds_compiling = 0.0
_loaded: dict[str, int] = {}
_pieces: dict[str, Piece] = {}
_under_way: set[str] = set()
_said: set[str] = set()
_one_thread = threading.RLock()
_may_compile = ContextVar("may_compile", default=True)
_is_specialising = ContextVar("is_specialising", default=False)


class NotCompiled(InternalError):
    """Within `only_from_cache`: the cache lacks the entry point of this name."""

    def __init__(self, what: str, name: str) -> None:
        super().__init__(f"The cache lacks {what}.")
        self.what, self.name = what, name


def entry_point(function: Entry, what: str, known: Known | None = None) -> int:
    """The address of the function, compiled, to `call`. It returns RAISED in place of raising.

    `what` names it for the user who has to wait, and `known` is what it may take for granted.
    Raises Numba's error if it does not compile, and InternalError if the fault is the machine's.
    """
    with _off_the_clock():
        return EntryPoint(function, what).address(known)


class EntryPoint:
    """The same for a function that is needed often, or with several sets of known values."""

    def __init__(self, function: Entry, what: str) -> None:
        self.function, self.what = function, what
        self.name = f"uno_sim_{hash_of_code((function.__module__, function))}"

    def address(self, known: Known | None = None, more: Known | None = None) -> int:
        """It takes `more` for granted too if the cache has that code, or within `specialising`."""
        if compiler_is_off():
            interpreted_entries[id(self.function)] = self.function
            return id(self.function)
        return _most_special(self._address, known or {}, more)

    def is_cached(self, known: Known) -> bool:
        return _is_cached(self._address, known)

    def _address(self, known: Known) -> int:
        name = _name_with(self.name, known)
        return _address(name, self.what, lambda: _compile(self, name, known))


def linked_entry_point(
    name: str,
    what: str,
    known: Known,
    more: Known | None,
    text: str,
    pieces: Callable[[], Mapping[str, Piece]],
) -> int:
    """As `EntryPoint.address`, for one that is LLVM text already: see `link_pieces`.

    `name` must change with the text and the pieces.
    """

    def address(known: Known) -> int:
        own = _name_with(name, known)
        return _address(own, what, lambda: link_pieces(own, text, pieces(), known))

    return _most_special(address, known, more)


def _most_special(address: Callable[[Known], int], known: Known, more: Known | None) -> int:
    if more and (is_specialising() or _is_cached(address, {**known, **more})):
        return address({**known, **more})
    return address(known)


def _is_cached(address: Callable[[Known], int], known: Known) -> bool:
    with suppress(NotCompiled), only_from_cache():
        return bool(address(known))
    return False


def piece_of(name: str, function: Callable[[], Entry]) -> Piece:
    """`name` must change with whatever the function reaches outside the core."""
    if name not in _pieces:
        file = cache_folder() / f"{name}.piece"
        if content := _read(file):
            _pieces[name] = Piece.from_bytes(content)
        else:
            from uno_sim.jit.backend.linker import piece

            _pieces[name] = piece(function(), re.sub(r"\W", "_", name))
            _write(file, _pieces[name].to_bytes())
    return _pieces[name]


def _name_with(name: str, known: Known) -> str:
    return f"{name}_{_hash_of_values(*known.items())}"


@lru_cache(maxsize=256)
def _hash_of_values(*known: tuple[str, int]) -> str:
    return hashlib.sha256(repr(sorted(known)).encode()).hexdigest()[:16]


def _address(name: str, what: str, make: Callable[[], Compiled]) -> int:
    with _one_thread:
        if name not in _loaded:
            _under_way.add(name)
            try:
                with _off_the_clock():
                    _loaded[name] = _load(name, what, make)
            except MACHINE_FAULTS as error:
                raise InternalError(f"The compiler failed on {what}: {error!r}") from error
            finally:
                _under_way.remove(name)
    return _loaded[name]


class PythonEntry:
    """A Python function as an entry point, at `address` for as long as this object lives.

    The function must not raise.
    """

    def __init__(self, function: Entry) -> None:
        self._callback = ENTRY(function)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0


def is_compiling() -> bool:
    """Whether a thread of this process is loading or compiling code, or waiting for a lock to."""
    return bool(_under_way)


def only_from_cache() -> AbstractContextManager[None]:
    """Meanwhile, `entry_point` raises NotCompiled in place of compiling."""
    return _setting(_may_compile, False)


def specialising() -> AbstractContextManager[None]:
    """Meanwhile, `EntryPoint.address` compiles for all that is known: for a long run."""
    return _setting(_is_specialising, True)


def is_specialising() -> bool:
    return _is_specialising.get()


@contextmanager
def _setting(variable: ContextVar[Any], value: Any) -> Iterator[None]:
    before = variable.set(value)
    try:
        yield
    finally:
        variable.reset(before)


def seconds_but_compiling() -> float:
    """A clock that stands still while this process compiles code or loads it from the cache."""
    return time.perf_counter() - _seconds_compiling


@contextmanager
def _off_the_clock() -> Iterator[None]:
    global _seconds_compiling
    reading = seconds_but_compiling()
    try:
        yield
    finally:
        _seconds_compiling += seconds_but_compiling() - reading


def announcement(whats: Sequence[str]) -> str:
    *others, last = dict.fromkeys(whats)
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"Compiling {listed}; later runs will not wait for this."


def take_as_announced(whats: Iterable[str]) -> None:
    """For what the user has been told of already, perhaps by another process."""
    _said.update(whats)


def is_writable() -> bool:
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return os.access(cache_folder(), os.W_OK)


def compiler_is_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


@cache
def cache_folder() -> Path:
    root = os.environ.get("UNO_SIM_CACHE") or platformdirs.user_cache_dir("uno-sim", False)
    return Path(root).absolute() / hash_of(core_hash(), toolchain())


def _load(name: str, what: str, make: Callable[[], Compiled]) -> int:
    file = cache_folder() / f"{name}.bin"
    if address := _load_file(file):
        return address
    if not _may_compile.get():
        raise NotCompiled(what, name)
    _say_once(what, announcement([what]))
    with _one_process(file):
        if address := _load_file(file):
            return address
        with _collector_off():
            code = make()
        if isinstance(code, int):
            return code
        _write(file, code.to_bytes())
    address = load(code)
    assert address, "the linker has checked what it imports"
    return address


def _compile(entry: EntryPoint, name: str, known: Known) -> Compiled:
    from uno_sim.jit.backend import linker

    file = cache_folder() / f"{entry.name}.llvm"
    if content := _read(file):
        return linker.link(Lowered.from_bytes(content), name, known)
    with linker.deferring():
        lowered = linker.lower(entry.function, entry.name)
        if known and linker.is_self_contained(lowered):
            _write(file, lowered.to_bytes())
        return linker.link(lowered, name, known)


def _load_file(file: Path) -> int | None:
    content = _read(file)
    return load(MachineCode.from_bytes(content)) if content else None


def _read(file: Path) -> bytes | None:
    """None if a byte is missing or changed: LLVM would end the process over that."""
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    checksum, content = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
    return content if checksum == _checksum(file, content) else None


def _checksum(file: Path, content: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + content).digest()


def _write(file: Path, content: bytes) -> None:
    try:
        write_whole(file, _checksum(file, content) + content)
    except OSError as error:
        advice = "Set UNO_SIM_CACHE to a folder that can be written."
        _say_once("unwritable", f"Cannot keep compiled code ({error}). {advice}")


@contextmanager
def _one_process(file: Path) -> Iterator[None]:
    """Waits for whoever is making the file. Without a lock, the worst is to compile it twice."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):  # running out of time is an OSError
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(file.with_suffix(".lock"), timeout=_LOCK_SECONDS))
        yield


@contextmanager
def _collector_off() -> Iterator[None]:
    """Numba makes millions of objects that stay alive, and Python would keep scanning them."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _say_once(topic: str, message: str) -> None:
    if topic not in _said:
        _said.add(topic)
        say(message)
