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


def left_open(text: str) -> tuple[str, dict[str, str]]:
    """The text with each such read passed through a function, and the type of each by its name.

    LLVM can then tidy the text before any value is known. `definitions` gives the functions later.
    """
    reads = {name: kind for _, name, kind in _READ.findall(text)}

    def call(read: re.Match[str]) -> str:
        variable, name, kind = read.groups()
        raw = f'{variable[:-1]} as read"'
        passed = f'{variable} = call {kind} @"{KNOWABLE}{name}"({kind} {raw})'
        return f"{read[0].replace(variable, raw)}\n  {passed}"

    promises = "memory(none) nounwind willreturn speculatable"
    declared = [f'declare {kind} @"{KNOWABLE}{n}"({kind}) {promises}' for n, kind in reads.items()]
    return "\n".join([_READ.sub(call, text), *declared]), reads


def definitions(reads: Mapping[str, str], known: Mapping[str, int | str]) -> str:
    return "\n".join(
        f'define {kind} @"{KNOWABLE}{name}"({kind} %read) alwaysinline '
        f"{{ ret {kind} {known.get(name, '%read')} }}"
        for name, kind in reads.items()
    )


def put_in(known: Known, text: str) -> str:
    def constant(read: re.Match[str]) -> str:
        variable, name, kind = read.groups()
        return f"{variable} = add {kind} 0, {known[name]}" if name in known else read[0]

    return _READ.sub(constant, text) if known else text
