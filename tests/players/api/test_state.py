"""What `__init__` sets is memory, and what `prepare` or the class holds cannot change."""

import copy
import heapq
import json
import pickle
import random
import subprocess
import sys
from abc import ABC
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from functools import cache, cached_property

import numpy as np
import pytest

import uno_sim
from uno_sim import WILDS, BatchStrategy, HouseRule, InputError, Strategy, StrategyError, memory


def turns(player, **keys):
    keys = {"seats": 3, "games": 60, "jobs": 1, "quiet": True} | keys
    return uno_sim.simulate([player], **keys).games.turns.tolist()


def wilds_after(view, asked, wait):
    return (view.playable - WILDS if asked < wait else view.playable & WILDS) or view.playable


class Declared(Strategy):
    wait: int = 4
    asked: int = memory(0)

    def lay(self, view):
        self.asked += 1
        return wilds_after(view, self.asked, self.wait)


class Counting(Strategy):
    def lay(self, view):
        self.seen.append(view.top)
        return wilds_after(view, len(self.seen), self.wait)


class WithArguments(Counting):
    def __init__(self, wait=4):
        self.wait, self.seen = wait, []


class WithSuper(WithArguments, ABC):
    def __init__(self, **keywords):
        super().__init__(**keywords)


class AfterPrepare(Counting):
    wait: int = 4

    def prepare(self):
        self.nothing = []

    def __init__(self):
        super().__init__()
        self.seen = self.nothing


class WithMutableDefault(Counting):
    def __init__(self, wait=4, seen=[]):  # noqa: B006
        self.wait, self.seen = wait, seen


@dataclass
class AsData(Counting):
    wait: int = field(default=4)
    seen: list = field(default_factory=list)


@dataclass(frozen=True)
class AsFrozenData(Counting):
    wait: int = 4
    seen: list = field(default_factory=list)


class WithClosure(Strategy):
    wait: int = 4

    def __init__(self):
        self.asked = 0
        self.choose = lambda view: wilds_after(view, self.asked, self.wait)

    def lay(self, view):
        self.asked += 1
        return self.choose(view)


@pytest.mark.parametrize(
    "cls",
    [WithArguments, WithSuper, AfterPrepare, WithMutableDefault, AsData, AsFrozenData, WithClosure],
)
def test_init_plays_as_declared_memory_does(cls):
    assert turns(cls) == turns(Declared) != turns(Declared(wait=2)) == turns(cls(wait=2))


def test_init_reaches_a_worker_with_its_arguments(tmp_path):
    class Local(Counting):
        def __init__(self, wait=4):
            super().__init__()
            self.wait, self.seen = wait, []

    keys = {"players": [Local(2)], "seats": 3, "games": 60}
    results = uno_sim.run(keys, out=tmp_path / "out", jobs=1, quiet=True, report=False)
    assert results.games.turns.tolist() == turns(Declared(wait=2))


def test_init_compiles_as_memory_does():
    class Quick(Strategy):
        compiled = True

        def __init__(self, wait=4):
            self.wait, self.asked = wait, 0

        lay = Declared.lay

    assert turns(Quick(wait=2)) == turns(Declared(wait=2))


def test_a_random_start_is_drawn_for_each_seat_and_game():
    starts = set()

    class Moody(Strategy):
        def __init__(self):
            self.mood = random.random()

        def lay(self, view):
            starts.add(self.mood)
            return view.playable

    turns(Moody)
    assert len(starts) > 120
    with pytest.raises(StrategyError, match="mood"):
        turns({"strategy": Moody, "compiled": True})


def test_a_house_rule_has_one_memory_for_the_table():
    class Once(HouseRule):
        done = memory(False)

        def before_turn(self, table):
            if not self.done:
                self.done = True
                table.draw(0, 5)

    class InInit(HouseRule):
        def __init__(self):
            self.done = False

        before_turn = Once.before_turn

    ruled = turns("random", rules={"house_rules": [InInit]})
    assert ruled == turns("random", rules={"house_rules": [Once]}) != turns("random")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda self: setattr(self, "model", np.zeros(10**6)), "self.model .* prepare"),
        (lambda self: setattr(self, "lay", 0), "hides the method lay"),
        (lambda self: Strategy.__init__(self, wait=1), "in the class: `wait = 1`"),
        (lambda self, name: None, "needs name"),
    ],
)
def test_an_init_that_cannot_work_shows_the_fix(make, message):
    with pytest.raises(InputError, match=message):
        type("Mine", (Declared,), {"__init__": make})()


def test_a_pipe_belongs_in_prepare():
    started = []

    class Piped(Declared):
        def __init__(self):
            self.program = subprocess.Popen([sys.executable, "-S", "-c", ""])
            started.append(self.program)

    with pytest.raises(InputError, match=r"self\.program .* prepare"):
        Piped()
    assert [each.wait() for each in started] == [0, 0]


def test_a_batch_strategy_refuses_init():
    class Batch(BatchStrategy):
        def __init__(self):
            self.seen = []

    with pytest.raises(InputError, match="must not define __init__"):
        Batch()


CHANGES = {
    "list": (lambda: [1], lambda held: held.append(1)),
    "dict": (lambda: {1: 1}, lambda held: held.update({2: 2})),
    "set": (lambda: {1}, lambda held: held.add(2)),
    "Counter": (lambda: Counter("ab"), lambda held: held.update("a")),
    "defaultdict": (lambda: defaultdict(list), lambda held: held[1].append(1)),
    "OrderedDict": (lambda: OrderedDict(a=1, b=2), lambda held: held.move_to_end("a")),
    "deque": (lambda: deque([1], 3), lambda held: held.appendleft(2)),
    "array": (lambda: np.zeros(3), lambda held: held.__iadd__(1)),
    "heap": (lambda: [1], lambda held: heapq.heappush(held, 2)),
    "nested": (lambda: ({"a": [[1]]},), lambda held: held[0]["a"][0].append(1)),
}


@pytest.mark.parametrize("route", ["prepare", "class", "type"])
@pytest.mark.parametrize("kind", CHANGES)
def test_changing_what_is_shared_shows_the_fix(kind, route):
    make, change = CHANGES[kind]

    class Mine(Strategy):
        held = make()

        def prepare(self):
            if route == "prepare":
                self.held = make()

        def lay(self, view):
            change(type(self).held if route == "type" else self.held)
            return view.playable

    with pytest.raises(StrategyError, match="set it in `__init__`"):
        turns(Mine, games=2)


@pytest.mark.parametrize("kind", ["list", "array"])
def test_a_position_shows_the_fix_too(kind):
    make, change = CHANGES[kind]
    body = {"held": make(), "lay": lambda self, view: change(self.held)}
    with pytest.raises((TypeError, ValueError), match="set it in `__init__`"):
        uno_sim.Position(["R5 G3", 5], top="R3").choice_of(type("Mine", (Strategy,), body))


def test_a_position_notices_counting_in_the_class():
    class Mine(Strategy):
        count = 0

        def lay(self, view):
            Mine.count += 1
            return view.playable

    with pytest.raises(StrategyError, match=r"Mine\.count cannot change"):
        uno_sim.Position(["R5 G3", 5], top="R3").choice_of(Mine)


def test_a_cached_property_is_read_only_unless_each_seat_has_its_own():
    class Shares(Strategy):
        @cached_property
        def seen(self):
            return []

        def score(self, view, card):
            self.seen.append(view.turns)
            return self.seen == sorted(self.seen) and card.points

    class Remembers(Shares):
        unused = memory(0)

    with pytest.raises(StrategyError, match=r"Shares\.seen cannot change"):
        turns(Shares, games=2)
    body = {"unused": memory(0), "seen": cached_property(lambda self: [])}
    body["score"] = lambda self, views, cards: self.seen.append(0)
    with pytest.raises(StrategyError, match=r"InBatches\.seen cannot change"):
        turns(type("InBatches", (BatchStrategy,), body), games=2)
    by_points = type("ByPoints", (Strategy,), {"score": lambda self, view, card: card.points})
    assert turns(Remembers) == turns(by_points)


def test_counting_in_the_class_shows_the_fix():
    class Mine(HouseRule):
        count = 0

        def before_turn(self, table):
            Mine.count += 1

    with pytest.raises(StrategyError, match=r"Mine\.count cannot change"):
        turns("random", games=2, rules={"house_rules": [Mine]})


@pytest.mark.parametrize("kind", sorted(CHANGES.keys() - {"array"}))
def test_what_is_shared_reads_as_before_and_its_copies_can_change(kind):
    make, change = CHANGES[kind]
    held = type("Mine", (Declared,), {"held": make()})().held
    assert held == make()
    assert isinstance(held, type(make()))
    assert json.dumps(held, default=list) == json.dumps(make(), default=list)
    for copied in (copy.deepcopy(held), pickle.loads(pickle.dumps(held))):
        change(copied)
        assert copied != held == make()


def test_a_cache_works_and_the_class_can_be_edited_between_runs():
    class Mine(Strategy):
        sign = [1]  # noqa: RUF012

        def prepare(self):
            self.worth = cache(lambda points: self.sign[0] * points)

        def score(self, view, card):
            return self.worth(card.points)

    before = turns(Mine)
    Mine.sign[0] = -1
    assert before == turns("high_first") != turns(Mine)


def test_a_parameter_or_a_memory_is_no_method():
    class Plain(Strategy):
        def score(self, view, card):
            return card.points

    class Named(Plain):
        swap: float = 2.0
        jump_in = memory(False)
        name_colour = 3

        def __init__(self):
            self.lay = self.answer_draw = self.lay_drawn = 0

    assert turns(Named, rules="no_mercy") == turns(Plain, rules="no_mercy")
