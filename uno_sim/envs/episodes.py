"""Games or matches, a step at a time. Each environment puts its library's interface on this."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from uno_sim import parse
from uno_sim.envs.live_games import Flags, LiveGames, StepResult
from uno_sim.envs.observations import Observation
from uno_sim.envs.set_up import SetUp
from uno_sim.errors import InputError
from uno_sim.players.api.gathering import Words
from uno_sim.players.api.view import View
from uno_sim.players.simulator.snapshot import OtherLayout

MOST_GAMES = 2**18


def first_of(rows: Observation) -> Observation:
    return {name: array[0] for name, array in rows.items()}


class Episodes:
    """Each of `count` slots always waits for one action. It can be copied and pickled at any step.

    The step after an episode's last ignores its action, and starts another. An episode in which no
    agent has a choice still takes one step: leaving it out would bias the win rate.
    """

    def __init__(self, set_up: SetUp, count: int, most_steps: int | None = None) -> None:
        self.set_up = set_up
        self.count = parse.argument("num_envs", parse.whole, count, 1, MOST_GAMES)
        if most_steps is not None:
            most_steps = parse.argument("max_episode_steps", parse.whole, most_steps, 1)
        self._most_steps, self._steps = most_steps, np.zeros(self.count, np.int64)
        self._own_rngs: dict[int, np.random.Generator] = {}
        self._live: LiveGames | None = None

    def reset(
        self,
        rng: np.random.Generator,
        own_rngs: Mapping[int, np.random.Generator] | None = None,
        slots: Words | None = None,
    ) -> Observation:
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
        self._live = None  # games that stop half way cannot go on
        self._steps[slots] = 0
        observation = games.start(slots, self._draw_blocks(slots))
        self._live = games
        return observation

    def step(self, actions: Any) -> StepResult:
        games = self._games
        actions = self.set_up.encoder.read_actions(actions, self.count)
        self._live = None
        restarting = games.ended.nonzero()[0]
        outcome = games.step(actions, self._draw_blocks(restarting))
        self._live = games
        if self._most_steps:
            self._steps += 1
            self._steps[restarting] = 0
            is_cut = self._steps >= self._most_steps
            outcome.truncated[is_cut] = games.ended[is_cut] = True
        if games.any_illegal:
            message = "An illegal action was replaced by a random legal one. Use the action_mask."
            warnings.warn(message, stacklevel=3)
        return outcome

    @property
    def ended(self) -> Flags:
        """The slots whose episode is over, and that the next step would start again."""
        return self._games.ended

    @property
    def seats(self) -> Words:
        """The seat that each game is observed from."""
        return self._games.seats.copy()

    @property
    def first_seat(self) -> int:
        return self._games.seats.item(0)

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
        return first_of(rows)

    def first_info(self, outcome: StepResult) -> dict[str, Any]:
        """What `info` says of the first slot's games."""
        info: dict[str, Any] = (
            {"games": outcome.games.get(0, ())} if self.set_up.reports_games else {}
        )
        return info | {"totals": self.totals[0]} if self.set_up.matches else info

    def view(self, slot: int) -> View:
        return self._games.slots.view(slot)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_live": self._live and self._live.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _live=None)
        try:
            self._live = state["_live"] and LiveGames(self.set_up, self.count, state["_live"])
        except OtherLayout:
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

    def _draw_blocks(self, slots: Words) -> Words:
        """Blocks are so many that none is likely to be met twice, or in an experiment."""
        if not len(slots):
            return slots
        if not self._own_rngs:
            return self._rng.integers(2**62, size=len(slots))
        rngs = (self._own_rngs.get(slot, self._rng) for slot in slots.tolist())
        return np.array([rng.integers(2**62) for rng in rngs], np.int64)
