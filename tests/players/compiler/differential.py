"""Plays programs from `grammar` as plain Python, insisting on machine code, and by our choice.

    PYTHONPATH=tests python -m players.compiler.differential --programs 5000 --seed 0

It prints the counts as it goes, and the source of any program whose games differ.
"""

import argparse
import linecache
import sys
import time
import traceback
import warnings
from collections import Counter
from dataclasses import replace

import numpy as np
from players.compiler.grammar import Writer

from uno_sim import HouseRule, Strategy, StrategyError
from uno_sim.jit.cache import take_as_announced
from uno_sim.players.compiler.program import OUR_FAULT
from uno_sim.players.simulator.choosing import CHOSEN
from uno_sim.players.simulator.compiled import compiled
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.rules.options import read_rules

OUTCOMES = ("compiled", "trapped", "refused", "raising", "differing")


def games_of(owner, how, rules=None, seats=3, games=6):
    """Every figure of every game, with the strategy in each seat or the rule at the table."""
    rules, player = read_rules(rules), Player("subject", owner, compiled=how)
    if isinstance(owner, HouseRule):
        rules = replace(rules, house_rules=(SeatedRule("subject", owner, how),))
        player = Player("default", Strategy(), compiled=True)
    seating = np.zeros((games, seats), np.int16)
    played = play(rules, [player], Schedule(1, np.arange(games), np.zeros(games, int), seating))
    rows = np.vstack([played.winner, played.points, *played.figures.values()])
    return rows.tolist(), played.rule_acts


def load(source, name="<subject>"):
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    scope = {"__name__": "subject"}
    exec(compile(source, name, "exec"), scope)
    return scope["Subject"]()


def outcome_of(seed):
    """One of OUTCOMES. Where Python raises, so must the other two."""
    writer = Writer(seed)

    def attempt(how):
        try:
            return games_of(owner, how, writer.rules, writer.seats)
        except StrategyError as error:
            return "trapped" if "cannot be compiled" in str(error) else "raising"

    with warnings.catch_warnings(action="ignore"):  # of NumPy's overflow, and of `1 is True`
        owner = load(writer.source())
        plain, chosen, insisting = map(attempt, (False, CHOSEN, True))
    if chosen != plain or insisting not in (plain, "trapped"):
        return "differing"
    if refusal := compiled(owner).refusal:
        return "differing" if OUR_FAULT in refusal.reason else "refused"
    return "raising" if plain == "raising" else "compiled" if insisting == plain else "trapped"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    options, counts = parser.parse_args(), Counter(dict.fromkeys(OUTCOMES, 0))
    take_as_announced(["Subject"])
    for done, seed in enumerate(range(options.seed, options.seed + options.programs), 1):
        try:
            outcome = outcome_of(seed)
        except Exception:
            outcome = "differing"
            traceback.print_exc(file=sys.stdout)
        counts[outcome] += 1
        if outcome == "differing":
            print(f"Seed {seed} differs:\n{Writer(seed).source()}", flush=True)
        if done % 25 == 0 or done == options.programs:
            listed = ", ".join(f"{count} {name}" for name, count in counts.items())
            print(f"{done} programs: {listed}; {time.process_time():.0f} CPU seconds", flush=True)
    return counts["differing"] > 0


if __name__ == "__main__":
    sys.exit(main())
