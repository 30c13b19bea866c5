"""Whole replays as text. When seeded games change on purpose, make the files again with

cd tests && python -m runner.replays.test_golden
"""

from pathlib import Path

import pytest
from runner.replays.tables import NEW_RULE_SETS

import uno_sim

GOLDEN = Path(__file__).parent / "golden"
CARELESS = {"strategy": "random", "name": "careless", "forget_uno": 0.7, "params": {"challenge": 1}}
OFFICIAL = {"preset": "official"}
WILD_RULES = {"stacking": "any", "jump_in": "all", "seven_zero": True, "draw_four": "challenge"}
SHORT = {"hand_size": 4, "mercy": 9}
CASES = {  # an experiment, a game and a seat
    "baratov": ({"players": ["high_first", "hold_wilds"], "seats": 4, "games": 4}, 0, None),
    "official_match_from_seat_1": (
        {"players": ["hold_wilds", CARELESS], "seats": 3, "matches": 3, "rules": OFFICIAL},
        1,
        1,
    ),
    "house_rules_cut_short": (
        {
            "players": [CARELESS | {"slips": {"hidden_hand": 0.2}}, "random"],
            "seats": 3,
            "games": 30,
            "rules": WILD_RULES | {"max_turns": 30, "draw": "until_playable"},
        },
        "longest",
        None,
    ),
    **{
        name.replace(" ", "_"): (
            {"players": ["hold_wilds", CARELESS], "seats": 4, "games": 4, "rules": rules | SHORT},
            "longest",
            0 if name in ("pairs", "flip") else None,
        )
        for name, rules in NEW_RULE_SETS.items()
    },
}


def told(name):
    experiment, game, seat = CASES[name]
    return f"{uno_sim.simulate(name=name, jobs=1, **experiment).replay(game, seat=seat)}\n"


@pytest.mark.parametrize("name", CASES)
def test_a_replay_is_as_recorded(name):
    assert told(name) == (GOLDEN / f"{name}.txt").read_text(encoding="utf-8"), __doc__


if __name__ == "__main__":
    for case in CASES:
        (GOLDEN / f"{case}.txt").write_text(told(case), encoding="utf-8", newline="\n")
