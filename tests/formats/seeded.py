"""Seeded play that every version must repeat. It uses only names that the first release had."""

import hashlib

import numpy as np

import uno_sim
from uno_sim.rules import Rules, Traits
from uno_sim.strategies.heuristic import Heuristic

CHOICES = {
    "preset": ["baratov", "official"],
    "decks": [1, 2, 8],
    "hand_size": [7, 2, 9, 5],
    "opening": ["dealer_plays", "official", "number"],
    "stacking": ["none", "draw_two", "same", "up", "any"],
    "jump_in": ["none", "numbers", "all"],
    "doubles": [True, False],
    "draw": ["one", "until_playable"],
    "play_drawn": ["may", "must", "never"],
    "voluntary_draw": [False, True],
    "draw_four": ["free", "restricted", "challenge"],
    "two_player_reverse": ["plain", "skip"],
    "seven_zero": [False, True],
    "last_card_effect": [False, True],
    "uno_penalty": [2, 0, 5],
    "penalties.hidden_hand": [4, 1],
    "scoring": ["own_hand", "winner_takes"],
    "max_turns": [400, 400, 30],
    "reflex": [1, 0.5],
    "forget_uno": [0, 0.4],
    "vigilance": [1, 0.5],
    "slips.hidden_hand": [0, 0.05],
}
SEATS = [2, 3, 2, 4, 5, 2, 6, 7, 3, 8, 9, 4, 10]
MIXED = 26
COLUMNS = ["winner", "turns", "cards_played", "cards_drawn", "jump_ins", "stacks"]


def rule_sets(mixed):
    """Both presets as they are, then `mixed` mixtures of all the options and traits."""
    sets = {
        f"{preset}_{seats}": {"preset": preset, "seats": seats}
        for preset in CHOICES["preset"]
        for seats in (2, 4)
    }
    for number in range(mixed):
        picks = hashlib.sha256(bytes([number])).digest()  # unlike a generator, fixed for ever
        keys = {
            key: among[picks[at] % len(among)] for at, (key, among) in enumerate(CHOICES.items())
        }
        sets[f"mixed_{number}"] = keys | {"seats": SEATS[number % len(SEATS)]}
    return sets


def digests(built_in):
    """For each rule set, a digest of games or matches with the built-in in all seats but one."""
    slow = built_in == "search"
    player = {"strategy": built_in, "name": "it"}
    if slow:
        player["params"] = {"budget": 8}
    players = [player, "random"] if slow else [{"strategy": "random", "name": "other"}, player]
    found = {}
    for unit, count, mixed in [
        ("games", 2 if slow else 100, MIXED),
        ("matches", 1 if slow else 6, 6),
    ]:
        sets = rule_sets(mixed)
        games = uno_sim.simulate(
            players,
            rules={"target": 40 if slow else 200},
            across={"rule_set": sets},
            seating="fixed" if slow else "rotate",
            seed=2024,
            jobs=1,
            quiet=True,
            **{unit: count},
        ).games
        for name, keys in sets.items():
            columns = [*COLUMNS, *(f"points_{seat}" for seat in range(keys["seats"]))]
            rows = games.loc[games.rule_set == name, columns].fillna(-1).to_numpy("<i8")
            found[f"{unit}/{name}"] = hashlib.sha256(rows.tobytes()).hexdigest()[:12]
    return found


def observations():
    """What an agent sees, and is paid, when it picks among its legal actions by a fixed rule."""
    from uno_sim.envs import UnoVectorEnv

    found = {}
    for number, (name, keys) in enumerate(rule_sets(8).items()):
        rules = {key: value for key, value in keys.items() if key != "seats"}
        names = ("reflex", "forget_uno", "vigilance", "slips.hidden_hand")
        traits = {key: rules.pop(key) for key in names if key in rules}
        env = UnoVectorEnv(
            4,
            "random" if number % 2 else None,
            seats=keys["seats"],
            rules=rules | {"target": 100},
            traits=traits,
            matches=number % 3 == 2,
        )
        seen, _ = env.reset(seed=number)
        steps = []
        for step in range(60):
            legal = [np.flatnonzero(mask) for mask in seen["action_mask"]]
            actions = [each[step * 7 // 3 % len(each)] if len(each) else 54 for each in legal]
            before = [seen["observation"].copy(), seen["action_mask"].copy()]
            seen, rewards, terminated, truncated, _ = env.step(np.array(actions))
            steps.append(np.column_stack([*before, rewards, terminated, truncated]))
        found[name] = np.array(steps, np.uint8)
    return found


def values():
    """Objects that a user may have pickled."""
    position = uno_sim.Position(["red 5, blue 5, wild", 4, 2], "red 7", rules="official", seed=3)
    return {
        "card": uno_sim.Card("blue skip"),
        "draw": uno_sim.DRAW,
        "cards": uno_sim.WILDS | uno_sim.SKIPS,
        "rules": Rules(decks=2, stacking="any", penalties={"late": 1}),
        "traits": Traits(reflex=0.5, slips={"late": 0.1}),
        "choice": uno_sim.Stacking.UP,
        "event": next(iter(uno_sim.Event)),
        "error": uno_sim.InputError("no such card"),
        "strategy": Heuristic(),
        "endings": position.roll_out("random", 5, seed=1),
    }
