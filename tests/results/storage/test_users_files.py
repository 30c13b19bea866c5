"""A command replaces or removes only a file that it recorded writing, and that is unchanged."""

import shutil
from pathlib import Path

import pytest
from runner.helpers import run

import uno_sim
import uno_sim.envs
from uno_sim.errors import InputError
from uno_sim.files import RECORD, remove_files, write_files

TWO = {"players": ["high_first", "random"], "games": 60}
DESIGN = TWO | {"games": 2000, "goal": {"minimise": "turns"}, "vary": {"hand_size": [7, 5]}}
QUICK = {"jobs": 1, "quiet": True, "report": False}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name[0] != ".")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def edit(*files):
    """What they then hold."""
    for file in files:
        file.write_bytes(file.read_bytes() + b"\n# my note on " + file.name.encode())
    return {file.read_bytes() for file in files}


def games_in(folder):
    return uno_sim.load(folder).summary.games.sum()


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    return run(tmp_path_factory.mktemp("reported"), TWO, report=True).folder


@pytest.fixture
def folder(reported, tmp_path):
    return shutil.copytree(reported, tmp_path / "copy")


def test_only_what_was_written_and_is_unchanged_is_replaced_or_removed(tmp_path, capsys):
    write_files(tmp_path, {"a.txt": b"1", "b.txt": b"1", "in/c.txt": b"1"})
    for name in ("b.txt", "b.kept.txt", "d.txt", "e.txt"):
        (tmp_path / name).write_bytes(name.encode())
    write_files(tmp_path, {"a.txt": b"2", "b.txt": b"2", "d.txt": b"2"})
    assert "2 files" in capsys.readouterr().err
    (tmp_path / "a.txt").write_bytes(b"edited")
    remove_files(tmp_path, ["*", "in/*"])
    assert "kept as a.kept.txt" in capsys.readouterr().err
    assert contents(tmp_path) == {
        "a.kept.txt": b"edited",
        "b.kept.txt": b"b.kept.txt",
        "b.kept-2.txt": b"b.txt",
        "d.kept.txt": b"d.txt",
        "e.txt": b"e.txt",
    }


def test_a_write_that_is_cut_short_leaves_every_file_known(tmp_path):
    write_files(tmp_path, {"a": b"1", "b": b"1"})
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="file"):
        write_files(tmp_path, {"a": b"2", "file/c": b"2", "b": b"2"})
    write_files(tmp_path, {"a": b"3", "b": b"3"})
    assert contents(tmp_path) == {"a": b"3", "b": b"3", "file": b""}


@pytest.mark.parametrize("has_record", [True, False])
@pytest.mark.parametrize("options", [{"games": 120}, {"overwrite": True, "seed": 1}])
def test_a_run_keeps_every_edit_and_leaves_nothing_stale(folder, options, has_record):
    if not has_record:  # as in a folder of an earlier release
        (folder / RECORD).unlink()
    copy = Path(shutil.copy(folder / "plots/players.svg", folder / "plots/figure_1.svg"))
    names = ["report.html", "plots/players.svg", "summary.csv"]
    edits = edit(copy, next(folder.glob("games/*")), *(folder / name for name in names))
    run(folder, TWO, **options)
    assert edits <= set(contents(folder).values())
    assert copy.exists()
    assert not any((folder / name).exists() for name in ("report.html", "plots/seats.png"))
    assert not (folder / "players.kept.csv").exists()
    assert len(uno_sim.load(folder).games) == options.get("games", 60)


def test_a_report_never_moves_files_in_a_folder_of_the_users(folder, tmp_path):
    results, paper = uno_sim.load(folder), tmp_path / "paper"
    uno_sim.write_report(results, paper)
    edit(paper / "plots/players.svg")
    before = contents(paper)
    with pytest.raises(InputError, match=r"players\.svg is not as uno-sim wrote it"):
        uno_sim.write_report(results, paper)
    assert contents(paper) == before
    edits = edit(folder / "report.html")
    uno_sim.write_report(results)
    assert {(folder / "report.kept.html").read_bytes()} == edits


def test_a_design_keeps_added_games_and_an_edited_winner(tmp_path):
    best = uno_sim.design(DESIGN, out=tmp_path, **QUICK).file
    run(tmp_path, tmp_path, games=5000)
    edits = edit(best)
    assert uno_sim.design(DESIGN, out=tmp_path, **QUICK).results.summary.games.sum() == 10_000
    assert {(tmp_path / "best.kept.yaml").read_bytes()} == edits


def test_a_search_without_a_record_sets_aside_only_what_differs(tmp_path):
    uno_sim.design(DESIGN, out=tmp_path, **QUICK)
    (tmp_path / RECORD).unlink()  # as in a folder of an earlier release
    uno_sim.design(DESIGN, out=tmp_path, overwrite=True, **QUICK)
    assert not list(tmp_path.glob("*kept*"))


def test_a_design_sets_another_run_aside_whole(tmp_path):
    uno_sim.design(DESIGN, out=tmp_path, **QUICK)
    run(tmp_path, TWO, overwrite=True)
    uno_sim.design(DESIGN, out=tmp_path, **QUICK)
    assert len(uno_sim.load(tmp_path / "kept").games) == games_in(tmp_path / "kept") == 60


def test_a_comparison_keeps_games_that_were_added_after_its_verdict(tmp_path):
    pair, keys = ("heuristic", "random"), {"games": 20_000, "out": tmp_path, **QUICK}
    assert uno_sim.compare(*pair, **keys).games < 20_000
    run(tmp_path, tmp_path, games=20_000)
    assert uno_sim.compare(*pair, **keys).games == games_in(tmp_path) == 20_000


def test_an_export_overwrites_only_an_unchanged_export(tmp_path):
    (file := tmp_path / "rows.npy").write_bytes(b"mine")
    for games in (2, 4):
        uno_sim.envs.export_decisions(TWO, file, overwrite=True, games=games)
    assert contents(tmp_path).keys() == {"rows.npy", "rows.kept.npy"}
    assert contents(tmp_path)["rows.kept.npy"] == b"mine"
