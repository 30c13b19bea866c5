"""The compiled loop behind a step of the environments.

Thousands of games do not fit in a processor's cache, and fetching a game costs more than playing
its move. So each group of games is given its actions, played on and observed before the next.
"""

from functools import cache

from uno_sim.engine.batch import LANES, Batch, game_in
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import NOBODY, Step
from uno_sim.engine.scheduler import BatchStatus
from uno_sim.engine.steps.deal import start_episode
from uno_sim.envs.encoding import Encoding
from uno_sim.envs.observations import ObserveJob
from uno_sim.jit.cache import entry_point
from uno_sim.jit.intrinsics import address_of, at, bit, call, select, unlikely
from uno_sim.jit.known import ONE_WORD
from uno_sim.jit.structs import Array, Struct, f32, flag, i64, inline, pointer

# What a slot can be told in place of an action.
START, LEAVE = -1, -2


class StepJob(Struct):
    # These have an entry for each slot.
    orders: Array[int] = pointer(i64)  # an action, START or LEAVE
    homes: Array[int] = pointer(i64)  # the agent's seat
    seats: Array[int] = pointer(i64)  # that the observation is from
    over: Array[bool] = pointer(flag)
    ended: Array[bool] = pointer(flag)  # and a step has said so: the next one starts an episode
    illegal: Array[bool] = pointer(flag)
    terminated: Array[bool] = pointer(flag)
    truncated: Array[bool] = pointer(flag)
    rewards: Array[float] = pointer(f32)  # the agent's; in self-play, [slot][seat]

    blocks: Array[int] = pointer(i64)  # for the episodes that start, in the order of their slots
    reward_by_winner: Array[float] = pointer(f32)  # see `RewardTables`
    reward_by_place: Array[float] = pointer(f32)
    players: int = i64  # the agent, and the opponents who sit clockwise from it
    home: int = i64  # NOBODY draws one for each episode
    gives_orders: bool = flag
    started: int = i64  # so far, as is the next
    illegal_count: int = i64
    engine: int = i64  # an entry point, or 0 only to give the orders
    observer: int = i64  # an entry point, which takes `observing`
    observing: ObserveJob = inline(ObserveJob)


@cache
def step_entry(fits_one_word: bool) -> int:
    """Takes a batch and a job. Every order is given, but unless it returns 0, the games have yet to
    be played on: the engine was left out, or needs Python."""
    return entry_point(_step_all, "the environments", {ONE_WORD: int(fits_one_word)})


def _step_all(batch_address: int, job_address: int) -> int:
    batch, job = at(Batch, batch_address), at(StepJob, job_address)
    stopped = job.engine == 0
    for group in range(batch.group_count):
        first, end = group * LANES, min((group + 1) * LANES, batch.width)
        for slot in range(first, end if job.gives_orders else first):
            _give_order(batch, job, slot)
        stopped = stopped or not _play_group(batch, job.engine, group)
        if not stopped:
            for slot in range(first, end):
                _note_outcome(batch, job, slot)
            job.observing.first, job.observing.end = first, end
            stopped = call(job.observer, address_of(job.observing), address_of(batch.book)) != 0
    return int(stopped)


def _give_order(batch: Batch, job: StepJob, slot: int) -> None:
    group, lane, game = batch.groups[slot // LANES], slot % LANES, game_in(batch, slot)
    order, job.illegal[slot] = job.orders[slot], False
    if unlikely(order == START or (order >= 0 and job.ended[slot])):
        job.orders[slot], job.ended[slot] = START, False
        _schedule_episode(batch, job, slot)
        # The slot takes its own episode, and none is left for a slot whose episode ends.
        batch.run.next_episode = slot
        group.waiting_for[lane] = start_episode(batch, game)
        batch.run.next_episode = batch.episodes
    elif order >= 0 and group.waiting_for[lane] > Step.IDLE:
        choice = at(Encoding, job.observing.encoding).choice_of[game.decision][order]
        chosen = bit(choice) & game.legal
        job.illegal[slot] = chosen == 0
        job.illegal_count += chosen == 0
        answer = select(chosen, chosen, game.legal)
        group.waiting_for[lane] = accept(batch, game, game.decision, answer)


def _schedule_episode(batch: Batch, job: StepJob, slot: int) -> None:
    seats = batch.book.seats
    block = batch.block[slot] = job.blocks[job.started]
    job.started += 1
    home = job.homes[slot] = block % seats if job.home == NOBODY else job.home
    for seat in range(seats):
        batch.seating[slot * seats + seat] = min((seat - home + seats) % seats, job.players - 1)


def _play_group(batch: Batch, engine: int, group: int) -> bool:
    """A round at a time, until the engine moves on to the next group."""
    status = int(BatchStatus.PLAYING)
    while status == BatchStatus.PLAYING and batch.run.group == group:
        status = call(engine, address_of(batch), 1)
    return status == BatchStatus.PLAYING or status == BatchStatus.WAITING


def _note_outcome(batch: Batch, job: StepJob, slot: int) -> None:
    """The rewards are 0 beforehand."""
    game, self_play = game_in(batch, slot), job.players == 1
    over = job.over[slot] = batch.groups[slot // LANES].waiting_for[slot % LANES] == Step.IDLE
    job.terminated[slot] = job.truncated[slot] = False
    if unlikely(over):
        game.asked, game.legal = game.asked if self_play else job.homes[slot], 0
        if job.orders[slot] >= 0:
            winner, seats = batch.episode_winner[slot], batch.book.seats
            job.terminated[slot], job.truncated[slot] = winner != NOBODY, winner == NOBODY
            job.ended[slot] = True
            for seat in range(seats):
                reward = job.reward_by_winner[(winner + 1) * seats + seat]
                reward += job.reward_by_place[game.places[seat]]
                if self_play or seat == game.asked:
                    job.rewards[slot * seats + seat if self_play else slot] = reward
    job.seats[slot] = game.asked
