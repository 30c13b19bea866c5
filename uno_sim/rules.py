"""The rule options, their presets, and the traits that model a person."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

MIN_SEATS, MAX_SEATS = 2, 10
MAX_DECKS = 8
MAX_PENALTIES = 16
MAX_TURNS = 1_000_000
MAX_TARGET = 1_000_000
MIN_CARDS_AFTER_DEAL = 10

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


def read_rules(given: Rules | Mapping[str, Any] | str | None = None) -> Rules:
    """The rules that a user means by a preset's name, or by rule keys with an optional `preset`."""
    if isinstance(given, Rules):
        return given
    keys = {"preset": given} if isinstance(given, str) else dict(given or {})
    return replace(PRESETS[keys.pop("preset", "baratov")], **keys)
