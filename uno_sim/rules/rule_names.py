"""Answers an unknown rule key with the option that people mean by that name.

The names are in `rule_names.yaml`. One is compared by its words, so their order, punctuation and
fillers such as "allow" do not count, and "+4", "plus four" and "draw 4" are one word. A slip of a
letter or two is put right, and nothing looser: that would send `draw_to_match` to `draw_four`.
"""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import NamedTuple

from uno_sim import parse

_NOT_RULES = ("seats", "players", "games", "matches", "seed")
_NEGATION = re.compile(r"(?:not?|never|can'?t|cannot|disable|disallow|forbid|ban|without)_|no")
_FILLERS = {"allow", "enable", "use", "can", "rule", "house", "the", "a", "of", "is", "and", "you"}
_SYNONYMS = {
    **{"stacking": "stack", "stackable": "stack", "till": "until", "forced": "force"},
    **{"allowed": "allow", "enabled": "enable", "7": "seven", "0": "zero", "1": "one"},
}
_DRAW_CARD = re.compile(r"(?:wild_?)?(?:draw|plus|\+)_?(?:(2|two)|4|four)s?(?![a-z0-9])")


class CommonRule(NamedTuple):
    """An entry of the file."""

    names: str
    means: str
    negated: str = ""


@cache
def common_rules() -> dict[str, CommonRule]:
    """By each of their names."""
    from ruamel.yaml import YAML

    entries = YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))
    return {name: CommonRule(**entry) for entry in entries for name in entry["names"].split()}


def hint(typed: object, known: Collection[str]) -> str:
    """A sentence for whoever typed a key that is not one of the `known` rule keys and traits."""
    if parse.word(typed) in _NOT_RULES and parse.word(typed) not in known:
        return f"{parse.word(typed)} is no rule: give it beside the rules."
    return meant(typed, known) or f"Choose from: {', '.join(known)}."


def meant(typed: object, known: Collection[str]) -> str:
    """As `hint`, but empty where nothing is known of the name."""
    spelling = parse.key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(typed)[:100]))
    if same := next((key for key in known if _letters(key) == _letters(spelling)), None):
        return f"Did you mean {same!r}?"
    if f"{spelling.removesuffix('s')}s" in _NOT_RULES:
        return ""
    # A name that starts otherwise is another word, or the opposite: `bet`, `unstackable`.
    alike = [name for name in common_rules() if name[:3] == spelling[:3]]
    advice = _advice(spelling)
    if not advice and (slip := parse.misspelt(spelling, [*known, *alike])):
        if slip in known:
            return f"Did you mean {slip!r}?"
        advice = _advice(slip)
    keys = re.findall(r"`(\w+)[.:`]", advice)
    return f"Here that is {advice}." if advice and all(key in known for key in keys) else ""


def _advice(spelling: str) -> str:
    if rule := _rule_named(spelling):
        return rule.means
    negation = _NEGATION.match(spelling)
    rule = _rule_named(spelling[negation.end() :]) if negation else None
    return rule.negated if rule else ""


def _rule_named(spelling: str) -> CommonRule | None:
    by_letters, by_words = _indexes()
    words = _words(spelling)
    return (
        by_letters.get(_letters(spelling)) or by_words.get(words) or by_words.get(words - {"card"})
    )


@cache
def _indexes() -> tuple[dict[str, CommonRule], dict[frozenset[str], CommonRule]]:
    named = common_rules().items()
    return {_letters(name): rule for name, rule in named}, {
        _words(name): rule for name, rule in named
    }


def _letters(spelling: str) -> str:
    return re.sub(r"[^\w+]|_", "", spelling)


def _words(spelling: str) -> frozenset[str]:
    marked = _DRAW_CARD.sub(lambda card: "_draw2_" if card[1] else "_draw4_", spelling)
    words = re.findall(r"[^\W_]+", marked)
    usual = {_SYNONYMS.get(word, word) for word in words} - _FILLERS
    return frozenset(word.removesuffix("s") for word in usual) - _FILLERS
