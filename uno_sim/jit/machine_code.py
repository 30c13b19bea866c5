"""An entry point as LLVM text and as an object file: its forms in the cache, and how it is loaded.

Loading needs llvmlite alone. Numba is imported only for code that calls its runtime, as code that
makes lists or arrays does.
"""

import json
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple, Self

from uno_sim.jit import thread_local
from uno_sim.jit.known import KNOWABLE, ONE_WORD, Known, definitions

Entry = Callable[[int, int], int]
RAISED = -1
BODY = "Workspace.body"  # the field that holds the address of what `link_pieces` is given
# What no source that is being compiled can be blamed for.
MACHINE_FAULTS = (MemoryError, OSError, ImportError)

# Numba's settings that change the code it makes.
_SETTINGS = (
    *("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "DISABLE_INTEL_SVML"),
    *("OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "BOUNDSCHECK", "DEBUGINFO"),
)


class Lowered(NamedTuple):
    """An entry point as Numba leaves it: LLVM text for each function, not yet optimised."""

    name: str
    texts: list[str]

    def to_bytes(self) -> bytes:
        return zlib.compress(json.dumps(self).encode(), 1)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(*json.loads(zlib.decompress(content)))


class Piece(NamedTuple):
    """An entry point as one tidy LLVM text, which can be linked into others without Numba."""

    name: str
    text: str
    reads: dict[str, str]  # see `known.left_open`
    machine: dict[str, Any]  # the options of LLVM's target

    def to_bytes(self) -> bytes:
        return json.dumps(self).encode()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        return cls(*json.loads(content))


class MachineCode(NamedTuple):
    name: str  # of its one function
    imports: list[str]  # the symbols that it needs from the process
    object_file: bytes

    def to_bytes(self) -> bytes:
        return json.dumps(self[:-1]).encode() + b"\n" + self.object_file

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, _, object_file = content.partition(b"\n")
        name, imports = json.loads(header)
        return cls(name, imports, object_file)


Compiled = MachineCode | int  # code that any process can load, or the address of this one's own


def machine_of(options: Mapping[str, Any]) -> Any:
    import llvmlite.binding as llvm

    _execution_engine()
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**options)


def optimise(module: Any, machine: Any, level: int, *, loops: bool, slp: bool) -> None:
    import llvmlite.binding as llvm

    options = llvm.create_pipeline_tuning_options(speed_level=level)
    options.loop_vectorization, options.slp_vectorization = loops, slp
    options.loop_unrolling = level > 1
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)


def imports_of(module: Any) -> list[str]:
    symbols = [*module.functions, *module.global_variables]
    return [s.name for s in symbols if s.is_declaration and not s.name.startswith("llvm.")]


def link_pieces(name: str, text: str, pieces: Mapping[str, Piece], known: Known) -> MachineCode:
    """The first piece is the entry point. It calls the text's `body`, which calls the others."""
    import llvmlite.binding as llvm

    root = next(iter(pieces.values()))
    machine = machine_of(root.machine)
    reads = {read: kind for piece in pieces.values() for read, kind in piece.reads.items()}
    values: dict[str, int | str] = {**known, BODY: "ptrtoint (ptr @body to i64)"}
    text = text.replace(f'declare i64 @"{KNOWABLE}{ONE_WORD}"(i64)', "")
    module = llvm.parse_assembly(f"{text}\n{definitions({**reads, ONE_WORD: 'i64'}, values)}")
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for symbol, piece in pieces.items():
        part = llvm.parse_assembly(_always_inlined(piece))
        part.get_function(piece.name).name = name if piece is root else symbol
        module.link_in(part)
    module.verify()
    for function in module.functions:
        if not function.is_declaration and function.name != name:
            function.linkage = "internal"
    optimise(module, machine, root.machine["opt"], loops=False, slp=False)
    if os.environ.get("NUMBA_DUMP_ASSEMBLY"):
        print(machine.emit_assembly(module))
    return MachineCode(name, imports_of(module), machine.emit_object(module))


def _always_inlined(piece: Piece) -> str:
    """Before llvmlite 0.48, `add_function_attribute` marks the return value by mistake."""
    heading = rf'(?m)^define .*@"?{re.escape(piece.name)}"?\(.*\)( \w*unnamed_addr)?'
    return re.sub(heading, r"\g<0> alwaysinline", piece.text, count=1)


def toolchain() -> list[Any]:
    """All that decides the machine code, apart from the source."""
    import llvmlite.binding as llvm

    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system
        features = ""
    return [
        *(sys.implementation.cache_tag, *map(version, ("numba", "llvmlite", "numpy"))),
        *(llvm.get_process_triple(), llvm.get_host_cpu_name(), features),
        *(os.environ.get(f"NUMBA_{setting}") for setting in _SETTINGS),
    ]


def load(code: MachineCode) -> int | None:
    """The address of its function, or None if this process lacks something that it needs."""
    import llvmlite.binding as llvm

    # On Windows, Numba also chooses which of several C libraries does the arithmetic.
    if sys.platform == "win32" or not is_linkable(code.imports):
        _start_numba_runtime()
    if not is_linkable(code.imports):
        return None
    engine = _execution_engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    return int(engine.get_function_address(code.name))


def is_linkable(imports: Iterable[str]) -> bool:
    import llvmlite.binding as llvm

    _execution_engine()  # opens the process's own symbols to LLVM
    return all(map(llvm.address_of_symbol, imports))


@cache
def _execution_engine() -> Any:
    import llvmlite.binding as llvm

    if llvm.llvm_version_info < (20,):  # later ones do it themselves, and refuse the call
        llvm.initialize()
    thread_local.export_symbols()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)


@cache
def _start_numba_runtime() -> None:
    import numba

    numba.cfunc("void()")(lambda: None)  # compiling anything makes its symbols known to LLVM
