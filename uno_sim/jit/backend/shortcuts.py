"""Work that Numba does for every function, and that can be left out with the same result.

Most functions here are a few lines of whole-number arithmetic, so Numba's fixed costs are most of
their compile time. This reaches into its private parts, and is in force only within `taken`.
"""

import dis
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from numba.core import compiler_machinery, errors, typed_passes, types, untyped_passes
from numba.core.targetconfig import ConfigStack

from uno_sim.jit.backend.pipeline import HelperCompiler

# The instructions without which a function has no closure, list, generator or `with`.
_NOT_PLAIN = {"MAKE_FUNCTION", "BUILD_LIST", "YIELD_VALUE", "BEFORE_WITH", "LOAD_SPECIAL"}


def _is_plain(state: Any) -> bool:
    if "is_plain" not in state:
        code = state.func_id.func.__code__
        names = {each.opname for each in dis.get_instructions(code)}
        state.is_plain = names.isdisjoint(_NOT_PLAIN) and "reduce" not in code.co_names
    return bool(state.is_plain)


def _is_dialect(state: Any) -> bool:
    """The dialect needs less of Numba than its own helpers do."""
    return hasattr(state.func_id.func, "is_dialect") and _is_plain(state)


def _counts_no_references(state: Any) -> bool:
    """Whether no variable is an array, a list or text, or holds one."""
    models = state.targetctx.data_model_manager
    kinds = set(state.typemap.values())
    return _is_plain(state) and not any(
        isinstance(kind, types.Record) or models[kind].contains_nrt_meminfo() for kind in kinds
    )


def _always(state: Any) -> bool:
    return True


# Numba's passes, each with the test of a function on which it would change nothing that matters.
_NEEDLESS: dict[type, Callable[[Any], bool]] = {
    untyped_passes.WithLifting: _is_plain,
    untyped_passes.InlineClosureLikes: _is_plain,
    untyped_passes.MakeFunctionToJitFunction: _is_plain,
    untyped_passes.InlineInlinables: _is_dialect,
    untyped_passes.FindLiterallyCalls: _is_dialect,
    untyped_passes.LiteralUnroll: _is_dialect,
    typed_passes.NopythonRewrites: _counts_no_references,
    typed_passes.NoPythonSupportedFeatureValidation: _is_dialect,
    typed_passes.IRLegalization: _counts_no_references,  # which marks where references end
    typed_passes.DumpParforDiagnostics: _always,
}


class _Passes(compiler_machinery.PassManager):
    def _runPass(self, index: int, step: Any, state: Any) -> None:
        is_needless = _NEEDLESS.get(type(step))
        if not (is_needless and is_needless(state)):
            super()._runPass(index, step, state)


def _remembering(resolve: Callable[..., Any]) -> Callable[..., Any]:
    """Numba tries each form of `+` in turn, for every `+`, in each round of typing and again when
    it lowers it. Calls with the same types have the same answer."""
    found: dict[Any, Any] = {}

    def get_call_type(function: Any, context: Any, args: Any, keywords: Any) -> Any:
        flags = ConfigStack.top_or_none()
        if keywords or flags is None or flags.fastmath or not flags.forceinline:
            return resolve(function, context, args, keywords)  # not one of our functions
        call = id(function), *args
        if call not in found:
            signature = resolve(function, context, args, keywords)
            found[call] = signature, function._impl_keys[signature.args], function
        signature, function._impl_keys[found[call][0].args], _ = found[call]
        return signature

    return get_call_type


class _NoColours:
    def __getattr__(self, style: str) -> Callable[[str], str]:
        return str


@contextmanager
def taken() -> Iterator[None]:
    """The caller holds Numba's compiler lock."""
    changes = [
        (types.BaseFunction, "get_call_type", _remembering(types.BaseFunction.get_call_type)),
        (HelperCompiler, "manager", _Passes),
        # Typing makes and drops thousands of errors, and each would set up the terminal's colours.
        (errors, "termcolor", _NoColours),
    ]
    with ExitStack() as stack:
        for owner, name, value in changes:
            stack.callback(setattr, owner, name, getattr(owner, name))
            setattr(owner, name, value)
        yield
