"""Decks, handicaps and the tables that the rules refuse, in experiment files."""

import json
import re

import pytest
from experiment.typed import read, refusal, variants

import uno_sim
from uno_sim import Strategy
from uno_sim.experiment.config.read import read_experiment
from uno_sim.rules.options import OPTIONS, TRAITS

OWN = """
    rules:
      edition: shuffle_hands
      cards:
        draw_two: {copies: 3}
        7: {swap: true}
        Draw-Three: {points: 30, draw: 3}
        color_roulette: {copies: 2}
    vary:
      cards.draw_three.copies: [0, 1, 2]
"""


def copies(experiment, name):
    decks = (variant.rules.deck for variant in variants(experiment))
    return [sum(each.copies for each in deck.types if each.name == name) for deck in decks]


def test_a_field_of_a_rank_is_varied_and_the_rest_stay(tmp_path):
    experiment = read(tmp_path, OWN, {"cards.draw_two.points": "25"})
    assert [variant.rules.deck.size for variant in variants(experiment)] == [118, 122, 126]
    cards = variants(experiment)[2].rules.cards
    assert cards["draw_three"] == {"copies": 2, "draw": 3, "points": 30}
    assert cards["draw_two"] == {"copies": 3, "points": 25}
    assert (experiment.vary, experiment.warnings) == (("cards.draw_three.copies",), ())
    again = read_experiment(json.loads(json.dumps(experiment.resolved)))
    assert again.settings == experiment.settings


@pytest.mark.parametrize(
    "factor",
    [
        "cards.skip.copies: [2, 4]",
        "cards.skip: [{}, {copies: 4}]",
        "cards: [{}, {skip: {copies: 4}}]",
        "cards: {usual: {}, more: {skip: {copies: 4}}}",
        "cards.skip: {usual: {}, more: {copies: 4}}",
        "skips: {usual: {}, more: {cards.skip.copies: 4}}",
        "skips: {usual: {}, more: {rules: {cards: {skip: {copies: 4}}}}}",
    ],
)
def test_the_ways_to_vary_a_deck(tmp_path, factor):
    experiment = read(tmp_path, f"vary:\n  {factor}")
    assert copies(experiment, "skip") == [2, 4]
    assert read_experiment(experiment.resolved).settings == experiment.settings


def test_a_whole_rank_replaces_its_fields(tmp_path):
    text = "rules:\n  cards.skip.copies: 4"
    assert copies(read(tmp_path, text, {"cards.skip": "{points: 5}"}), "skip") == [2]


def test_a_handicap_is_varied_for_one_player_or_for_all(tmp_path):
    experiment = read(tmp_path, "extra_cards: 1\nvary:\n  bold.extra_cards: [0, -2]")
    extra = [[player.traits.extra_cards for player in v.players] for v in variants(experiment)]
    assert extra == [[0, 1], [-2, 1]]


NO_NUMBERS = ", ".join(f"{number}: {{copies: 0}}" for number in range(10))
MANY_KINDS = ", ".join(f"own{letter}{n}: {{copies: 1}}" for letter in "abc" for n in range(6))
REFUSED = {
    "seats: 4\nrules:\n  play_on: true\n  partners: true": "line 4: .*cannot go with play_on",
    "rules:\n  partners: true": "line 2: rules.partners: .*4, 6, 8 or 10 seats, not 2",
    "rules: {partners: on}\nacross:\n  seats:\n  - 4\n  - 5": "line 5: across.seats: .*not 5",
    "rules:\n  mercy: 7": "line 2: rules.mercy: .*hand of 7",
    "rules: no_mercy\nvary:\n  hand_size: [7, 25]": "line 3: vary.hand_size: a mercy of 25",
    "rules: no_mercy\nplayers:\n- random\n- strategy: random\n  extra_cards: 18": (
        "line 5: players.extra_cards: a mercy of 25"
    ),
    "vary:\n  decks: [1, 2]\n  bold.extra_cards: [0, -6]": (
        "line 3: .*at least 2. This is in the variant with decks: 1, bold.extra_cards: -6.$"
    ),
    "seats: 10\nextra_cards: 3": "line 2: extra_cards: .*can't be dealt from 108",
    "entrants: [random, random, {strategy: random, extra_cards: 78}]": "line 1: .*can't be dealt",
    f"rules:\n  cards: {{{NO_NUMBERS}}}\n  opening: number": "line 3: .*no card .* may open",
    f"rules:\n  cards: {{{MANY_KINDS}}}": "line 2: rules.cards: .*126 kinds",
    "rules:\n  cards:\n    1: {points: 2}\n    wild:\n      copies: 256": "line 5: .*256 copies",
    "rules:\n  decks: 8\nvary:\n  cards.1.copies: [2, 31, 32]": "line 4: .*256 copies",
    "rules:\n  cards: {1: {copies: 250}, 2: {copies: 250}}": "line 2: .*2,092 cards",
    "rules:\n  cards:\n    1: {points: 2}\n    mine: {draw: 3}": (
        "line 4: rules.cards.mine: a rank of your own needs `copies`"
    ),
    "rules:\n  cards:\n    mine: {copies: 1, draw: 3, skip: 1}": "line 3: .*at most one of",
    "rules:\n  cards:\n    mine: {copies: 1, wild: true, shed: true}": "line 3: .*cannot shed",
    "rules:\n  cards:\n    skip: {draw: 1}": "line 3: .*takes only copies, points",
    "rules:\n  cards:\n    mine:\n      copys: 1": "line 4: .*Did you mean 'copies'",
    "rules:\n  cards:\n    mine:\n      copies: few": (
        "line 4: rules.cards.mine.copies: this takes a number"
    ),
    "vary:\n  cards:\n    skip: {copies: [1, 2]}": "line 3: .*write cards.skip.copies",
    "vary:\n  cards.skip: [{}]\n  cards.skip.points: [1]": "line 3: .*also set by",
}


@pytest.mark.parametrize(("text", "wanted"), REFUSED.items(), ids=range(len(REFUSED)))
def test_what_cannot_be_played_is_refused_once_with_its_line(tmp_path, text, wanted):
    assert re.match(wanted, refusal(tmp_path, text))


@pytest.mark.parametrize(
    ("idle", "fix"),
    [
        ("vary: {deflect_with: [both, skip]}", "deflect: any"),
        ("vary: {jump_in_stack: [replace, add]}", "jump_in: all"),
        ("vary: {knock_out_points: [250, 0]}", "mercy: 20"),
        ("seats: 4\nvary: {open_hands: [none, partner]}", "partners: true"),
        ("seats: 4\nvary: {two_player_reverse: [plain, skip]}", "play_on: true"),
        ("vary: {stack_must_match: [false, true]}", "deflect: any"),
        ("vary: {cards.blank.points: [40, 0]}", "edition: swap_hands"),
    ],
)
def test_a_factor_that_can_make_no_difference_gets_a_warning(tmp_path, idle, fix):
    (warning,) = read(tmp_path, idle).warnings
    assert "can't matter" in warning
    assert not read(tmp_path, f"rules: {{{fix}}}\n{idle}").warnings


def test_no_mercy_with_no_limit_gets_a_warning(tmp_path):
    (warning,) = read(tmp_path, "vary: {edition: [classic, no_mercy]}").warnings
    assert "thousands of turns" in warning
    assert not read(tmp_path, "rules: no_mercy").warnings


def test_a_users_names_keep_their_meaning_over_newer_keys():
    class Old(Strategy):
        extra_cards: int = 0

        def score(self, view, card):
            return 0

    vary = {"cards.extra_cards": [0, 50], "cards.reflex": [1], "Sets": {"a": {"decks": 2}}}
    players = [{"strategy": Old, "name": "cards"}, "random"]
    experiment = read_experiment({"players": players, "vary": vary})
    assert experiment.vary == tuple(vary)
    player = variants(experiment)[1].players[0]
    assert (player.params["extra_cards"], player.traits.extra_cards) == (50, 0)


def test_a_run_with_a_deck_of_its_own_goes_on_and_replays(tmp_path):
    read(tmp_path, OWN.replace("shuffle_hands", "classic").replace("color_roulette", "blank"))
    how = {"out": tmp_path / "out", "jobs": 1, "report": False, "quiet": True}
    uno_sim.run(tmp_path / "file.yaml", games=10, **how)
    uno_sim.run(tmp_path / "file.yaml", games=20, **how)
    results = uno_sim.load(tmp_path / "out")
    assert list(results.summary.games) == [20] * 3
    games = results.read_games(variant={"cards.draw_three.copies": 2}).game
    assert any("draw three" in results.replay(game).text().lower() for game in games)


@pytest.mark.parametrize("key", [key for key, each in (OPTIONS | TRAITS).items() if each.samples])
def test_every_option_can_be_set_overridden_and_varied(tmp_path, key):
    samples = (OPTIONS | TRAITS)[key].samples
    other = next(each for each in samples if each != samples[0])
    typed, table = json.dumps(other).strip('"'), "seats: 4\n"

    def tables(text, overrides=None):
        found = variants(read(tmp_path, table + text, overrides))
        return [(each.rules, each.players[0].traits) for each in found]

    first, second = tables(f"vary: {json.dumps({key: [samples[0], other]})}")
    assert first != second
    assert tables("", {key: typed}) == [second]
    assert tables(f"{key}: {typed}" if key in TRAITS else f"rules: {{{key}: {typed}}}") == [second]
