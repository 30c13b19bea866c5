"""Names and numbers as they are shown."""

import math
import unicodedata
from collections.abc import Iterable, Mapping

NO_VALUE = "–"
# Controls, direction overrides, line separators, lone surrogates and non-characters.
_UNPRINTABLE = {"Cc", "Cf", "Cs", "Cn", "Zl", "Zp"}


def plain(value: object) -> str:
    """A value from a user's file as one line that a terminal can only print, never obey."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{plain(key)}: {plain(each)}" for key, each in value.items()) + "}"
    return "".join(
        ascii(letter)[1:-1] if unicodedata.category(letter) in _UNPRINTABLE else letter
        for letter in str(value)
    )


def shorten(value: object, most: int = 28) -> str:
    """Cuts from the middle, as long names tend to differ at their ends."""
    text = plain(value)
    if len(text) <= most:
        return text
    tail = (most - 3) // 2
    return f"{text[: most - 3 - tail]}...{text[-tail:]}"


def listing(items: Iterable[str], most: int = 12, last: str = "and") -> str:
    """`a, b and c`."""
    parts = list(items)
    if len(parts) > most:
        parts[most - 1 :] = [f"{len(parts) - most + 1} more"]
    return f" {last} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def number(value: float, decimals: int = 1, *, signed: bool = False) -> str:
    if math.isnan(value):
        return NO_VALUE
    sign = "+" if signed and round(value, decimals) else ""
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def percent(fraction: float) -> str:
    return f"{number(100 * fraction)}%"


def rough(size: float) -> str:
    """A size to about two figures, for a sentence."""
    size = abs(size)
    return number(size, 0 if size >= 9.95 else 1 if size >= 0.095 else 2 if size >= 0.01 else 3)


def rounded_up(size: float) -> str:
    """A bound to about two figures, which rounding never makes untrue."""
    decimals = 0 if size >= 10 else 1 if size >= 0.1 else 2
    return number(math.ceil(round(size * 10**decimals, 6)) / 10**decimals, decimals)


def decimals_for(margins: Iterable[float]) -> int:
    """The decimals that show the first digit of a typical margin of error."""
    known = sorted(margin for margin in margins if margin > 0)
    if not known:
        return 1
    typical = known[len(known) // 2]
    return 0 if typical >= 20 else min(3, max(1, math.ceil(-math.log10(2 * typical))))


def plus_minus(margin: float, decimals: int) -> str:
    """` ±0.2`, and nothing where there is no interval. A margin is never rounded to nothing."""
    if not margin > 0:
        return ""
    return f" ±{number(max(margin, 10**-decimals), decimals)}"
