"""`coach`, and the player that follows its tips."""

import math
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import uno_sim
from uno_sim import WILDS, BatchStrategy, Habit, InputError, Strategy, memory
from uno_sim.advice.coaching import coach as coaching
from uno_sim.advice.coaching.pupil import read_habits, with_habits
from uno_sim.advice.coaching.sizing import fitting_count
from uno_sim.advice.coaching.table import read_table
from uno_sim.cli import cli
from uno_sim.strategies._habits import colours, hands, manners


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


SPENDER = """\
from uno_sim import WILDS, Strategy


class Spender(Strategy):
    compiled = False
    keen: int = 1

    def score(self, view, card):
        return self.keen * (card in WILDS)
"""
HABITS = """\
from uno_sim import WILDS, Habit


class Thrifty(Habit):
    tip = "Keep your {wilds}."

    def lay(self, view, cards):
        return cards - WILDS


class Idle(Habit):
    tip = "Do as you like."

    def lay(self, view, cards):
        return None
"""


@pytest.fixture
def few_habits(monkeypatch):
    few = hands.WildsLast, colours.HighFirst, manners.NameWhatYouHold, manners.AlwaysDouble
    monkeypatch.setattr(coaching, "BUILT_IN", few)


def rate_of(player, others, **keys):
    found = uno_sim.simulate([player, others], jobs=1, quiet=True, **keys).players
    return found.iloc[0]


@pytest.mark.slow
def test_the_tips_gain_what_they_say_on_other_deals():
    found = uno_sim.coach("random", seats=2, games=8000, jobs=1, quiet=True)
    tips = found.tips
    assert 3 <= len(tips) <= 5
    assert tips["gain"].is_monotonic_decreasing
    assert ((tips["low"] > 0) & (tips["low"] < tips["gain"]) & (tips["gain"] < tips["high"])).all()
    assert tips["gain"].sum() == pytest.approx(found.gain.value)
    assert found.recovered == found.gain.value / found.edge.value
    again = rate_of(found.strategy, "random", games=40_000, seed=7)
    assert again["win_rate"] - 0.5 == pytest.approx(found.gain.value, abs=0.02)
    dealt = found.dealt.set_index("rank")
    assert len(dealt) == 15
    assert dealt.loc["wild draw four", "low"] > dealt.loc["5", "high"]
    printed = " ".join(repr(found).split())
    assert all(f"{n}. {tip}" in printed for n, tip in enumerate(tips["tip"], 1))
    assert f"recover {found.recovered:.0%}" in printed
    with pytest.raises(InputError, match="follows tips already"):
        uno_sim.coach(found.strategy)


def test_habits_that_change_only_the_luck_give_no_tip(monkeypatch):
    class Reshuffles(Habit):
        tip = "Close your eyes."

        def __init__(self, times):
            self.times = times

        def score_colour(self, view, colour):
            return view.random() * self.times

    monkeypatch.setattr(coaching, "BUILT_IN", ())
    habits = [Reshuffles(times) for times in range(1, 9)]
    found = uno_sim.coach("random", habits=habits, seats=2, games=600, jobs=1, quiet=True)
    assert found.tips.empty
    assert found.gain.value == 0
    assert "No habit clearly helps" in repr(found)


def test_a_tip_that_fresh_deals_do_not_bear_out_is_dropped(monkeypatch, few_habits):
    monkeypatch.setattr(coaching, "pick_habits", lambda *_: iter([3, 0]))
    found = uno_sim.coach("random", seats=2, games=3000, jobs=1, quiet=True)
    assert list(found.tips["habit"]) == ["WildsLast"]
    assert len(found.results.summary) == 3


def test_the_command_coaches_a_plain_file_with_habits_of_ones_own(monkeypatch):
    monkeypatch.setattr(coaching, "BUILT_IN", (manners.AlwaysDouble,))
    Path("spender.py").write_text(SPENDER)
    Path("habits.py").write_text(HABITS)
    Path("table.yaml").write_text("rules: {doubles: false}\nseats: 2\n")
    flags = "--player spender.py --habits habits.py --games 1000 --out kept --no-report --jobs 2"
    ran = CliRunner().invoke(cli, ["coach", "table.yaml", *flags.split()])
    printed = " ".join(ran.stdout.split())
    assert ran.exit_code == 0, ran.output
    assert "Tips for spender at 2 seats" in printed
    assert "1. Keep your {wilds}. (+" in printed
    assert "not picked: Idle." in printed
    assert "champion" in set(uno_sim.load("kept").summary["plays"])


@pytest.mark.slow
def test_a_seed_gives_the_same_tips_in_matches(few_habits):
    keys = {"rules": {"target": 100}, "seats": 2, "matches": 600, "jobs": 1, "quiet": True}
    first, second = (uno_sim.coach("random", **keys) for _ in range(2))
    assert first.tips.equals(second.tips)
    assert len(first.tips)
    assert "600 matches" in repr(first)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "least"), [("no_mercy", 0.14), ("flip", 0.06)])
def test_the_habits_of_the_other_editions_help_casual(rules, least):
    found = uno_sim.coach(rules=rules, seats=2, games=10_000, jobs=1, quiet=True)
    assert found.gain.high > least


@pytest.mark.parametrize(
    ("file", "player", "seated", "place"),
    [
        (None, None, ["casual", "other casual"], 0),
        ("rules: official", "tuned", ["tuned", "other tuned"], 0),
        ("players: [child, casual]", None, ["child", "casual"], 0),
        ("players: [child, casual]", "casual", ["child", "casual"], 1),
        ("players: [child, casual]\nseats: 3", "casual", ["child", "casual", "other casual"], 1),
        ("players: [child, casual]", "tuned", ["tuned", "casual"], 0),
        ("vary: {who: {a: {players: [child, tuned]}}}", None, ["child", "tuned"], 0),
    ],
)
def test_who_sits_at_the_table(file, player, seated, place):
    if file:
        Path("table.yaml").write_text(f"{file}\ngames: 1e9\n")
    table = read_table(player, file and "table.yaml", {}, {})
    assert ([each.name for each in table.players], table.place) == (seated, place)
    assert table.count is None
    assert "players" in (file or "") or table.experiment.settings[0].seats == 4


def test_the_table_keeps_its_rules_and_traits_whoever_takes_the_seat():
    Path("table.yaml").write_text(
        "rules: {preset: official, stacking: any}\nplayers: [{strategy: child, reflex: 0.2}, tuned]"
    )
    table = read_table("table.yaml", None, {"seed": 5}, {"seats": "3"})
    made = table.seating({"a": {}, "b": {"strategy": "random", "params": {}}}, 30)
    assert (made.seed, made.settings[0].seats) == (5, 3)
    for variant in made.settings[0].variants:
        assert variant.rules == table.experiment.settings[0].variants[0].rules
        assert (variant.names, variant.players[0].traits.reflex) == (("child", "tuned"), 0.2)


def test_plain_python_gets_fewer_games_than_compiled_code():
    def count(player):
        table = read_table(player, None, {"seats": 2}, {})
        coached = {
            "strategy": with_habits(table.pupil, [hands.WildsLast()]),
            "params": {},
            "compiled": player == "random",
        }
        return fitting_count(table.seating({"a": coached}, 1), 0, table.pupil)

    Path("spender.py").write_text(SPENDER)
    assert 1000 < count("spender.py") < count("random") / 20


def test_a_batch_strategy_can_follow_habits():
    class Spends(BatchStrategy):
        def score(self, views, cards):
            return np.where(cards.isin(WILDS), 1, 0)

    class Remembers(Spends):
        seen: int = memory(0)

    position = uno_sim.Position(["R5 W", 7], "R3")
    pupil = read_table(Spends, None, {}, {}).pupil
    assert position.choice_of(with_habits(pupil, [manners.AlwaysLay()])) == "wild"
    assert position.choice_of(with_habits(pupil, [hands.WildsLast()])) == "red 5"
    assert rate_of(with_habits(pupil, [hands.WildsLast()]), "random", games=8)["win_rate"] >= 0
    with pytest.raises(InputError, match="batch strategy with a memory"):
        uno_sim.coach(Remembers)


class Wordless(Habit):
    def lay(self, view, cards):
        return cards


class Empty(Habit):
    tip = "Think."

    def play(self, view, cards):
        return cards


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (Wordless, "Wordless needs its sentence"),
        ([Empty], "Empty would change nothing. Define one of: lay"),
        (Strategy, "a habit is a subclass of uno_sim.Habit"),
        ("spender.py", "defines no habit"),
        ("missing.py", "missing.py"),
    ],
)
def test_a_wrong_habit_is_refused(given, message):
    Path("spender.py").write_text(SPENDER)
    with pytest.raises(InputError, match=message):
        read_habits(given)


def test_a_habit_that_fails_shows_its_line(monkeypatch):
    class Fails(Habit):
        tip = "Divide."

        def lay(self, view, cards):
            return cards if math.sqrt(-view.hand_sizes[1]) else None

    monkeypatch.setattr(coaching, "BUILT_IN", ())
    with pytest.raises(uno_sim.StrategyError, match=r"math\.sqrt"):
        uno_sim.coach("random", habits=Fails, games=100, jobs=1, quiet=True)
