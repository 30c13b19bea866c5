"""House rules in experiment files and from Python: how they are named, varied and stored."""

import json

import pytest

import uno_sim
from uno_sim import ATTACKS, HouseRule, InputError
from uno_sim.experiment.config.read import read_experiment
from uno_sim.rules.options import Rules
from uno_sim.runner.run import Run
from uno_sim.workers.pool import Workers

KIND = '''
from uno_sim import ATTACKS, HouseRule


class Kind(HouseRule):
    """No attack on a seat that holds many cards, and a 5 makes the seat before draw one."""

    limit: int = 7

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < self.limit

    def after_lay(self, table, card):
        if card.rank == 5:
            table.draw(-1, 1)
'''
QUICK = {
    "across": {"max_turns": [60]},
    "players": ["random"],
    "seats": 3,
    "games": 30,
    "jobs": 1,
    "quiet": True,
}


class Kind(HouseRule):
    limit: int = 7

    def allows(self, table, card):
        return card not in ATTACKS or table.hand_sizes[1] < self.limit

    def after_lay(self, table, card):
        if card.rank == 5:
            table.draw(-1, 1)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kind.py").write_text(KIND)
    return tmp_path


@pytest.fixture
def read(project):
    def read(text, **overrides):
        (project / "e.yaml").write_text(f"players: [random, high_first]\n{text}")
        return read_experiment(project / "e.yaml", overrides)

    return read


def listed(experiment):
    variants = [variant for setting in experiment.settings for variant in setting.variants]
    return [(*v.labels.values(), *map(repr, v.rules.house_rules)) for v in variants]


ON = "rules: {house_rules: [kind.py]}\n"
SEVEN, TEN = "kind(limit=7)", "kind(limit=10)"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (ON, [(SEVEN,)]),
        ("rules: {house rules: kind.py}", [(SEVEN,)]),
        ("rules: {house_rules: none}", [()]),
        ("rules: {house_rules: }", [()]),
        ("rules: {house_rules: [kind.py, kind.py]}", [(SEVEN, "kind_2(limit=7)")]),
        ("rules: {house_rules: [{rule: kind.py, params: {limit: 10}}]}", [(TEN,)]),
        ("rules: {house_rules: [{strategy: 'kind.py:Kind', name: k}]}", [("k(limit=7)",)]),
        (ON + "vary: {kind.limit: [7, 10]}", [(7, SEVEN), (10, TEN)]),
        (ON + "across: {Kind.params.limit: [7, 10]}", [(7, SEVEN), (10, TEN)]),
        ("vary: {house_rules: [[], [kind.py]]}", [("none",), ("kind", SEVEN)]),
        ("vary: {rules.house_rules: [none, kind.py]}", [("none",), ("kind", SEVEN)]),
        ("vary: {house_rules: {plain: [], soft: [kind.py]}}", [("plain",), ("soft", SEVEN)]),
        ("vary: {house_rules: {a: {}, b: {rule: kind.py}}}", [("a",), ("b", SEVEN)]),
        (
            "vary: {mood: {a: {}, b: {rules: {house_rules: [kind.py]}, kind.limit: 10}}}",
            [("a",), ("b", TEN)],
        ),
        (
            "vary: {house_rules: [[], [kind.py]], kind.limit: [7, 10]}",
            [("none", 7), ("none", 10), ("kind", 7, SEVEN), ("kind", 10, TEN)],
        ),
        (
            "rules: {house_rules: [{rule: kind.py, name: slips}]}\nvary: {slips.limit: [1]}",
            [(1, "slips(limit=1)")],
        ),
    ],
)
def test_a_file_means_this_and_so_does_its_manifest(read, text, expected):
    experiment = read(text)
    assert listed(experiment) == expected
    assert not experiment.warnings
    again = read_experiment(json.loads(json.dumps(experiment.resolved)))
    assert listed(again) == expected
    assert again.resolved == experiment.resolved


def test_overrides_reach_the_list_and_the_parameters(read):
    assert listed(read(ON, **{"kind.limit": "10"})) == [(TEN,)]
    assert listed(read(ON, house_rules="[]")) == [()]
    assert listed(read("", **{"house_rules": "kind.py", "kind.limit": 10})) == [(TEN,)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rules: {house_rules: [kind]}", "line 2.*no house rule 'kind'. Did you mean 'kind.py'"),
        ("rules: {house_rules: [gone.py]}", "gone.py"),
        ("rules: {house_rules: [[], [kind.py]]}", "put it under vary"),
        ("rules: {house_rules: [{rule: kind.py, limit: 3}]}", "parameters under params"),
        ("rules: {house_rules: [{name: k}]}", "an entry needs a rule"),
        ("rules: {house_rules: [3]}", "no house rule '3'"),
        (f"rules: {{house_rules: [{'kind.py,' * 17}]}}", "there can be 16 house rules, not 17"),
        (ON + "vary: {kind.limt: [1, 2]}", "kind has no parameter 'limt'. Did you mean 'limit'"),
        (ON + "vary: {kind.reflex: [1, 0]}", "kind has no parameter 'reflex'"),
        (ON + "vary: {kind.limit: [1, many]}", "line 3.*many"),
        (ON + "vary: {limit: [1, 2]}", "Did you mean 'kind.limit'"),
        (ON + "vary: {knd.limit: [1, 2]}", "no player or house rule 'knd'. Did you mean 'kind'"),
        ("vary: {players: [[kind.py, random]]}", "a house rule, and not a strategy"),
    ],
)
def test_a_mistake_is_named_once(read, text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(text)
    assert "mistakes" not in str(raised.value)


def test_a_key_that_fits_both_a_player_and_a_rule_is_refused():
    class Bot(uno_sim.Strategy):
        limit: int = 1

        def lay(self, view):
            return view.playable

    keys = {"rules": {"house_rules": ["kind.py"]}, "vary": {"kind.limit": [1, 2]}}
    with pytest.raises(InputError, match="both a player and a house rule"):
        read_experiment({"players": [{"strategy": Bot, "name": "kind"}, "random"], **keys})


def test_every_way_to_give_a_rule_plays_the_same_games(project):
    def turns(rules):
        return uno_sim.simulate(rules=rules, **QUICK).games["turns"].tolist()

    varied = uno_sim.simulate(rules={"house_rules": ["kind.py"]}, vary={"kind.limit": [3]}, **QUICK)
    expected = varied.games["turns"].tolist()
    assert turns(Rules(house_rules=[Kind(limit=3)])) == expected
    assert turns({"house_rules": Kind(limit=3)}) == expected
    assert turns({"house_rules": [{"rule": Kind, "params": {"limit": 3}}]}) == expected
    assert turns(varied.experiment.settings[0].variants[0].rules) == expected
    assert turns({"house_rules": [Kind]}) == turns({"house_rules": [project / "kind.py"]})
    assert expected != turns({"house_rules": [Kind]}) != turns({})


def test_a_folder_goes_on_after_a_move_and_not_after_an_edit(project):
    (first := project / "first").mkdir()
    (project / "kind.py").rename(first / "kind.py")
    (first / "e.yaml").write_text(
        f"players: [random]\nseats: 3\n{ON}vary: {{kind.limit: [5, 7], max_turns: [60]}}"
    )
    options = {"jobs": 1, "report": False, "quiet": True}
    uno_sim.run(first / "e.yaml", out=first / "out", games=12, **options)
    moved = first.rename(project / "moved")
    longer = uno_sim.run(moved / "e.yaml", out=moved / "out", games=30, **options)
    whole = uno_sim.run(moved / "out", out=project / "again", **options)
    assert longer.summary.equals(whole.summary)
    assert str(uno_sim.load(moved / "out").replay(5))

    (moved / "kind.py").write_text(KIND.replace("== 5", "== 6"))
    with pytest.raises(InputError, match="source or data of the house rule kind has changed"):
        uno_sim.run(moved / "e.yaml", out=moved / "out", games=60, **options)


def test_workers_play_the_same_games_with_a_rule_from_a_file_and_one_from_python():
    keys = QUICK | {"rules": {"house_rules": ["kind.py", Kind(limit=4)]}, "games": 60}
    here = uno_sim.simulate(**keys)
    with Workers(1, isolated=True) as workers:
        there = Run(here.experiment, workers, quiet=True).execute()[0]
    assert there.summary.equals(here.summary)


def test_a_run_says_where_a_house_rule_never_acted(project):
    (project / "kind.py").write_text(KIND.partition("\n    def after_lay")[0])

    def said(*limits, **how):
        keys = {"players": ["random"], "seats": 3, "games": 12, "name": f"from{limits[0]}"}
        keys |= {"rules": {"house_rules": ["kind.py"]}, "vary": {"kind.limit": list(limits)}}
        results = uno_sim.run(keys, jobs=1, quiet=True, **how)
        assert repr(uno_sim.load(results.folder)) == repr(results)
        return " ".join(repr(results).split())

    assert "never acted" not in said(6, 7, report=False)
    assert "kind never acted with kind.limit = 99, so it" in said(7, 99, report=False)
    assert "The house rule kind never acted, so it changed no game." in said(98, 99)
    assert "kind never acted" in (project / "results/from98/report.html").read_text("utf-8")


@pytest.mark.filterwarnings("error")
def test_a_folder_of_the_first_version_goes_on_if_no_correction_changed_its_games(project):
    rules = {"house_rules": ["kind.py"], "max_turns": 60}
    how = {"jobs": 1, "quiet": True, "report": False, "out": project / "old"}
    uno_sim.run({"players": ["random"], "seats": 3, "games": 12, "rules": rules}, **how)
    manifest = json.loads((file := project / "old/manifest.json").read_bytes())
    manifest["versions"]["uno_sim"] = "0.1.0"
    file.write_text(json.dumps(manifest))
    assert uno_sim.load(project / "old").replay(0).same
    assert uno_sim.run(project / "old", games=24, **how).summary.games.tolist() == [24]
