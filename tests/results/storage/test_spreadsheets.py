"""A folder's tables after a spreadsheet has had them, and folders on awkward file systems."""

import codecs
import csv
import errno
import io
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest
from runner.helpers import files_in, run

import uno_sim
from uno_sim.errors import InputError, RunError
from uno_sim.files import checksum
from uno_sim.results.storage.manifest import write_manifest
from uno_sim.results.storage.table_files import to_csv

RELEASED = Path(__file__).parents[2] / "formats/1/project/results"
TOURNAMENT = {
    "entrants": ["random", "high_first", "hold_wilds"],
    "seats": 2,
    "games": 60,
    "vary": {"doubles": [True, False], "decks": [1, 2]},
}


def on_rows(change):
    def edit(text):
        header, *rows = text.splitlines(keepends=True)
        return "".join([header, *change(rows)])

    return edit


def respelt(text):
    rows = csv.reader(io.StringIO(text.replace("True", "TRUE").replace("False", "FALSE")))
    csv.writer(saved := io.StringIO(), lineterminator="\r\n").writerows(rows)
    return "\ufeff" + saved.getvalue()


HARMFUL = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "sorted": on_rows(reversed),
    "first row deleted": on_rows(lambda rows: rows[1:]),
    "last row deleted": on_rows(lambda rows: rows[:-1]),
    "row repeated": on_rows(lambda rows: [rows[0], *rows]),
    "translated": lambda text: text.replace("True", "WAHR").replace("False", "FALSCH"),
}


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return run(tmp_path_factory.mktemp("written"), TOURNAMENT).folder


@pytest.fixture(params=["today", "varied", "matches", "tournament"])
def original(request):
    return (
        request.getfixturevalue("written") if request.param == "today" else RELEASED / request.param
    )


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def edit(file, change):
    """Whether that changed it."""
    before = file.read_bytes()
    file.write_bytes(change(before.decode()).encode())
    return file.read_bytes() != before


def assert_opens_as(folder, original):
    found, expected = uno_sim.load(folder), uno_sim.load(original)
    for file in original.glob("*.csv"):
        ours, theirs = (getattr(each, file.stem) for each in (found, expected))
        assert list(ours) == list(theirs)
        if len(ours) or len(theirs):
            pd.testing.assert_frame_equal(ours, theirs)


def test_the_exact_sums_replace_whatever_was_saved(folder, original):
    for file, change in zip(sorted(folder.glob("*.csv")), [*HARMFUL.values()] * 3, strict=False):
        edit(file, lambda text, change=change: change(text) if text.count("\n") > 1 else "")
    (folder / "players.csv").unlink()
    assert_opens_as(folder, original)


def test_without_the_sums_a_table_that_is_only_respelt_is_read(folder, original):
    shutil.rmtree(folder / "chunks")
    assert_opens_as(folder, original)
    for file in folder.glob("*.csv"):
        edit(file, respelt)
    assert_opens_as(folder, original)


@pytest.mark.parametrize("change", HARMFUL)
def test_without_the_sums_any_other_change_is_refused(folder, original, change):
    min(folder.glob("chunks/*")).unlink()
    tables = [file for file in folder.glob("*.csv") if file.stem not in ("timings", "disqualified")]
    if original.parent == RELEASED:  # format 1 has no checksums, so only its variants are checked
        tables = [folder / "summary.csv"]
    for file in (each for each in tables if each.read_text().count("\n") > 1):
        if edit(file, HARMFUL[change]):
            with pytest.raises(InputError, match=rf"Cannot read .*{file.name}"):
                uno_sim.load(folder)
            shutil.copy(original / file.name, file)


def test_without_the_sums_a_changed_number_is_refused(written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "copy", ignore=lambda *_: ["chunks"])
    assert edit(folder / "players.csv", lambda text: text.replace("0.4", "0.9", 1))
    with pytest.raises(InputError, match="changed since it was written"):
        uno_sim.load(folder)


def test_running_again_writes_only_the_tables_that_were_changed(written, tmp_path):
    folder = shutil.copytree(written, tmp_path / "copy")
    edit(folder / "ratings.csv", respelt)
    before = files_in(folder, "*.csv")
    run(folder, TOURNAMENT)
    changed = {file.name for file, _ in files_in(folder, "*.csv").items() - before.items()}
    assert changed == {"ratings.csv", "ratings.kept.csv"}
    assert (folder / "ratings.csv").read_bytes() == (written / "ratings.csv").read_bytes()


@pytest.mark.parametrize("options", [{}, {"games": 120}, {"overwrite": True}])
def test_a_table_that_is_open_in_excel_is_named(written, tmp_path, monkeypatch, options):
    """Windows refuses to remove or replace such a file."""
    folder = shutil.copytree(written, tmp_path / "copy")
    edit(held := folder / "ratings.csv", respelt)

    def refusing(function):
        def refuse(*paths, **keywords):
            if held in map(Path, paths):
                raise PermissionError(errno.EACCES, "Access is denied", paths[0], None, *paths[1:])
            function(*paths, **keywords)

        return refuse

    with monkeypatch.context() as patched:
        patched.setattr(os, "unlink", refusing(os.unlink))
        patched.setattr(os, "replace", refusing(os.replace))
        with pytest.raises(RunError, match=r"ratings\.csv: .* open in another program, close it"):
            run(folder, TOURNAMENT, **options)
    assert run(folder, TOURNAMENT, games=options.get("games", 60)).complete


def test_a_file_system_without_locks_gets_a_warning(tmp_path, monkeypatch, capsys):
    def flock(*_):
        raise OSError(errno.ENOLCK, os.strerror(errno.ENOLCK))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
    for games in (6, 12):
        assert run(tmp_path / "out", games=games).complete
        assert capsys.readouterr().err.count("on a file system without locks") == 1


def test_values_that_are_equal_keep_their_own_spellings():
    table = pd.DataFrame(
        {
            "label": [1, True, 1.0],
            "change": [0.0, -0.0, float("nan")],
            "seat": pd.array([None, 2, 2], "Int64"),
            "player": ["=a", None, "=a"],
        }
    )
    assert to_csv(table) == b"label,change,seat,player\n1,0.0,,'=a\nTrue,-0.0,2,\n1.0,,2,'=a\n"


def test_only_a_table_that_is_not_ascii_has_a_byte_order_mark(tmp_path):
    players = [{"strategy": "random", "name": "Маша"}, "high_first"]
    results = run(tmp_path, {"players": players, "games": 6})
    marked = {f.stem for f in tmp_path.glob("*.csv") if f.read_bytes().startswith(codecs.BOM_UTF8)}
    assert marked == {"players", "skill"}
    shutil.rmtree(tmp_path / "chunks")
    pd.testing.assert_frame_equal(uno_sim.load(tmp_path).players, results.players)

    # The checksums of the releases are of tables without one.
    unmarked = (tmp_path / "players.csv").read_bytes().removeprefix(codecs.BOM_UTF8)
    results.manifest["checksums"]["players"] = checksum(unmarked)
    write_manifest(tmp_path, results.manifest)
    pd.testing.assert_frame_equal(uno_sim.load(tmp_path).players, results.players)
