"""What a folder goes on after: later versions of uno-sim, a move, and other limits."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from runner.helpers import EXPERIMENT, files_in, run, tables_in, write_strategy

import uno_sim
from uno_sim.errors import InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.experiment.resolved import entries_in
from uno_sim.files import write_files
from uno_sim.results.storage.identity import differences, still_disqualified
from uno_sim.results.storage.manifest import (
    as_json,
    commit_of_checkout,
    new_manifest,
    write_manifest,
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def manifest_of(**keys):
    return new_manifest(read_experiment(EXPERIMENT | keys, tournament=None), {})


def from_before(manifest, key):
    """The manifest as a version would have written it that did not know this key."""
    old = as_json(manifest)
    experiment = old["experiment"]
    entries = list(entries_in(experiment))
    places = [experiment, experiment["rules"], *entries, *(each["params"] for each in entries)]
    assert any(key in place for place in places)
    for place in places:
        place.pop(key, None)
    return old


@pytest.mark.parametrize(
    ("key", "used"),
    [
        ("sets", {"rules": {"sets": True}}),
        ("vigilance", {"vigilance": 0.5}),
        ("fun_figures", {"fun_figures": True}),
        (
            "challenge",
            {"players": [{"strategy": "high_first", "params": {"challenge": 1}}, "random"]},
        ),
    ],
)
@pytest.mark.parametrize("vary", [EXPERIMENT["vary"], {"preset": ["official", "baratov"]}])
def test_a_key_that_came_later_counts_only_once_it_is_used(key, used, vary):
    old = from_before(manifest_of(vary=vary), key)
    assert differences(old, manifest_of(vary=vary)) == []
    assert key in differences(old, manifest_of(vary=vary, **used))[0]


def test_a_subclass_may_inherit_a_parameter_that_came_later():
    Path("mine.py").write_text(
        "from uno_sim.strategies.high_first import HighFirst\nclass Mine(HighFirst): pass\n"
    )
    new = manifest_of(players=["mine.py"])
    assert differences(from_before(new, "challenge"), new) == []


def test_a_key_that_a_varied_preset_supplied_is_not_taken_for_a_new_one():
    vary = {"preset": ["official", "baratov"]}
    (found,) = differences(manifest_of(vary=vary), manifest_of(vary=vary, rules={"doubles": True}))
    assert found == "rules.doubles was not set and is now true"


def test_a_trait_that_followed_a_factor_is_not_taken_for_a_new_one():
    vary, own = {"reflex": [1, 0.5]}, [{"strategy": "high_first", "reflex": 1}, "random"]
    assert differences(manifest_of(vary=vary), manifest_of(vary=vary, players=own))


def test_the_order_of_factors_and_labels_counts_and_that_of_rule_keys_does_not():
    a, b = {"few": {"hand_size": 3}}, {"many": {"hand_size": 9}}
    assert differences(manifest_of(vary={"x": a | b}), manifest_of(vary={"x": b | a}))
    a, b = {"decks": [1, 2]}, {"doubles": [True, False]}
    assert differences(manifest_of(vary=a | b), manifest_of(vary=b | a))
    old = manifest_of()
    old["experiment"]["rules"] = dict(reversed(old["experiment"]["rules"].items()))
    assert differences(old, manifest_of()) == []


def test_another_description_or_time_limit_goes_on_and_rewrites_no_table():
    out = run(Path("out"), games=30).folder
    write_files(out, {"report.html": b"with the old description"})
    before = files_in(out, "*.csv") | files_in(out, "chunks/*")
    results = run(out, games=30, description="Another.", time_limit=5)
    assert files_in(out, "*.csv") | files_in(out, "chunks/*") == before
    assert results.manifest["experiment"]["description"] == "Another."
    assert not (out / "report.html").exists()


@pytest.mark.parametrize(
    ("limit", "out"), [(0.5, ["slow", "wrong"]), (1, ["slow", "wrong"]), (2, [])]
)
def test_only_a_higher_limit_lets_in_an_entrant_that_was_too_slow(limit, out):
    old = manifest_of(time_limit=1)
    old["disqualified"] = {"slow": "If it is only slow, raise `time_limit`.", "wrong": "It raised."}
    assert list(still_disqualified(old, manifest_of(time_limit=limit))) == out
    del old["disqualified"]["slow"]
    assert list(still_disqualified(old, manifest_of(time_limit=limit))) == ["wrong"]


def test_an_entrant_that_was_too_slow_to_load_is_let_in_by_a_higher_limit():
    def tournament(limit):
        keys = {"entrants": ["random", "high_first", "slow.py"], "on_error": "disqualify"}
        return new_manifest(read_experiment(keys | {"time_limit": limit}, tournament=True), {})

    Path("slow.py").write_text("raise RuntimeError('If it is only slow, raise `time_limit`.')")
    old = tournament(1)
    write_strategy(Path("slow.py"), "pass")
    assert differences(old, tournament(2)) == []
    assert differences(old, tournament(1))


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Two players' files have one name, and differ."""
    project = tmp_path_factory.mktemp("project")
    write_strategy(project / "ann/bot.py", "pass")
    write_strategy(project / "ben/bot.py", "return min(view.playable)")
    keys = {"players": ["ann/bot.py", "ben/bot.py"], "games": 10}
    (project / "e.yaml").write_text(json.dumps(keys))
    run(project / "results/e", project / "e.yaml")
    return project


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def files_of(folder):
    (variant,) = uno_sim.load(folder).experiment.settings[0].variants
    return [Path(player.source.reference.rpartition(":")[0]) for player in variant.players]


def test_a_moved_project_uses_its_own_files_and_goes_on(copy):
    assert files_of(copy / "results/e") == [copy / "ann/bot.py", copy / "ben/bot.py"]
    assert uno_sim.load(copy / "e.yaml").replay(3).same
    chunks = files_in(copy, "results/e/chunks/*")
    assert len(run(copy / "results/e", copy / "e.yaml", games=20).games) == 20
    assert chunks.items() < files_in(copy, "results/e/chunks/*").items()


def test_results_that_move_alone_keep_the_files_that_stayed(original, copy):
    write_strategy(copy / "ann/bot.py", "return max(view.playable)")  # another project's
    assert files_of(copy / "results/e")[0] == original / "ann/bot.py"


def test_files_that_change_places_are_another_experiment(copy):
    swapped = {"name": "e", "players": [copy / "ben/bot.py", copy / "ann/bot.py"], "games": 10}
    with pytest.raises(InputError, match="source or data of bot has changed"):
        run(copy / "results/e", swapped)


@pytest.mark.parametrize("keep_games", [True, False])
def test_games_that_no_longer_come_out_the_same_are_not_added_to(keep_games):
    """The hashes cannot see a file that a strategy reads unannounced."""
    choice = Path("choice.txt").absolute()
    body = f"return sorted(view.playable)[int(open({str(choice)!r}).read())]"
    keys = {"players": [write_strategy(Path("mine.py"), body), "random"], "keep_games": keep_games}
    choice.write_text("0")
    out = run(Path("out"), keys, games=10).folder
    before, tables = files_in(out), tables_in(out)
    choice.write_text("-1")
    with pytest.raises(InputError, match="come out differently when they are played again"):
        run(out, keys, games=20)
    assert (files_in(out), tables_in(out)) == (before, tables)


def test_the_manifest_names_the_commit_of_a_checkout(tmp_path):
    if not shutil.which("git"):
        pytest.skip("needs git")

    def git(*words):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(["git", *who, *words], text=True).strip()

    Path("uno_sim").mkdir()
    for file in ("pyproject.toml", "uno_sim/parse.py"):
        Path(file).touch()
    assert commit_of_checkout(tmp_path) is None
    git("init", "-q")
    assert commit_of_checkout(tmp_path) is None
    git("add", ".")
    git("commit", "-qm", "Start")
    Path("my_study.yaml").touch()
    assert commit_of_checkout(tmp_path) == git("rev-parse", "HEAD")
    Path("uno_sim/parse.py").write_text("# edited")
    assert commit_of_checkout(tmp_path) == git("rev-parse", "HEAD") + "-dirty"


def test_another_name_goes_on_only_in_a_folder_that_is_given():
    assert run(None, name="a-2", games=6).folder == Path("results/a-2")
    assert run(None, name="a", games=12).folder == Path("results/a")
    chunks = files_in(Path("results/a/chunks"))
    assert run("results/a", name="b", games=12).manifest["plan"]["name"] == "b"
    assert files_in(Path("results/a/chunks")) == chunks


def test_a_disqualified_class_whose_hash_says_nothing_is_not_kept_out_for_good():
    class Mended(uno_sim.Strategy):
        def score(self, view, card):
            return card.points

    keys = {"entrants": ["random", "high_first", Mended], "on_error": "disqualify"}
    experiment = read_experiment(keys, tournament=True)
    old = new_manifest(experiment, {"Mended": "It raised."}) | {"format": 1}
    old["hashes"]["Mended"] = ["as format 1 hashed it"]
    write_manifest(Path("out"), old)
    with pytest.raises(InputError, match="Mended was disqualified, and may have been edited"):
        run("out", keys)
