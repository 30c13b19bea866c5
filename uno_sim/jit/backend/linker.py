"""Links all that an entry point reaches into one module, and makes machine code of that alone.

Left alone, Numba optimises every function and makes machine code of it, then copies it into each
caller and does both again. While `deferring`, a function stops as LLVM text with a list of its
callees. `lower` gathers those texts, and `link` optimises them as a whole into an object file.

Only this module and `shortcuts` override Numba's private methods.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from uno_sim.jit.backend import shortcuts
from uno_sim.jit.backend.pipeline import HelperCompiler
from uno_sim.jit.backend.translate import translate
from uno_sim.jit.known import Known, left_open, put_in
from uno_sim.jit.machine_code import (
    RAISED,
    Compiled,
    Entry,
    Lowered,
    MachineCode,
    Piece,
    imports_of,
    is_linkable,
    machine_of,
    optimise,
)

_WORD = ir.IntType(64)
# Numba's names for the variables that hold an address in this process: of a function's Python
# objects, of a recursive function, and of a constant that is too large to copy.
_ENVIRONMENT, _RECURSION, _CONSTANT = "NumbaEnv", ".numba.unresolved$", "numba.dynamic.globals."
_COUNTS_REFERENCES = "NRT_decref"
# With this promise of Numba's, a product that overflows, as a hash's does, may give anything.
_NEVER_OVERFLOWS = re.compile(r'(" = (?:add|sub|mul)) nsw\b')
# These processors lower their clock for AVX-512, which slows the engine by about a sixth.
_SLOWED_BY_AVX512 = ("skylake-avx512", "cascadelake", "cooperlake")

_kept: list[Any] = []  # the owners of what code for this process alone points to


class _Deferred(JITCodeLibrary):
    """One function as LLVM text. If Python can call it, or it uses Python, it is as Numba's own."""

    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(codegen, name)
        self.texts: list[str] = []
        self.is_deferred = True

    def add_ir_module(self, module: Any) -> None:
        text = _NEVER_OVERFLOWS.sub(r"\1", cgutils.normalize_ir_text(str(module)))
        if self.is_deferred and any(name.startswith("cfunc.") for name in module.globals):
            return  # the C wrapper of one of Numba's own helpers, which nothing calls
        self.texts.append(text)
        is_wrapper = any(name.startswith("_ZN7cpython") for name in module.globals)
        if is_wrapper or text.count(_ENVIRONMENT) > 1 or _RECURSION in text:
            self.is_deferred = False

    def finalize(self) -> None:
        if self.is_deferred:
            self._finalized = True
            return
        for text in self.texts:
            self.add_llvm_module(llvm.parse_assembly(text))
        super().finalize()

    @property
    def codegen(self) -> Any:
        return _NoEnvironment if self._finalized and self.is_deferred else self._codegen

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0 if self.is_deferred else super().get_pointer_to_function(name)

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba links itself, which may be in the user's own program."""
        self._ensure_finalized()
        if self.is_deferred and self._shared_module is None:
            for text in _texts_of(self):
                self._final_module.link_in(llvm.parse_assembly(text))
        return super()._get_module_for_linking()


class _NoEnvironment:
    """Stands in for the code generator of a function that has no memory yet to set it in."""

    @staticmethod
    def set_env(name: str, environment: Any) -> None: ...


@contextmanager
def deferring() -> Iterator[None]:
    """Meanwhile, functions are compiled only as far as LLVM text: Numba's own helpers too."""
    with global_compiler_lock:
        context = cpu_target.target_context
        context.refresh()  # builds Numba's runtime, which must be real
        codegen = context.codegen()
        before, codegen._library_class = codegen._library_class, _Deferred
        try:
            with shortcuts.taken():
                yield
        finally:
            codegen._library_class = before


def lower(function: Entry, name: str) -> Lowered:
    """Numba's share of the work, within `deferring`."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    signature = numba.int64(numba.int64, numba.int64)
    jit = numba.njit(signature, boundscheck=True, pipeline_class=HelperCompiler, **options)
    jitted = jit(translate(function, name))
    (body,) = jitted.overloads.values()
    _kept.append(jitted)
    wrapper = str(_c_wrapper(body.fndesc, name))
    return Lowered(name, [wrapper, *_texts_of(body.library)])


def piece(function: Entry, name: str) -> Piece:
    """The function with all that it calls inlined, for any known values."""
    with deferring():
        lowered = lower(function, name)
        codegen = cpu_target.target_context.codegen()
        module = llvm.parse_assembly(str(codegen._create_empty_module(name)))
        reads: dict[str, str] = {}
        for text, own in map(left_open, lowered.texts):
            module.link_in(llvm.parse_assembly(text))
            reads |= own
    _hide_all_but(name, module)
    options = _target_for(lowered, codegen)
    optimise(module, machine_of(options), 1, loops=False, slp=False)
    return Piece(name, str(module), reads, options)


@global_compiler_lock
def link(lowered: Lowered, name: str, known: Known) -> Compiled:
    """LLVM's share, which gives the entry point this name."""
    codegen = cpu_target.target_context.codegen()
    library = JITCodeLibrary(codegen, name)
    module, machine = library._final_module, machine_of(_target_for(lowered, codegen))
    for text in lowered.texts:
        module.link_in(llvm.parse_assembly(put_in(known, text)))
    module.get_function(lowered.name).name = name
    _hide_all_but(name, module)
    if any(_COUNTS_REFERENCES in text for text in lowered.texts):
        library._optimize_final_module()  # twice over, and so drops most of the counting
    else:
        loops, slp = bool(numba.config.LOOP_VECTORIZE), bool(numba.config.SLP_VECTORIZE)
        optimise(module, machine, int(numba.config.OPT), loops=loops, slp=slp)
    module = library._final_module
    module.verify()
    if numba.config.DUMP_ASSEMBLY:
        print(machine.emit_assembly(module))

    imports = imports_of(module)
    if any(_holds_an_address(v.name) for v in module.global_variables) or not is_linkable(imports):
        library._finalize_final_module()
        _kept.append(library)
        return int(library.get_pointer_to_function(name))
    return MachineCode(name, imports, machine.emit_object(module))


def is_self_contained(lowered: Lowered) -> bool:
    """Whether another process could link it, with no address or part of Numba's from this one."""
    signs = _CONSTANT, _RECURSION, _COUNTS_REFERENCES, '@"numba_', '@"NRT_', '@"Py'
    return not any(
        text.count(_ENVIRONMENT) > 1 or any(sign in text for sign in signs)
        for text in lowered.texts
    )


def _target_for(lowered: Lowered, codegen: Any) -> dict[str, Any]:
    """Only code that asks for AVX-512, as a network's does, gains more than a slow clock costs."""
    options: dict[str, Any] = {"opt": int(numba.config.OPT)}
    codegen._customize_tm_options(options)
    is_slowed = codegen.magic_tuple()[1] in _SLOWED_BY_AVX512
    if is_slowed and not any("llvm.x86.avx512" in text for text in lowered.texts):
        options["features"] = ",".join(filter(None, (options["features"], "-avx512f")))
    return options


def _c_wrapper(body: Any, name: str) -> Any:
    """A C function that calls the body, and returns RAISED if that raises."""
    convention = cpu_target.target_context.call_conv
    module = cpu_target.target_context.codegen()._create_empty_module(name)
    callee_type = convention.get_function_type(body.restype, body.argtypes)
    callee = ir.Function(module, callee_type, body.llvm_func_name)
    wrapper = ir.Function(module, ir.FunctionType(_WORD, [_WORD, _WORD]), name)
    builder = ir.IRBuilder(wrapper.append_basic_block())
    status, result = convention.call_function(
        builder, callee, body.restype, body.argtypes, wrapper.args
    )
    builder.ret(builder.select(status.is_error, _WORD(RAISED), result))
    return module


def _texts_of(root: Any) -> list[str]:
    """Those of the library and all that it calls, each once, and callers before their callees."""
    seen, callees_first = set(), []

    def visit(library: Any) -> None:
        if library not in seen:
            seen.add(library)
            for callee in library._linking_libraries if _is_text(library) else ():
                visit(callee)
            callees_first.append(library)

    visit(root)
    libraries = callees_first[::-1]
    texts = [text for library in filter(_is_text, libraries) for text in library.texts]
    if not any("NRT_" in text for text in texts):
        libraries = [each for each in libraries if each is not rtsys.library]
    # LLVM drops a shared definition that nothing has asked for yet, so those come last.
    return texts + [str(each._get_module_for_linking()) for each in libraries if not _is_text(each)]


def _is_text(library: Any) -> bool:
    return isinstance(library, _Deferred) and library.is_deferred


def _hide_all_but(name: str, module: Any) -> None:
    """Lets LLVM drop whatever it has inlined, and keeps two entry points' symbols apart."""
    for symbol in (*module.functions, *module.global_variables):
        if not symbol.is_declaration and symbol.name != name:
            # An address is filled in later, so LLVM must not take its first value for a constant.
            symbol.linkage = "linkonce_any" if _holds_an_address(symbol.name) else "internal"


def _holds_an_address(name: str) -> bool:
    return _ENVIRONMENT in name or name.startswith((_RECURSION, _CONSTANT))
