"""Entry points: functions of two words that are compiled once and then loaded from a cache."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import platformdirs

from uno_sim.jit.hashing import core_hash, hash_of
from uno_sim.jit.intrinsics import interpreted_entries

Entry = Callable[[int, int], int]
RAISED = -1

# Numba's cache watches only the file of the cached function, and sits beside it. So each entry
# point gets a file in our own cache folder, named by a hash of all that it is compiled from.
_STUB = f"""def entry(first, second):
    try:
        return body(first, second)
    except Exception:
        return {RAISED}
"""

_loaded: dict[str, Any] = {}
_announced: set[str] = set()


def entry_point(function: Entry, what: str) -> int:
    """The address of the function, compiled, to `call`. It returns RAISED in place of raising.

    `what` names it for the user who has to wait.
    """
    if compiler_is_off():
        interpreted_entries[id(function)] = function
        return id(function)
    name = f"uno_sim_{hash_of(function.__module__, function)}"
    if name not in _loaded:
        _loaded[name] = _load(name, function, what)
    return int(_loaded[name].address)


def compiler_is_off() -> bool:
    return os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")


@cache
def cache_folder() -> Path:
    root = os.environ.get("UNO_SIM_CACHE") or platformdirs.user_cache_dir("uno-sim", False)
    folder = Path(root) / core_hash()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        print(f"Cannot keep compiled code ({error}); set UNO_SIM_CACHE.", file=sys.stderr)
        return Path(_scratch().name)
    return folder


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="uno-sim-", ignore_cleanup_errors=True)


def _load(name: str, function: Entry, what: str) -> Any:
    import numba

    stub = _stub(name)

    def supply_body() -> None:
        from uno_sim.jit.backend.translate import translate

        if what not in _announced:
            _announced.add(what)
            print(f"Compiling {what}; later runs will not wait for this.", file=sys.stderr)
        vars(stub)["body"] = translate(function, name)

    with _on_cache_miss(stub.entry, supply_body):
        signature = numba.int64(numba.int64, numba.int64)
        return numba.cfunc(signature, cache=True)(stub.entry)


def _stub(name: str) -> ModuleType:
    file = cache_folder() / f"{name}.py"
    if not file.exists():
        draft = file.with_suffix(f".{os.getpid()}")
        draft.write_text(_STUB)
        # Numba takes a new time stamp for a new source, so racing writers all give the same one.
        os.utime(draft, (10**9, 10**9))
        draft.replace(file)
    stub = sys.modules[name] = ModuleType(name)
    exec(compile(_STUB, file, "exec"), vars(stub))
    return stub


@contextmanager
def _on_cache_miss(function: Entry, action: Callable[[], None]) -> Iterator[None]:
    from numba.core import event

    class FirstPass(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if "body" not in function.__globals__:
                action()

        def on_end(self, _: event.Event) -> None: ...

    with event.install_listener("numba:run_pass", FirstPass()):
        yield
