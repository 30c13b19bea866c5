"""The rule options, their presets, and the traits that model a person."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import partial
from typing import Any, NamedTuple, TypeVar

from uno_sim import parse
from uno_sim.errors import InputError

MIN_SEATS, MAX_SEATS = 2, 10
MAX_DECKS = 8
MAX_PENALTIES = 16
MAX_TURNS = 1_000_000
MAX_TARGET = 1_000_000
MIN_CARDS_AFTER_DEAL = 10
DECK_SIZE = 108
MAX_PENALTY_CARDS = MAX_DECKS * DECK_SIZE

# `Rules` holds each of these as its member's name in lower case; the engine holds its number.
Opening = IntEnum("Opening", "DEALER_PLAYS OFFICIAL NUMBER", start=0)
Stacking = IntEnum("Stacking", "NONE DRAW_TWO SAME UP ANY", start=0)
JumpIn = IntEnum("JumpIn", "NONE NUMBERS ALL", start=0)
Draw = IntEnum("Draw", "ONE UNTIL_PLAYABLE", start=0)
PlayDrawn = IntEnum("PlayDrawn", "MAY MUST NEVER", start=0)
DrawFour = IntEnum("DrawFour", "FREE RESTRICTED CHALLENGE", start=0)
TwoPlayerReverse = IntEnum("TwoPlayerReverse", "PLAIN SKIP", start=0)
Scoring = IntEnum("Scoring", "OWN_HAND WINNER_TAKES", start=0)

CHOICES: dict[str, type[IntEnum]] = {
    "opening": Opening,
    "stacking": Stacking,
    "jump_in": JumpIn,
    "draw": Draw,
    "play_drawn": PlayDrawn,
    "draw_four": DrawFour,
    "two_player_reverse": TwoPlayerReverse,
    "scoring": Scoring,
}


@dataclass(frozen=True)
class Rules:
    """Every option, filled in. The defaults are Baratov's."""

    decks: int = 1
    hand_size: int = 7
    opening: str = "dealer_plays"
    stacking: str = "same"
    jump_in: str = "numbers"
    doubles: bool = True
    draw: str = "one"
    play_drawn: str = "may"
    voluntary_draw: bool = False
    draw_four: str = "free"
    two_player_reverse: str = "plain"
    seven_zero: bool = False
    last_card_effect: bool = False
    uno_penalty: int = 2
    penalties: Mapping[str, int] = field(default_factory=lambda: {"hidden_hand": 4})
    scoring: str = "own_hand"
    target: int = 300
    max_turns: int = 10_000


PRESETS = {
    "baratov": Rules(),
    "official": Rules(
        opening="official",
        stacking="none",
        jump_in="none",
        doubles=False,
        voluntary_draw=True,
        draw_four="challenge",
        two_player_reverse="skip",
        last_card_effect=True,
        penalties={},
        scoring="winner_takes",
        target=500,
    ),
}


@dataclass(frozen=True)
class Traits:
    """How a person falls short of a perfect player. Each value is a chance."""

    reflex: float = 1.0
    forget_uno: float = 0.0
    vigilance: float = 1.0
    slips: Mapping[str, float] = field(default_factory=dict)


class Option(NamedTuple):
    """How to read and describe a rule key or a trait."""

    read: Callable[[Any], Any]
    values: str
    help: str
    read_part: Callable[[Any], Any] | None = None  # reads `KEY.NAME`, where there is one


def _whole(low: int, high: int, help: str) -> Option:
    return Option(partial(parse.whole, low=low, high=high), f"{low:,} to {high:,}", help)


def _choice(choices: Iterable[str], help: str, on: str | None = None) -> Option:
    words = [each.lower() for each in choices]
    return Option(partial(parse.choice, choices=words, on=on), ", ".join(words), help)


def _flag(help: str) -> Option:
    return Option(parse.flag, "true, false", help)


def _chance(help: str) -> Option:
    return Option(parse.chance, "0 to 1", help)


def _by_penalty(part: Option) -> Option:
    def read(given: object) -> dict[str, Any]:
        if not isinstance(given, Mapping):
            raise InputError(
                f"this takes {{NAME: {part.values}}}, or {{}} for none, not {parse.shown(given)}."
            )
        parts = {_penalty_name(name): part.read(value) for name, value in given.items()}
        if len(parts) < len(given):
            raise InputError("two of its names are spellings of one. Keep one of them.")
        return parts

    return Option(read, f"{{NAME: {part.values}}}", part.help, part.read)


def _penalty_name(typed: object) -> str:
    return parse.word(parse.name(typed))


OPTIONS = {
    "preset": _choice(PRESETS, "Supplies the rule keys that are given nowhere."),
    "decks": _whole(1, MAX_DECKS, "Decks shuffled together."),
    "hand_size": _whole(2, 30, "Cards dealt to each seat."),
    "opening": _choice(Opening.__members__, "What the card turned up at the start does."),
    "stacking": _choice(Stacking.__members__, "Which draw cards pass a draw on.", on="same"),
    "jump_in": _choice(JumpIn.__members__, "Which twins may be laid out of turn.", on="numbers"),
    "doubles": _flag("Two identical number cards may be laid at once."),
    "draw": _choice(Draw.__members__, "How many cards a seat draws in place of laying."),
    "play_drawn": _choice(PlayDrawn.__members__, "Whether a playable card just drawn is laid."),
    "voluntary_draw": _flag("A seat that could lay a card may draw instead."),
    "draw_four": _choice(DrawFour.__members__, "When a Wild Draw Four may be laid."),
    "two_player_reverse": _choice(TwoPlayerReverse.__members__, "A Reverse at two seats."),
    "seven_zero": _flag("A 7 swaps two hands, and a 0 passes every hand on."),
    "last_card_effect": _flag("Going out on a draw card still makes the next seat draw."),
    "uno_penalty": _whole(0, MAX_PENALTY_CARDS, "Cards drawn when caught not calling UNO."),
    "penalties": _by_penalty(_whole(0, MAX_PENALTY_CARDS, "Cards drawn for each kind of slip.")),
    "scoring": _choice(Scoring.__members__, "Who adds the points left in the hands of a match."),
    "target": _whole(1, MAX_TARGET, "The total that ends a match."),
    "max_turns": _whole(1, MAX_TURNS, "Turns after which a game stops, unfinished."),
}

TRAITS = {
    "reflex": _chance("Chance that a jump-in beats the next seat's move."),
    "forget_uno": _chance("Chance of not calling UNO in time."),
    "vigilance": _chance("Chance of catching another seat's missed call."),
    "slips": _by_penalty(_chance("Chance of earning each penalty on one turn.")),
}


def read_rules(given: Rules | Mapping[str, Any] | str | None = None) -> Rules:
    """The rules that a user means by a preset's name, or by rule keys with an optional `preset`."""
    if isinstance(given, str):
        given = {"preset": given}
    return build_rules(_read_keys(vars(given) if isinstance(given, Rules) else given, OPTIONS))


def read_traits(given: Traits | Mapping[str, Any] | None = None) -> Traits:
    """The traits that a user means by some of their keys."""
    return fill(Traits(), _read_keys(vars(given) if isinstance(given, Traits) else given, TRAITS))


def read_seats(given: object) -> int:
    return parse.whole(given, MIN_SEATS, MAX_SEATS)


def check_table(rules: Rules, seats: int) -> None:
    """Refuses a table that can't be dealt."""
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise InputError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.")
    needed, cards = seats * rules.hand_size + MIN_CARDS_AFTER_DEAL, rules.decks * DECK_SIZE
    if needed > cards:
        raise InputError(
            f"{seats} seats with a hand_size of {rules.hand_size} can't be dealt from {cards} "
            f"cards, as {MIN_CARDS_AFTER_DEAL} must be left. Set decks to "
            f"{-(-needed // DECK_SIZE)}, or hand_size to {(cards - MIN_CARDS_AFTER_DEAL) // seats}."
        )


def find_option(
    typed: str, options: Mapping[str, Option]
) -> tuple[str, Callable[[Any], Any]] | None:
    """The clean spelling of `KEY` or `KEY.NAME` and the reader of its value, if it is an option."""
    head, dot, part = typed.partition(".")
    option = options.get(key := parse.word(head))
    if option and not dot:
        return key, option.read
    if option and option.read_part:
        return f"{key}.{_penalty_name(part)}", option.read_part
    return None


def build_rules(keys: Mapping[str, Any]) -> Rules:
    """The rules from keys that have been read."""
    own = dict(keys)
    rules = fill(PRESETS[own.pop("preset", "baratov")], own)
    if len(rules.penalties) > MAX_PENALTIES:
        raise InputError(f"there can be {MAX_PENALTIES} penalties, not {len(rules.penalties)}.")
    return rules


_Filled = TypeVar("_Filled", Rules, Traits)


def fill(defaults: _Filled, keys: Mapping[str, Any]) -> _Filled:
    """Puts keys that have been read over defaults. `KEY.NAME` changes one name in a mapping."""
    fields = vars(defaults) | {key: value for key, value in keys.items() if "." not in key}
    for key, value in keys.items():
        head, dot, part = key.partition(".")
        if dot:
            fields[head] = {**fields[head], part: value}
    for key in fields.keys() & {"penalties", "slips"}:
        fields[key] = dict(sorted(fields[key].items()))  # their order must not change a game
    return replace(defaults, **fields)


def _read_keys(given: object, options: Mapping[str, Option]) -> dict[str, Any]:
    if not isinstance(given, Mapping | None):
        raise InputError(f"Expected keys such as {next(iter(options))}, not {parse.shown(given)}.")
    keys, mistakes = {}, []
    for typed, value in (given or {}).items():
        try:
            if not (found := find_option(str(typed), options)):
                raise InputError(f"unknown key. {parse.suggestion(typed, options)}")
            key, read = found
            if key in keys:
                raise InputError(f"{key} is given twice. Keep one.")
            keys[key] = read(value)
        except InputError as error:
            mistakes.append(f"{typed}: {error}")
    if mistakes:
        raise InputError("\n".join(mistakes))
    return keys
