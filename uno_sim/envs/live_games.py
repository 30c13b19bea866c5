"""Games in flight that wait for outside agents. A slot keeps its finished episode until it is told
to start another."""

import copy
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.engine.batch import LANES, Batch, game_in
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import NOBODY, Step
from uno_sim.engine.knowledge import shows_hands
from uno_sim.engine.steps.deal import start_episode
from uno_sim.envs.encoding import Encoding
from uno_sim.envs.observations import Observation
from uno_sim.envs.rewards import rewards_of
from uno_sim.envs.set_up import SetUp
from uno_sim.jit.cache import Entry, entry_point
from uno_sim.jit.intrinsics import address_of, at, bit, call, prefetch, select
from uno_sim.jit.structs import CACHE_LINE, Array, Frozen, flag, i64, point_to, pointer
from uno_sim.simulator.diagnostics import explain
from uno_sim.simulator.schedule import Games, Schedule
from uno_sim.simulator.simulator import Fault, Simulator
from uno_sim.simulator.snapshot import Snapshot, restore, take_snapshot
from uno_sim.strategy_api.gathering import Words

Flags = NDArray[np.bool_]
GameResult = dict[str, Any]

_LOOK_AHEAD = 16  # games


class Saved(NamedTuple):
    schedule: Schedule
    snapshot: Snapshot


class LiveGames:
    """The schedule has an episode for each slot, and is rewritten in place.

    Raises:
        DoesNotFit: if the games were `saved` by a uno-sim that holds them in another way.
    """

    def __init__(self, set_up: SetUp, count: int, saved: Saved | None = None) -> None:
        blocks, seating = np.zeros(count, np.int64), np.zeros((count, set_up.seats), np.int16)
        self.schedule = Schedule(0, blocks, np.zeros_like(blocks), seating, set_up.matches)
        # Room for shown hands makes a game six times as large, and a step slower.
        keep = ["knowledge", *["shown"] * shows_hands(set_up.rules)]
        self._simulator = Simulator(
            set_up.rules, set_up.players, self.schedule, width=count, keep=keep
        )
        self._set_up, self._batch = set_up, self._simulator.batch
        self.slots = self._simulator.slots
        self.totals = self.slots.column("totals")[:, : set_up.seats]
        self._places = self.slots.column("places")[:, : set_up.seats]
        self._numbers, self._illegal = np.zeros(count, np.int64), np.zeros(count, np.bool_)
        encoding = address_of(set_up.encoder.encoding)
        self._job = _Job(0, point_to(self._numbers), point_to(self._illegal), encoding)
        if saved:
            blocks[:], seating[:] = saved.schedule.block, saved.schedule.seating
            restore(self._simulator, saved.snapshot)

    def save(self) -> Saved:
        return Saved(copy.deepcopy(self.schedule), take_snapshot(self._simulator))

    def start(self, slots: Words, blocks: Words, seating: Any) -> None:
        """Starts new episodes in these slots, whether or not their own are over."""
        self.schedule.block[slots], self.schedule.seating[slots] = blocks, seating
        self._run(_start_all, slots)

    def act(self, actions: Words) -> Flags:
        """Says which actions were illegal, and so were replaced by a random legal one."""
        self._run(_act_in_all, actions)
        return self._illegal.copy()

    def advance(self, with_results: bool) -> list[tuple[int, GameResult]]:
        """Plays on to the agents' next questions, and gives each game that ended, with its slot.

        Raises:
            StrategyError: if an opponent or a house rule fails. No game can then go on.
        """
        run, was_over = self._batch.run, self.over
        run.rows = 0  # or those of matches would grow without end
        try:
            self._simulator.advance()
        except Fault as fault:
            error = explain(self._simulator, fault)
            raise error from error.__cause__
        if not (with_results and run.rows):
            return []
        if self._set_up.matches:
            return _results_of(self._simulator.games(), slice(None))
        run.rows = len(was_over)  # a lone game has the row of its slot
        return _results_of(self._simulator.games(), self.over & ~was_over)

    @property
    def over(self) -> Flags:
        return self.slots.waiting_for[: self.slots.width] == Step.IDLE

    def outcomes(self, slots: Words) -> tuple[Flags, NDArray[np.float32]]:
        """For slots whose episodes are over: whether anybody won, and each seat's reward."""
        winner, set_up = self._simulator.episode_winner[slots], self._set_up
        rewards = rewards_of(set_up.rules, set_up.matches, winner, self._places[slots])
        return winner != NOBODY, rewards

    def observe(self) -> Observation:
        return self._set_up.encoder.observe(self.slots.book, self.slots.addresses)

    def observe_as_onlooker(self, slot: int, seat: int) -> Observation:
        """One game, from a seat that is not being asked."""
        game = copy.copy(self.slots.games[slot])
        game.asked, game.legal = seat, 0
        return self._set_up.encoder.observe(self.slots.book, np.array([address_of(game)]))

    def _run(self, function: Entry, numbers: Words) -> None:
        self._job.count, self._numbers[: len(numbers)] = len(numbers), numbers
        call(_compiled(function), address_of(self._batch), address_of(self._job))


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


class _Job(Frozen):
    count: int = i64
    numbers: Array[int] = pointer(i64)  # slots to start, or an action for each slot
    illegal: Array[bool] = pointer(flag)
    encoding: int = i64  # an address


@cache
def _compiled(function: Entry) -> int:
    return entry_point(function, "the environments")


def _start_all(batch_address: int, job_address: int) -> int:
    """Each slot takes its own episode, and none is left for a slot whose episode ends."""
    batch, job = at(Batch, batch_address), at(_Job, job_address)
    for place in range(job.count):
        slot = batch.run.next_episode = job.numbers[place]
        step = start_episode(batch, game_in(batch, slot))
        batch.groups[slot // LANES].waiting_for[slot % LANES] = step
    batch.run.next_episode = batch.episodes
    return 0


def _act_in_all(batch_address: int, job_address: int) -> int:
    batch, job = at(Batch, batch_address), at(_Job, job_address)
    choice_of = at(Encoding, job.encoding).choice_of
    for slot in range(job.count):
        soon = address_of(game_in(batch, slot + _LOOK_AHEAD))
        prefetch(soon)
        prefetch(soon + CACHE_LINE)
        group, lane = batch.groups[slot // LANES], slot % LANES
        job.illegal[slot] = False
        if group.waiting_for[lane] > Step.IDLE:
            game = game_in(batch, slot)
            chosen = bit(choice_of[game.decision][job.numbers[slot]]) & game.legal
            job.illegal[slot] = chosen == 0
            answer = select(chosen, chosen, game.legal)
            group.waiting_for[lane] = accept(batch, game, game.decision, answer)
    return 0
