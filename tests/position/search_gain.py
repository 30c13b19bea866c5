"""`python tests/position/search_gain.py`: how much more often `search` wins than its policy.

One `search` seat plays among seats of its policy. Wherever it overrules the policy, both moves are
played out by the policy from the true cards, on the same luck. A game's gain is the sum of those
differences. Its mean is the gain in win rate (the performance difference lemma), and needs far
fewer games than counting wins does.
"""

import argparse
import itertools
import time

import numpy as np

from uno_sim import Position
from uno_sim.engine.state import Game
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.position.raw import read_as
from uno_sim.rules.options import read_rules
from uno_sim.strategies.search import HORIZON, Search

GAMES_FOR_A_DIFFERENCE = 200


def gains(policy, preset, seats, games, budget, seed):
    """For each game: the gain, and how often the policy was overruled."""
    gained, overruled = np.zeros((2, games))

    def note(view, position, own, choice):
        true = Position._of(position._context, read_as(Game, view._game), position._seed + 1)
        keys = {"choices": [choice, own], "resample": False, "max_turns": HORIZON}
        endings = true.roll_out(search.seated_policy, GAMES_FOR_A_DIFFERENCE, **keys)
        with_choice, with_own = endings.share[..., true.seat].mean(axis=1)
        gained[view._game.episode] += with_choice - with_own
        overruled[view._game.episode] += 1

    class Watched(Search):
        def improve(self, view, position, own):
            if (choice := super().improve(view, position, own)) != own:
                note(view, position, own, choice)
            return choice

    search, blocks = Watched(policy=policy, budget=budget), np.arange(games)
    players = [Player("policy", search.seated_policy), Player("search", search)]
    seating = (blocks[:, None] % seats == np.arange(seats)).astype(np.int16)
    rules = read_rules({"preset": preset, "max_turns": HORIZON})
    play(rules, players, Schedule(seed, blocks, 0 * blocks, seating))
    return gained, overruled


def main():
    parser = argparse.ArgumentParser("python tests/position/search_gain.py")
    parser.add_argument("--policies", nargs="+", default=["heuristic", "champion"])
    parser.add_argument("--presets", nargs="+", default=["baratov", "official"])
    parser.add_argument("--seats", nargs="+", type=int, default=[2])
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--budget", type=int, default=Search().budget)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    print("policy | rules | seats | points gained (95% interval) | overruled in a game | a game")
    for table in itertools.product(options.policies, options.presets, options.seats):
        start = time.process_time()
        gained, overruled = gains(*table, options.games, options.budget, options.seed)
        mean, margin = 100 * gained.mean(), 196 * gained.std(ddof=1) / np.sqrt(options.games)
        seconds = (time.process_time() - start) / options.games
        figures = f"{mean:.1f} ± {margin:.1f}", f"{overruled.mean():.1f}", f"{seconds:.2f} s"
        print(*table, *figures, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
