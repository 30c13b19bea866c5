"""What the reference engine models. A test holds this against the engine's declarations."""

from reference.deck import EDITIONS

# Each key, with its values if they are words.
OPTIONS = {
    "decks": None,
    "hand_size": None,
    "opening": ("dealer_plays", "official", "number", "first_number"),
    "stacking": ("none", "draw_two", "same", "up", "any"),
    "jump_in": ("none", "numbers", "all"),
    "doubles": None,
    "draw": ("one", "until_playable"),
    "play_drawn": ("may", "must", "never"),
    "voluntary_draw": None,
    "draw_four": ("free", "restricted", "challenge"),
    "two_player_reverse": ("plain", "skip"),
    "seven_zero": None,
    "last_card_effect": None,
    "uno_penalty": None,
    "penalties": None,
    "scoring": ("own_hand", "winner_takes"),
    "target": None,
    "max_turns": None,
    "edition": (*EDITIONS, "flip"),
    "cards": None,
    "deflect": ("none", "matching", "any"),
    "deflect_with": ("both", "skip", "reverse"),
    "stack_must_match": None,
    "jump_in_stack": ("replace", "add", "clear"),
    "draw_skips": None,
    "sets": None,
    "finish_on": ("any", "coloured", "number"),
    "mercy": None,
    "knock_out_points": None,
    "play_on": None,
    "partners": None,
    "open_hands": ("none", "partner", "all"),
    "house_rules": None,
}
TRAITS = dict.fromkeys(("reflex", "forget_uno", "vigilance", "slips", "extra_cards"))
FIGURES = ("turns", "cards_played", "cards_drawn", "jump_ins", "stacks", "knock_outs", "flips")
