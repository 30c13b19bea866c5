"""Defaults, variants, which value wins, overrides and warnings."""

import re
from importlib.resources import files
from pathlib import Path

import pytest
from experiment.typed import read, refusal, variants

from uno_sim.experiment.config.read import read_experiment
from uno_sim.rules.options import PRESETS, Traits

MANUAL = Path(__file__).parents[2] / "docs/reference/experiment-file.md"
EXAMPLES = re.findall(r"```yaml\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL)
SHIPPED = [
    file
    for file in files("uno_sim.shipped_experiments").iterdir()
    if file.name.endswith(".yaml") and b"\ngoal:" not in file.read_bytes()
]
FACTORS = """
    vary:
      stacking: [none, same]
      jump_ins:
        without: {jump_in: none, doubles: false}
        with: {jump_in: numbers, doubles: true}
    across:
      seats: [2, 4]
"""


def rule(experiment, key):
    return [getattr(variant.rules, key) for variant in variants(experiment)]


def trait(experiment, key):
    return [[getattr(p.traits, key) for p in v.players] for v in variants(experiment)]


def test_the_defaults(tmp_path):
    experiment = read(tmp_path, "players: [random, high_first, random, random]", name="mine.yml")
    [setting], [variant] = experiment.settings, variants(experiment)
    assert (experiment.name, experiment.seed, experiment.count) == ("mine", 0, 10_000)
    assert (experiment.seating, experiment.time_limit, setting.seats) == ("rotate", 60, 4)
    assert (experiment.keep_games, experiment.fun_figures) == (True, False)
    assert (variant.rules, variant.labels, experiment.warnings) == (PRESETS["baratov"], {}, ())
    assert [p.name for p in variant.players] == ["random", "high_first", "random_2", "random_3"]
    assert all(player.traits == Traits() for player in variant.players)


@pytest.mark.parametrize(("entrants", "seats"), [(2, 2), (3, 3), (6, 4)])
def test_a_tournament_seats_four_or_its_entrants(tmp_path, entrants, seats):
    experiment = read(tmp_path, f"entrants: {['random'] * entrants}")
    assert (experiment.tournament, experiment.settings[0].seats) == (True, seats)


def test_variants_are_every_combination_with_the_baseline_first(tmp_path):
    experiment = read(tmp_path, FACTORS)
    assert [tuple(variant.labels.values()) for variant in variants(experiment)] == [
        (seats, stacking, label)
        for seats in (2, 4)
        for stacking in ("none", "same")
        for label in ("without", "with")
    ]
    assert [setting.seats for setting in experiment.settings] == [2, 4]
    assert rule(experiment, "doubles") == [False, True] * 4


def test_a_factor_overrides_the_file_and_a_preset_supplies_only_the_rest(tmp_path):
    text = "rules: {decks: 3, stacking: up}\nvary: {decks: [1, 2], preset: [baratov, official]}"
    experiment = read(tmp_path, text)
    assert rule(experiment, "decks") == [1, 1, 2, 2]
    assert rule(experiment, "stacking") == ["up"] * 4
    assert rule(experiment, "target") == [300, 500] * 2


def test_a_players_own_trait_overrides_one_for_everybody_with_a_warning(tmp_path):
    text = """
        reflex: 0.9
        players: [{strategy: random, name: own, reflex: 0.1}, random, high_first]
        vary: {reflex: [1, 0.5]}
        across: {high_first.reflex: 0.3}
    """
    experiment = read(tmp_path, text)
    assert trait(experiment, "reflex") == [[0.1, 1, 0.3], [0.1, 0.5, 0.3]]
    assert "leaves out own" in experiment.warnings[0]


def test_slips_and_penalties_change_one_name_at_a_time(tmp_path):
    text = """
        rules: {penalties.talking: 1}
        slips: {talking: 0.1, hidden_hand: 0.2}
        players: [{strategy: random, name: me, slips: {talking: 0.3}}, random]
        vary: {me.slips.hidden_hand: [0, 0.5], penalties.hidden_hand: 6}
    """
    experiment = read(tmp_path, text)
    assert rule(experiment, "penalties")[0] == {"talking": 1, "hidden_hand": 6}
    own, other = trait(experiment, "slips")[1]
    assert own == {"talking": 0.3, "hidden_hand": 0.5}
    assert other == {"talking": 0.1, "hidden_hand": 0.2}
    assert rule(read(tmp_path, "rules: {penalties: {talking: 1}}"), "penalties") == [{"talking": 1}]


def test_a_key_follows_its_player_through_line_ups(tmp_path):
    text = """
        vary:
          players: [[random, hold_wilds], [high_first, hold_wilds, random]]
          random.challenge: 1
        rules: official
    """
    [setting] = read(tmp_path, text).settings
    challenges = [[p.params["challenge"] for p in variant.players] for variant in setting.variants]
    assert (setting.seats, challenges) == (3, [[1, 0], [0, 0, 1]])


@pytest.mark.parametrize(
    ("text", "overrides", "expected"),
    [
        ("games: 5", {"games": "1e3"}, (1000, False)),
        ("matches: 5", {"games": "7"}, (7, True)),
        ("games: 5", {"matches": "1,000"}, (1000, True)),
    ],
)
def test_an_override_of_the_count(tmp_path, text, overrides, expected):
    experiment = read(tmp_path, text, overrides)
    assert (experiment.count, experiment.matches) == expected


def test_an_override_replaces_the_files_value(tmp_path):
    given = {"Preset": "official", "rules.decks": "2", "bold.reflex": "50%", "seats": "5"}
    experiment = read(tmp_path, "rules: {decks: 4, target: 9}\nseats: 3", given)
    [variant] = variants(experiment)
    assert (variant.rules.decks, variant.rules.target, variant.rules.stacking) == (2, 9, "none")
    assert (trait(experiment, "reflex"), experiment.settings[0].seats) == ([[0.5, 1]], 5)


@pytest.mark.parametrize(
    ("overrides", "factor", "labels", "warned"),
    [
        ({"seats": "3"}, "seats", [3], True),
        ({"seats": "[2, 3]"}, "seats", [2, 3], True),
        ({"jump-ins": "With"}, "jump_ins", ["with"], True),
        ({"vary.stacking": "[any, up]"}, "stacking", ["any", "up"], True),
        ({"vary.decks": "[1, 4]"}, "decks", [1, 4], False),
    ],
)
def test_an_override_of_a_factor_keeps_its_column(tmp_path, overrides, factor, labels, warned):
    experiment = read(tmp_path, FACTORS, overrides)
    assert list({variant.labels[factor]: 1 for variant in variants(experiment)}) == labels
    assert any("override replaces" in warning for warning in experiment.warnings) == warned


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"doubles": "true"}, "vary.jump_ins sets this key.*--set jump_ins=without"),
        ({"jump_ins": "wiht"}, "Did you mean 'with'"),
        ({"decks": "[1, 4]"}, r"--set vary.decks=\["),
        ({"gams": "5"}, "Did you mean 'games'"),
        ({"dekcs": "5"}, "Did you mean 'decks'"),
        ({"games": "5", "matches": "5"}, "never both"),
        ({"seed": "x"}, "override: seed: this takes a number"),
    ],
)
def test_a_wrong_override_is_refused(tmp_path, overrides, message):
    assert re.search(message, refusal(tmp_path, FACTORS, overrides))


# A factor that cannot matter, and what makes it matter.
IDLE = [
    ("rules: official\nvary: {reflex: [1, 0.5]}", {"jump_in": "all"}),
    ("vary: {target: [100, 200]}", {"matches": 10}),
    ("vary: {scoring: [own_hand, winner_takes]}", {"matches": 10}),
    ("seats: 3\nvary: {two_player_reverse: [plain, skip]}", {"seats": "[3, 2]"}),
    ("vary: {uno_penalty: [2, 4]}", {"forget_uno": 0.1}),
    ("vary: {vigilance: [1, 0.5]}", {"bold.forget_uno": 0.1}),
    ("vigilance: 0\nvary: {forget_uno: [0, 0.5]}", {"vigilance": 1}),
    ("vary: {penalties.hidden_hand: [2, 4]}", {"slips.hidden_hand": 0.1}),
    ("vary: {bold.challenge: [0, 1]}", {"draw_four": "challenge"}),
    ("vary: {same: {a: {}, b: {decks: 1}}}", {"vary.same": "{a: {}, b: {decks: 2}}"}),
]


@pytest.mark.parametrize(("text", "remedy"), IDLE)
def test_a_factor_is_warned_of_only_where_it_cannot_matter(tmp_path, text, remedy):
    [warning] = read(tmp_path, text).warnings
    assert re.search(r"line \d: vary\..*can't matter", warning)
    assert not any("can't matter" in each for each in read(tmp_path, text, remedy).warnings)


def test_a_slip_that_these_rules_do_not_punish_is_warned_of(tmp_path):
    [warning] = read(tmp_path, "rules: official\nslips: {hidden_hand: 0.1}").warnings
    assert "costs nothing" in warning


@pytest.mark.parametrize("source", [*EXAMPLES, *(text for text, _ in IDLE), *SHIPPED], ids=str)
def test_the_resolved_file_reads_as_the_same_experiment(tmp_path, source):
    experiment = (
        read(tmp_path, source)
        if isinstance(source, str)
        else read_experiment(source, tournament=None)
    )
    again = read_experiment(experiment.resolved, tournament=None)
    assert (again.settings, again.resolved) == (experiment.settings, experiment.resolved)


def test_the_keys_for_figures_are_stored_only_where_given(tmp_path):
    keys = {"headline", "seconds", "precision", "goal"}
    assert not keys & read(tmp_path, "seconds: off").resolved.keys()
    text = "headline: bold.Win-Rate\nseconds: {turn: 3}\nprecision: {win_rate: 0.2%}"
    experiment = read(tmp_path, text, {"seconds.game": "30"})
    assert experiment.headline == ("bold.win_rate",)
    assert (experiment.seconds.turn, experiment.seconds.card_played) == (3, 1)
    assert experiment.seconds.game == 30
    assert (experiment.precision, experiment.count) == ({"win_rate": 0.002}, 100_000_000)
    assert read_experiment(experiment.resolved).resolved == experiment.resolved


def test_a_player_or_a_factor_may_have_the_name_of_a_newer_key(tmp_path):
    text = """
        players: [{strategy: random, name: goal}, random]
        vary:
          precision: {low: {decks: 1}, high: {decks: 2}}
    """
    experiment = read(tmp_path, text, {"goal.reflex": "0.5", "precision": "high"})
    assert (rule(experiment, "decks"), trait(experiment, "reflex")) == ([2], [[0.5, 1]])
