"""How the cost of a game grows with the seats and the decks: `hold_wilds` under Baratov."""

from benchmarks.measuring import medians
from benchmarks.speed import BARATOV, Work

SEATS, DECKS = (2, 4, 6, 10), (1, 4, 8)


def main() -> None:
    works = {
        (decks, seats): Work("hold_wilds", BARATOV | {"decks": decks}, seats, 300_000)
        for decks in DECKS
        for seats in SEATS
    }
    works[1, 2].play(100)
    speeds = medians({table: work.speed for table, work in works.items()}, rounds=3)
    print("microseconds a game", *(f"{seats:3} seats" for seats in SEATS))
    for decks in DECKS:
        print(f"{f'decks: {decks}':19}", *(f"{1e6 / speeds[decks, seats]:9.2f}" for seats in SEATS))
