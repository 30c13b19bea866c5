"""Rule options and traits in a player's words. Each phrase reads well after "with"."""

import tomllib
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from uno_sim.report.formatting import counted, listing, plain, shorten

_PHRASES = tomllib.loads((files(__package__) / "rule_words.toml").read_text(encoding="utf-8"))


def in_words(key: str, value: Any, *, flip: bool = False) -> str:
    """`drawing until a card fits`. What has no words of its own is given as `key = value`."""
    if key == "extra_cards" and isinstance(value, int):
        cards = counted(abs(value), "card")
        return f"{cards} more" if value > 0 else f"{cards} fewer" if value else "no handicap"
    if key == "forget_uno" and isinstance(value, float) and 0 < value < 1:
        return f"UNO forgotten {100 * value:g}% of the time"
    if key.startswith("slips.") and isinstance(value, int | float):
        slip = shorten(key.removeprefix("slips."))
        return f"{slip} on {100 * value:g}% of turns" if value else f"no {slip}"
    if key == "penalties" and isinstance(value, Mapping):
        costs = (f"{counted(cards, 'card')} for {shorten(slip)}" for slip, cards in value.items())
        return listing(costs) or "no penalties"
    phrases = (_PHRASES | _PHRASES["flip"] if flip else _PHRASES).get(key, {})
    if phrase := phrases.get(plain(value), phrases.get("*")):
        return str(phrase.format(shorten(value)))
    return f"{shorten(key, 60)} = {shorten(value, 60)}"


def house_rule_in_words(name: str, description: str) -> str:
    """`description` is the first line of its docstring."""
    sentence = shorten(description, 200)
    return f"House rule {shorten(name)}: {sentence}{'' if sentence[-1] in '.!?' else '.'}"
