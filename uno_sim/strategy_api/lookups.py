"""Finds the lookups and comparisons in a user's method that can never succeed.

A colour or a rank is equal to its name, but it hashes as its number. So `card.colour == "red"`
works, while `card.colour in {"red"}` and `{"red": 1}.get(card.colour)` silently find nothing.
"""

import dis
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any

from uno_sim import parse
from uno_sim.editions import COLOURS, KNOWN, NO_COLOUR, RANKS
from uno_sim.jit.hashing import codes_in

_READS = {"colour": "RED", "color": "RED", "rank": "SKIP"}  # with an example of what to write
_IDLE = ("CACHE", "EXTENDED_ARG", "PUSH_NULL", "PRECALL")
# What people call a card or a view. An object of their own may well have a colour that is None.
_OURS = re.compile(r"\w*cards?|c|top|views?|table")
_TESTS_FOR_NONE = re.compile(r"POP_JUMP_\w*NONE")
_TESTS_TRUTH = re.compile(r"TO_BOOL|UNARY_NOT|POP_JUMP_\w*(TRUE|FALSE)")
_FOR_A_WILD = "A wild's colour is NO_COLOUR, and `card in WILDS` asks the same."
_ACTIONS = ("reverse", "skip", "again")
_SETS = {"number": "NUMBERS", "action": "ACTIONS", "special": "ACTIONS"}


def lookups_by_name(function: FunctionType, members: Mapping[str, Any]) -> Iterator[str]:
    """A warning for each. `members` are those of the method's class."""
    for code in codes_in(function.__code__):
        if _READS.keys().isdisjoint(code.co_names):
            continue
        steps = _steps(code)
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


def comparisons_in_vain(function: FunctionType) -> Iterator[str]:
    """A warning for each, such as `card.colour is None`, which other programs use for a wild."""
    for code in codes_in(function.__code__):
        if {*_READS, "event"}.isdisjoint(code.co_names):
            continue
        steps = _steps(code)
        for owner, step, test, after in zip(steps, steps[1:], steps[2:], steps[3:], strict=False):
            if step.opname != "LOAD_ATTR":
                continue
            if step.argval == "event":
                is_ours = "history" in function.__code__.co_names
            else:  # from Python 3.13, one step may load two variables
                name = owner.argval[-1] if isinstance(owner.argval, tuple) else owner.argval
                is_ours = step.argval in _READS and bool(_OURS.fullmatch(str(name)))
            if is_ours and (fault := _fault_in(parse.british(step.argval), test, after)):
                line = step.positions and step.positions.lineno
                yield f"{function.__qualname__}, line {line}, {fault}"


def actions_not_called(function: FunctionType) -> Iterator[str]:
    """A warning for each line such as `table.reverse`, which lacks its brackets."""
    for step, after in pairwise(_steps(function.__code__)):
        if step.opname == "LOAD_ATTR" and step.argval in _ACTIONS and after.opname == "POP_TOP":
            line = step.positions and step.positions.lineno
            yield f"{function.__qualname__}, line {line}, does nothing. Call it: `{step.argval}()`."


def _fault_in(what: str, test: dis.Instruction, after: dis.Instruction) -> str | None:
    """Of the two steps that follow the reading of a colour, a rank or an event."""
    compares = after.opname in ("COMPARE_OP", "IS_OP", "CONTAINS_OP")
    given = test.argval if test.opname == "LOAD_CONST" and compares else ()
    others = given if isinstance(given, tuple) else (given,)
    if what == "colour" and (given is None or _TESTS_FOR_NONE.fullmatch(test.opname)):
        return f"compares a colour with None, which it never is. {_FOR_A_WILD}"
    if what == "colour" and _TESTS_TRUTH.fullmatch(test.opname):
        return f"takes a colour for true or false, and only RED is false. {_FOR_A_WILD}"
    for text in (each for each in others if isinstance(each, str)):
        if fix := _in_place_of(text, what):
            return f"compares the {what} with {text!r}, which it never is. {fix}"
    return None


def _in_place_of(text: str, what: str) -> str | None:
    """None if the text may be right. Any unknown rank could be one of the user's own."""
    if what == "event":
        return "Write a constant such as Event.LAID."
    if what == "colour":
        return None if text in (*COLOURS, NO_COLOUR) else "Write RED, YELLOW, GREEN or BLUE."
    if text in list(RANKS.values()):
        return None
    if named := _SETS.get(parse.word(text)):
        return f"Ask `card in {named}`."
    meant = parse.misspelt(text, KNOWN)
    return meant and f"Did you mean {meant!r}?"


def _steps(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname not in _IDLE]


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
