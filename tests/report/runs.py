"""Small runs of every shape that a report has to suit. Each is played once."""

from functools import cache
from importlib.resources import files

import uno_sim
from uno_sim.experiment.config.read import read_experiment
from uno_sim.report.model import ReportData
from uno_sim.report.overview import overview
from uno_sim.runner.api import play_experiment
from uno_sim.runner.options import RunOptions

PLAYERS = ["hold_wilds", "random"]
MARKUP = "<img src=x onerror=alert(1)>"
MATHS = r"$\frac{a}{b$"
LONG = "Бабушка Александра Константиновна из Нижнего Новгорода"
FAMILY = ["Mum", "Tom", "Dad", "Ivy", "Gran"]
ODD = {
    "one variant": {"players": PLAYERS, "seats": 4, "games": 1000, "fun_figures": True},
    "one game": {"players": ["random"], "seats": 3, "games": 1, "seating": "fixed"},
    "ten games": {"players": PLAYERS, "games": 10, "vary": {"stacking": ["none", "same"]}},
    "100 variants": {
        "players": PLAYERS,
        "games": 20,
        "vary": {"hand_size": list(range(3, 13)), "reflex": [n / 10 for n in range(10)]},
    },
    "grid": {
        "players": PLAYERS,
        "seats": 4,
        "games": 400,
        "seconds": True,
        "vary": {
            "stacking": ["none", "draw_two", "same", "any"],
            "draw": ["one", "until_playable"],
            "draw_four": ["free", "challenge"],
            "last_card_effect": [False, True],
        },
    },
    "family": {
        "players": [{"strategy": "random", "name": name} for name in FAMILY],
        "games": 1200,
        "vary": {"stacking": ["none", "draw_two"], "doubles": [False, True]},
    },
    "unfinished": {
        "players": PLAYERS,
        "games": 100,
        "rules": {"max_turns": 30},
        "across": {"seats": [2, 3, 4]},
    },
    "names": {
        "description": "<script>alert(1)</script>",
        "players": [{"strategy": "random", "name": name} for name in (LONG, MARKUP, MATHS)],
        "matches": 12,
        "vary": {
            MATHS: {"_a": {"stacking": "none"}, LONG: {"stacking": "any"}, MARKUP: {"decks": 2}}
        },
    },
    "tournament": {
        "entrants": [*PLAYERS, *({"strategy": "random", "name": n} for n in (MARKUP, MATHS))],
        "games": 2000,
    },
}


@cache
def odd(name):
    return uno_sim.simulate(**ODD[name], jobs=1, quiet=True)


@cache
def shipped(name, games):
    file = files("uno_sim.shipped_experiments") / f"{name}.yaml"
    read = read_experiment(file, {"games": games}, tournament=None)
    return play_experiment(read, RunOptions(jobs=1, quiet=True), save=False)


def verdict(results):
    return overview(ReportData(results)).verdict


def told(results):
    found = overview(ReportData(results))
    return found.verdict + found.further


def printed(results):
    return " ".join(repr(results).split())
