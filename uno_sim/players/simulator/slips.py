"""Refuses code that runs without an error, and yet can never do what it seems to.

Most slips raise by themselves, as `card == WILD` does. These cannot, as Python asks no method of
ours. A colour is equal to its name but hashes as its number, so `card.colour in {"red"}` finds
nothing, and `card.colour is None` is simply false. They are found in the bytecode, before any game.
"""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakSet

from uno_sim import parse
from uno_sim.cards.editions import COLOURS, KNOWN, NO_COLOUR, RANKS
from uno_sim.errors import HouseRuleError, StrategyError
from uno_sim.jit.hashing import codes_in, function_of, members_of, names_in
from uno_sim.players.api.base import Configurable
from uno_sim.players.api.house_rule import HouseRule
from uno_sim.players.api.strategy import Strategy
from uno_sim.players.compiler.bytecode import Step, flow_of
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.refusal import NEVER_FOUND, Refusal, Slip

_READS = {"colour": "colour", "color": "colour", "rank": "rank", "event": "event"}
_GIVEN_A_COLOUR = ("score_colour", "score_color", "score_roulette")
_TESTS_TRUTH = ("TO_BOOL", "UNARY_NOT", "POP_JUMP_IF_TRUE", "POP_JUMP_IF_FALSE")
_FOR_A_WILD = "A wild's colour is NO_COLOUR, and `card in WILDS` asks the same."
_ACTIONS = ("reverse", "skip", "again")
_SETS = {"number": "NUMBERS", "action": "ACTIONS", "special": "ACTIONS"}
_NAMED = (*COLOURS, *(rank for name, rank in RANKS.items() if not name.isdigit()))

_sound: "WeakSet[Configurable]" = WeakSet()


def refuse_slips(owner: Configurable, name: str) -> None:
    """Raises `StrategyError` for the first, if the player or house rule of this name has one."""
    if owner in _sound or type(owner).__module__.startswith("uno_sim."):
        return
    members = members_of(type(owner)) | vars(owner)
    functions = _functions_among(members)
    slip = next((slip for each in functions for slip in _slips_in(each, members)), None)
    # The compiler follows a colour through variables and calls, where it can read the code at all.
    if not slip and isinstance(owner, Strategy | HouseRule) and _has_names(functions, members):
        refusal = compiled(owner).refusal
        slip = refusal if isinstance(refusal, Slip) else None
    if slip and isinstance(owner, HouseRule):
        raise HouseRuleError(f"The house rule {name} has a mistake: {slip}", name)
    if slip:
        raise StrategyError(f"{name} has a mistake: {slip}", name)
    _sound.add(owner)


def _functions_among(members: Mapping[str, Any]) -> list[FunctionType]:
    """The user's methods, and the functions beside them that they call."""
    found = [each for each in map(function_of, members.values()) if isinstance(each, FunctionType)]
    found = [each for each in found if not str(each.__module__).startswith("uno_sim.")]
    for function in found:  # which grows meanwhile
        for helper in map(function.__globals__.get, names_in(function)):
            is_beside = getattr(helper, "__module__", None) == function.__module__
            if isinstance(helper, FunctionType) and is_beside and helper not in found:
                found.append(helper)
    return found


def _has_names(functions: list[FunctionType], members: Mapping[str, Any]) -> bool:
    """Whether a colour's or a rank's name is among its constants, where it could become a key."""
    values = [each for f in functions for code in codes_in(f.__code__) for each in code.co_consts]
    for function in functions:
        values += [function.__globals__.get(n, members.get(n)) for n in names_in(function)]
    containers = [
        each for each in values if isinstance(each, tuple | list | dict | set | frozenset)
    ]
    items = [item for each in containers if len(each) < 100 for item in each]
    texts = {each for each in values if isinstance(each, str) and len(each) < 30}
    texts |= {each.partition(" ")[0] for each in items if isinstance(each, str)}  # of cards too
    return any(text in _NAMED for text in texts)


def _slips_in(function: FunctionType, members: Mapping[str, Any]) -> Iterator[Refusal]:
    if _has_cards_of_its_own(function):
        return
    for code in codes_in(function.__code__):
        steps = [each for each in flow_of(code).steps if each.name != "PUSH_NULL"]
        tables = {"LOAD_GLOBAL": function.__globals__, "LOAD_ATTR": members}
        for at, what in _attributes_read(code, steps):
            if what == "event" and "history" not in function.__code__.co_names:
                continue
            if _has_only_text(_table_searched(steps, at, tables)):
                yield Slip(NEVER_FOUND, code.co_filename, steps[at].line)
            elif fault := _fault_in(what, *steps[at + 1 : at + 3]):
                yield Slip(fault, code.co_filename, steps[at].line)
        for step, after in pairwise(steps):
            if step.name == "LOAD_ATTR" and step.argument in _ACTIONS and after.name == "POP_TOP":
                fault = f"this does nothing. Call it: `{step.argument}()`."
                yield Slip(fault, code.co_filename, step.line)


def _has_cards_of_its_own(function: FunctionType) -> bool:
    """A bot from another program may have a class whose colour is text, or None."""
    classes = [each for each in function.__globals__.values() if isinstance(each, type)]
    return any(
        not _READS.keys().isdisjoint(
            [*dir(cls), *getattr(cls, "__annotations__", ()), *_set_by(cls)]
        )
        for cls in classes
        if not cls.__module__.startswith("uno_sim.") and not issubclass(cls, Configurable)
    )


def _set_by(cls: Any) -> list[str]:
    return names_in(cls.__init__) if isinstance(cls.__init__, FunctionType) else []


def _attributes_read(code: CodeType, steps: list[Step]) -> Iterator[tuple[int, str]]:
    """The steps that push a colour, a rank or an event, with which of those it is."""
    reads = {}
    for at, (owner, step) in enumerate(pairwise(steps), 1):
        is_of_a_card = owner.name == "LOAD_ATTR" and owner.argument in ("top", "card")
        name = _variable(code, owner)
        is_ours = name.endswith(("card", "cards")) or name in ("c", "top", "view", "views", "table")
        may_be_ours = is_ours or is_of_a_card or step.argument == "event"
        if step.name == "LOAD_ATTR" and step.argument in _READS and may_be_ours:
            reads[at] = _READS[step.argument]
    # A variable counts if it is only ever set to one of those.
    holds = {2: {"colour"}} if code.co_name in _GIVEN_A_COLOUR else {}
    flow = flow_of(code)
    meetings = {id(flow.steps[at]) for at in flow.meetings}
    for at, step in enumerate(steps):
        if step.name == "STORE_FAST":
            held = holds.setdefault(
                step.argument, {""} if step.argument < code.co_argcount else set()
            )
            held.add("" if id(step) in meetings else reads.get(at - 1, ""))
    for at, step in enumerate(steps):
        if step.name == "LOAD_FAST" and len(held := holds.get(step.argument, set())) == 1:
            reads[at] = next(iter(held))
    yield from ((at, what) for at, what in sorted(reads.items()) if what)


def _variable(code: CodeType, step: Step) -> str:
    names = [*code.co_varnames, *(n for n in code.co_cellvars if n not in code.co_varnames)]
    is_variable = step.name in ("LOAD_FAST", "LOAD_DEREF")
    return str([*names, *code.co_freevars][step.argument]) if is_variable else ""


def _fault_in(what: str, test: Step, after: Step | None = None) -> str | None:
    """Of the two steps that follow the reading of a colour, a rank or an event."""
    compares = after and after.name in ("COMPARE_OP", "IS_OP", "CONTAINS_OP")
    given = test.argument if test.name == "LOAD_CONST" and compares else ()
    if what == "colour" and (given is None or test.name.endswith("NONE")):
        return f"it compares a colour with None, which it never is. {_FOR_A_WILD}"
    if what == "colour" and test.name in _TESTS_TRUTH:
        return f"it takes a colour for true or false, and only RED is false. {_FOR_A_WILD}"
    for text in given if isinstance(given, tuple) else (given,):
        if isinstance(text, str) and (fix := _in_place_of(text, what)):
            return f"it compares the {what} with {text!r}, which it never is. {fix}"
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


def _table_searched(steps: list[Step], at: int, tables: Mapping[str, Mapping[str, Any]]) -> Any:
    """TABLE, in `colour in TABLE` or in `TABLE.get(colour)`, if it is known beforehand."""
    after = [each.name for each in steps[at + 1 : at + 4]]
    start = at
    while start and steps[start].name == "LOAD_ATTR":
        start -= 1
    if after[1:2] == ["CONTAINS_OP"] or after[1:] == ["LOAD_ATTR", "CONTAINS_OP"]:
        table = steps[at + after.index("CONTAINS_OP")]
    elif start > 1 and steps[start - 1][:2] == ("LOAD_ATTR", "get"):
        table = steps[start - 2]
    else:
        return None
    if table.name == "BUILD_CONST_KEY_MAP":
        return set(steps[start - 3].argument)
    if table.name == "LOAD_CONST":
        return table.argument
    return tables[table.name].get(table.argument) if table.name in tables else None


def _has_only_text(table: Any) -> bool:
    is_hashed = isinstance(table, dict | set | frozenset)
    return is_hashed and bool(table) and all(isinstance(key, str) for key in table)
