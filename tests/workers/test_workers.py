import itertools
import os
import sys
import time
from multiprocessing.connection import Connection, wait

import pytest

from uno_sim.errors import RunError, StrategyError
from uno_sim.workers import local, start
from uno_sim.workers.pool import Workers


def test_results_keep_the_order_of_their_tasks():
    def slow_first(number):
        time.sleep(0.3 if number == 0 else 0)
        return number, os.getpid()

    with Workers(2) as workers:
        numbers, pids = zip(*workers.map(slow_first, range(9)), strict=True)
    assert numbers == tuple(range(9))
    assert os.getpid() not in pids


def test_one_job_is_this_process_unless_isolated():
    with Workers(1) as here, Workers(1, isolated=True) as apart:
        assert list(here.map(lambda _: os.getpid(), [0])) == [os.getpid()]
        pids = list(apart.map(lambda _: os.getpid(), range(3)))
    assert len(pids) == 3
    assert os.getpid() not in pids


@pytest.mark.filterwarnings("error")
def test_endless_tasks_can_be_abandoned():
    with Workers(2) as workers:
        results = workers.map(abs, itertools.count())
        assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
        results.close()


def test_more_workers_than_windows_can_wait_on(monkeypatch):
    def wait_on_one(pipes, seconds):
        assert len(pipes) == 1
        return wait(pipes, seconds)

    monkeypatch.setattr(local, "_MOST_AWAITED", 1)
    monkeypatch.setattr(local, "wait", wait_on_one)
    with Workers(2) as workers:
        assert list(workers.map(abs, range(-9, 0))) == list(range(9, 0, -1))


def test_an_error_arrives_with_its_details():
    def fail(_):
        raise StrategyError("no", "bold", block=7)

    with pytest.raises(StrategyError) as caught, Workers(2) as workers:
        list(workers.map(fail, range(3)))
    assert (caught.value.player, caught.value.block) == ("bold", 7)


def test_the_tasks_of_a_dead_worker_are_run_again(tmp_path):
    def die_once(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    with Workers(2) as workers:
        assert list(workers.map(die_once, range(12))) == list(range(12))
    assert (tmp_path / "died").exists()


def test_a_task_that_always_kills_its_worker_fails_the_run():
    with pytest.raises(RunError, match="died 3 times"), Workers(2) as workers:
        list(workers.map(os._exit, [1]))


@pytest.mark.skipif(sys.platform == "win32", reason="its pipes deliver whole messages")
def test_a_worker_that_dies_half_way_through_an_answer_is_replaced(tmp_path):
    def die_while_answering(number):
        def send_half(self, content):
            os.write(self.fileno(), content[: len(content) // 2])
            os._exit(1)

        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            Connection._send = send_half
        return number

    with Workers(2) as workers:
        assert list(workers.map(die_while_answering, range(4))) == list(range(4))
    assert (tmp_path / "died").exists()


def test_workers_that_are_started_early_do_the_next_tasks(monkeypatch):
    monkeypatch.setattr(start, "_idle", [])
    Workers(1, isolated=True).start(["wave"])
    (worker,) = start._idle
    try:
        with Workers(1, isolated=True) as workers:
            (found,) = workers.map(lambda _: (os.getpid(), "wave" in sys.modules), [0])
        assert found == (worker.pid, True)
    finally:
        worker.end()
