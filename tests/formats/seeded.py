"""Seeded play that every version must repeat."""

import hashlib

import numpy as np

import uno_sim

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
# What the second release added, without the opening that has been corrected since.
LATER_SETS = {
    "no_mercy_2": {"preset": "no_mercy", "seats": 2},
    "no_mercy_5": {"preset": "no_mercy", "seats": 5, "deflect": "any", "mercy": 18},
    "official": {"preset": "official", "seats": 3},
    "baratov": {"preset": "baratov", "seats": 4},
    "partners": {"preset": "official", "seats": 4, "partners": True, "open_hands": "partner"},
    "play_on": {"seats": 5, "play_on": True, "sets": True, "finish_on": "number"},
    "swap_hands": {"seats": 3, "edition": "swap_hands", "draw_skips": False},
    "shuffle_hands": {"seats": 4, "edition": "shuffle_hands", "jump_in": "all"},
    "own_cards": {"seats": 3, "cards.draw_three": {"copies": 2, "draw": 3}, "stacking": "up"},
}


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
    return _digests(built_in, "games", rule_sets(MIXED)) | _digests(
        built_in, "matches", rule_sets(6)
    )


def later_digests(built_in):
    """The same under `LATER_SETS`, which `learned` does not play."""
    if built_in == "learned":
        return {}
    return _digests(built_in, "games", LATER_SETS) | _digests(built_in, "matches", LATER_SETS)


def _digests(built_in, unit, sets):
    slow = built_in == "search"
    player = {"strategy": built_in, "name": "it"}
    if slow:
        player["params"] = {"budget": 8}
    players = [player, "random"] if slow else [{"strategy": "random", "name": "other"}, player]
    counts = {"games": 2, "matches": 1} if slow else {"games": 100, "matches": 6}
    games = uno_sim.simulate(
        players,
        rules={"target": 40 if slow else 200},
        across={"rule_set": sets},
        seating="fixed" if slow else "rotate",
        seed=2024,
        jobs=1,
        quiet=True,
        **{unit: counts[unit]},
    ).games
    found = {}
    for name, keys in sets.items():
        columns = [*COLUMNS, *(f"points_{seat}" for seat in range(keys["seats"]))]
        rows = games.loc[games.rule_set == name, columns].fillna(-1).to_numpy("<i8")
        found[f"{unit}/{name}"] = hashlib.sha256(rows.tobytes()).hexdigest()[:12]
    return found


def digest_of_events(results):
    """All that happened in a folder's first and last few games."""
    events = results.events(results.games.iloc[[0, 1, 2, -3, -2, -1]])
    text = events[["game", "turn", "seat", "event", "card"]].to_csv(lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def more_of(name):
    """How the folder of this name in `2/` goes on."""
    special = {
        "partners": {"matches": 8},
        "precision": {"precision": {"turns": 2}},
        "tournament": {"games": 80},
        "varied": {"games": 48},
        "barred": {"games": 400},
        "extra_wilds": {"games": 400},
    }
    return special.get(name, {"games": 24})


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
        found[name] = _stream(env, number).astype(np.uint8)
    return found


def later_observations():
    """The same in version 2 of the observations."""
    from uno_sim.envs import UnoVectorEnv

    found = {}
    for number, (name, keys) in enumerate(LATER_SETS.items()):
        rules = {key: value for key, value in keys.items() if key != "seats"}
        env = UnoVectorEnv(2, "random", seats=keys["seats"], rules=rules, observation_version=2)
        found[name] = _stream(env, number).astype(np.float32)
    return found


def _stream(env, seed):
    seen, _ = env.reset(seed=seed)
    steps = []
    for step in range(60):
        legal = [np.flatnonzero(mask) for mask in seen["action_mask"]]
        actions = [each[step * 7 // 3 % len(each)] if len(each) else 54 for each in legal]
        before = [seen["observation"].copy(), seen["action_mask"].copy()]
        seen, rewards, terminated, truncated, _ = env.step(np.array(actions))
        steps.append(np.column_stack([*before, rewards, terminated, truncated]))
    return np.array(steps)


def search_digests():
    """With a budget at which it overrules its policy."""
    games = uno_sim.simulate(
        [{"strategy": "search", "params": {"budget": 300}}, "heuristic"],
        across={"preset": ["baratov", "official", "no_mercy", "flip"]},
        seats=2,
        games=4,
        seed=2024,
        jobs=1,
        quiet=True,
    ).games
    rows = {name: own[COLUMNS].fillna(-1).to_numpy("<i8") for name, own in games.groupby("preset")}
    return {name: hashlib.sha256(own.tobytes()).hexdigest()[:12] for name, own in rows.items()}
