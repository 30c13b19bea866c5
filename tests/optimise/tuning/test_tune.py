import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from workers.loading.submitted import write

import uno_sim
from uno_sim import DRAW, WILDS, Strategy, parameter
from uno_sim.cli import cli
from uno_sim.optimise.tuning import search
from uno_sim.optimise.tuning.tune import read_task

RULES = {"preset": "official", "max_turns": 150}
QUICK = {"against": "random", "rules": RULES, "jobs": 1, "quiet": True}
TINY = QUICK | {"games": 10, "generations": 2, "population": 4, "final_games": 10}
FILE = """
    from uno_sim import WILDS, Strategy, parameter

    class Mine(Strategy):
        wild: float = parameter(5.0, low=-10, high=10)

        def score(self, view, card):
            return self.wild * (card in WILDS) + 0.1 * card.rank
"""


class Dawdler(Strategy):
    """Drawing when it could lay a card is plainly bad, so `dawdle` is best at 0."""

    dawdle: float = parameter(0.5, low=0, high=1)
    keeps_from: int = parameter(3, low=0, high=4)
    wastes: bool = False
    label: str = "mine"

    def lay(self, view):
        if view.can_draw and view.random() < self.dawdle:
            return DRAW
        return view.playable & WILDS or view.playable if self.wastes else view.playable

    def lay_drawn(self, view, card):
        return view.hand_sizes[0] > self.keeps_from


def test_it_finds_the_known_best_and_measures_it_as_a_run_would():
    keys = {"games": 60, "generations": 10, "final_games": 400, "seed": 4}
    found = uno_sim.tune(Dawdler, **QUICK, **keys)
    assert found.params["dawdle"] < 0.15
    assert {name: type(value) for name, value in found.params.items()} == {
        "dawdle": float,
        "keeps_from": int,
        "wastes": bool,
    }
    assert len(found.history) == 10
    assert "No gain" not in repr(found)
    assert found.history["win_rate"].iloc[-1] > found.history["win_rate"].iloc[0]

    (row,) = found.win_rates.itertuples()
    before, after = (
        uno_sim.simulate([each, "random"], rules=RULES, games=400, seed=4, jobs=1).players.iloc[0]
        for each in (Dawdler, found.strategy)
    )
    assert (row.win_rate, row.low, row.high) == (after.win_rate, after.low, after.high)
    assert row.gain == pytest.approx(after.win_rate - before.win_rate)
    assert row.gain_low > 0.1


def test_a_generation_shares_its_deals_and_the_final_ones_are_fresh(monkeypatch):
    trials = []
    monkeypatch.setattr(search, "win_rate", lambda _, trial: trials.append(trial) or 0.5)
    found = uno_sim.tune(Dawdler, search={"d*": (0.6, 0.8)}, seed=7, **TINY)
    first, second = {each.seed for each in trials[:4]}, {each.seed for each in trials[4:]}
    assert len(first) == len(second) == 1
    assert len(first | second | {found.results.experiment.seed}) == 3
    assert all(0.6 <= each.params["dawdle"] <= 0.8 and len(each.params) == 1 for each in trials)


def test_the_command_gives_the_same_with_any_workers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, {"mine.py": FILE})
    command = ["tune", "mine.py", "--against=random", "--against=hold_wilds", "--seats=[2,3]"]
    command += ["--games=12", "--generations=2", "--final-games=30", "--no-report"]
    alone = CliRunner().invoke(cli, [*command, "--jobs=1"])
    assert alone.exit_code == 0, alone.output
    assert alone.stdout.count("hold_wilds") == 2
    shared = CliRunner().invoke(cli, [*command, "--jobs=2", "--out=kept"])
    assert shared.stdout == f"{alone.stdout}Files: kept\n"
    assert len(uno_sim.load("kept").summary) == 8
    other = CliRunner().invoke(cli, [*command, "--out=kept", "--population=5"])
    assert other.exit_code == 2
    assert "holds another search (population was 4 and is now 5)" in other.stderr


def test_an_experiment_file_has_its_first_player_tuned(tmp_path):
    text = "matches: 4\nplayers: [{strategy: mine.py, name: me}, random]\nrules: {target: 50}"
    file = write(tmp_path, {"task.yaml": text, "mine.py": FILE})
    found = uno_sim.tune(file, generations=1, jobs=1)
    assert list(found.params) == ["wild"]
    assert "Parameters for me" in repr(found)
    assert list(found.results.summary["matches"]) == [80, 80]


def test_an_interrupted_search_says_how_far_it_got(monkeypatch):
    rates = iter([0.1, 0.2, 0.3, 0.4])

    def win_rate(*_):
        for rate in rates:
            return rate
        raise KeyboardInterrupt

    monkeypatch.setattr(search, "win_rate", win_rate)
    with pytest.raises(KeyboardInterrupt, match=r"had reached \{dawdle: "):
        uno_sim.tune(Dawdler, **TINY)


@pytest.mark.parametrize(
    ("strategy", "keys", "message"),
    [
        ("counter", {}, "no parameter to tune"),
        (Dawdler, {"search": "dawdel"}, "Did you mean 'dawdle'"),
        (Dawdler, {"search": "label"}, "no number or flag called"),
        (Dawdler, {"search": {"dawdle": (0, 2)}}, "the range of dawdle"),
        (Dawdler, {"search": {"dawdle": "0.5"}}, "takes LOW:HIGH"),
        (Dawdler, {"search": {"dawdle": (1, 0)}}, "no room"),
        (Dawdler, {"generations": 0}, "generations"),
        (Dawdler, {"final_games": "many"}, "final_games"),
        (Dawdler, {"vary": {"decks": [1, 2]}}, "use `across`"),
    ],
)
def test_bad_input_is_refused_before_any_game(monkeypatch, strategy, keys, message):
    monkeypatch.delattr(search, "win_rate")
    with pytest.raises(uno_sim.InputError, match=message):
        uno_sim.tune(strategy, **TINY | keys)


def test_without_cmaes_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "cmaes", None)
    with pytest.raises(uno_sim.InputError, match=r"uno-sim\[tune\]"):
        uno_sim.tune(Dawdler, **TINY)


def test_it_says_when_the_values_made_no_difference():
    found = uno_sim.tune("random", **TINY | {"rules": {"draw_four": "free"}})
    assert "They may not matter at this table." in repr(found)


def test_after_an_interruption_it_comes_to_the_same_values(tmp_path, monkeypatch):
    keys = TINY | {"generations": 4, "games": 40, "report": False}
    whole, played, win_rate = uno_sim.tune("defender", **keys), [], search.win_rate

    def stopping_once(experiment, trial):
        played.append(trial)
        if len(played) == 10:
            raise KeyboardInterrupt
        return win_rate(experiment, trial)

    monkeypatch.setattr(search, "win_rate", stopping_once)
    with pytest.raises(KeyboardInterrupt, match="the same command goes on"):
        uno_sim.tune("defender", out=tmp_path, **keys)
    parts = uno_sim.tune("defender", out=tmp_path, **keys)
    assert len(played) == 10 + 8, "the two finished generations are not played again"
    assert parts.params == whole.params
    pd.testing.assert_frame_equal(parts.history, whole.history)
    pd.testing.assert_frame_equal(parts.win_rates, whole.win_rates)

    longer = uno_sim.tune("defender", out=tmp_path, **keys | {"generations": 5})
    assert len(played) == 18 + 4
    pd.testing.assert_frame_equal(longer.history[:4], whole.history)
    with pytest.raises(uno_sim.InputError, match="holds another search"):
        uno_sim.tune("defender", out=tmp_path, **keys)


class Hangs(Strategy):
    def score(self, view, card):
        while True:
            pass


def test_a_hung_opponent_is_named():
    with pytest.raises(uno_sim.StrategyError, match=r"Hangs.*time_limit"):
        uno_sim.tune(Dawdler, **TINY | {"against": Hangs, "time_limit": 0.2})


def test_a_partners_win_counts_as_a_run_counts_it():
    keys = {"rules": {"partners": True, "edition": "swap_hands"}, "seats": 4, "games": 200}
    task = read_task(Dawdler, "random", keys)
    run = uno_sim.simulate([Dawdler, "random"], jobs=1, **keys).players.iloc[0]
    assert search.win_rate(task, search.ParameterTrial({}, task.seed)) == pytest.approx(
        run.win_rate
    )
    assert run.win_rate > 0.35


def test_it_tunes_under_no_mercy_with_a_house_rule(tmp_path):
    rule = "import uno_sim\nclass Kind(uno_sim.HouseRule):\n    limit: int = 20\n"
    rule += "    def allows(self, table, card): return table.hand_sizes[1] < self.limit\n"
    text = "games: 8\nplayers: [mine.py, random]\nrules:\n  preset: no_mercy\n  max_turns: 60\n"
    text += "  cards: {leap: {copies: 1, skip: 2}}\n  house_rules: [kind.py]\n"
    file = write(tmp_path, {"task.yaml": text, "mine.py": FILE, "kind.py": rule})
    found = uno_sim.tune(file, generations=1, final_games=8, jobs=1, quiet=True)
    for variant in found.results.experiment.settings[0].variants:
        assert [each.name for each in variant.rules.house_rules] == ["kind"]
        assert variant.rules.deck.size == 172


def test_an_opponent_that_blocks_outside_python_is_stopped(tmp_path):
    blocks = FILE.replace("return self.wild", "return __import__('time').sleep(600) or self.wild")
    file = write(tmp_path, {"stuck.py": blocks})
    with pytest.raises(uno_sim.StrategyError, match=r"stuck.*time_limit"):
        uno_sim.tune("defender", **TINY | {"against": str(file), "time_limit": 0.3})
