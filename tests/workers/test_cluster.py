"""A real scheduler and real workers, each in a process of its own, with every port on 127.0.0.1."""

import itertools
import platform
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from importlib.resources import files

import psutil
import pytest
from runner.helpers import command, run, start, tables_in, wait_for, write_strategy

import uno_sim
from uno_sim import engine
from uno_sim.errors import InputError, RunError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.runner.api import play_experiment
from uno_sim.runner.options import RunOptions
from uno_sim.workers import cluster as backend

distributed = pytest.importorskip("distributed")

SHIPPED = files("uno_sim.shipped_experiments") / "house_rules"
SCHEDULER = """
import asyncio, distributed
async def main():
    async with distributed.Scheduler(
        host="127.0.0.1", port=0, dashboard=False, dashboard_address="127.0.0.1:0"
    ) as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(main())
"""
WORKER = """
import asyncio, distributed, multiprocessing, sys
multiprocessing.current_process().daemon = True  # as under `dask worker`
async def main():
    async with distributed.Worker(
        sys.argv[1], host="127.0.0.1", dashboard=False, dashboard_address="127.0.0.1:0",
        nthreads=2, local_directory=".", death_timeout=120,
    ) as worker:
        print(worker.address, flush=True)
        await worker.finished()
asyncio.run(main())
"""
# Each worker says that it has begun, then waits while there is a gate in its own folder. It plays
# in a child process for each of its threads, so they go by their parent.
GATED = """
if os.path.exists("gate"):
    open(f"begun-{os.getppid()}", "w").close()
while os.path.exists("gate"):
    time.sleep(0.01)
if len(view.hand) > utils.LIMIT + self.limit:
    return view.playable.best(lambda card: card.points)
"""
READS_DATA = """
    data_files = ("limit.txt",)

    def prepare(self):
        self.limit = int(self.data_path("limit.txt").read_text())
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def launch(self, script, *arguments):
        arguments = [sys.executable, "-c", script, *arguments]
        process = subprocess.Popen(arguments, cwd=self.folder, text=True, stdout=subprocess.PIPE)
        self.processes.append(process)
        address = process.stdout.readline().strip()
        assert address.startswith("tcp://127.0.0.1:")
        return address


def running_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.address = cluster.launch(SCHEDULER)
        cluster.launch(WORKER, cluster.address)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.communicate()


cluster = pytest.fixture(running_cluster, scope="module", name="cluster")
doomed = pytest.fixture(running_cluster, name="doomed")  # for a test that kills some of it


@pytest.fixture
def experiment(tmp_path):
    mine = write_strategy(tmp_path / "code/mine.py", GATED, top="import os, time, utils")
    with (tmp_path / "code/mine.py").open("a") as file:
        file.write(READS_DATA)
    (tmp_path / "code/utils.py").write_text("LIMIT = 3\n")
    (tmp_path / "code/limit.txt").write_text("1")
    return {"players": [mine, "random"], "games": 600, "vary": {"stacking": ["none", "same"]}}


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_gives_the_local_tables(doomed, experiment, tmp_path):
    cluster, local = doomed, run(tmp_path / "local", experiment).folder
    cluster.launch(WORKER, cluster.address)
    for process in cluster.processes:
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
    (cluster.folder / "gate").touch()
    process = start(command(tmp_path / "out", experiment, "--scheduler", cluster.address))
    try:
        wait_for(lambda: len(list(cluster.folder.glob("begun-*"))) == 2 or process.poll())
        cluster.processes[1].kill()
        (tmp_path / "code").rename(tmp_path / "gone")  # the new worker cannot read it from disk
        cluster.processes[2].kill()
        (cluster.folder / "gate").unlink()
        cluster.launch(WORKER, cluster.address)
        _, said = process.communicate(timeout=120)
    finally:
        process.kill()
    assert process.returncode == 0, said
    assert tables_in(tmp_path / "out") == tables_in(local)


@pytest.mark.slow
def test_a_house_rule_and_a_named_strategy_reach_a_worker(cluster, experiment, tmp_path):
    search = {"strategy": "search", "params": {"policy": experiment["players"][0], "budget": 4}}
    (tmp_path / "code/slap.py").write_text((SHIPPED / "slap.py").read_text())
    rules = {"house_rules": [tmp_path / "code/slap.py"]}
    read = read_experiment({"players": [search, "random"], "games": 4, "rules": rules})
    local = play_experiment(read, RunOptions(jobs=1), save=False)
    (tmp_path / "code").rename(tmp_path / "gone")
    assert play_experiment(read, RunOptions(scheduler=cluster.address), save=False).games.equals(
        local.games
    )


def test_a_client_is_used_checked_and_left_open(cluster, monkeypatch):
    keys = {"games": 3000, "seats": 3}
    with distributed.Client(cluster.address, set_as_default=False) as client:
        remote = uno_sim.simulate(["random"], scheduler=client, **keys)
        assert remote.games.equals(uno_sim.simulate(["random"], jobs=1, **keys).games)
        verdicts = [
            uno_sim.compare("high_first", "random", margin=0.05, **where)
            for where in ({"scheduler": client}, {"jobs": 1})
        ]
        assert repr(verdicts[0]) == repr(verdicts[1])
        with monkeypatch.context() as patch:
            patch.setattr(engine, "ENGINE_VERSION", 10**6)
            with pytest.raises(RunError, match=r"worker at .*127\.0\.0\.1.*version 1000000"):
                uno_sim.simulate(["random"], scheduler=client, **keys)
        assert client.submit(abs, -1).result() == 1


def test_a_worker_with_another_python_is_sent_no_bytecode(cluster, monkeypatch):
    with distributed.Client(cluster.address, set_as_default=False) as client, ExitStack() as undo:
        for address, version in client.run(eval, "__import__('sys').version").items():
            undo.callback(
                client.run, exec, f"import sys; sys.version = {version!r}", workers=[address]
            )
        client.run(exec, "import sys; sys.version = '3.99.0' + sys.version[sys.version.find(' '):]")
        sent, run_on_workers = [], client.run

        def noting(function, **options):
            sent.append(function)
            return run_on_workers(function, **options)

        monkeypatch.setattr(client, "run", noting)
        with pytest.raises(RunError, match=r"worker at .* has Python 3\.99\.0, but this is Python"):
            uno_sim.simulate(["random", "random"], scheduler=client)
        assert sent == [platform.python_version]

        # One that joins after that check refuses each task before it unpickles it.
        monkeypatch.setattr("uno_sim.workers.cluster.Cluster._check_versions", lambda *_: None)
        with pytest.raises(RunError, match=r"worker at .* on Python 3\.99, but this is"):
            uno_sim.simulate(["random", "random"], scheduler=client)


@pytest.mark.slow
def test_a_strategy_that_fails_on_a_worker_is_explained(cluster, tmp_path, monkeypatch):
    spinner = write_strategy(tmp_path / "spinner.py", "while len(view.hand):\n    pass")
    keys = {"games": 10, "time_limit": 1, "scheduler": cluster.address}
    leaver = write_strategy(tmp_path / "leaver.py", "os._exit(3)", top="import os")
    entrants = [spinner, leaver, "random", "high_first"]
    field = uno_sim.tournament(entrants, on_error="disqualify", **keys)
    reasons = dict(field.disqualified.to_numpy())
    assert "spinner hung" in reasons["spinner"]
    assert "leaver ended the Python process" in reasons["leaver"]
    assert set(field.ratings.player) == {"random", "high_first"}
    with pytest.raises(uno_sim.StrategyError, match="leaver ended the Python process"):
        uno_sim.simulate([leaver, "random"], **keys)
    assert all(process.poll() is None for process in cluster.processes)

    (tmp_path / "site").mkdir()
    (tmp_path / "site/only_here.py").touch()
    monkeypatch.syspath_prepend(tmp_path / "site")
    needy = write_strategy(tmp_path / "needy.py", "pass", top="import only_here")
    with pytest.raises(RunError, match=r"worker at .*only_here.*Install"):
        uno_sim.simulate([needy, "random"], **keys)


def test_a_lost_scheduler_fails_the_run(doomed, experiment):
    cluster = doomed
    (cluster.folder / "gate").touch()
    with ThreadPoolExecutor() as threads:
        running = threads.submit(uno_sim.simulate, **experiment, scheduler=cluster.address)
        wait_for(lambda: list(cluster.folder.glob("begun-*")))
        cluster.processes[0].kill()
        with pytest.raises(RunError, match="connection to the cluster was lost"):
            running.result(timeout=60)


def test_losing_the_last_worker_is_said_and_then_stops_the_run(doomed, capsys):
    with closing(backend.Cluster(doomed.address, isolated=False, patience=0.5)) as connection:
        outcomes = connection.run(abs, enumerate(itertools.count()))
        assert next(outcomes)[1].error is None
        doomed.processes[1].kill()
        with pytest.raises(RunError, match=r"No worker joined within 0\.5 seconds"):
            list(outcomes)
    assert "lost its last worker" in capsys.readouterr().err


def test_a_late_worker_without_uno_sim_is_named(doomed):
    with closing(backend.Cluster(doomed.address, isolated=False)) as connection:
        late = doomed.launch(f"import sys; sys.modules['uno_sim'] = None{WORKER}", doomed.address)
        with pytest.raises(RunError, match=f"The worker at {late} has no uno-sim"):
            for _, outcome in connection.run(abs, enumerate(itertools.count())):
                assert outcome.error is None


def test_an_adaptive_cluster_is_woken(tmp_path):
    ports = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    keys = {"processes": False, "protocol": "tcp", "local_directory": tmp_path}
    with (
        distributed.LocalCluster(n_workers=0, dashboard_address=None, **ports, **keys) as own,
        distributed.Client(own, set_as_default=False) as client,
    ):
        own.adapt(minimum=0, maximum=1, interval="100ms")
        results = uno_sim.simulate(["random", "heuristic"], games=100, scheduler=client)
    assert len(results.games) == 100


def test_a_closed_port_is_explained_and_leaves_no_folder(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RunError, match="No Dask scheduler answered"):
            run(tmp_path / "out", scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert not (tmp_path / "out").exists()


def test_what_is_no_scheduler_is_refused(tmp_path):
    with pytest.raises(InputError, match="an address or a Dask client"):
        run(tmp_path, scheduler=8786)
