"""What an entry point may take for granted, so that LLVM drops the code for every other case.

Numba turns a function into LLVM text once, whatever is known. In that text, each read of a frozen
field is named after the field, and `put_in` replaces those that are known with their values. So
another set of known values costs only LLVM's share of a compile.
"""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from uno_sim.jit.structs import Frozen

Known = Mapping[str, int]

KNOWABLE = "known:"  # starts the name of such a read
ONE_WORD = "one word"  # 1 if no bitset that the entry point meets has a bit from 64 up
_WHOLE = tuple("?bBhilq")  # as ctypes calls them
_READ = re.compile(rf'(%"{KNOWABLE}([^"]+?)(?:\.\d+)*") = load (i\d+),.*')


def fields_of(struct: Frozen, *names: str) -> dict[str, int]:
    """These whole-number fields, as known values.

    The entry point must meet no struct of this class that has other values in them.
    """
    return {f"{type(struct).__name__}.{name}": int(getattr(struct, name)) for name in names}


def numbers_of(struct: Frozen) -> dict[str, int]:
    """The same for every field that is one whole number or flag."""
    return fields_of(struct, *_whole_fields(type(struct)))


@cache
def _whole_fields(struct: Any) -> list[str]:
    return [name for name, kind in struct._fields_ if getattr(kind, "_type_", None) in _WHOLE]


def put_in(known: Known, text: str) -> str:
    def constant(read: re.Match[str]) -> str:
        variable, name, kind = read.groups()
        return f"{variable} = add {kind} 0, {known[name]}" if name in known else read[0]

    return _READ.sub(constant, text) if known else text
