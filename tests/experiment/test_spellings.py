"""Files as people type and save them read as the clean file does."""

import codecs
import json
import re

import numpy as np
import pytest
from experiment.typed import read, refusal

from uno_sim.experiment.config.read import read_experiment

CLEAN = """\
name: Ёж и UNO
seed: 7
games: 1000000
seating: circle
keep_games: false
rules:
  preset: official
  jump_in: numbers
  doubles: true
  target: 1000
players:
  - {strategy: high_first, name: Bold One, params: {challenge: 0.5}, reflex: 0.25}
  - hold_wilds
vary:
  stacking: [none, same]
across:
  seats: [4]
"""
MAPPING = {
    "name": "Ёж и UNO",
    "seed": 7,
    "games": 1_000_000,
    "seating": "circle",
    "keep_games": False,
    "rules": {"preset": "official", "jump_in": "numbers", "doubles": True, "target": 1000},
    "players": [
        {
            "strategy": "high_first",
            "name": "Bold One",
            "params": {"challenge": 0.5},
            "reflex": 0.25,
        },
        "hold_wilds",
    ],
    "vary": {"stacking": ["none", "same"]},
    "across": {"seats": [4]},
}
RULES = CLEAN[CLEAN.index("rules:") : CLEAN.index("players:")]

SAVED = {
    "a byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "big-endian UTF-16": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "trailing spaces": CLEAN.replace("\n", " \t \n").encode(),
    "no last newline": CLEAN.rstrip().encode(),
    "document marks": f"%YAML 1.1\n---\n{CLEAN}...\n".encode(),
    "JSON": json.dumps(MAPPING).encode(),
    "JSON with tabs": json.dumps(MAPPING, indent="\t", ensure_ascii=False).encode("utf-16"),
    "tight JSON": json.dumps(MAPPING, separators=(",", ":")).encode(),
    "capital keys": re.sub(r"\w+:", lambda key: key[0].upper(), CLEAN).encode(),
}
TYPED = [
    ("circle", "Circle"),
    ("official", "OFFICIAL"),
    ("hold_wilds", "Hold-Wilds"),
    ("jump_in: numbers", "jump-in: numbers"),
    ("jump_in: numbers", "Jump In: on"),
    ("keep_games: false", "keep-games: No"),
    ("keep_games: false", "keep_games: off"),
    ("doubles: true", "doubles: YES"),
    ("doubles: true", "doubles:\t'on'"),
    ("[none, same]", "[off, on]"),
    ("[none, same]", "[False, True]"),
    ("[none, same]", "\n    - None\n    - SAME  # as at home"),
    *(("1000000", each) for each in ("1e6", "1E+6", "1.0e6", "1_000_000", "1,000,000")),
    *(("1000000", each) for each in ("1 000 000", "'1000000'", '"1,000,000"', "1000000.0")),
    ("seed: 7", "seed: 007"),
    *(("0.25", each) for each in (".25", "25%", "'0.25'", "2.5e-1")),
    ("[4]", "4"),
    ("across:\n  seats: [4]", "seats: [4]"),
    (RULES, "rules: {preset: official, target: 1,000, jump_in: yes, doubles: on}\n"),
    ("  doubles: true", "  <<: {doubles: true, target: 5}"),
    ("name: Ёж", "name: Е\u0308ж"),
]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return read(tmp_path_factory.mktemp("clean"), CLEAN)


def test_the_clean_file_means_what_it_says(clean):
    [setting] = clean.settings
    assert (clean.name, clean.seed, clean.count, setting.seats) == ("Ёж и UNO", 7, 10**6, 4)
    assert (clean.seating, clean.keep_games, clean.matches) == ("circle", False, False)
    assert [variant.rules.stacking for variant in setting.variants] == ["none", "same"]
    rules, (bold, other) = setting.variants[1].rules, setting.variants[1].players
    assert (rules.jump_in, rules.doubles, rules.target) == ("numbers", True, 1000)
    assert (bold.name, bold.params, bold.traits.reflex) == ("Bold One", {"challenge": 0.5}, 0.25)
    assert (other.name, other.params, other.traits.reflex) == ("hold_wilds", {"challenge": 0}, 1)


@pytest.mark.parametrize("how", SAVED)
def test_however_it_is_saved(clean, tmp_path, how):
    assert read(tmp_path, SAVED[how]) == clean


@pytest.mark.parametrize(
    ("saved", "cause"),
    [
        (CLEAN.encode("utf-16-le"), "Save the file as UTF-8"),
        (CLEAN.encode("cp1251"), "not UTF-8.*position 7"),
        (f"```yaml\n{CLEAN}```\n".encode(), "line 1: .*Remove the lines of ```"),
        (CLEAN.replace("  ", "\u00a0\u00a0").encode(), "line 7: .*no-break space"),
        (CLEAN.replace("seed: ", "seed:\u00a0").encode(), "line 2: .*no-break space"),
        (CLEAN.replace("  ", "\t").encode("utf-16"), "line 7: .*indented with a tab"),
    ],
    ids=range(6),
)
def test_what_yaml_cannot_read_is_refused_with_the_cause(tmp_path, saved, cause):
    assert re.search(cause, refusal(tmp_path, saved))


@pytest.mark.parametrize("off", ["off", "No", "none", "false"])
def test_a_rule_that_takes_a_number_or_a_mapping_can_be_turned_off(tmp_path, off):
    text = f"rules: {{preset: no_mercy, mercy: {off}, uno_penalty: {off}, penalties: {off}}}"
    rules = read(tmp_path, text).settings[0].variants[0].rules
    assert (rules.mercy, rules.uno_penalty, rules.penalties) == (0, 0, {})


@pytest.mark.parametrize(("usual", "typed"), TYPED)
def test_however_it_is_typed(clean, tmp_path, usual, typed):
    assert CLEAN.count(usual) == 1
    assert read(tmp_path, CLEAN.replace(usual, typed)) == clean


@pytest.mark.parametrize("seats", [[4], (4,), range(4, 5), np.array([4]), np.int8(4)])
def test_from_python(clean, seats):
    assert read_experiment(MAPPING | {"across": {"seats": seats}}) == clean


def test_an_alias_repeats_a_value(tmp_path):
    text = "players: [&quick {strategy: random, reflex: 0.5}, *quick]"
    players = read(tmp_path, text).settings[0].variants[0].players
    assert [(p.name, p.traits.reflex) for p in players] == [("random", 0.5), ("random_2", 0.5)]


def test_paths_with_spaces_and_cyrillic_are_found_from_the_file(tmp_path):
    bots = tmp_path / "мои опыты" / "my bots"
    bots.mkdir(parents=True)
    (bots / "хитрый бот.py").write_text(
        "from uno_sim import Strategy\nclass Бот(Strategy):\n    def score(self, v, c): return 0\n",
        encoding="utf-8",
    )
    text = "players:\n- my bots/хитрый бот.py\n- my bots/хитрый бот.py:Бот"
    experiment = read(bots.parent, text, name="мой опыт.yaml")
    assert experiment.name == "мой опыт"
    assert [p.name for p in experiment.settings[0].variants[0].players] == ["хитрый бот", "Бот"]
