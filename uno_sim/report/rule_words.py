"""Rule options and traits in a player's words. Each phrase reads well after "with"."""

from collections.abc import Mapping
from typing import Any

from uno_sim.report.formatting import counted, listing, shorten

PRESET_NAMES = {
    "baratov": "Baratov rules",
    "official": "the official rules",
    "no_mercy": "No Mercy rules",
}
# A phrase for each value of an option. That under `...` is for any other value.
_PHRASES: dict[str, dict[Any, str]] = {
    "preset": PRESET_NAMES,
    "seats": {...: "{} seats"},
    "decks": {1: "1 deck", ...: "{} decks"},
    "hand_size": {...: "{} cards dealt"},
    "edition": {
        "classic": "the classic deck",
        "swap_hands": "the Swap Hands deck",
        "shuffle_hands": "the Shuffle Hands deck",
        "no_mercy": "the No Mercy deck",
    },
    "opening": {
        "dealer_plays": "the dealer laying the first card",
        "official": "the official opening",
        "number": "a number to open",
        "first_number": "the first number turned up to open",
    },
    "stacking": {
        "none": "no stacking",
        "draw_two": "stacking of Draw Twos",
        "same": "stacking like on like",
        "up": "stacking upwards",
        "any": "stacking of any draw card",
    },
    "stack_must_match": {True: "stacks that must match", False: "stacks of any colour"},
    "jump_in": {"none": "no jump-ins", "numbers": "jump-ins on numbers", "all": "any jump-in"},
    "jump_in_stack": {
        "replace": "jump-ins that keep a stack",
        "add": "jump-ins that add to a stack",
        "clear": "jump-ins that clear a stack",
    },
    "deflect": {
        "none": "no deflecting",
        "matching": "draws deflected by a matching card",
        "any": "draws deflected in any colour",
    },
    "deflect_with": {
        "both": "Skips and Reverses to deflect",
        "skip": "only Skips to deflect",
        "reverse": "only Reverses to deflect",
    },
    "doubles": {True: "doubles", False: "no doubles"},
    "sets": {True: "sets", False: "no sets"},
    "seven_zero": {True: "seven-zero", False: "no seven-zero"},
    "partners": {True: "partners", False: "no partners"},
    "draw": {"one": "drawing one card", "until_playable": "drawing until a card fits"},
    "play_drawn": {
        "may": "a drawn card laid at will",
        "must": "a drawn card laid if it fits",
        "never": "a drawn card always kept",
    },
    "voluntary_draw": {True: "drawing by choice", False: "no drawing by choice"},
    "draw_skips": {True: "a turn lost to a draw card", False: "no turn lost to a draw card"},
    "draw_four": {
        "free": "Draw Fours at any time",
        "restricted": "honest Draw Fours only",
        "challenge": "Draw Four challenges",
    },
    "two_player_reverse": {
        "plain": "a plain Reverse at two seats",
        "skip": "a Reverse that skips at two seats",
    },
    "last_card_effect": {True: "a last card that acts", False: "a last card that does not act"},
    "finish_on": {
        "any": "going out on any card",
        "coloured": "no going out on a wild",
        "number": "going out only on a number",
    },
    "play_on": {True: "playing on until one seat is left", False: "no playing on"},
    "open_hands": {"none": "hidden hands", "partner": "partners' hands open", "all": "open hands"},
    "mercy": {0: "no knock-outs", ...: "a knock-out at {} cards"},
    "knock_out_points": {...: "{} points for a knock-out"},
    "uno_penalty": {0: "no penalty for a missed UNO", ...: "a penalty of {} for a missed UNO"},
    "scoring": {
        "own_hand": "points that count against their holder",
        "winner_takes": "points that go to the winner",
    },
    "target": {...: "matches to {} points"},
    "max_turns": {...: "a limit of {} turns"},
    "reflex": {...: "reflex {}"},
    "vigilance": {...: "vigilance {}"},
    "forget_uno": {0: "UNO never forgotten", 1: "UNO always forgotten"},
}


def in_words(key: str, value: Any) -> str:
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
    phrases = _PHRASES.get(key, {})
    if isinstance(value, str | int | float) and value in phrases:
        return phrases[value]
    if isinstance(value, int | float) and ... in phrases:
        return phrases[...].format(shorten(value))
    return f"{shorten(key, 60)} = {shorten(value, 60)}"
