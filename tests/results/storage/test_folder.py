import json
import re
from pathlib import Path

import pandas as pd
import pytest
from runner.helpers import EXPERIMENT, files_in, run, tables_in, write_strategy

import uno_sim
from uno_sim import engine
from uno_sim.errors import InputError, RunError
from uno_sim.experiment.naming import safe_folder_name
from uno_sim.runner import run as runner


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def played(monkeypatch):
    """The chunks that this process plays."""
    chunks, play_chunk = [], runner.play_chunk
    monkeypatch.setattr(runner, "play_chunk", lambda *a: chunks.append(a[-1]) or play_chunk(*a))
    return chunks


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    return run(tmp_path_factory.mktemp("unbroken"))


def test_a_folder_loads_as_it_was_returned(unbroken):
    loaded = uno_sim.load(unbroken.folder)
    assert loaded.complete
    assert loaded.manifest == unbroken.manifest
    assert loaded.frames().keys() == unbroken.frames().keys()
    for name, table in unbroken.frames().items():
        pd.testing.assert_frame_equal(getattr(loaded, name), table, check_exact=True)


def test_two_workers_write_the_same_bytes_as_one(unbroken, tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "_HEAD_START_SECONDS", 0)
    run(tmp_path / "two", jobs=2)
    assert tables_in(tmp_path / "two") == tables_in(unbroken.folder)
    for path in (unbroken.folder / "games").iterdir():
        assert (tmp_path / "two/games" / path.name).read_bytes() == path.read_bytes()


def test_raising_the_count_plays_only_what_is_new(unbroken, tmp_path, played):
    small = run(tmp_path / "out", games=700).games
    before = files_in(tmp_path, "out/games/*")
    played.clear()
    grown = run(tmp_path / "out")
    assert sum(len(chunk.blocks) for chunk in played) == (750 - 350) + (500 - 234)
    assert before.items() <= files_in(tmp_path, "out/games/*").items()
    assert tables_in(grown.folder) == tables_in(unbroken.folder)
    pd.testing.assert_frame_equal(grown.games, unbroken.games)
    kept = grown.games[grown.games.game.isin(small.game)].reset_index(drop=True)
    pd.testing.assert_frame_equal(kept, small)


def test_a_long_run_says_what_it_will_take(tmp_path, capsys):
    out = run(tmp_path / "out", games=75_000).folder
    said = re.search(
        r"Playing 300,000 games, which need about ([\d.]+) MB", capsys.readouterr().err
    )
    taken = sum(path.stat().st_size for path in files_in(out))
    assert float(said[1]) * 1e6 == pytest.approx(taken, rel=0.3)


def test_a_finished_run_plays_nothing_again(tmp_path, played):
    run(tmp_path / "out")
    (tmp_path / "out/summary.csv").unlink()
    played.clear()
    assert len(run(tmp_path / "out").summary) == len(pd.read_csv("out/summary.csv")) == 4
    assert played == []


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


DAMAGE = {
    "flipped": flip_a_bit,
    "cut": lambda path: path.write_bytes(path.read_bytes()[:50]),
    "gone": Path.unlink,
    "swapped": lambda path: path.write_bytes(max(path.parent.iterdir()).read_bytes()),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("part", ["games", "chunks"])
def test_a_damaged_chunk_is_played_again(unbroken, tmp_path, played, part, damage):
    run(tmp_path / "out")
    DAMAGE[damage](min((tmp_path / "out" / part).iterdir()))
    played.clear()
    mended = run(tmp_path / "out")
    assert len(played) == 1
    assert tables_in(mended.folder) == tables_in(unbroken.folder)
    pd.testing.assert_frame_equal(mended.games, unbroken.games)


@pytest.mark.parametrize(
    ("part", "damage"), [("games", "cut"), ("games", "flipped"), ("chunks", "gone")]
)
def test_damaged_games_are_never_read_as_if_whole(tmp_path, part, damage):
    run(tmp_path / "out")
    DAMAGE[damage](min((tmp_path / "out" / part).iterdir()))
    with pytest.raises(RunError, match="Run the experiment again"):
        uno_sim.load("out").read_games()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 4}, "seed was 3 and is now 4"),
        ({"games": 10}, "count was 1,500 and is now smaller"),
        ({"rules": {"decks": 2}}, "decks was 1 and is now 2"),
        ({"vary": {"stacking": ["same", "none"]}}, "vary.stacking"),
        ({"players": ["random"]}, r"players were \[high_first, random\] and are now \[random\]"),
        ({"games": None, "matches": 1500}, "matches"),
    ],
)
def test_another_experiment_is_refused_with_the_difference(unbroken, change, named):
    before = files_in(unbroken.folder)
    with pytest.raises(InputError, match=named):
        run(unbroken.folder, EXPERIMENT | change)
    assert files_in(unbroken.folder) == before


def test_a_change_at_the_end_of_a_long_line_up_is_named(tmp_path):
    def players(last):
        return {
            "players": [{"strategy": "random", "name": n} for n in ("a" * 70, last)],
            "games": 2,
        }

    run(tmp_path / "out", players("ann"))
    with pytest.raises(InputError, match=r"have lost \[ann\] and gained \[bob\]"):
        run(tmp_path / "out", players("bob"))


def test_another_engine_version_is_refused(unbroken, monkeypatch):
    monkeypatch.setattr(engine, "ENGINE_VERSION", engine.ENGINE_VERSION + 1)
    with pytest.raises(InputError, match="engine version"):
        run(unbroken.folder)


def test_an_edited_import_of_a_strategy_is_another_experiment(tmp_path):
    (tmp_path / "utils.py").write_text("LIMIT = 1\n")
    mine = write_strategy(tmp_path / "mine.py", "pass", top="import utils")
    experiment = {"players": [mine, "random"], "games": 10}
    run("out", experiment)
    (tmp_path / "utils.py").write_text("LIMIT = 2\n")
    with pytest.raises(InputError, match="source or data of mine has changed"):
        run("out", experiment)


def test_the_default_is_the_matching_or_first_free_folder(capsys):
    folders = [run(None, seed=seed, games=6).folder.name for seed in (1, 2, 3, 2, 1)]
    assert folders == ["small", "small-2", "small-3", "small-2", "small"]
    assert "holds another experiment (seed was 1 and is now 2)" in capsys.readouterr().err
    Path("small.yaml").write_text(json.dumps(EXPERIMENT))
    assert uno_sim.load("small.yaml").folder.name == "small-3"
    Path("small.yaml").write_text(json.dumps(EXPERIMENT | {"seed": 9}))
    with pytest.raises(InputError, match="seed was 1 and is now 9"):
        uno_sim.load("small.yaml")


def test_overwrite_removes_only_what_was_written(tmp_path):
    out = run(tmp_path / "out", games=30, report=True).folder
    theirs = [out / "notes.txt", out / "games/mine.csv", out / "plots/mine.png"]
    for path in theirs:
        path.write_text("mine")
    run(out, {"players": ["random"], "seats": 2, "games": 10, "keep_games": False}, overwrite=True)
    assert sorted([*out.glob("games/*"), *out.glob("plots/*")]) == theirs[1:]
    assert not (out / "report.html").exists()
    assert all(path.read_text() == "mine" for path in theirs)
    assert uno_sim.load(out).summary.games.tolist() == [10]


def test_somebody_elses_files_are_never_replaced(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        run(tmp_path)
    with pytest.raises(InputError, match="not written by uno-sim"):
        run(tmp_path, overwrite=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("name", ["../up", "/etc/x", "..", "a\\b", "C:x", "nul", "я" * 300, "."])
def test_a_name_is_one_step_of_a_path(name, tmp_path):
    folder = tmp_path / safe_folder_name(name)
    folder.mkdir()
    assert folder.resolve().parent == tmp_path.resolve()
    assert not set(folder.name) & set("\\:")


def test_awkward_text_is_safe_in_a_spreadsheet_and_loads_exactly(tmp_path):
    names = ["=1+1", "'=2", "007", "NA", '@a,"b"', "true"]
    labels = ["none", "NA", "007", "-x", "1e3", "nan", "Ёж"]
    experiment = {
        "games": 12,
        "players": [{"strategy": "random", "name": name} for name in names],
        "vary": {"+kind": {label: {"hand_size": 2 + i} for i, label in enumerate(labels)}},
        "across": {"doubles": [False, True], "reflex": [0, 0.5]},
    }
    results, loaded = run("out", experiment), uno_sim.load("out")
    for name, table in results.frames().items():
        pd.testing.assert_frame_equal(getattr(loaded, name), table, check_exact=True)
    assert loaded.players.player.unique().tolist() == names
    assert loaded.summary["+kind"].unique().tolist() == labels
    assert loaded.games["+kind"].unique().tolist() == labels
    sheet = pd.read_csv("out/players.csv", dtype=str, keep_default_na=False)
    assert not any(text[0] in "=+-@" for text in [*sheet, *sheet["'+kind"], *sheet.player])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:100], "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "Upgrade uno-sim"),
        (lambda text: text.replace('"levels"', '"other"'), "damaged"),
    ],
)
def test_a_manifest_that_cannot_be_read_is_explained(edit, message):
    manifest = run("out", games=6).folder / "manifest.json"
    manifest.write_text(edit(manifest.read_text()))
    with pytest.raises(InputError, match=message):
        uno_sim.load("out")


def test_loading_runs_no_strategy(tmp_path):
    mark = tmp_path / "imported"
    mine = write_strategy(tmp_path / "mine.py", "pass")
    run("out", {"players": [mine, "random"], "games": 10})
    write_strategy(tmp_path / "mine.py", "pass", top=f"open({str(mark)!r}, 'w').close()")
    loaded = uno_sim.load("out")
    assert len(loaded.games) == 10
    assert "mine" in repr(loaded)
    assert not mark.exists()


@pytest.mark.parametrize("stored", [False, True])
def test_every_table_can_be_edited_without_changing_the_results(stored):
    keys = {"players": ["high_first", "random"], "games": 8, "seconds": True, "seats": 4}
    keys["rules"] = {"partners": True}
    results = uno_sim.load(run("out", keys).folder) if stored else uno_sim.simulate(**keys, jobs=1)
    before = results.read_games().copy()
    tables = [results.games, results.read_games(columns=["turns"]), *results.iter_games()]
    tables += [results.events(0), results.seat_facts(before, turn=2), results.measure("turns")]
    for table in (*tables, results.contrast({}, {}), *results.frames().values()):
        for column in range(table.shape[1]) if len(table) else ():
            table.iloc[0, column] = table.iloc[-1, column]
    pd.testing.assert_frame_equal(results.read_games(), before)


@pytest.mark.parametrize("wanted", [5e-324, 1e-300, 1e-9])
def test_a_precision_that_no_run_could_reach_is_reported_as_missed(wanted):
    results = run("out", games=40, precision={"turns": wanted, "win_rate": wanted})
    assert not uno_sim.load("out").precision.met.any()
    assert results.precision.query("figure == 'turns'").games_needed.isna().all()
    assert "precision" in repr(results)


@pytest.mark.parametrize("minutes", [1e308, 1e-300])
def test_a_length_that_no_game_could_be_scaled_to_is_refused(minutes):
    with pytest.raises(InputError, match=r"scale_to_minutes: .* out of range"):
        run("out", seconds={"scale_to_minutes": minutes})
