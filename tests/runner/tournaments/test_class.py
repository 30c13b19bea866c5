"""A teacher's folder of thirty submissions, all with the same file and class names."""

import pandas as pd
import pytest
from click.testing import CliRunner
from workers.loading.submitted import Favours, submission, write

import uno_sim
from uno_sim.cli import cli

CHEAT = """
    from uno_sim import Card, Strategy

    class Mine(Strategy):
        def lay(self, view):
            return Card("wild +4")
"""
BROKEN = {
    "syntax": ({"utils.py": "def worth(:"}, "utils.py, line 1: SyntaxError"),
    "imports": ({"utils.py": "import absent_module"}, "No module named 'absent_module'"),
    "raises": ({"utils.py": "def worth(card):\n    return 1 / 0"}, "ZeroDivisionError"),
    "cheats": ({"mine.py": CHEAT}, "chose wild draw four in lay, which is not legal"),
    "empty": ({"mine.py": "import utils"}, "defines no strategy"),
}
SOUND = {f"student{number:02}": number % 4 for number in range(25)}
KEYS = {"games": 600, "seats": 3, "seed": 2}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    for name, colour in SOUND.items():
        submission(root / name, colour)
    for name, (files, _) in BROKEN.items():
        submission(root / name, 0)
        write(root / name, files)
    return root


def test_the_broken_are_listed_and_the_rest_rated_without_them(folder, tmp_path):
    flags = [f"--{key}={value}" for key, value in KEYS.items()]
    flags += ["--set", "on_error=disqualify", "--out", str(tmp_path), "--jobs=1", "--no-report"]
    ran = CliRunner().invoke(cli, ["tournament", str(folder), *flags])
    assert ran.exit_code == 0, ran.output
    results = uno_sim.load(tmp_path)

    reasons = dict(results.disqualified[["player", "reason"]].to_numpy())
    assert reasons.keys() == BROKEN.keys()
    for name, (_, reason) in BROKEN.items():
        assert reason in reasons[name]
        assert name in ran.stdout

    # Each played by its own utils.py, as these stand-ins do.
    twins = [{"strategy": Favours(colour=c), "name": name} for name, c in SOUND.items()]
    expected = uno_sim.tournament(twins, jobs=1, quiet=True, **KEYS).ratings
    pd.testing.assert_frame_equal(results.ratings, expected, check_dtype=False)
    timings = results.timings.set_index("player")
    assert set(timings.index) == SOUND.keys()
    assert (timings["microseconds"] > 0).all()


def test_by_default_every_one_that_fails_to_load_is_named_before_any_game(folder):
    with pytest.raises(uno_sim.InputError) as caught:
        uno_sim.tournament([folder], **KEYS)
    assert all(name in str(caught.value) for name in ("syntax", "imports", "empty"))


@pytest.mark.parametrize("entry", ["flat", "flat/*.py"])
def test_helpers_in_a_flat_folder_do_not_enter(tmp_path, entry):
    submission(tmp_path / "flat", 0)
    write(tmp_path / "flat", {"other.py": (tmp_path / "flat/mine.py").read_text()})
    results = uno_sim.tournament([str(tmp_path / entry)], games=4, jobs=1)
    assert set(results.ratings["player"]) == {"mine", "other"}
