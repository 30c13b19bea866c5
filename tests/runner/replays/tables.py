"""Experiments that between them have every kind of event."""

from pathlib import Path

SHIPPED = Path(__file__).parents[3] / "experiments" / "house_rules"
CARELESS = {
    "strategy": "random",
    "name": "careless",
    "params": {"challenge": 0.5},
    "forget_uno": 0.5,
    "reflex": 0.5,
    "slips": {"hidden_hand": 0.05},
}
RULE_SETS = {
    "baratov": {"preset": "baratov"},
    "official": {"preset": "official", "penalties.hidden_hand": 1},
    "wild": {"stacking": "any", "jump_in": "all", "seven_zero": True, "draw": "until_playable"},
    "cut short": {"max_turns": 15, "draw_four": "challenge"},
}
NEW_RULE_SETS = {
    "no mercy": {"preset": "no_mercy", "penalties.hidden_hand": 1, "play_on": True},
    "pairs": {"partners": True, "open_hands": "partner", "mercy": 12, "draw_four": "challenge"},
    "own cards": {
        "edition": "shuffle_hands",
        "cards": {"leapfrog": {"wild": True, "copies": 3, "skip": 2}, "0": {"shuffle": True}},
        "deflect": "any",
        "sets": True,
        "play_on": True,
        "max_turns": 90,
    },
    "meddling": {"house_rules": [f"{Path(__file__).parent / 'meddler.py'}"], "max_turns": 60},
    "flip": {"preset": "flip", "max_turns": 150},
    "flip and more": {
        "preset": "flip",
        "cards": {"3": {"shuffle": True}, "4": {"pass": True}, "wild": {"targeted": True}},
        "house_rules": [f"{SHIPPED / name}.py" for name in ("steal", "launcher", "six_on_nine")],
        "seven_zero": True,
        "stacking": "any",
        "jump_in": "all",
        "opening": "dealer_plays",
        "play_on": True,
        "mercy": 25,
        "max_turns": 90,
    },
}
EXPERIMENT = {
    "players": [CARELESS, {"strategy": "hold_wilds", "vigilance": 0.2}],
    "seed": 5,
    "vary": {"rule_set": RULE_SETS},
    "across": {"seats": [2, 5]},
    "jobs": 1,
    "quiet": True,
}
NEW_EXPERIMENT = EXPERIMENT | {"vary": {"rule_set": NEW_RULE_SETS}, "across": {"seats": [4, 6]}}
LAYING = ["laid", "laid_drawn", "stacked", "doubled", "jumped_in", "added_to_set", "shed"]
DRAWING = ["drew", "took", "caught", "slipped"]
