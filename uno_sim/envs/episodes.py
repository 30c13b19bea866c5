"""Games or matches, a step at a time. Each environment puts its library's interface on this."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.envs.live_games import Flags, GameResult, LiveGames
from uno_sim.envs.observations import Observation
from uno_sim.envs.set_up import SetUp
from uno_sim.errors import InputError
from uno_sim.simulator.snapshot import DoesNotFit
from uno_sim.strategy_api.gathering import Words
from uno_sim.strategy_api.view import View

MOST_GAMES = 2**18


@dataclass(frozen=True)
class Outcome:
    """What a step came to, for each slot."""

    rewards: NDArray[np.float32]  # [slot, seat]
    terminated: Flags
    truncated: Flags
    illegal: Flags
    games: dict[int, tuple[GameResult, ...]]  # by slot, those that have ended since its last step


class Episodes:
    """Each of `count` slots always waits for one action. It can be copied and pickled at any step.

    The step after an episode's last ignores its action, and starts another. An episode in which no
    agent has a choice still takes one step: leaving it out would bias the win rate.
    """

    def __init__(self, set_up: SetUp, count: int) -> None:
        self.set_up = set_up
        self.count = parse.argument("num_envs", parse.whole, count, 1, MOST_GAMES)
        # Elsewhere, the rewards say all that there is to say.
        self.reports_games = set_up.matches or set_up.rules.play_on
        line_up = np.minimum(np.arange(set_up.seats), len(set_up.players) - 1)
        self._seating_by_home = np.array([np.roll(line_up, seat) for seat in range(set_up.seats)])
        self._homes = np.zeros(self.count, np.int64)  # the agent's seats
        self._ended = np.zeros(self.count, np.bool_)
        self._own_rngs: dict[int, np.random.Generator] = {}
        self._unreported: dict[int, tuple[GameResult, ...]] = {}
        self._live: LiveGames | None = None

    def reset(
        self,
        rng: np.random.Generator,
        own_rngs: Mapping[int, np.random.Generator] | None = None,
        slots: Words | None = None,
    ) -> None:
        """Starts new episodes, by default in every slot.

        Args:
            rng: draws the episodes of all slots that have no generator of their own.
            own_rngs: gives some slots one, which they keep. With None, no slot has one any more.
        """
        if slots is None:
            slots = np.arange(self.count)
            self._live = self._live or LiveGames(self.set_up, self.count)
        games, self._rng = self._games, rng
        self._own_rngs = {} if own_rngs is None else self._own_rngs | dict(own_rngs)
        self._ended[slots] = False
        for slot in slots.tolist() if self._unreported else ():
            self._unreported.pop(slot, None)
        self._start(games, slots)
        self._advance(games)

    def step(self, actions: Any) -> Outcome:
        games, started = self._games, self._ended
        illegal = games.act(self.set_up.encoder.read_actions(actions, self.count))
        if len(again := started.nonzero()[0]):
            self._start(games, again)
        self._ended = self._advance(games) & ~started
        rewards = np.zeros((self.count, self.set_up.seats), np.float32)
        terminated = np.zeros(self.count, np.bool_)
        if len(ended := self._ended.nonzero()[0]):
            terminated[ended], rewards[ended] = games.outcomes(ended)
        # A step that only starts an episode is a reset, and reports no game.
        due = [slot for slot in self._unreported if not started[slot]]
        results = {slot: self._unreported.pop(slot) for slot in due}
        if illegal.any():
            message = "An illegal action was replaced by a random legal one. Use the action_mask."
            warnings.warn(message, stacklevel=3)
        return Outcome(rewards, terminated, self._ended & ~terminated, illegal, results)

    @property
    def seats(self) -> Words:
        """The seat that each game is observed from."""
        return (
            self._games.slots.asked.astype(np.int64)
            if self.set_up.self_play
            else self._homes.copy()
        )

    @property
    def totals(self) -> Words:
        """[slot, seat]: the points in the match."""
        return self._games.totals.astype(np.int64)

    def observe(self) -> Observation:
        return self._games.observe()

    def observe_first(self, seat: int | None = None) -> Observation:
        """The first game alone, by default from the seat that is being asked."""
        is_asked = seat is None or seat == self.seats[0]
        rows = self.observe() if is_asked else self._games.observe_as_onlooker(0, seat or 0)
        return {name: array[0] for name, array in rows.items()}

    def first_info(self, outcome: Outcome) -> dict[str, Any]:
        """What `info` says of the first slot's games."""
        info: dict[str, Any] = {"games": outcome.games.get(0, ())} if self.reports_games else {}
        return info | {"totals": self.totals[0]} if self.set_up.matches else info

    def view(self, slot: int) -> View:
        return self._games.slots.view(slot)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_live": self._live and self._live.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _live=None)
        try:
            self._live = state["_live"] and LiveGames(self.set_up, self.count, state["_live"])
        except DoesNotFit:
            warnings.warn(
                "This environment was pickled by another version of uno-sim, or with the compiler"
                " set otherwise, so its games cannot go on. Call reset.",
                stacklevel=2,
            )

    @property
    def _games(self) -> LiveGames:
        if self._live is None:
            raise InputError("Call reset first, for all the games.")
        return self._live

    def _start(self, games: LiveGames, slots: Words) -> None:
        blocks, seat = self._draw_blocks(slots), self.set_up.seat
        self._homes[slots] = blocks % self.set_up.seats if seat is None else seat
        games.start(slots, blocks, self._seating_by_home[self._homes[slots]])

    def _draw_blocks(self, slots: Words) -> Words:
        """Blocks are so many that none is likely to be met twice, or in an experiment."""
        if not self._own_rngs:
            return self._rng.integers(2**62, size=len(slots))
        rngs = (self._own_rngs.get(slot, self._rng) for slot in slots.tolist())
        return np.array([rng.integers(2**62) for rng in rngs], np.int64)

    def _advance(self, games: LiveGames) -> Flags:
        """Plays on to the agents' next questions, and returns which episodes are over."""
        self._live = None  # games that stop half way cannot go on
        for slot, result in games.advance(self.reports_games):
            self._unreported[slot] = (*self._unreported.get(slot, ()), result)
        self._live, over = games, games.over
        if len(slots := over.nonzero()[0]):
            seats = games.slots.asked if self.set_up.self_play else self._homes
            games.slots.ask_nothing(slots, seats[slots])
        return over
