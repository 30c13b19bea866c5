"""Users' code is compiled unasked in a long run, and only once it plays as plain Python does."""

from pathlib import Path

import numpy as np
import pytest
from runner.helpers import run, tables_in

import uno_sim
import uno_sim.envs
from uno_sim import StrategyError
from uno_sim.players.simulator import simulator
from uno_sim.position import rollout
from uno_sim.runner import switch

FILES = {
    "mine.py": """
from uno_sim import WILDS, Strategy, parameter

class Mine(Strategy):
    keep: float = parameter(1.0, low=0, high=2)

    def score(self, view, card):
        return -self.keep if card in WILDS else view.held(card.colour)
""",
    "five.py": """
from uno_sim import HouseRule

class Five(HouseRule):
    def after_lay(self, table, card):
        if card.rank == 5:
            table.draw(-1, 1)
""",
    "agent.py": """
from uno_sim import Strategy

class Agent(Strategy):
    def lay(self, view):
        with open(__file__ + ".calls", "a") as calls:
            calls.write(".")
        return view.playable
""",
}
RULES = {"house_rules": ["five.py"]}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, source in FILES.items():
        Path(name).write_text(source)


@pytest.fixture
def long(monkeypatch):
    """From the call on, every run counts as long."""
    return lambda: monkeypatch.setattr(switch, "SECONDS_TO_REPAY", 0)


@pytest.fixture
def in_python(monkeypatch):
    """The sizes of the schedules that this process plays with any plain Python at the table."""
    sizes, advance = [], simulator.Simulator.advance

    def spy(self):
        rules = (each.runs_compiled for each in self.house_rules)
        if not (all(map(simulator.runs_compiled, self.players)) and all(rules)):
            sizes.append(len(self.schedule.block))
        advance(self)

    monkeypatch.setattr(simulator.Simulator, "advance", spy)
    return sizes


def test_a_long_run_is_compiled_and_has_the_same_tables_and_hashes(long, capsys):
    keys = {"players": ["mine.py", "random"], "rules": RULES, "games": 600, "seats": [2, 4]}
    plain = run("plain", keys)
    assert "Compiled" not in capsys.readouterr().err
    long()
    quick = run("quick", keys)
    assert capsys.readouterr().err.count("Compiled five, mine for this long run.") == 1
    assert tables_in(quick.folder) == tables_in(plain.folder)
    assert quick.games.equals(plain.games)
    assert all(quick.manifest[k] == plain.manifest[k] for k in ("hashes", "key", "experiment"))
    assert str(uno_sim.load("quick").replay(70)) == str(plain.replay(70))
    more = [run(folder, keys, games=900).folder for folder in ("plain", "quick")]
    assert tables_in(more[0]) == tables_in(more[1])


def test_only_the_trial_is_plain_python(long, in_python):
    long()
    uno_sim.simulate(["mine.py", "random"], rules=RULES, games=20_000, jobs=1)
    assert 0 < sum(in_python) < 1000


def test_a_run_that_may_stop_early_switches_on_the_way(long, monkeypatch, capsys):
    keys = {"games": 6000, "precision": {"turns": 0.001}, "jobs": 1}
    plain = uno_sim.simulate([{"strategy": "mine.py", "compiled": False}, "random"], **keys)
    long()
    monkeypatch.setattr(switch, "SECONDS_MEASURED", 0)
    assert uno_sim.simulate(["mine.py", "random"], **keys).games.equals(plain.games)
    assert "Compiled mine" in capsys.readouterr().err


def test_a_comparison_and_a_tournament_come_out_the_same(long, monkeypatch):
    def outcomes(mine):
        found = uno_sim.compare(mine, "hold_wilds", jobs=1, margin=0.03)
        timings = uno_sim.tournament([mine, "random"], games=5000, jobs=1).timings
        return (found.games, found.lead), list(timings.decisions)

    plain, insisting = (outcomes({"strategy": "mine.py", "compiled": c}) for c in (False, True))
    long()
    monkeypatch.setattr(switch, "SECONDS_MEASURED", 0)
    assert outcomes("mine.py") == plain
    assert insisting[0] == plain[0]


def test_what_cannot_compile_is_named_and_is_not_asked_in_the_trial(long, capsys):
    calls = Path("agent.py.calls")
    plain = uno_sim.simulate(["mine.py", "agent.py"], games=50, jobs=1)
    needed = len(calls.read_text())
    long()
    assert uno_sim.simulate(["mine.py", "agent.py"], games=50, jobs=1).games.equals(plain.games)
    assert len(calls.read_text()) == 2 * needed
    said = capsys.readouterr().err
    assert "Compiled mine for" in said
    assert "agent stays plain Python" in said
    assert "agent.py, line 6: with open(" in said


@pytest.mark.parametrize("in_class", [False, True])
def test_compiled_false_is_kept_to_in_silence(long, in_class, in_python, capsys):
    if in_class:
        Path("mine.py").write_text(FILES["mine.py"] + "    compiled = False\n")
    long()
    uno_sim.simulate(
        [{"strategy": "mine.py"} | ({} if in_class else {"compiled": False})],
        seats=2,
        games=100,
        jobs=1,
    )
    assert sum(in_python) == 100
    assert "mine" not in capsys.readouterr().err


@pytest.mark.parametrize(
    "command",
    [
        lambda: uno_sim.tune("mine.py", games=100, generations=2, final_games=10, jobs=1).params,
        lambda: uno_sim.design(
            {
                "players": ["mine.py", "random"],
                "vary": {"hand_size": [3, 5, 7, 9], "doubles": [True, False]},
            },
            games=4000,
            goal={"minimise": "turns"},
            out="design",
            overwrite=True,
            jobs=1,
            report=False,
        ).results.summary.to_csv(),
        lambda: np.concatenate(
            list(uno_sim.envs.iter_decisions({"players": ["mine.py", "random"]}, games=20))
        )[["game", "action"]].tolist(),
        lambda: uno_sim.train(
            against="mine.py", games=300, out="train", overwrite=True, jobs=1
        ).curve.to_csv(),
    ],
    ids=["tune", "design", "export", "train"],
)
def test_every_command_switches_and_gives_the_same(command, long, capsys):
    plain = command()
    capsys.readouterr()
    long()
    assert command() == plain
    assert "Compiled mine" in capsys.readouterr().err


def test_a_large_environment_is_compiled_and_steps_alike(capsys):
    def steps(opponent):
        env = uno_sim.envs.UnoVectorEnv(64, opponents=opponent, seats=3, rules=RULES)
        seen = [env.reset(seed=1)[0]]
        for _ in range(30):
            seen.append(env.step(seen[-1]["action_mask"].argmax(axis=1))[0])
        return np.array([each["observation"] for each in seen])

    plain = steps({"strategy": "mine.py", "compiled": False})
    assert np.array_equal(steps("mine.py"), plain)
    assert "Compiled five, mine" in capsys.readouterr().err


def test_long_roll_outs_are_compiled_and_end_alike(monkeypatch, in_python):
    def advice():
        position = uno_sim.Position(["R5 R7 G5 W", 4, 5], top="R3", rules=RULES)
        return uno_sim.advise(position, strategy="mine.py", games=300).moves

    plain, runs = advice(), len(in_python)
    monkeypatch.setattr(rollout, "SECONDS_BEFORE_COMPILING", 0)
    assert advice().equals(plain)
    assert len(in_python) == runs + 1 > 3


def test_a_built_ins_subclass_that_cannot_compile_is_not_asked_in_a_trial(long, capsys):
    source = FILES["agent.py"].replace("(Strategy)", "(Heuristic)")
    Path("agent.py").write_text("from uno_sim.strategies.heuristic import Heuristic" + source)
    calls = Path("agent.py.calls")
    uno_sim.simulate([{"strategy": "agent.py", "compiled": False}, "mine.py"], games=20, jobs=1)
    needed = len(calls.read_text())
    long()
    uno_sim.simulate(["agent.py", "mine.py"], games=20, jobs=1)
    assert len(calls.read_text()) == 2 * needed
    assert "agent stays plain Python" in capsys.readouterr().err


@pytest.fixture
def faulty_compiler(monkeypatch):
    """Machine code plays from another seed."""
    init = simulator.Simulator.__init__

    def faulty(self, rules, players, schedule, **options):
        init(self, rules, players, schedule, **options)
        self.batch.seed += any(p.name == "mine" and simulator.runs_compiled(p) for p in players)

    monkeypatch.setattr(simulator.Simulator, "__init__", faulty)


def test_machine_code_that_differs_is_never_used(long, faulty_compiler, capsys):
    plain = uno_sim.simulate(["mine.py", "random"], games=100, jobs=1)
    long()
    assert uno_sim.simulate(["mine.py", "random"], games=100, jobs=1).games.equals(plain.games)
    assert "plays other games" in capsys.readouterr().err


def test_insisting_on_machine_code_that_differs_is_an_error(faulty_compiler):
    with pytest.raises(StrategyError, match=r"mine cannot be used: .* other games"):
        uno_sim.simulate([{"strategy": "mine.py", "compiled": True}, "random"], games=9, jobs=1)
