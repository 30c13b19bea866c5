import shutil

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from runner.helpers import EXPERIMENT, run

import uno_sim
from uno_sim.errors import InputError


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return uno_sim.load(run(tmp_path_factory.mktemp("results")).folder)


def test_simulate_gives_the_same_as_a_folder_and_writes_nothing(results, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    in_memory = uno_sim.simulate(**EXPERIMENT, jobs=1)
    pd.testing.assert_frame_equal(in_memory.effects, results.effects, check_exact=True)
    pd.testing.assert_frame_equal(in_memory.games, results.games)
    assert in_memory.folder is None
    assert list(tmp_path.iterdir()) == []


def test_game_rows_add_up_to_the_tables(results):
    games = results.games
    assert games.game.is_unique
    means = games.groupby(["seats", "stacking"], observed=True).turns.mean()
    assert means.tolist() == pytest.approx(results.summary.turns_mean.tolist())
    three = games[(games.seats == 3) & (games.stacking == "same")]
    winners = [getattr(row, f"player_{row.winner}") for row in three.itertuples()]
    assert winners.count("high_first") / 1500 == results.players.win_rate.iloc[-2]
    assert three.points_2.mean() == pytest.approx(results.seats.points_mean.iloc[-1])
    assert games[games.seats == 2].points_2.isna().all()


def test_the_games_folder_is_one_ordinary_parquet_data_set(results):
    plain = pd.read_parquet(results.folder / "games").sort_values("game")
    assert plain.turns.tolist() == results.games.sort_values("game").turns.tolist()
    assert list(plain) == list(results.games)


@pytest.mark.parametrize("older", [0, 1])
def test_chunks_with_only_nullable_columns_are_read_with_the_rest(results, tmp_path, older):
    folder = shutil.copytree(results.folder, tmp_path / "mixed")
    for path in sorted(folder.glob("games/*"))[older::2]:
        with pq.ParquetFile(path) as file:
            groups = list(map(file.read_row_group, range(file.num_row_groups)))
        schema = pa.schema(field.with_nullable(True) for field in groups[0].schema)
        assert schema != groups[0].schema
        with pq.ParquetWriter(path, schema) as writer:
            for group in groups:
                writer.write_table(group.cast(schema))
    pd.testing.assert_frame_equal(uno_sim.load(folder).games, results.games)
    mixed, plain = (pd.read_parquet(each / "games") for each in (folder, results.folder))
    pd.testing.assert_frame_equal(mixed, plain)


def test_games_are_read_by_column_and_variant_whole_or_in_pieces(results):
    asked = {"columns": ["game", "winner"], "variant": {"stacking": "same"}}
    some, pieces = results.read_games(**asked), list(results.iter_games(**asked))
    expected = results.games.loc[results.games.stacking == "same", ["game", "winner"]]
    pd.testing.assert_frame_equal(some, expected.reset_index(drop=True))
    assert len(pieces) > 2
    pd.testing.assert_frame_equal(pd.concat(pieces, ignore_index=True), some)
    assert "points_2" not in results.read_games(variant={"seats": 2})


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"columns": ["turn"]}, "no column 'turn'.*turns"),
        ({"variant": {"stacking": "any"}}, "No variant fits.*none"),
        ({"variant": "same"}, "mapping of labels"),
    ],
)
def test_a_wrong_column_or_variant_is_refused_at_once(results, asked, message):
    with pytest.raises(InputError, match=message):
        results.iter_games(**asked)


def test_contrast_and_measure_agree_with_the_effects(results):
    effects = results.effects[results.effects.seats == 3]
    contrast = results.contrast({"seats": 3, "stacking": "same"}, {"seats": 3, "stacking": "none"})
    both = contrast.merge(effects, on=["figure", "player", "seat"])
    assert len(both) == len(effects)
    assert both.low_x.tolist() == pytest.approx(both.low_y.tolist())
    own = results.measure(lambda games: 2 * games.turns).iloc[-1]
    assert own.difference_high == pytest.approx(2 * effects[effects.figure == "turns"].high.item())


def test_match_rows_and_unfinished_games(tmp_path):
    experiment = {"players": ["random"], "seats": 3, "matches": 30, "rules": {"max_turns": 30}}
    results = run(tmp_path, experiment)
    games, summary = results.games, results.summary.iloc[0]
    assert (len(games), games.match.nunique()) == (summary.games, 30)
    assert 0 < games.winner.isna().sum() == summary.unfinished
    assert (games.groupby("match").match_winner.nunique() == 1).all()


def test_a_factor_named_as_a_figure_leaves_the_figure_its_column():
    factor = {"without": {"jump_in": "none"}, "with": {"jump_in": "numbers"}}
    games = uno_sim.simulate(["random"], seats=4, games=40, vary={"jump_ins": factor}).games
    totals = games.groupby("jump_ins_label", observed=True).jump_ins.sum()
    assert totals["without"] == 0 < totals["with"]


def test_without_kept_games_the_tables_are_the_same(results, tmp_path):
    lean = run(tmp_path, EXPERIMENT | {"keep_games": False})
    pd.testing.assert_frame_equal(lean.effects, results.effects, check_exact=True)
    assert not (tmp_path / "games").exists()
    with pytest.raises(InputError, match="keep_games"):
        lean.read_games()
