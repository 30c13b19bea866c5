import pytest
from click.testing import CliRunner
from scipy import stats

import uno_sim
from uno_sim.cli import cli

HERE = {"jobs": 1, "quiet": True}


@pytest.mark.parametrize("seats", [2, 3])
def test_a_clear_lead_is_settled_early_whichever_comes_first(seats):
    one = uno_sim.compare("heuristic", "random", seats=seats, **HERE)
    other = uno_sim.compare("random", "heuristic", seats=seats, **HERE)
    assert (one.verdict, other.verdict) == ("first", "second")
    assert one.stronger == other.stronger == "heuristic"
    assert 0 < one.low < one.lead < one.high
    assert one.games < 10_000
    assert one.games == len(one.results.games)


def test_twins_are_equal_within_a_wide_margin_and_undecided_on_few_games():
    equal = uno_sim.compare("random", "random", margin=0.05, **HERE)
    assert (equal.verdict, equal.stronger) == ("equal", None)
    assert -0.05 < equal.low < equal.high < 0.05
    undecided = uno_sim.compare("random", "random", games=1000, **HERE)
    assert (undecided.verdict, undecided.games) == ("undecided", 1000)
    assert repr(undecided).startswith("Undecided between random and random_2")


def test_twins_are_seldom_told_apart():
    seeds = range(20)
    found = [uno_sim.compare("random", "random", games=4000, seed=s, **HERE) for s in seeds]
    alarms = sum(each.stronger is not None for each in found)
    assert alarms <= stats.binom.ppf(0.995, len(seeds), 0.05)


def test_workers_change_nothing():
    alone = uno_sim.compare("hold_wilds", "high_first", seats=4, **HERE)
    shared = uno_sim.compare("hold_wilds", "high_first", seats=4, jobs=2, quiet=True)
    assert repr(alone) == repr(shared)


def test_the_command_writes_only_when_asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["compare", "heuristic", "random", "--jobs=1", "--no-report"]
    ran = CliRunner().invoke(cli, command)
    assert ran.stdout.startswith("heuristic is stronger than random.")
    assert not list(tmp_path.iterdir())
    assert CliRunner().invoke(cli, [*command, "--out=kept"]).stdout.startswith(ran.stdout)
    assert (tmp_path / "kept/lead.csv").exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [({"margin": 2}, "margin"), ({"vary": {"decks": [1, 2]}}, "one set of rules")],
)
def test_bad_input_is_refused(keys, message):
    with pytest.raises(uno_sim.InputError, match=message):
        uno_sim.compare("random", "random", **keys)
