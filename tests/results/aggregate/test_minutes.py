"""`seconds` turns a game's counts into minutes."""

import pytest
from results.aggregate import made_up
from results.aggregate.test_tables import clustered_mean

import uno_sim
from uno_sim.errors import InputError
from uno_sim.rules.metrics import Seconds

SECONDS = {"turn": 4.25, "card_played": 1 / 3, "card_drawn": 1.5, "game": 61}
FILE = {
    "players": ["random"],
    "games": 600,
    "across": {"seats": [2, 3]},
    "vary": {"jump_in": ["none", "all"], "decks": [1, 2, 3]},
}


def minutes(rows):
    return (4.25 * rows.turns + rows.cards_played / 3 + 1.5 * rows.cards_drawn + 61) / 60


def run(folder, **keys):
    return uno_sim.run(FILE | keys, out=folder, jobs=1, quiet=True, report=False)


def test_minutes_are_each_count_times_its_seconds():
    tables, rows = made_up.run(made_up.experiment(matches=True, seconds=Seconds(**SECONDS)))
    rows["minutes"] = minutes(rows)
    matches = rows.groupby(["block", "match"], as_index=False).minutes.sum()
    for name, own in {"minutes": rows, "minutes_per_match": matches}.items():
        ours = [tables.summary[f"{name}_{part}"][0] for part in ("mean", "low", "high", "sd")]
        assert ours == pytest.approx([*clustered_mean(own, own.minutes), own.minutes.std()])


def test_scaling_gives_one_table_the_stated_length_and_the_rest_follow(tmp_path):
    plain = run(tmp_path, seconds=SECONDS)
    assert list(plain.games.minutes) == pytest.approx(list(minutes(plain.games)))
    run(tmp_path, seconds=SECONDS | {"scale_to_minutes": 12, "scale_at": {"seats": "3"}})
    scaled = uno_sim.load(tmp_path)
    factor = 12 / plain.summary.query("seats == 3").minutes_mean.iloc[0]
    assert scaled.manifest["minutes_scale"] == pytest.approx(factor)

    def in_minutes(results):
        pair = ({"seats": 2, "jump_in": "all", "decks": decks} for decks in (2, 3))
        tables = results.effects, results.main_effects, results.contrast(*pair)
        parts = [each.query("figure == 'minutes'").loc[:, "baseline":"se"] for each in tables]
        parts += [results.summary.filter(like="minutes"), results.measure("minutes")[["high"]]]
        return [value for part in parts for value in part.to_numpy().ravel()]

    assert in_minutes(scaled) == pytest.approx([factor * each for each in in_minutes(plain)])
    with pytest.raises(InputError, match=r"seconds\.turn was 4\.25"):
        run(tmp_path, seconds=SECONDS | {"turn": 3})


def test_factors_named_like_new_columns_keep_their_labels(tmp_path):
    across = {"level": {"a": {"hand_size": 5}, "b": {"hand_size": 6}}, "seats": [2]}
    vary = {"minutes": {"slow": {"jump_in": "none"}, "fast": {"jump_in": "all"}}, "decks": [1, 2]}
    run(tmp_path, seconds=True, across=across, vary=vary)
    results = uno_sim.load(tmp_path)
    assert list(results.main_effects)[:4] == ["level_label", "seats", "factor", "level"]
    assert 'level "a"' in repr(results)
    by_label = results.games.groupby("minutes_label", observed=True).minutes.mean().to_dict()
    expected = results.summary.groupby("minutes").minutes_mean.mean().to_dict()
    assert by_label == pytest.approx(expected)
