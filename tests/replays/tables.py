"""Experiments that between them have every kind of event."""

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
EXPERIMENT = {
    "players": [CARELESS, {"strategy": "hold_wilds", "vigilance": 0.2}],
    "seed": 5,
    "vary": {"rule_set": RULE_SETS},
    "across": {"seats": [2, 5]},
    "jobs": 1,
    "quiet": True,
}
LAYING = ["laid", "laid_drawn", "stacked", "doubled", "jumped_in"]
DRAWING = ["drew", "took", "caught", "slipped"]
