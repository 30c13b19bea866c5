"""Finds the lookups in a user's method that can never succeed.

A colour or a rank is equal to its name, but it hashes as its number. So `card.colour == "red"`
works, while `card.colour in {"red"}` and `{"red": 1}.get(card.colour)` silently find nothing.
"""

import dis
from collections.abc import Iterator, Mapping
from types import FunctionType
from typing import Any

from uno_sim.jit.hashing import codes_in

_READS = {"colour": "RED", "color": "RED", "rank": "SKIP"}  # with an example of what to write
_IDLE = ("CACHE", "EXTENDED_ARG", "PUSH_NULL", "PRECALL")


def lookups_by_name(function: FunctionType, members: Mapping[str, Any]) -> Iterator[str]:
    """A warning for each. `members` are those of the method's class."""
    for code in codes_in(function.__code__):
        if _READS.keys().isdisjoint(code.co_names):
            continue
        steps = [each for each in dis.get_instructions(code) if each.opname not in _IDLE]
        for at, step in enumerate(steps):
            if step.opname != "LOAD_ATTR" or step.argval not in _READS:
                continue
            table = _table_searched(steps, at)
            named = {"LOAD_GLOBAL": function.__globals__, "LOAD_ATTR": members}
            if table and _has_only_text(
                table.argval
                if table.opname == "LOAD_CONST"
                else named.get(table.opname, {}).get(table.argval)
            ):
                line = step.positions and step.positions.lineno
                yield (
                    f"{function.__qualname__}, line {line}, looks a {step.argval} up among names,"
                    f" and will never find it. Use constants such as {_READS[step.argval]} as keys."
                )


def _table_searched(steps: list[dis.Instruction], at: int) -> dis.Instruction | None:
    """The step that loads TABLE, in `x.colour in TABLE` or in `TABLE.get(x.colour)`."""
    after = [each.opname for each in steps[at + 1 : at + 4]]
    if after[1:2] == ["CONTAINS_OP"]:
        return steps[at + 1]
    if after[1:] == ["LOAD_ATTR", "CONTAINS_OP"]:
        return steps[at + 2]
    if at > 2 and steps[at - 2].argval == "get":
        keys = steps[at - 4] if steps[at - 3].opname == "BUILD_CONST_KEY_MAP" else None
        return keys._replace(argval=set(keys.argval)) if keys else steps[at - 3]
    return None


def _has_only_text(table: Any) -> bool:
    is_hashed = isinstance(table, dict | set | frozenset)
    return is_hashed and bool(table) and all(isinstance(key, str) for key in table)
