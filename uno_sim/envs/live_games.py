"""Games in flight that wait for outside agents. A slot keeps its finished episode until it is told
to start another."""

import copy
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.deck import in_play
from uno_sim.engine.enums import NOBODY
from uno_sim.engine.knowledge import shows_hands
from uno_sim.envs.observations import Observation, ObserveJob
from uno_sim.envs.rewards import reward_tables
from uno_sim.envs.set_up import SetUp
from uno_sim.envs.stepping import LEAVE, START, StepJob, step_entry
from uno_sim.errors import InternalError
from uno_sim.jit.intrinsics import address_of, call
from uno_sim.jit.structs import point_to
from uno_sim.players.api.gathering import Words
from uno_sim.players.simulator.diagnostics import explain
from uno_sim.players.simulator.schedule import Games, Schedule
from uno_sim.players.simulator.simulator import Fault, Simulator
from uno_sim.players.simulator.snapshot import Snapshot, restore, take_snapshot

Flags = NDArray[np.bool_]
GameResult = dict[str, Any]


class Saved(NamedTuple):
    arrays: list[NDArray[Any]]
    unreported: dict[int, tuple[GameResult, ...]]
    snapshot: Snapshot


class StepResult(NamedTuple):
    """What a step came to, for each slot."""

    observation: Observation
    rewards: NDArray[np.float32]  # the agent's; in self-play, [slot, seat]
    terminated: Flags
    truncated: Flags
    illegal: Flags  # the action was, and so was replaced by a random legal one
    games: dict[int, tuple[GameResult, ...]]  # by slot, those that have ended since its last step


class LiveGames:
    """The schedule has an episode for each slot, and is rewritten in place.

    Raises:
        OtherLayout: if the games were `saved` by a uno-sim that holds them in another way.
    """

    def __init__(self, set_up: SetUp, count: int, saved: Saved | None = None) -> None:
        blocks, seating = np.zeros(count, np.int64), np.zeros((count, set_up.seats), np.int16)
        self.schedule = Schedule(0, blocks, np.zeros_like(blocks), seating, set_up.matches)
        # Room for shown hands makes a game six times as large, and a step slower.
        keep = ["knowledge", "shown"] if shows_hands(set_up.rules) else ["knowledge"]
        self._simulator = Simulator(
            set_up.rules, set_up.players, self.schedule, width=count, keep=keep
        )
        self._set_up, self._batch = set_up, self._simulator.batch
        self.slots, self._deck = self._simulator.slots, set_up.rules.deck
        self.totals = self.slots.column("totals")[:, : set_up.seats]
        self.seats, self._orders, self._blocks, homes = np.zeros((4, count), np.int64)
        self._flags = np.zeros((5, count), np.bool_)
        self._over, self.ended, self._illegal, self._terminated, self._truncated = self._flags
        self._rewards = np.zeros((count, set_up.seats) if set_up.self_play else count, np.float32)
        self._tables = reward_tables(set_up.rules, set_up.seats, set_up.matches)
        arrays = self._orders, homes, self.seats, *self._flags, self._rewards, self._blocks
        self._job = StepJob(
            *map(point_to, (*arrays, *self._tables)),
            players=len(set_up.players),
            home=NOBODY if set_up.seat is None else set_up.seat,
            observer=set_up.encoder.observer(self.slots.book),
            observing=ObserveJob(rows=count, games=point_to(self.slots.addresses)),
        )
        self._step_entry = step_entry(set_up.rules.deck.fits_one_word)
        self._needs_python = self._simulator.may_need_python
        self._unreported: dict[int, tuple[GameResult, ...]] = {}
        self._state: list[NDArray[Any]] = [blocks, seating, homes, self.seats, self._flags]
        if saved:
            restore(self._simulator, saved.snapshot)
            self._unreported = dict(saved.unreported)
            for array, content in zip(self._state, saved.arrays, strict=True):
                array[:] = content

    def save(self) -> Saved:
        arrays = [array.copy() for array in self._state]
        return Saved(arrays, dict(self._unreported), take_snapshot(self._simulator))

    def start(self, slots: Words, blocks: Words) -> Observation:
        """Starts new episodes from these deals, whether or not the slots' own are over."""
        self._orders[:] = LEAVE
        self._orders[slots] = START
        for slot in slots.tolist() if self._unreported else ():
            self._unreported.pop(slot, None)
        return self._play(blocks)

    def step(self, actions: Words, blocks: Words) -> StepResult:
        """The slots that have `ended` ignore their actions, and start episodes from these deals."""
        self._orders[:] = actions
        observation = self._play(blocks)
        # A step that only starts an episode is a reset, and reports no game.
        games = {}
        for slot in list(self._unreported):
            if self._orders[slot] != START:
                games[slot] = self._unreported.pop(slot)
        flags = self._terminated.copy(), self._truncated.copy(), self._illegal.copy()
        return StepResult(observation, self._rewards.copy(), *flags, games)

    @property
    def any_illegal(self) -> bool:
        """Of the last step's actions."""
        return self._job.illegal_count > 0

    def observe(self) -> Observation:
        job = self._job
        return self._set_up.encoder.carry_out(job.observing, job.observer, self.slots.book)

    def observe_as_onlooker(self, slot: int, seat: int) -> Observation:
        """One game, from a seat that is not being asked."""
        game = copy.copy(self.slots.games[slot])
        game.asked, game.legal = seat, 0
        return self._set_up.encoder.observe(self.slots.book, np.array([address_of(game)]))

    def _play(self, blocks: Words) -> Observation:
        """Plays each game on to an agent's next question, or to the end of its episode.

        Raises:
            StrategyError: if an opponent or a house rule fails. No game can then go on.
        """
        job, reports_games = self._job, self._set_up.reports_games
        was_over = self._over.copy() if reports_games else self._over
        if len(blocks):
            self._blocks[: len(blocks)] = blocks
        job.started = job.illegal_count = 0
        self._rewards.fill(0)
        self._batch.run.rows = 0  # or those of matches would grow without end
        observation = self._set_up.encoder.prepare(job.observing)
        if not self._run(gives_orders=True, plays_on=not self._needs_python):
            self._advance()
            if not self._run(gives_orders=False, plays_on=True):
                raise InternalError("Observing raised an error. Try NUMBA_DISABLE_JIT=1.")
        if reports_games and self._batch.run.rows:
            for slot, result in self._ended_games(was_over):
                self._unreported[slot] = (*self._unreported.get(slot, ()), result)
        return observation

    def _run(self, gives_orders: bool, plays_on: bool) -> bool:
        job = self._job
        job.gives_orders, job.engine = gives_orders, self._simulator.engine_entry * plays_on
        with in_play(self._deck):
            return not call(self._step_entry, address_of(self._batch), address_of(job))

    def _advance(self) -> None:
        try:
            self._simulator.advance()
        except Fault as fault:
            error = explain(self._simulator, fault)
            raise error from error.__cause__

    def _ended_games(self, was_over: Flags) -> list[tuple[int, GameResult]]:
        if self._set_up.matches:
            return _results_of(self._simulator.games(), slice(None))
        self._batch.run.rows = len(was_over)  # a lone game has the row of its slot
        has_ended = self._over & (~was_over | (self._orders == START))
        return _results_of(self._simulator.games(), has_ended)


def _results_of(games: Games, rows: Any) -> list[tuple[int, GameResult]]:
    columns = {
        "number": games.number[rows].tolist(),
        "winner": [None if seat == NOBODY else seat for seat in games.winner[rows].tolist()],
        "won": games.won.T[rows].tolist(),
        "points": games.points.T[rows].tolist(),
        "turns": games.figures["turns"][rows].tolist(),
    }
    if games.played_places is not None:
        columns["places"] = games.place.T[rows].tolist()
    results = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return list(zip(games.episode[rows].tolist(), results, strict=True))
