"""Compiles an entry point: with our own linker where Numba allows it, or else as Numba does.

`linker` relies on Numba's private parts, so it is first tried on a small function. If that goes
wrong in any way, the process uses `numba.cfunc`, which gives the same games, but takes longer
and cannot be cached. In the same way, a function that `idioms` fails on is left to Numba.
"""

import sys
import traceback
from collections.abc import Callable, Mapping
from functools import cache
from types import CodeType
from typing import Any

import numba
from numba.core import errors, ir, typed_passes, untyped_passes
from numba.core.compiler import Compiler
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.extending import register_jitable

from uno_sim.jit.intrinsics import call
from uno_sim.jit.known import Known
from uno_sim.jit.machine_code import (
    MACHINE_FAULTS,
    RAISED,
    Compiled,
    Entry,
    Lowered,
    MachineCode,
    load,
)

_kept: list[Any] = []  # a cfunc's code lives only as long as it does
_failures: dict[Any, str] = {}  # by function and types, within one entry point


@register_pass(mutates_CFG=True, analysis_only=False)
class _RewriteIdioms(FunctionPass):
    _name = "uno_sim_idioms"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        try:
            from uno_sim.jit.backend import idioms

            idioms.rewrite(state)
        except Exception as error:
            if isinstance(error, errors.NumbaError) or hasattr(state.func_id.func, "is_lifted"):
                raise
            # Numba's form of a function has changed. What it can compile by itself still works.
            untyped_passes.TranslateByteCode().run_pass(state)
        return True


@register_pass(mutates_CFG=False, analysis_only=True)
class _RefuseSlips(FunctionPass):
    _name = "uno_sim_comparisons"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        try:
            from uno_sim.jit.backend import comparisons

            comparisons.refuse_slips(state)
        except errors.NumbaError:
            raise
        except Exception:
            pass  # Numba's form of a function has changed. `check` still finds these slips.
        return False


class HelperCompiler(Compiler):
    """The pipeline for every function that an entry point reaches: Numba's, after `idioms`."""

    manager: Any = None  # the class that runs the passes, if it is not Numba's: see `shortcuts`

    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.__class__ = self.manager or type(passes)
        if getattr(self.state.func_id.func, "is_users", False):
            passes.add_pass_after(_RewriteIdioms, untyped_passes.FixupArgs)
            passes.add_pass_after(_RefuseSlips, typed_passes.NopythonTypeInference)
            passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        """Numba tries a call that fails several times over, at each level of the calls to it."""
        attempt = function, tuple(self.state.args)
        if attempt not in _failures:
            try:
                return self._compile_or_locate(function)
            except errors.TypingError as error:
                _failures[attempt] = str(error)
        raise errors.TypingError(_failures[attempt])

    def _compile_or_locate(self, function: Any) -> Any:
        try:
            return super().compile_extra(function)
        except MACHINE_FAULTS:
            raise
        except Exception as error:
            if isinstance(error, errors.TypingError) or not getattr(function, "is_users", False):
                raise
            # Numba adds the lines of the callers only to a TypingError, and has none for a crash.
            reason = f"Failed in nopython mode pipeline (step: any)\n{str(error) or repr(error)}"
            raise errors.TypingError(reason, _place_of(error, function.__code__)) from error


def _place_of(error: Exception, code: CodeType) -> Any:
    """The line that Numba had got to, as far as its frames show; or else the function's first."""
    line = code.co_firstlineno
    frames = [frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__)]
    for step in (*(each.get(name) for each in frames for name in ("inst", "constraint")), error):
        place = getattr(step, "loc", None)
        if getattr(place, "filename", None) == code.co_filename:
            line = getattr(place, "line", line)
        line = getattr(step, "lineno", None) or line
    return ir.Loc(code.co_filename, line)


def compile_entry(
    translated: Callable[[], Entry],
    name: str,
    known: Known,
    addresses: Mapping[int, str],
    keep: Callable[[Lowered], None],
) -> Compiled:
    """`addresses` names the objects that a later process can find again, by where they are now.

    `keep` is given Numba's share of the work, if any process could finish it with `link`.
    """
    _failures.clear()
    if not (linker := _linker()):
        return _with_numba_alone(translated())
    with linker.deferring():
        lowered = linker.lower(translated(), name)
        if linker.is_self_contained(lowered):
            keep(lowered)
        return linker.link(lowered, name, known, addresses)


def link(lowered: Lowered, name: str, known: Known) -> Compiled:
    """Finishes what was kept, and so what the linker has made with this very Numba."""
    from uno_sim.jit.backend import linker

    with global_compiler_lock:
        return linker.link(lowered, name, known, {})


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
            lowered = linker.lower(lambda left, right: checked(left) + right, "uno_sim_probe")
            code = linker.link(lowered, lowered.name, {}, {})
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
