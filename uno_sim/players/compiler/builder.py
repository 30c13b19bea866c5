"""Writes one function as LLVM text: its words, its branches and its traps.

A block stays open until the place that it leads to is reached. Only then is it known what types the
values have there, so each block ends by widening its own to those.
"""

import operator
import re
import struct
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from uno_sim.players.compiler.kinds import (
    BOOL,
    Home,
    Kind,
    Record,
    Site,
    Type,
    Value,
    Word,
    join,
    of,
    packed,
    parts_of,
    payload_of,
    unpacked,
    width_of,
)
from uno_sim.players.simulator.refusal import Refusal

Condition = bool | str
_WIDEST = 200  # words in one value. Only a tuple that grows in a loop gets there
_TESTS = {
    "eq": operator.eq,
    "ne": operator.ne,
    "slt": operator.lt,
    "sle": operator.le,
    "sgt": operator.gt,
    "sge": operator.ge,
}


class Unreachable(Exception):
    """The block has ended in a trap or a jump, so the rest of this path is not written."""


class Block:
    def __init__(self, number: int) -> None:
        self.label, self.lines = f"b{number}", list[str]()
        self.phis: list[tuple[str, list[str]]] = []

    def __str__(self) -> str:
        phis = [f"{name} = phi i64 {', '.join(sources)}" for name, sources in self.phis]
        return "\n  ".join([f"{self.label}:", *phis, *self.lines])


Edge = tuple[Block, list[Value]]


class Inferred:
    """What the walks over a program have found out. It only grows, so they come to an end."""

    def __init__(self) -> None:
        self.types: dict[Any, Type] = {}
        self.sites: dict[Any, Site] = {}
        self._numbers: dict[Any, int] = {}
        self._tags: dict[Any, int] = {}
        self.relied_on: set[Any] = set()  # in this walk
        self.is_settled = False

    def number(self, key: Any) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def tag(self, kind: Kind) -> int:
        return self._tags.setdefault(kind.family, len(self._tags))

    def site(self, key: Any, home: Home = Home.SCRATCH) -> Site:
        if key not in self.sites:
            self.sites[key] = Site(home)
        return self.sites[key]

    def type_of(self, key: Any, more: Type = ()) -> Type:
        """That of a variable or of a site's items, which from now on has `more` too."""
        before = key.items if isinstance(key, Site) else self.types.get(key, ())
        now = join(before, more)
        if now != before:
            self.is_settled &= key not in self.relied_on
            if isinstance(key, Site):
                key.items = now
            else:
                self.types[key] = now
        self.relied_on.add(key)
        return now


class Builder:
    def __init__(self, inferred: Inferred) -> None:
        self.inferred = inferred
        self.blocks: list[Block] = []
        self.block = self.new_block()
        self.variables: dict[str, None] = {}  # on the machine's stack
        self.declarations: dict[str, None] = {}
        self.traps: list[Refusal] = []
        self.place = "", 0  # the user's file and line
        self._names = 0

    # Words.

    def name(self) -> str:
        self._names += 1
        return f"%v{self._names}"

    def do(self, instruction: str) -> None:
        self.block.lines.append(instruction)

    def get(self, instruction: str) -> str:
        name = self.name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def op(self, operation: str, left: Word, right: Word) -> str:
        return self.get(f"{operation} i64 {left}, {right}")

    def test(self, how: str, left: Word, right: Word) -> Condition:
        if isinstance(left, int) and isinstance(right, int) and how in _TESTS:
            return bool(_TESTS[how](left, right))
        return self.get(f"icmp {how} i64 {left}, {right}")

    def both(self, left: Condition, right: Condition) -> Condition:
        if isinstance(left, bool) or isinstance(right, bool):
            return left and right if isinstance(left, bool) else right and left
        return self.get(f"and i1 {left}, {right}")

    def negated(self, condition: Condition) -> Condition:
        return not condition if isinstance(condition, bool) else self.get(f"xor i1 {condition}, 1")

    def select(self, condition: Condition, yes: Word, no: Word) -> Word:
        if isinstance(condition, bool) or yes == no:
            return yes if condition else no
        return self.get(f"select i1 {condition}, i64 {yes}, i64 {no}")

    def flag(self, condition: Condition, kind: Kind = BOOL) -> Value:
        if isinstance(condition, bool):
            return of(kind, int(condition))
        return of(kind, self.get(f"zext i1 {condition} to i64"))

    def double(self, bits: Word) -> str:
        return self.get(f"bitcast i64 {bits} to double")

    def bits(self, double: str) -> str:
        return self.get(f"bitcast double {double} to i64")

    def outside(self, result: str, function: str, *arguments: str, notes: str = "") -> str:
        """Calls a function of LLVM's or of C's. Each argument starts with its type."""
        types = ", ".join(each.split()[0] for each in arguments)
        self.declarations[f"declare {result} @{function}({types})"] = None
        call = f"call {result} @{function}({', '.join(arguments)}) {notes}"
        if result != "void":
            return self.get(call)
        self.do(call)
        return ""

    def variable(self, *key: Any) -> str:
        """The address of a word that starts each call as 0."""
        name = f"%s{self.inferred.number(key)}"
        self.variables[name] = None
        return name

    def read(self, address: str) -> str:
        return self.get(f"load i64, ptr {address}")

    def write(self, address: str, word: Word) -> None:
        self.do(f"store i64 {word}, ptr {address}")

    def address(self, base: str, offset: Word) -> str:
        return self.get(f"getelementptr i8, ptr {base}, i64 {offset}")

    # Values.

    def widened(self, value: Value, kinds: Type) -> Value:
        """The same value, as one of a type that includes its own."""
        if value.type == kinds:
            return value
        size = payload_of(kinds)
        if size > _WIDEST:
            self.refuse("a tuple is too long, or grows without end. A list can grow")
        words = [*value.words, *[0] * size][:size]
        for kind in value.type:
            wider: Any = next(each for each in kinds if each.family == kind.family)
            if isinstance(kind, Record) and kind != wider:
                parts = map(self.widened, parts_of(self.as_kind(value, kind)), wider.parts)
                own = [word for part in parts for word in packed(part)]
                is_it = self.has_kind(value, kind)
                for place, word in enumerate(own):
                    words[place] = self.select(is_it, word, words[place])
        return Value(kinds, tuple(words), self.tag_of(value) if len(kinds) > 1 else None)

    def tag_of(self, value: Value) -> Word:
        return self.inferred.tag(value.kind) if value.tag is None else value.tag

    def has_kind(self, value: Value, kind: Kind) -> Condition:
        return self.test("eq", self.tag_of(value), self.inferred.tag(kind))

    def as_kind(self, value: Value, kind: Kind) -> Value:
        return of(kind, *value.words[: kind.width])

    def put(self, key: Any, value: Value) -> None:
        """Into a variable that is not followed through the code, and so has one type for good."""
        value = self.widened(value, self.inferred.type_of(key, value.type))
        for place, word in enumerate(packed(value)):
            self.write(self.variable(key, place), word)

    def fetch(self, key: Any) -> Value:
        kinds = self.inferred.type_of(key) or self.trap("a variable has no value yet")
        places = range(width_of(kinds))
        return unpacked(kinds, [self.read(self.variable(key, place)) for place in places])

    # Branches.

    def new_block(self) -> Block:
        self.blocks.append(Block(len(self.blocks)))
        return self.blocks[-1]

    def fork(self, condition: Condition) -> tuple[Block | None, Block | None]:
        """Where it holds and where it does not. None stands for never."""
        if isinstance(condition, bool):
            return (self.block, None) if condition else (None, self.block)
        yes, no = self.new_block(), self.new_block()
        self.do(f"br i1 {condition}, label %{yes.label}, label %{no.label}")
        return yes, no

    def merge(self, edges: Sequence[Edge]) -> list[Value]:
        """Goes on from where these blocks meet."""
        if not edges:
            raise Unreachable
        if len(edges) == 1:
            self.block, values = edges[0]
            return values
        columns = list(zip(*(values for _, values in edges), strict=True))
        differing = [n for n, each in enumerate(columns) if each.count(each[0]) < len(each)]
        target, made = self.meeting([joined(columns[place]) for place in differing])
        for block, values in edges:
            self.arrive(block, [values[place] for place in differing], target, made)
        self.block, merged = target, list(edges[0][1])
        for place, value in zip(differing, made, strict=True):
            merged[place] = value
        return merged

    def meeting(self, types: Sequence[Type]) -> Edge:
        """A block that others will bring values of these types to."""
        block, values = self.new_block(), []
        for kinds in types:
            names = [self.name() for _ in range(width_of(kinds))]
            block.phis += [(name, []) for name in names]
            values.append(unpacked(kinds, names))
        return block, values

    def arrive(self, block: Block, values: list[Value], target: Block, there: list[Value]) -> None:
        self.block = block
        widened = [self.widened(own, each.type) for own, each in zip(values, there, strict=True)]
        words = [word for value in widened for word in packed(value)]
        for (_, sources), word in zip(target.phis, words, strict=True):
            sources.append(f"[{word}, %{block.label}]")
        self.do(f"br label %{target.label}")

    def either(
        self, condition: Condition, yes: Callable[[], Value], no: Callable[[], Value]
    ) -> Value:
        return self.paths(list(zip(self.fork(condition), (yes, no), strict=True)))

    def paths(self, paths: Sequence[tuple[Block | None, Callable[[], Value]]]) -> Value:
        edges = []
        for block, work in paths:
            if block:
                self.block = block
                try:
                    result = work()
                except Unreachable:
                    continue
                edges.append((self.block, [result]))
        return self.merge(edges)[0]

    def cases(self, work: Callable[..., Value], *values: Value) -> Value:
        """Does the work for each kind that the values may have."""
        place = next((n for n, each in enumerate(values) if each.tag is not None), None)
        if place is None:
            return work(*values)
        value, before, after = values[place], values[:place], values[place + 1 :]

        def case(kind: Kind) -> Callable[[], Value]:
            return lambda: self.cases(work, *before, self.as_kind(value, kind), *after)

        blocks = [self.new_block() for _ in value.type]
        pairs = list(zip(value.type, blocks, strict=True))
        table = " ".join(f"i64 {self.inferred.tag(k)}, label %{b.label}" for k, b in pairs[1:])
        self.do(f"switch i64 {value.tag}, label %{blocks[0].label} [{table}]")
        return self.paths([(block, case(kind)) for kind, block in pairs])

    # Giving up.

    def refuse(self, reason: str) -> NoReturn:
        raise Refusal(reason, *self.place)

    def trap(self, reason: str) -> NoReturn:
        """Leaves the call to Python. The function returns the trap's number, below 0."""
        self.traps.append(Refusal(reason, *self.place))
        self.do(f"ret i64 -{len(self.traps)}")
        raise Unreachable

    def require(self, condition: Condition, reason: str) -> None:
        if condition is False:
            self.trap(reason)
        if condition is not True:
            rest, failed = self.new_block(), self.new_block()
            self.do(f"br i1 {condition}, label %{rest.label}, label %{failed.label}, !prof !3")
            self.traps.append(Refusal(reason, *self.place))
            failed.lines.append(f"ret i64 -{len(self.traps)}")
            self.block = rest

    def may_trap_from(self, starts: Sequence[Block]) -> bool:
        """Once all is written: whether any path from these blocks ends in a trap."""
        reached, left = set(starts), list(starts)
        while left:
            ending = "".join(left.pop().lines[-1:])
            if ending.startswith("ret i64 -"):
                return True
            following = {self.blocks[int(n)] for n in re.findall(r"label %b(\d+)", ending)}
            left += following - reached
            reached |= following
        return False

    def misfit(self, what: str, *values: Value) -> NoReturn:
        """For operands that nothing here takes. A None among them is most likely never met."""
        if any(value.kind.cls is type(None) for value in values):
            self.trap(f"{what} is given None")
        self.refuse(f"{what} does not compile for {' and '.join(str(v.kind) for v in values)}")


def joined(values: Sequence[Value]) -> Type:
    kinds: Type = ()
    for value in values:
        kinds = join(kinds, value.type)
    return kinds


def float_bits(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


class Primitive:
    """A function that compiled code can call, given as what writes its instructions.

    `write(translator, *values)` is given one kind of each value at a time, unless `takes_any`.
    """

    def __init__(self, write: Callable[..., Value], takes_any: bool = False) -> None:
        self.write, self.takes_any = write, takes_any

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError("only compiled code can call it")


def for_any_kinds(write: Callable[..., Value]) -> Primitive:
    return Primitive(write, takes_any=True)
