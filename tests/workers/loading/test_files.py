import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from workers.loading.submitted import WITH_DATA, favours, submission, turns_of, utils_for, write

import uno_sim
from uno_sim.workers.loading.find import find, instance_of

TWO = """
    from uno_sim import Strategy

    class Base(Strategy):
        def score(self, view, card):
            return 1.0 * (card.colour == self.colour)

    class Red(Base):
        colour = 0

    class Blue(Base):
        colour = 3
"""


def test_the_colours_play_different_games():
    assert len({tuple(favours(colour)) for colour in range(4)}) == 4


@pytest.mark.parametrize(
    ("imports", "files"),
    [
        ("from utils import worth", {"utils.py": utils_for(2)}),
        ("from .utils import worth", {"utils.py": utils_for(2)}),
        ("from lib.cards import worth", {"lib/cards.py": utils_for(2)}),
        ("import lib.cards as c; worth = c.worth", {"lib/cards.py": utils_for(2)}),
        (
            "from lib import worth",
            {"lib/__init__.py": "from .cards import worth", "lib/cards.py": utils_for(2)},
        ),
        (
            "def worth(card):\n    import utils\n    return utils.worth(card)",
            {"utils.py": "from deeper import worth", "deeper.py": utils_for(2)},
        ),
        (
            "import random; random.seed\nfrom utils import worth",
            {"utils.py": utils_for(2), "random.py": "raise SystemExit"},
        ),
    ],
)
def test_a_file_has_its_own_imports(tmp_path, imports, files):
    source = f"from uno_sim import Strategy\n{imports}\nclass A(Strategy):\n"
    source += "    def score(self, view, card):\n        return worth(card)\n"
    assert turns_of(write(tmp_path, {"my bot-1.2.py": source, **files})) == favours(2)
    assert not {"utils", "lib", "deeper"} & sys.modules.keys()


def test_a_name_picks_one_of_several(tmp_path):
    file = write(tmp_path, {"two.py": TWO})
    assert turns_of(f"{file}:Blue") == favours(3)
    assert find(f"{file}:Red").name == "Red"
    with pytest.raises(uno_sim.InputError, match=r"defines 2 strategies \(Red, Blue\)"):
        find(file)
    with pytest.raises(uno_sim.InputError, match="Did you mean 'Blue'"):
        find(f"{file}:Blu")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.py": "x = 1\ndef ("}, r"a\.py, line 2: SyntaxError"),
        ({"a.py": "import b", "b.py": "\n1 / 0"}, r"b\.py, line 2: ZeroDivisionError"),
        ({"a.py": "import absent_module"}, r"a\.py, line 1: ModuleNotFoundError"),
        ({"a.py": "raise SystemExit(3)"}, r"a\.py, line 1: SystemExit"),
        ({"a.py": "x\0=\0"}, "Save it as UTF-8"),
        ({"a.py": "x = 1"}, "defines no strategy"),
        ({"a.py": "import uno_sim\nclass A(uno_sim.Strategy): pass"}, "neither `score` nor `lay`"),
        ({"a.py": WITH_DATA}, r"can't read .*colour\.txt"),
        ({"a.py": WITH_DATA.replace('txt",)', 'txt")', 1)}, "must be a tuple"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, files, message):
    with pytest.raises(uno_sim.InputError, match=message):
        find(write(tmp_path, files))


@pytest.mark.parametrize("compiled", [False, True])
def test_an_edit_of_the_same_size_and_time_takes_effect(tmp_path, compiled):
    file = submission(tmp_path, 0, compiled)
    before = (tmp_path / "utils.py").stat()
    assert turns_of(file) == favours(0)
    submission(tmp_path, 1, compiled)
    os.utime(tmp_path / "utils.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert turns_of(file) == favours(1)


def test_compiled_code_outlives_the_module_that_it_came_from(tmp_path):
    """A comment makes another module of the same code, which a new process takes from the cache."""
    file = submission(tmp_path, 0, compiled=True)
    script = f"import uno_sim; uno_sim.simulate([{file!r}], seats=3, games=3, jobs=1)"
    subprocess.run([sys.executable, "-c", script], check=True)
    write(tmp_path, {"utils.py": f"{utils_for(0)}# edited\n"})
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert "Compiling Mine" not in ran.stderr


@pytest.mark.parametrize("edited", ["utils.py", "colour.txt"])
def test_after_an_edit_old_results_are_not_returned(tmp_path, monkeypatch, edited):
    def edit(colour):
        if edited == "utils.py":
            return submission(tmp_path, colour)
        return write(tmp_path, {"mine.py": WITH_DATA, "colour.txt": str(colour)})

    monkeypatch.chdir(tmp_path)
    for colour, folder in ((0, "edits"), (1, "edits-2"), (0, "edits")):
        experiment = {"name": "edits", "players": [edit(colour)], "seats": 3, "games": 30}
        results = uno_sim.run(experiment, jobs=2, report=False, quiet=True)
        assert results.folder.name == folder
        assert results.games["turns"].tolist() == favours(colour)


def test_a_run_keeps_to_the_files_as_they_were_at_its_start(tmp_path):
    source = find(write(tmp_path, {"mine.py": WITH_DATA, "colour.txt": "2"}))
    write(tmp_path, {"colour.txt": "3"})
    assert turns_of(source) == favours(2)


def test_the_same_source_in_two_folders_reads_its_own_data(tmp_path):
    files = [write(tmp_path / c, {"mine.py": WITH_DATA, "colour.txt": c}) for c in "12"]
    assert [source.load()().favourite for source in list(map(find, files))] == [1, 2]


def test_a_process_without_the_files_can_load_them(tmp_path):
    source = "import utils\n" + WITH_DATA.replace("\n    ", "\n")
    files = {"mine.py": source, "utils.py": utils_for(0), "colour.txt": "3"}
    packed = pickle.dumps(find(write(tmp_path / "gone", files)))
    shutil.rmtree(tmp_path / "gone")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).load()().favourite)"
    ran = subprocess.run([sys.executable, "-c", script], input=packed, capture_output=True)
    assert ran.stdout.strip() == b"3", ran.stderr


def test_a_fingerprint_ignores_the_folder_and_line_endings(tmp_path):
    here, there = submission(tmp_path / "a", 0), submission(tmp_path / "b", 0)
    (tmp_path / "b/utils.py").write_bytes(utils_for(0).replace("\n", "\r\n").encode())
    assert find(here).fingerprint == find(there).fingerprint


def test_a_class_from_a_file_still_stands_for_that_file(tmp_path):
    source = find(submission(tmp_path, 1))
    assert find(source.load()()).reference == source.reference


@pytest.mark.parametrize("content", [b"", b" \r\n", b"\xef\xbb\xbf", b"\xff\xfe\r\0\n\0"])
def test_an_empty_file_is_called_empty(tmp_path, content):
    (tmp_path / "bot.py").write_bytes(content)
    with pytest.raises(uno_sim.InputError, match=r"bot\.py is empty"):
        find(tmp_path / "bot.py")


def test_threads_may_load_one_file_at_once(tmp_path):
    source = "import time, utils\ntime.sleep(0.01)\n" + WITH_DATA.replace("\n    ", "\n")
    file = write(tmp_path, {"mine.py": source, "utils.py": utils_for(0), "colour.txt": "3"})
    stdout = sys.stdout
    with ThreadPoolExecutor(8) as threads:
        made = list(threads.map(instance_of, [file] * 24))
    assert {each.favourite for each in made} == {3}
    assert sys.stdout is stdout


def test_a_subclass_of_a_built_in_keeps_its_data(tmp_path):
    source = "from uno_sim.strategies.learned import Learned\nclass Sub(Learned): pass"
    sub = pickle.loads(pickle.dumps(find(write(tmp_path, {"sub.py": source})))).load()
    ours, theirs = find("learned").load().policies()[0], sub.policies()[0]
    assert ours.keys() == theirs.keys()
    assert all((ours[name] == theirs[name]).all() for name in ours)


def test_data_lies_beside_the_base_class_that_declares_it(tmp_path):
    files = {"bot.py": "from lib.base import Mine\nclass Bot(Mine): pass", "lib/base.py": WITH_DATA}
    source = find(write(tmp_path / "bot", files | {"lib/colour.txt": "2"}))
    shutil.rmtree(tmp_path / "bot")
    assert source.create({}).favourite == 2
