"""An entry point as LLVM text and as an object file: its forms in the cache, and how it is loaded.

Loading needs llvmlite alone. Numba is imported only for code that calls its runtime, as code that
makes lists or arrays does.
"""

import ctypes
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.metadata import version
from typing import Any, NamedTuple, Self

from uno_sim.jit import thread_local

Entry = Callable[[int, int], int]
RAISED = -1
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


class MachineCode(NamedTuple):
    name: str  # of its one function
    imports: list[str]  # the symbols that it needs from the process
    addresses: list[str]  # what it needs the address of, each in a variable `name.what`
    object_file: bytes

    def to_bytes(self) -> bytes:
        return json.dumps(self[:-1]).encode() + b"\n" + self.object_file

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        header, _, object_file = content.partition(b"\n")
        name, imports, addresses = json.loads(header)
        return cls(name, imports, addresses, object_file)


Compiled = MachineCode | int  # code that any process can load, or the address of this one's own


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


def load(code: MachineCode, addresses: Mapping[str, int]) -> int | None:
    """The address of its function, or None if this process lacks something that it needs."""
    import llvmlite.binding as llvm

    # On Windows, Numba also chooses which of several C libraries does the arithmetic.
    if sys.platform == "win32" or not is_linkable(code.imports):
        _start_numba_runtime()
    if not is_linkable(code.imports) or not addresses.keys() >= set(code.addresses):
        return None
    engine = _execution_engine()
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.object_file))
    engine.finalize_object()
    for what in code.addresses:
        variable = engine.get_global_value_address(f"{code.name}.{what}")
        ctypes.c_void_p.from_address(variable).value = addresses[what]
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
