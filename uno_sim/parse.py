"""Reads values as people type them. Each reader returns a clean value or raises `InputError`."""

import difflib
import functools
import inspect
import math
import numbers
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from typing import Any, TypeVar, cast

from uno_sim.errors import InputError

_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([,\s'’])\d{3}(\1\d{3})*(\.\d+)?")
_ONE_MARK = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")  # a thousand to some, one to others
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+")
_DOTTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")
_LONGEST_NUMBER = 100
_LONGEST_SHOWN = 60
_LONGEST_NAME = 200
_AMERICAN = re.compile(r"(col|neighb|behavi|fav)or|(maxim|minim|custom|random|optim)iz")

_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., Any])


class FlagValue(str):
    """A value that was typed on the command line, so that an error can name its flag."""

    flag: str

    def __new__(cls, text: str, flag: str = "--set") -> "FlagValue":
        made = super().__new__(cls, text)
        made.flag = flag
        return made


def word(typed: object) -> str:
    """The one spelling of a key or a fixed value: `Jump-In` is `jump_in`."""
    return re.sub(r"[\s\-‐‑–]+", "_", unicodedata.normalize("NFKC", str(typed)).strip()).lower()


def british(spelling: str) -> str:
    """`colour_before` for `color_before`, and `maximise` for `maximize`."""
    return _AMERICAN.sub(lambda part: f"{part[1]}our" if part[1] else f"{part[2]}is", spelling)


def key(typed: object) -> str:
    """As `word`, for one of uno-sim's own words, which may be spelt the American way too."""
    return british(word(typed))


def shown(value: object) -> str:
    """A value as a message quotes it: short, and with no control character."""
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list | tuple):
        return "a list"
    if value is None:
        return "an empty value"
    if isinstance(value, int) and value.bit_length() > _LONGEST_NUMBER:
        return "such a long number"
    typed = str(value)
    return repr(typed if len(typed) <= _LONGEST_SHOWN else typed[:_LONGEST_SHOWN] + "...")


def nearest(typed: object, known: Iterable[str]) -> str | None:
    """The known word that was probably meant."""
    words = {word(each): each for each in known}
    close = difflib.get_close_matches(word(typed)[:_LONGEST_NAME], words, n=1)
    return words[close[0]] if close else None


def misspelt(typed: object, known: Iterable[str]) -> str | None:
    """The known word that this is a slip of the keys for: one letter off, or two in a long word.

    It is stricter than `nearest`, for where a similar word would have another meaning.
    """
    spelling = key(typed)[:_LONGEST_NAME]
    allowed = 0 if len(spelling) < 3 else 1 if len(spelling) < 9 else 2
    digits = re.findall(r"\d", spelling)
    edits = {
        each: _edits(spelling, key(each))
        for each in known
        if abs(len(each) - len(spelling)) <= allowed and re.findall(r"\d", each) == digits
    }
    closest = min(edits, key=edits.__getitem__, default=None)
    return closest if closest is not None and edits[closest] <= allowed else None


def _edits(first: str, second: str) -> int:
    """The fewest letters to add, drop, change or swap with a neighbour."""
    rows = [list(range(len(second) + 1))]
    for i, a in enumerate(first):
        row = [i + 1]
        for j, b in enumerate(second):
            row.append(min(rows[i][j] + (a != b), rows[i][j + 1] + 1, row[j] + 1))
            if i and j and (a, first[i - 1]) == (second[j - 1], b):
                row[-1] = min(row[-1], rows[i - 1][j - 1] + 1)
        rows.append(row)
    return rows[-1][-1]


def suggestion(typed: object, known: Iterable[str]) -> str:
    """The nearest of the known words as a question, or failing that all of them."""
    words = list(known)
    if meant := nearest(typed, words):
        return f"Did you mean {meant!r}?"
    return f"Choose from: {', '.join(words)}." if words else "There are none."


def list_hint(value: object) -> str:
    """A sentence to add to a refusal, where the value looks like a list without its brackets."""
    return (
        " A list goes in brackets, as in [a, b]." if isinstance(value, str) and "," in value else ""
    )


def flag(value: object) -> bool:
    spelling = {"1": "true", "0": "false"}.get(word(value), word(value))
    if spelling not in _FLAGS:
        raise InputError(
            f"{shown(value)} is neither true nor false. Write true or false.{list_hint(value)}"
        )
    return _FLAGS[spelling]


def is_off(value: object) -> bool:
    """Whether it is a word for having none of something."""
    return isinstance(value, str | bool) and word(value) in ("false", "no", "off", "none")


def choice(value: object, choices: Iterable[str], *, on: str | None = None) -> str:
    """One of some fixed words. With `on`, true stands for that word and false for `none`."""
    spelling, words = key(value), list(choices)
    if on and spelling in _FLAGS:
        return on if _FLAGS[spelling] else "none"
    if value is None or spelling not in words:
        meant = value is not None and misspelt(value, words)
        fix = f"Did you mean {meant!r}?" if meant else f"Choose from: {', '.join(words)}."
        raise InputError(f"{shown(value)} is not one of its values. {fix}{list_hint(value)}")
    return spelling


def whole(value: object, low: int | None = None, high: int | None = None) -> int:
    if type(value) is int and value.bit_length() <= 64:
        _check_range(value, value, low, high)
        return value
    if isinstance(value, str) and _DOTTED_THOUSANDS.fullmatch(typed := value.strip()):
        raise InputError(
            f"{shown(typed)} is ambiguous. If the dot separates thousands, "
            f"write {typed.replace('.', '_')}."
        )
    exact = _exact(value)
    if exact != exact.to_integral_value():
        raise InputError(f"{shown(value)} is not a whole number.")
    _check_range(value, int(exact), low, high)
    return int(exact)


def number(value: object, low: float | None = None, high: float | None = None) -> float:
    if isinstance(value, str) and "," in value and _ONE_MARK.fullmatch(typed := value.strip()):
        raise InputError(
            f"{shown(typed)} is ambiguous. "
            f"Write {typed.replace(',', '.')} or {typed.replace(',', '')}."
        )
    result = float(_exact(value))
    if not math.isfinite(result):
        raise InputError(f"{shown(value)} is too large.")
    _check_range(value, result, low, high)
    return result + 0.0  # never a negative zero


def chance(value: object) -> float:
    if isinstance(value, str) and value.strip().endswith("%"):
        result = float(_exact(value.strip()[:-1]) / 100)
    else:
        result = number(value)
        if 1 < result <= 100:
            raise InputError(
                f"a chance is from 0 to 1, not {result:g}. For {result:g}%, write {result / 100:g}."
            )
    _check_range(value, result, 0, 1)
    return result


def text(value: object) -> str:
    """Free text, which may run over several lines."""
    if value is None:
        raise InputError("it has no value. Give one, or remove the key.")
    if not isinstance(value, str | numbers.Real):
        raise InputError(f"this takes text, not {shown(value)}. Put it in quotes.")
    typed = str(value).strip()
    if any(unicodedata.category(char) in ("Cc", "Cs") and char not in "\n\t" for char in typed):
        raise InputError(f"{shown(typed)} holds a control character. Remove it.")
    return typed


def name(value: object, longest: int = _LONGEST_NAME) -> str:
    """One line of text that names something."""
    typed = unicodedata.normalize("NFC", text(value))
    if not 0 < len(typed) <= longest or "\n" in typed or "\t" in typed:
        raise InputError(f"a name is one line of 1 to {longest} characters, not {shown(typed)}.")
    return typed


def argument(name: str, read: Callable[..., _Value], value: object, *limits: Any) -> _Value:
    """What `read` makes of a function's argument. An error starts with the argument's name."""
    try:
        return read(value, *limits)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def arguments(function: _Function) -> _Function:
    """Makes a public function read its arguments as a file's values are read.

    A keyword may have its American spelling, a NumPy number is a plain one, and text given for a
    parameter whose default is true or false is read as such: "false" is false.
    """
    parameters = inspect.signature(function).parameters
    flags = {name for name, each in parameters.items() if isinstance(each.default, bool)}
    by_position = [name for name, each in parameters.items() if each.kind < each.VAR_POSITIONAL]

    def read(name: str, value: Any) -> Any:
        value = unboxed(value)
        return argument(name, flag, value) if name in flags and isinstance(value, str) else value

    @functools.wraps(function)
    def reading(*given: Any, **typed: Any) -> Any:
        keywords = {}
        for spelling, value in typed.items():
            name = british(spelling) if british(spelling) in parameters else spelling
            if name in keywords:
                raise InputError(f"{name} is given in two spellings. Keep one.")
            keywords[name] = read(name, value)
        named = map(read, by_position, given)
        return function(*named, *given[len(by_position) :], **keywords)

    return cast(_Function, reading)


def unboxed(value: Any) -> Any:
    """A NumPy scalar as the Python value that it holds; anything else as it is."""
    is_scalar = type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0
    return value.item() if is_scalar else value


def _exact(value: Any) -> Decimal:
    """The number that a value stands for, with no rounding."""
    if isinstance(value, numbers.Real | Decimal) and not isinstance(value, bool):
        exact = Decimal(int(value) if isinstance(value, numbers.Integral) else repr(float(value)))
        if exact.is_finite():
            return exact
    elif isinstance(value, str) and len(value) <= _LONGEST_NUMBER:
        return _parse(value.strip().replace("−", "-"))
    raise InputError(f"this takes a number, not {shown(value)}.")


def _parse(typed: str) -> Decimal:
    if grouped := _THOUSANDS.fullmatch(typed):
        return Decimal(typed.replace(grouped[1], ""))
    if _DECIMAL_COMMA.fullmatch(typed):
        raise InputError(
            f"{shown(typed)} has a decimal comma. Write {typed.replace(',', '.')}, "
            f"or [{typed.replace(',', ', ')}] for two values."
        )
    if not _PLAIN_NUMBER.fullmatch(typed):
        raise InputError(f"this takes a number, not {shown(typed)}.{list_hint(typed)}")
    return Decimal(typed)


def _check_range(value: object, result: float, low: float | None, high: float | None) -> None:
    if (low is None or result >= low) and (high is None or result <= high):
        return
    if high is None:
        span = f"at least {low:,}"
    else:
        span = f"at most {high:,}" if low is None else f"from {low:,} to {high:,}"
    raise InputError(f"{shown(value)} is out of range. It must be {span}.")
