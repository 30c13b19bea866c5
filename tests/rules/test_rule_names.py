import re

import pytest

from uno_sim.rules.options import OPTIONS, TRAITS, read_rules, read_traits
from uno_sim.rules.rule_names import common_rules, hint, meant

KNOWN = [*OPTIONS, *TRAITS]


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("draw_to_match", "draw: until_playable"),
        ("Draw-till-playable", "draw: until_playable"),
        ("drawToMatch", "draw: until_playable"),
        ("draw_to_mtach", "draw: until_playable"),
        ("forced play", "play_drawn: must"),
        ("no_bluffing", "draw_four: restricted"),
        ("nobluffing", "draw_four: restricted"),
        ("cannot_end_on_wild", "finish_on: coloured"),
        ("allow_bluffing", "draw_four: challenge"),
        ("+4 challenge", "draw_four: challenge"),
        ("progressive", "stacking: same"),
        ("stack_draw", "stacking: same"),
        ("stack_draw_four", "stacking: same"),
        ("stacking_draw_cards", "stacking: same"),
        ("stack +2", "stacking: draw_two"),
        ("no_stacking", "stacking: none"),
        ("7-0", "seven_zero: true"),
        ("0/7 rule", "seven_zero: true"),
        ("Seven-O", "seven_zero: true"),
        ("jumpin", "'jump_in'"),
        ("jump_ins", "jump_in: numbers"),
        ("dekcs", "'decks'"),
        ("teams", "partners: true"),
        ("reflect", "deflect: matching"),
        ("max_cards", "mercy: 25"),
        ("eliminated", "mercy: 25"),
        ("no_mercy", "preset: no_mercy"),
        ("no_wild_finish", "finish_on: coloured"),
        ("color_roulette", "cards.colour_roulette"),
        ("straights", "house_rules"),
        ("seats", "no rule"),
    ],
)
def test_a_common_name_points_to_our_option(typed, wanted):
    assert wanted in hint(typed, KNOWN)


@pytest.mark.parametrize(
    "typed", ["draw_two", "draw_five", "draw_pile", "max_players", "hand_sort", "stack_draw6", ""]
)
def test_a_similar_word_of_another_meaning_gets_no_guess(typed):
    assert hint(typed, KNOWN).startswith("Choose from: ")


@pytest.mark.parametrize("typed", ["wild_on_wild", "bet", "seat", "unstackable", "unlimited"])
def test_nor_does_one_that_is_a_letter_or_two_from_a_common_name(typed):
    assert meant(typed, KNOWN) == ""


def test_a_hint_names_only_options_that_exist():
    assert meant("teams", ["stacking", "decks"]) == ""


def test_every_name_gets_its_own_advice_with_a_filler_too():
    for name, rule in common_rules().items():
        if name not in KNOWN and name.replace("_", "") not in {k.replace("_", "") for k in KNOWN}:
            assert meant(name, KNOWN) == f"Here that is {rule.means}.", name
            assert meant(f"allow {name}", KNOWN) == f"Here that is {rule.means}.", name


def test_every_setting_that_is_advised_can_be_set():
    advice = " ".join(f"{rule.means} {rule.negated}" for rule in common_rules().values())
    for setting in set(re.findall("`([^`]+)`", advice)):
        key, _, value = setting.partition(": ")
        assert key.partition(".")[0] in KNOWN
        if value:
            (read_traits if key in TRAITS else read_rules)({key: value})
