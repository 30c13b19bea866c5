"""Hands an action to every game that waits for one."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from uno_sim.deck import CHALLENGE_CODE
from uno_sim.engine.batch import LANES, Batch, game_in
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import Step
from uno_sim.envs.actions import OFFSET_OF
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, call, select
from uno_sim.jit.structs import Array, Frozen, allocate, flag, i64, point_to, pointer


class _Job(Frozen):
    actions: Array[int] = pointer(i64)
    illegal: Array[bool] = pointer(flag)


class Actor:
    def __init__(self, batch: Batch) -> None:
        self._batch, self._job = batch, allocate(_Job, 1)[0]
        self._actions, self._illegal = np.zeros(batch.width, np.int64), np.zeros(batch.width, bool)
        self._job.actions, self._job.illegal = point_to(self._actions), point_to(self._illegal)

    def __call__(self, actions: NDArray[np.integer]) -> NDArray[np.bool_]:
        """Which of the actions were illegal, and so were replaced by a random legal one."""
        self._actions[:] = actions
        call(_entry(), address_of(self._batch), address_of(self._job))
        return self._illegal.copy()


@cache
def _entry() -> int:
    return entry_point(_act_in_all, "the environments")


def _act_in_all(batch_address: int, job_address: int) -> int:
    batch, job = at(Batch, batch_address), at(_Job, job_address)
    for slot in range(batch.width):
        group, lane = batch.groups[slot // LANES], slot % LANES
        job.illegal[slot] = False
        if group.waiting_for[lane] > Step.IDLE:
            game = game_in(batch, slot)
            chosen = _bit_of(job.actions[slot] - OFFSET_OF[game.decision]) & game.legal
            job.illegal[slot] = chosen == 0
            answer = select(chosen, chosen, game.legal)
            group.waiting_for[lane] = accept(batch, game, game.decision, answer)
    return 0


def _bit_of(choice: int) -> int:
    return 1 << choice if 0 <= choice <= CHALLENGE_CODE else 0
