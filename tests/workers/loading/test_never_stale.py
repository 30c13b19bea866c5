"""No class, instance or module of a user's serves a second run, or a second submission."""

import functools
import sys
from enum import Enum
from types import SimpleNamespace

import pytest
from workers.loading.submitted import favours, turns_of, utils_for, write

import uno_sim
from uno_sim import Position, Strategy
from uno_sim.jit.hashing import hash_of_code
from uno_sim.optimise.training import checkpoints
from uno_sim.workers.loading import objects
from uno_sim.workers.loading.find import find
from uno_sim.workers.loading.source import is_same_code
from uno_sim.workers.modules import is_installed

UNDECLARED = """
    from pathlib import Path
    from uno_sim import Strategy

    def read():
        return int((Path(__file__).parent / "colour.txt").read_text())

    AT_THE_TOP = read()

    class Mine(Strategy):
        def prepare(self):
            self.in_prepare = read()

        def score(self, view, card):
            return card.colour == AT_THE_TOP == self.in_prepare
"""
IMPORTING = """
import importlib, os, sys
from uno_sim import Strategy
LIB = os.path.join(os.path.dirname(__file__), "lib")
{top}
class Mine(Strategy):
    def score(self, view, card):
        {inside}
        return helpers.worth(card)
"""
ROUTES = {
    "insert": ("sys.path.insert(0, LIB); import helpers", ""),
    "append": ("sys.path.append(LIB); import helpers", ""),
    "guarded": ("if LIB not in sys.path: sys.path.append(LIB)\nimport helpers", ""),
    "by name": ("sys.path.insert(0, LIB); helpers = importlib.import_module('helpers')", ""),
    "package by name": ("helpers = importlib.import_module('lib.helpers')", ""),
    "in play": ("sys.path.insert(0, LIB)", "import helpers"),
    "all in play": ("", "LIB in sys.path or sys.path.insert(0, LIB); import helpers"),
    "through another": ("sys.path.insert(0, LIB); import front as helpers", ""),
}


@pytest.fixture(autouse=True)
def own_folder_and_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def on_a_worker(player):
    keys = {"players": [player], "seats": 3, "games": 30}
    results = uno_sim.run(keys, out="out", overwrite=True, jobs=1, quiet=True, report=False)
    return results.games.turns.tolist()


@pytest.mark.parametrize("play", [turns_of, on_a_worker])
def test_a_file_that_is_not_declared_is_read_again(tmp_path, play):
    for colour in (0, 1):
        file = write(tmp_path, {"mine.py": UNDECLARED, "colour.txt": str(colour)})
        assert play(file) == favours(colour)


def test_a_worker_imports_a_module_on_the_path_again(tmp_path):
    sys.path.append(str(tmp_path / "common"))

    class Mine(Strategy):
        def score(self, view, card):
            import common_helpers

            return common_helpers.worth(card)

    for colour in (0, 1):
        write(tmp_path, {"common/common_helpers.py": utils_for(colour) + "#" * colour})
        assert on_a_worker(Mine) == favours(colour)


def test_a_worker_forgets_a_method_that_was_deleted():
    class Mine(Strategy):
        def score(self, view, card):
            return card.colour == 1

        def lay(self, view):
            return view.playable

    assert on_a_worker(Mine) != favours(1)
    del Mine.lay
    assert on_a_worker(Mine) == favours(1)


def test_cached_helpers_reach_a_worker():
    @functools.cache
    def is_favourite(colour):
        return colour == 2 or (colour > 2 and not is_favourite(colour - 1) and colour < 0)

    class Mine(Strategy):
        @functools.cached_property
        def weight(self):
            return 2

        @functools.lru_cache(maxsize=8)  # noqa: B019
        def worth(self, colour):
            return self.weight * is_favourite(colour)

        def score(self, view, card):
            return self.worth(int(card.colour))

    assert on_a_worker(Mine) == favours(2)


def test_a_position_prepares_a_class_again(tmp_path):
    class Mine(Strategy):
        def prepare(self):
            self.favourite = int((tmp_path / "colour.txt").read_text())

        def score(self, view, card):
            return card.colour == self.favourite

    position = Position(["R5 G3 B9", 5], top="R3")
    for colour in (0, 2):
        write(tmp_path, {"colour.txt": str(colour)})
        assert position.choice_of(Mine).colour == colour


@pytest.mark.parametrize("held", [lambda colour: colour, lambda colour: [colour]])
def test_a_position_sees_an_edit_to_a_class(held):
    class Mine(Strategy):
        wanted: object = None

        def score(self, view, card):
            return self.wanted in (card.colour, [card.colour])

    position, games = Position(["R5 G3 B9", 5], top="R3"), []
    for colour in (0, 2):
        Mine.wanted = held(colour)
        assert position.choice_of(Mine).colour == colour
        games.append([repr(position.roll_out(each, games=40, seed=1)) for each in (Mine, Mine())])
    assert games[0][0] == games[0][1] != games[1][0] == games[1][1]


@pytest.mark.parametrize("command", ["run", "train"])
def test_a_folder_with_a_shorter_fingerprint_goes_on(monkeypatch, capsys, command):
    helper = functools.partial(max, 0)

    class Mine(Strategy):
        def score(self, view, card):
            return helper(card.points)

    options = {"out": "out", "jobs": 1, "quiet": True, "report": False}
    play = functools.partial(uno_sim.run, {"players": [Mine, "random"]}, **options)
    if command == "train":
        play = functools.partial(uno_sim.train, against=Mine, **options)
    assert "+" in find(Mine).fingerprint
    with monkeypatch.context() as patch:
        whole = objects.code_hash
        patch.setattr(objects, "code_hash", lambda cls: whole(cls).partition("+")[0])
        play(games=10)
    longer = play(games=20)
    assert len(longer.games) == 20 if command == "run" else "on 10 of" in capsys.readouterr().err


@pytest.mark.parametrize("route", ROUTES)
def test_two_submissions_never_share_a_module(tmp_path, route):
    def submit(name, colour):
        files = {"bot.py": IMPORTING.format(top=ROUTES[route][0], inside=ROUTES[route][1])}
        files |= {"lib/helpers.py": utils_for(colour), "lib/front.py": "from helpers import *"}
        return write(tmp_path / name, files)

    ann, bob = find(submit("ann", 0)), find(submit("bob", 1))
    assert (turns_of(ann), turns_of(bob)) == (favours(0), favours(1))
    assert (on_a_worker(ann), on_a_worker(bob)) == (favours(0), favours(1))
    assert turns_of(submit("ann", 2)) == favours(2)
    assert "helpers" not in sys.modules


@pytest.mark.parametrize("route", [*sorted(ROUTES.keys() - {"all in play"}), "already on the path"])
def test_an_edit_to_a_module_on_the_path_is_an_edit_to_the_file(tmp_path, route):
    top, inside = ROUTES.get(route, ("import helpers", ""))
    if route not in ROUTES:
        sys.path.append(str(tmp_path / "lib"))

    def fingerprint(colour):
        files = {"bot.py": IMPORTING.format(top=top, inside=inside)}
        files |= {"lib/helpers.py": utils_for(colour), "lib/front.py": "from helpers import *"}
        return find(write(tmp_path, files)).fingerprint

    first, edited, undone = map(fingerprint, (0, 1, 0))
    sys.modules.pop("helpers", None)
    assert first == undone
    assert not is_same_code([first], [edited])


def test_a_trainings_further_files_may_have_shorter_fingerprints(tmp_path, monkeypatch):
    bot = IMPORTING.format(top=ROUTES["insert"][0], inside="")
    write(tmp_path, {"bot.py": bot, "lib/helpers.py": utils_for(0)})
    rivals = {"a.yaml": "random", "b.yaml": "bot.py"}
    write(tmp_path, {name: f"players: [learned, {each}]" for name, each in rivals.items()})
    options = {"games": 10, "out": "out", "jobs": 1, "quiet": True, "report": False}
    uno_sim.train(list(rivals), **options)
    stored = checkpoints.TrainingFolder.decode

    def shortened(self, content):
        manifest, progress = stored(self, content)
        hashes = manifest["experiment"]["further files"][0][1]
        hashes["bot"] = [hashes["bot"][0].partition("+")[0]]
        return manifest, progress

    with monkeypatch.context() as patch:
        patch.setattr(checkpoints.TrainingFolder, "decode", shortened)
        uno_sim.train(list(rivals), **options)
    write(tmp_path, {"lib/helpers.py": utils_for(1)})
    with pytest.raises(uno_sim.InputError, match="holds another training"):
        uno_sim.train(list(rivals), **options)


HELPERS = {
    "alias": "a, b = (lambda: 1), (lambda: 2)\nHELPER = a, b, (a, b)[VALUE]",
    "instance": "class Helper:\n  def worth(self): return VALUE\nHELPER = Helper()",
    "state": "class Helper: pass\nHELPER = Helper(); HELPER.worth = VALUE",
    "method": "class Helper:\n  def worth(self): return VALUE\nHELPER = Helper().worth",
    "partial": "HELPER = functools.partial(lambda x: VALUE, 0)",
    "cache": "HELPER = functools.cache(lambda: VALUE)",
    "namespace": "HELPER = SimpleNamespace(worth=lambda: VALUE)",
    "enum": "class Mood(Enum):\n  CALM = 1\n  def worth(self): return VALUE\nHELPER = Mood.CALM",
    "attribute": "def HELPER(): pass\nHELPER.worth = VALUE",
}


@pytest.mark.parametrize("kind", HELPERS)
def test_the_hashes_see_what_lies_behind_a_name(kind):
    def hashes(value):
        scope = {"__name__": "a_cell", "functools": functools, "Strategy": Strategy}
        scope |= {"SimpleNamespace": SimpleNamespace, "Enum": Enum}
        source = "\nclass Mine(Strategy):\n  def score(self, view, card): return HELPER"
        exec(HELPERS[kind].replace("VALUE", value) + source, scope)
        return find(scope["Mine"]).fingerprint, hash_of_code(scope["Mine"].score)

    first, edited = hashes("0"), hashes("1")
    assert first == hashes("0")
    assert not set(first) & set(edited)
    assert not is_same_code([first[0]], [edited[0]])
    assert is_same_code([first[0].partition("+")[0]], [first[0]])


def test_a_package_is_a_library_wherever_pip_has_put_it(tmp_path):
    record = "tables/__init__.py,,\nsolo.py,,\n"
    write(tmp_path, {"tables-1.0.dist-info/RECORD": record})
    assert is_installed("tables", str(tmp_path / "tables/core/read.py"))
    assert is_installed("solo", str(tmp_path / "solo.py"))
    assert is_installed("other", str(tmp_path / "overlay/site-packages/other.py"))
    assert not is_installed("mine", str(tmp_path / "mine.py"))
