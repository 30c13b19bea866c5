"""Compiles an entry point: with our own linker where Numba allows it, or else as Numba does.

`linker` relies on Numba's private parts, so it is first tried on a small function. If that goes
wrong in any way, the process uses `numba.cfunc`, which gives the same games, but takes longer
and cannot be cached.
"""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numba
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from uno_sim.jit.intrinsics import call
from uno_sim.jit.machine_code import RAISED, Entry, MachineCode, load

_kept: list[Any] = []  # a cfunc's code lives only as long as it does


class HelperCompiler(Compiler):
    """The pipeline for every function that an entry point reaches."""


def compile_entry(
    translated: Callable[[], Entry], name: str, addresses: Mapping[int, str]
) -> MachineCode | int:
    """Code that any process can load, or else the address of code for this process alone.

    `addresses` names the objects that a later process can find again, by where they are now.
    """
    if linker := _linker():
        with linker.deferring():
            return linker.link(translated(), name, addresses)
    return _with_numba_alone(translated())


def _with_numba_alone(body: Entry) -> int:
    def entry(first: int, second: int) -> int:
        try:
            return body(first, second)
        except Exception:
            return RAISED

    _kept.append(numba.cfunc("int64(int64, int64)")(entry))
    return int(_kept[-1].address)


@cache
def _linker() -> Any:
    """The module, if it works with this Numba."""

    @register_jitable(pipeline_class=HelperCompiler)
    def checked(number: int) -> int:
        if number < 0:
            raise ValueError
        return number

    try:
        from uno_sim.jit.backend import linker

        with linker.deferring():
            code = linker.link(lambda left, right: checked(left) + right, "uno_sim_probe", {})
        assert isinstance(code, MachineCode)
        address = load(code, {})
        if not address or (call(address, 2, 3), call(address, -2, 9)) != (5, RAISED):
            raise RuntimeError("a trial gave the wrong result")
    except Exception as error:
        print(
            f"Numba {numba.__version__} does not work with uno-sim's linker ({error!r}). "
            "The games are the same, but every process will compile, and more slowly.",
            file=sys.stderr,
        )
        return None
    return linker
