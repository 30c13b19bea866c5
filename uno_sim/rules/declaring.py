"""How a rule option or a trait is declared, and how its keys are read as people type them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import field, fields, replace
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.rules import rule_names

Reader = Callable[[Any], Any]
Declared = TypeVar("Declared")


class OptionValue(IntEnum):
    """A value of an option that has named ones. It is its number, and is also equal to its name."""

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return self.name.lower() == parse.choice(other, names_of(type(self)))
        return int.__eq__(self, other)

    def __ne__(self, other: object) -> bool:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else not equal

    __hash__ = int.__hash__


def names_of(enum: type[OptionValue]) -> list[str]:
    return [name.lower() for name in enum.__members__]


class Option(NamedTuple):
    """All that follows from declaring a rule key or a trait."""

    read: Reader
    values: str  # in words
    help: str
    samples: tuple[Any, ...] = ()  # what `check` and the tests try, the usual ones repeated
    enum: type[OptionValue] | None = None  # the engine holds its number
    # For a mapping: from the NAME of `KEY.NAME` to its clean spelling and the reader of its value.
    find_part: Callable[[str], tuple[str, Reader]] | None = None


def declare(default: Any, option: Option) -> Any:
    """A field of a dataclass. The default must be how things were before the option existed."""
    if isinstance(default, dict):
        return field(default_factory=default.copy, metadata={"option": option})
    return field(default=default, metadata={"option": option})


def options_of(declared: Any) -> dict[str, Option]:
    return {each.name: each.metadata["option"] for each in fields(declared)}


def whole(low: int, high: int, help: str, samples: Iterable[int] = ()) -> Option:
    read = partial(parse.whole, low=low, high=high)
    return Option(read, f"{low:,} to {high:,}", help, tuple(samples))


def whole_or_off(high: int, help: str, samples: Iterable[int] = ()) -> Option:
    """A number of which 0 turns the rule off, and may be written so."""

    def read(given: object) -> int:
        return 0 if parse.is_off(given) else parse.whole(given, 0, high)

    return whole(0, high, help, samples)._replace(read=read)


def choice(values: type[OptionValue] | Iterable[str], help: str, on: str | None = None) -> Option:
    """With `on`, true stands for that value and false for `none`."""
    enum = values if isinstance(values, type) else None
    words = tuple(names_of(enum) if enum else values)
    return Option(partial(parse.choice, choices=words, on=on), ", ".join(words), help, words, enum)


def flag(help: str) -> Option:
    return Option(parse.flag, "true, false", help, (False, True))


def chance(help: str, samples: Iterable[float] = ()) -> Option:
    return Option(parse.chance, "0 to 1", help, tuple(samples))


def by_name(
    find_part: Callable[[str], tuple[str, Reader]], values: str, help: str, samples: Iterable[Any]
) -> Option:
    """A mapping, of which `KEY.NAME` changes one entry."""
    read_mapping = mapping_of(find_part, values)

    def read(given: object) -> dict[str, Any]:
        return {} if parse.is_off(given) else read_mapping(given)

    return Option(read, values, help, tuple(samples), None, find_part)


def mapping_of(find_part: Callable[[str], tuple[str, Reader]], values: str) -> Reader:
    def read(given: object) -> dict[str, Any]:
        if not isinstance(given, Mapping):
            raise InputError(f"this takes {values}, or {{}} for none, not {parse.shown(given)}.")
        parts = {}
        for typed, value in given.items():
            name, read_value = find_part(typed)
            if name in parts:
                raise InputError("two of its names are spellings of one. Keep one of them.")
            try:
                parts[name] = read_value(value)
            except InputError as error:
                raise InputError(f"{name}: {error}") from None
        return parts

    return read


def find_option(typed: str, options: Mapping[str, Option]) -> tuple[str, Reader] | None:
    """The clean spelling of `KEY` or `KEY.NAME` and the reader of its value, if it is an option."""
    head, dot, part = typed.partition(".")
    option = options.get(key := parse.key(head))
    if option and not dot:
        return key, option.read
    if option and option.find_part:
        name, read = option.find_part(part)
        return f"{key}.{name}", read
    return None


def read_keys(given: object, options: Mapping[str, Option]) -> dict[str, Any]:
    """Reads each key of a mapping, and reports all the mistakes together."""
    if not isinstance(given, Mapping | None):
        raise InputError(f"Expected keys such as {next(iter(options))}, not {parse.shown(given)}.")
    keys, mistakes = {}, []
    for typed, value in (given or {}).items():
        try:
            if not (found := find_option(str(typed), options)):
                raise InputError(f"unknown key. {rule_names.hint(typed, options)}")
            key, read = found
            if key in keys:
                raise InputError(f"{key} is given twice. Keep one.")
            keys[key] = read(value)
        except InputError as error:
            mistakes.append(f"{typed}: {error}")
    if mistakes:
        raise InputError("\n".join(mistakes))
    return keys


def fill(defaults: Declared, keys: Mapping[str, Any]) -> Declared:
    """Puts keys that have been read over defaults. The more exact a key, the later it counts."""
    values = dict(vars(defaults))
    for key in sorted(keys, key=lambda key: key.count(".")):
        head, dot, part = key.partition(".")
        values[head] = _with_part(head, values[head], part, keys[key]) if dot else keys[key]
    return replace(defaults, **{key: _sorted(value) for key, value in values.items()})  # type: ignore[type-var]


def _with_part(head: str, mapping: Mapping[str, Any], part: str, value: Any) -> dict[str, Any]:
    name, dot, inner = part.partition(".") if head == "cards" else (part, "", "")
    return {**mapping, name: {**mapping.get(name, {}), inner: value} if dot else value}


def _sorted(value: Any) -> Any:
    """The order in which a mapping was typed must not change a game."""
    if not isinstance(value, Mapping):
        return value
    return {name: _sorted(value[name]) for name in sorted(value)}
