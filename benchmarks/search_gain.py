"""How much more often `search` wins than its policy.

One `search` seat plays among seats of its policy. Wherever it overrules the policy, both moves are
played out by the policy from the true cards, on the same luck. A game's gain is the sum of those
differences. Its mean is the gain in win rate (the performance difference lemma), and needs far
fewer games than counting wins does.
"""

import time
from typing import Any

import numpy as np

from benchmarks.measuring import OPTIONS, header, row
from uno_sim import Position, View
from uno_sim.engine.state import Game
from uno_sim.players.simulator.play import play
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.position.raw import read_as
from uno_sim.rules.options import read_rules
from uno_sim.strategies.search import HORIZON, Search

GAMES_FOR_A_DIFFERENCE = 200
CASES = {
    f"search_gain {policy} {preset}": (policy, preset, games)
    for policy in ("heuristic", "champion")
    for preset, games in (("baratov", 400), ("official", 40))
}
SEATS = 2


def gains(policy: str, preset: str, games: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """For each game: the gain, and how often the policy was overruled."""
    gained, overruled = np.zeros((2, games))

    def note(view: View, position: Position, own: Any, choice: Any) -> None:
        true = Position._of(position._context, read_as(Game, view._game), position._seed + 1)
        endings = true.roll_out(
            search.seated_policy,
            GAMES_FOR_A_DIFFERENCE,
            choices=[choice, own],
            resample=False,
            max_turns=HORIZON,
        )
        with_choice, with_own = endings.share[..., true.seat].mean(axis=1)
        gained[view._game.episode] += with_choice - with_own
        overruled[view._game.episode] += 1

    class Watched(Search):
        def improve(self, view: View, position: Position, own: Any) -> Any:
            if (choice := super().improve(view, position, own)) != own:
                note(view, position, own, choice)
            return choice

    search, blocks = Watched(policy=policy), np.arange(games)
    players = [Player("policy", search.seated_policy), Player("search", search)]
    seating = (blocks[:, None] % SEATS == np.arange(SEATS)).astype(np.int16)
    rules = read_rules({"preset": preset, "max_turns": HORIZON})
    play(rules, players, Schedule(seed, blocks, 0 * blocks, seating))
    return gained, overruled


def main(cases: dict[str, Any]) -> None:
    header("table", "games", "points gained (95% interval)", "overruled a game", "seconds a game")
    for policy, preset, usual_games in cases.values():
        start, games = time.process_time(), OPTIONS.size or usual_games
        gained, overruled = gains(policy, preset, games, OPTIONS.seed)
        mean, margin = 100 * gained.mean(), 196 * gained.std(ddof=1) / np.sqrt(games)
        seconds = (time.process_time() - start) / games
        figures = f"{mean:+.1f} ± {margin:.1f}", f"{overruled.mean():.1f}", f"{seconds:.2f}"
        row(f"{policy}, {preset}", games, *figures)
