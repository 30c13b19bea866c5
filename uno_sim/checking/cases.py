"""The tables at which a strategy or a house rule is tried: every sample of every option."""

import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from uno_sim.errors import RulesError
from uno_sim.rules.options import MAX_SEATS, MIN_SEATS, OPTIONS, TRAITS, build_rules, check_table

_OTHER_CARDS = ("edition", "cards")
_RANDOM_TABLES = 20, 10, 3  # at least: with the classic deck, with any, and with Flip's
_SHORT = {"max_turns": 300, "target": 60}  # so that one who never lays a card is soon done with
_SAMPLES: dict[str, tuple[Any, ...]] = {
    key: option.samples
    for key, option in (OPTIONS | TRAITS).items()
    if option.samples and key not in ("preset", *_SHORT)
} | {"seats": tuple(range(MIN_SEATS, MAX_SEATS + 1))}
_TARGETED = {"seats": 4, "cards": {rank: {"targeted": True} for rank in ("wild", "draw_two", "7")}}


class Case(NamedTuple):
    keys: dict[str, Any]  # of an experiment, but for its players and its count
    in_matches: bool


def cases(seed: int) -> list[Case]:
    """The classic deck comes first, as some strategies play no other. Presets lead each part."""
    rng = random.Random(seed)
    classic = {key: values for key, values in _SAMPLES.items() if key not in _OTHER_CARDS}
    parts = (
        [*_presets("baratov", "official"), *_tables(classic, classic, _RANDOM_TABLES[0], rng)],
        [*_presets("no_mercy"), *_tables(_SAMPLES, _OTHER_CARDS, _RANDOM_TABLES[1], rng)],
        [_TARGETED],
        [*_presets("flip"), *_tables(classic | {"edition": ("flip",)}, (), _RANDOM_TABLES[2], rng)],
    )
    return [
        Case(_as_experiment(table, rng.getrandbits(32)), index % 4 == 3)
        for tables in parts
        for index, table in enumerate(tables)
    ]


def _presets(*names: str) -> list[dict[str, Any]]:
    return [{"preset": name, "seats": seats} for seats in (2, 4) for name in names]


def _tables(
    samples: Mapping[str, tuple[Any, ...]], covered: Iterable[str], fewest: int, rng: random.Random
) -> Iterator[dict[str, Any]]:
    """Playable ones, until each sample of the `covered` keys has been in one."""
    untried = {key: list(samples[key]) for key in covered}
    while fewest > 0 or any(untried.values()):
        table = {key: rng.choice(untried.get(key) or values) for key, values in samples.items()}
        while keys := _keys_at_fault(table):
            key = rng.choice([key for key in keys if key in table])
            table[key] = rng.choice(samples[key])
        for key, values in untried.items():
            untried[key] = [value for value in values if value != table[key]]
        fewest -= 1
        yield table


def _keys_at_fault(table: Mapping[str, Any]) -> tuple[str, ...]:
    try:
        rules = build_rules({key: value for key, value in table.items() if key in OPTIONS})
        check_table(rules, table["seats"], [table.get("extra_cards", 0)] * table["seats"])
    except RulesError as error:
        return error.keys
    return ()


def _as_experiment(table: Mapping[str, Any], seed: int) -> dict[str, Any]:
    rules = {key: value for key, value in table.items() if key in OPTIONS}
    others = {key: value for key, value in table.items() if key not in OPTIONS}
    return {"seed": seed, "seating": "fixed", "rules": rules | _SHORT, **others}
