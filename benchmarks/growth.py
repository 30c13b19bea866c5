"""Microseconds a game, by the seats and the decks: `hold_wilds` under Baratov."""

from typing import Any

from benchmarks.measuring import header, medians, row
from benchmarks.speed import BARATOV, Work

SEATS, DECKS = (2, 4, 6, 10), (1, 4, 8)
CASES = {"seats and decks": None}


def main(cases: dict[str, Any]) -> None:
    works = {
        (decks, seats): Work("hold_wilds", BARATOV | {"decks": decks}, seats, 200_000)
        for decks in DECKS
        for seats in SEATS
    }
    works[1, 2].compile()
    speeds = medians({table: work.speed for table, work in works.items()}, rounds=3)
    header("decks", *(f"{seats} seats" for seats in SEATS))
    for decks in DECKS:
        row(decks, *(f"{1e6 / speeds[decks, seats]:.2f}" for seats in SEATS))
