"""The tables at which a strategy is tried: every value of every option, in many combinations."""

import random
from typing import Any

from uno_sim.rules import MAX_SEATS, MIN_CARDS_AFTER_DEAL, OPTIONS, Rules

CASES = 24
DECK_SIZE = Rules().deck.size
PRESETS = ("baratov", "official")

_CLASSIC = [*list(OPTIONS)[1 : list(OPTIONS).index("uno_penalty")], "scoring"]
_OPTIONS: dict[str, list[Any]] = {key: list(OPTIONS[key].samples) for key in _CLASSIC}
_SHORT = {"max_turns": 300, "target": 60}  # so that one who never lays a card is soon done with
_CARELESS = {"reflex": 0.7, "forget_uno": 0.2, "slips": {"hidden_hand": 0.02}}
_RIVAL = {"strategy": "random", "name": "rival", "params": {"challenge": 0.3}}


def cases(entry: dict[str, Any], games: int, seed: int) -> list[dict[str, Any]]:
    """Experiments for this player, of so many games each. The presets come first."""
    luck = random.Random(seed)
    columns = {key: _dealt(values, luck) for key, values in _OPTIONS.items()}
    tables = [({"preset": preset}, seats) for seats in (2, 4) for preset in PRESETS]
    for row, seats in enumerate(_dealt(list(range(2, MAX_SEATS + 1)), luck)[len(tables) :]):
        rules = {key: column[row] for key, column in columns.items()}
        decks = -(-(seats * rules["hand_size"] + MIN_CARDS_AFTER_DEAL) // DECK_SIZE)
        tables.append((rules | {"decks": max(rules["decks"], decks)}, seats))
    return [
        {
            "seed": luck.getrandbits(32),
            **({"matches": -(-games // 3)} if index % 4 == 3 else {"games": games}),
            "seating": "fixed",
            "seats": seats,
            "rules": rules | _SHORT,
            # The last fills the table, and deals.
            "players": [_RIVAL, entry] if index % 3 == 0 else [entry, _RIVAL],
            **(_CARELESS if index % 5 == 4 else {}),
        }
        for index, (rules, seats) in enumerate(tables)
    ]


def _dealt(values: list[Any], luck: random.Random) -> list[Any]:
    """One for each case. Any stretch twice as long as the values has them all."""
    rounds = -(-CASES // len(values))
    return [value for _ in range(rounds) for value in luck.sample(values, len(values))][:CASES]
