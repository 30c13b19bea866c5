"""Each kind of opening card under each opening. Seat 3 deals, and seat 0 is on its left."""

from functools import cache

import pytest
from engine.tables import play_anyhow, schedule
from reference.deck import DRAW_FOUR, DRAW_TWO, REVERSE, SKIP, WILD
from reference.game import CHALLENGE
from reference.transcript import Transcript

from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.rules.options import read_rules

NUMBER = "number"
# The first questions, as (decision, seat), and then the direction and the draw owed.
EXPECTED = {
    "dealer_plays": {
        NUMBER: ([("LAY", 0)], 1, 0),
        SKIP: ([("LAY", 1)], 1, 0),
        REVERSE: ([("LAY", 2)], -1, 0),
        DRAW_TWO: ([("ANSWER_DRAW", 0)], 1, 2),
        WILD: ([("NAME_COLOUR", 3), ("LAY", 0)], 1, 0),
        DRAW_FOUR: ([("NAME_COLOUR", 3), ("ANSWER_DRAW", 0)], 1, 4),
    },
    "official": {
        NUMBER: ([("LAY", 0)], 1, 0),
        SKIP: ([("LAY", 1)], 1, 0),
        REVERSE: ([("LAY", 3)], -1, 0),
        DRAW_TWO: ([("ANSWER_DRAW", 0)], 1, 2),
        WILD: ([("NAME_COLOUR", 0), ("LAY", 0)], 1, 0),
    },
    "number": {NUMBER: ([("LAY", 0)], 1, 0)},
}


@cache
def openings(opening, jump_in="none", extra=None):
    """By the kind of card turned up, the questions of each game that it opened."""
    keys = {"draw_four": "challenge", "seven_zero": True, "max_turns": 1, "jump_in": jump_in}
    rules = read_rules(
        {"opening": opening, "cards": {extra: {"copies": 8}} if extra else {}, **keys}
    )
    transcript = Transcript(rules)
    players, plan = [Player("", None)], schedule([0] * 4, 300)
    play_anyhow(Simulator(rules, players, plan, recorder=transcript), seed=0)
    found = {}
    for lines in transcript.lines.values():
        card = next(line.value for line in lines if line.event == "OPENED")
        asked = [line for line in lines if line.event == "ASKED"]
        found.setdefault(NUMBER if card.is_number else card.rank, []).append(asked)
    return found


@pytest.mark.parametrize(("opening", "kind"), [(o, k) for o in EXPECTED for k in EXPECTED[o]])
def test_what_follows_an_opening_card(opening, kind):
    questions, direction, owed = EXPECTED[opening][kind]
    for asked in openings(opening)[kind]:
        assert [(line.value, line.seat) for line in asked[: len(questions)]] == questions
        last = asked[len(questions) - 1]
        assert (last.state["direction"], last.state["owed"]) == (direction, owed)
        assert last.state["sizes"] == [7, 7, 7, 6 if opening == "dealer_plays" else 7]
        assert CHALLENGE not in last.legal


@pytest.mark.parametrize("opening", EXPECTED)
def test_no_other_card_opens(opening):
    assert openings(opening).keys() == EXPECTED[opening].keys()


@pytest.mark.parametrize(("opening", "raced"), [("dealer_plays", True), ("official", False)])
def test_a_race_follows_an_official_opening_card_only_if_it_is_a_number(opening, raced):
    first = {
        kind: {asked[0].value for asked in games}
        for kind, games in openings(opening, "all").items()
    }
    assert "JUMP_IN" in first.pop(NUMBER)
    assert any("JUMP_IN" in decisions for decisions in first.values()) == raced


@pytest.mark.parametrize("rank", ["blank", "swap_hands", "shuffle_hands"])
def test_an_extra_wild_opens_an_official_game_as_a_plain_wild(rank):
    for asked in openings("official", extra=rank)[rank]:
        assert [(line.value, line.seat) for line in asked[:2]] == EXPECTED["official"][WILD][0]
        assert asked[1].state["sizes"] == [7, 7, 7, 7]
