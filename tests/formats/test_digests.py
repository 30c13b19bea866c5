"""A seed gives the games that it gave in each release, with every built-in.

If these fail, users' stored runs no longer replay. Find the change that did it, and undo it.
"""

import json
from pathlib import Path

import pytest
from formats import seeded

from uno_sim.engine import ENGINE_VERSION

RELEASED = json.loads((Path(__file__).parent / "1/digests.json").read_bytes())
LATER = json.loads((Path(__file__).parent / "2/digests.json").read_bytes())
RENAMED = {"champion": "champion_1"}


@pytest.mark.parametrize("built_in", [n for n in RELEASED["built_ins"] if n != "search"])
def test_a_seed_gives_the_released_games(built_in):
    assert RELEASED["engine"] == ENGINE_VERSION, "a new engine version needs digests of its own"
    assert seeded.digests(built_in) == RELEASED["built_ins"][built_in]["digests"]


@pytest.mark.parametrize("built_in", [name for name in LATER if LATER[name] and name != "search"])
def test_a_seed_gives_the_released_games_under_the_later_rules(built_in):
    assert seeded.later_digests(RENAMED.get(built_in, built_in)) == LATER[built_in]


def test_a_seed_gives_the_corrected_games_of_search():
    """Version 0.2.0 corrected how it deals the hidden cards: see CHANGELOG.md."""
    assert seeded.search_digests() == {
        "baratov": "60e8dce8f93f",
        "official": "c6b720e7372e",
        "no_mercy": "65b55abf9ab3",
        "flip": "3207a552fb62",
    }


def test_the_rule_sets_have_every_released_value_and_table_size():
    sets = seeded.rule_sets(seeded.MIXED).values()
    for key, values in (seeded.CHOICES | {"seats": range(2, 11)}).items():
        assert {each[key] for each in sets if key in each} == set(values), key
