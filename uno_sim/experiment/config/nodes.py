"""An experiment as a tree of values that know where they were typed, and the mistakes in it."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import limits
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.rules.options import Rules, Traits
from uno_sim.workers.loading.house_rules import HouseRuleSpec, as_listed

OVERRIDE = "override"


@dataclass(frozen=True, eq=False)
class Node:
    """A value, or a list or dict of nodes. What a file holds stays text until a key reads it."""

    value: Any
    origin: str = ""  # a file's name, OVERRIDE, a flag, or nothing for a Python mapping
    line: int = 0
    path: str = ""
    typed: "Node | None" = None  # once its value has been read, the tree that it was read from

    @property
    def is_override(self) -> bool:
        return not self.line and (self.origin == OVERRIDE or self.origin.startswith("--"))

    @property
    def place(self) -> str:
        if self.is_override and self.origin != OVERRIDE:
            return f"--set {self.path}" if self.origin == "--set" else self.origin
        source = f"{self.origin}, line {self.line}" if self.line else self.origin
        return ": ".join(part for part in (source, self.path) if part)

    def holding(self, value: Any) -> "Node":
        return replace(self, value=value)

    def part(self, names: list[str]) -> "Node":
        """The node at which an entry of its mapping was typed, or the nearest one above that."""
        node = self.typed or self
        for name in names:
            parts = node.value.items() if isinstance(node.value, dict) else ()
            node = next((each for key, each in parts if parse.key(key) == parse.key(name)), node)
        return node

    def below(self, key: str) -> str:
        """The path of one of its keys."""
        label = key if key.isprintable() and 0 < len(key) <= 60 else parse.shown(key)
        return f"{self.path}.{label}" if self.path else label

    def listed(self) -> list["Node"]:
        """Its items, taking a single value for a list of one."""
        return self.value if isinstance(self.value, list) else [self]

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: node.plain() for key, node in self.value.items()}
        if isinstance(self.value, list):
            return [node.plain() for node in self.value]
        return self.value

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}" if self.place else message)


class _Enough(InputError):
    """So many mistakes that reading on would help nobody."""


class ErrorCollector:
    """Gathers what is wrong, so that the user hears all of it at once."""

    def __init__(self) -> None:
        self._found: dict[str, Node] = {}
        self._paths = ""

    def __len__(self) -> int:
        return len(self._found)

    def add(self, node: Node, message: str) -> None:
        if (text := str(node.error(_without_path(message, node)))) not in self._found:
            self._found[text] = node
            self._paths += f" {parse.word(node.path)}"
        if len(self) >= limits.MISTAKES:
            raise _Enough(self._listing() + "\nThere may be more.")

    @contextmanager
    def at(self, node: Node) -> Iterator[None]:
        """Notes an `InputError` against the node, and goes on after the block."""
        try:
            yield
        except _Enough:
            raise
        except InputError as error:
            self.add(node, str(error))

    def read(self, node: Node | None, reader: Callable[[Any], Any], default: Any = None) -> Any:
        """The node's clean value, or the default if it is missing or wrong."""
        if node:
            with self.at(node):
                return reader(node.plain())
        return default

    def read_by_part(self, node: Node, reader: Callable[[Any], Any]) -> Any:
        """The node's clean value, or None. In a mapping, each mistake gets its own line."""
        before = len(self)
        self._read_parts(node, reader)
        return self.read(node, reader) if len(self) == before else None

    def _read_parts(self, node: Node, reader: Callable[[Any], Any]) -> None:
        for name, part in node.value.items() if isinstance(node.value, dict) else ():

            def read_alone(value: Any, name: str = name) -> Any:
                return reader({name: value})

            # Where the name itself is wrong, its parts have nothing to add.
            if isinstance(part.value, dict) and part.value and _accepts(read_alone, {}):
                self.read_by_part(part, read_alone)
            else:
                self.read(part, read_alone)

    def entries(self, node: Node | None) -> dict[str, Node]:
        """The keys of a section, which may be missing or empty."""
        if node is None or node.value is None:
            return {}
        if not isinstance(node.value, dict):
            self.add(node, f"this takes `key: value` pairs, not {parse.shown(node.value)}.")
            return {}
        return node.value

    def put(self, found: dict[Any, Node], key: object, node: Node) -> None:
        """Adds a key, unless it is there already in this or another spelling."""
        if (first := found.setdefault(key, node)) is not node:
            where = f", first on line {first.line}" if first.line else ""
            self.add(node, f"this key is given twice{where}. Keep one.")

    def concern(self, *keys: str) -> bool:
        """Whether a mistake is under one of these keys, so that its echoes can be left out."""
        return bool(self._paths) and any(key in self._paths for key in keys)

    def raise_any(self) -> None:
        if self._found:
            raise InputError(self._listing())

    def _listing(self) -> str:
        lines = sorted(self._found, key=lambda message: self._found[message].line)
        return "\n".join([f"{len(lines)} mistakes.", *lines] if len(lines) > 1 else lines)


def _without_path(message: str, node: Node) -> str:
    """A reader of a mapping starts with the entry's name, which the node's place already gives."""
    names = parse.key(node.path).split(".")
    while (start := message.partition(": "))[1] and {*parse.key(start[0]).split(".")} <= {*names}:
        message = start[2]
    return message


def _accepts(reader: Callable[[Any], Any], value: Any) -> bool:
    try:
        reader(value)
    except InputError:
        return False
    return True


class TreeLimit:
    """Stops a tree that is too deep or too large, as one with aliases or a cycle can be."""

    def __init__(self) -> None:
        self._left = limits.VALUES

    def spend(self, node: Node, depth: int, characters: int = 0) -> None:
        self._left -= 1 + characters // limits.CHARACTERS_A_VALUE
        if depth > limits.DEPTH:
            raise too_deep(node)
        if self._left < 0:
            raise replace(node, path="").error(
                f"there are more than {limits.VALUES:,} values once aliases are expanded, "
                "which is the limit."
            )


def too_deep(node: Node) -> InputError:
    return replace(node, path="").error(
        f"values are nested deeper than the limit of {limits.DEPTH} levels, or contain themselves."
    )


def from_python(root: Node, errors: ErrorCollector) -> Node:
    """The tree of the Python value that `root` holds."""
    limit = TreeLimit()

    def grow(node: Node, depth: int) -> Node:
        limit.spend(node, depth)
        value = _ordinary(node.value)
        if isinstance(value, parse.FlagValue):
            return replace(node, value=str(value), origin=value.flag)
        if isinstance(value, Mapping):
            found: dict[str, Node] = {}
            for key, each in value.items():
                child = Node(each, node.origin, path=node.below(str(key)))
                errors.put(found, str(key), grow(child, depth + 1))
            return node.holding(found)
        if isinstance(value, set | frozenset):
            errors.add(node, "a set has no order, and the order matters. Use a list.")
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | type):
            return node.holding([grow(node.holding(each), depth + 1) for each in value])
        return node.holding(value)

    return grow(root, 0)


def _ordinary(value: Any) -> Any:
    if isinstance(value, Rules | Traits):
        return vars(value)
    if isinstance(value, HouseRuleSpec | SeatedRule):
        return as_listed(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return parse.unboxed(value)
