"""A position as users describe, question, step and roll it out."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from position.games import TABLES, true_hands, views_in

from uno_sim import (
    BLUE,
    CHALLENGE,
    COLOURS,
    DRAW,
    GREEN,
    BatchStrategy,
    Card,
    InputError,
    Position,
    Strategy,
    StrategyError,
    memory,
)
from uno_sim.cards.card import read_cards
from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.enums import Step
from uno_sim.engine.state import Game
from uno_sim.position.rollout import EPISODES

START = {"hands": ["R5 R5 R+2 B3 W", 3, 6], "top": "R3"}


def test_a_description_shows_in_the_view():
    position = Position(
        ["red 5, red 5, wild", 3, "B1 B2"],
        Card("wild"),
        colour="green",
        discards="G1 G2",
        shown={1: "Y9"},
        lacks={1: "green, red"},
        totals=[10, 20, 30],
    )
    view = position.view
    assert (position.decision, position.seat, position.choices) == ("lay", 0, [Card("W")])
    assert (tuple(view.hand_sizes), tuple(view.totals), view.in_match) == (
        (3, 3, 2),
        (10, 20, 30),
        True,
    )
    assert (view.colour, view.pile_size, view.discarded(Card("G1"))) == (GREEN, 108 - 8 - 3, 1)
    assert (view.shown(1, Card("Y9")), view.could_hold(1, GREEN), view.shown(2, Card("B1"))) == (
        1,
        0,
        0,
    )
    assert Card("Y9") in position.hands[1]
    assert all(card.colour != GREEN for card in position.hands[1])


@pytest.mark.parametrize(
    ("described", "decision", "choices"),
    [
        ({"top": "B+2", "owed": 4}, "answer_draw", [Card("R+2"), DRAW]),
        ({"top": "B+2"}, "lay", read_cards("R+2 B3 W")),
        ({"top": "R1", "drawn": "W", "rules": "official"}, "lay_drawn", [True, False]),
        ({"top": "R5", "laid_by": 1, "rules": {"decks": 2}}, "jump_in", [True, False]),
        ({"top": "B3", "decision": "double"}, "double", [True, False]),
        ({"top": "W", "decision": "name_colour"}, "name_colour", list(COLOURS)),
        ({"top": "R7", "decision": "swap", "rules": {"seven_zero": True}}, "swap", [1, 2]),
        (
            {
                "top": "W+4",
                "owed": 4,
                "colour": "red",
                "colour_before": "blue",
                "rules": "official",
            },
            "answer_draw",
            [DRAW, CHALLENGE],
        ),
    ],
)
def test_every_decision_can_be_described_and_made(described, decision, choices):
    position = Position(**START | described)
    assert (position.decision, position.choices) == (decision, choices)
    assert position.choice_of("search") in choices
    assert position.roll_out("random", 5, choices=choices).winner.shape == (len(choices), 5)


@pytest.mark.parametrize(
    ("described", "reason"),
    [
        ({"top": "R5"}, "3 of the red 5, and one deck has 2"),
        ({"top": "purple 3"}, "top: 'purple 3' is not a card"),
        ({"top": "R1 R2"}, "one card"),
        ({"top": "draw"}, "a choice, not a card"),
        ({"top": "W"}, "which colour was named"),
        ({"colour": "blue"}, "cannot be blue"),
        ({"hands": "R1 R2"}, "takes a list"),
        ({"hands": ["R1"]}, "2 to 10 seats"),
        ({"hands": [3, 3]}, "Give its cards"),
        ({"hands": ["R1", 0]}, "the game is over"),
        ({"hands": ["R1", None]}, "takes cards"),
        ({"hands": ["R1", 2.5]}, "not a whole number"),
        ({"hands": ["R1", 107]}, "109 cards on the table"),
        ({"owed": 2}, "makes nobody draw"),
        ({"top": "B+2", "owed": 3}, "no stack"),
        ({"top": "B+2", "owed": 4, "rules": "official"}, "no stack"),
        ({"top": "B+2", "owed": 18}, "no stack"),
        ({"top": "W+4", "colour": "red", "owed": 6}, "no stack"),
        ({"top": "B+2", "owed": 2, "decision": "lay"}, "answers it first"),
        ({"top": "W+4", "colour": "red", "owed": 4, "rules": "official"}, "colour_before"),
        ({"drawn": "G1"}, "should hold the green 1"),
        ({"drawn": "W"}, "had a card to lay"),
        ({"decision": "jump_in"}, "laid_by goes with"),
        ({"decision": "pass"}, "not one of its values"),
        ({"laid_by": 1}, "holds no other red 3"),
        ({"top": "B3", "laid_by": 2}, "simply the turn"),
        ({"top": "B3", "laid_by": 1, "rules": "official"}, "no race"),
        ({"top": "B3", "decision": "double", "rules": "official"}, "do not double"),
        ({"decision": "swap"}, "a 7 does under seven_zero"),
        ({"decision": "name_colour"}, "no wild"),
        ({"shown": {1: "B1 B2 B4 B5"}}, "cannot hold"),
        ({"shown": {3: "B1"}}, "from 1 to 2"),
        ({"shown": {1: "B1"}, "lacks": {1: "blue"}}, "holds a blue card"),
        ({"lacks": {2: "red green"}, "hands": ["R1", 1, 60]}, "too few cards"),
        ({"totals": [1, 2, 3, 4]}, "4 are given for 3 seats"),
        ({"traits": {"slips": {"yawning": 1}}}, "no penalty"),
        ({"seed": -1}, "seed"),
    ],
)
def test_an_impossible_position_is_refused_with_the_reason(described, reason):
    with pytest.raises(InputError, match=reason):
        Position(**START | described)


def described(view):
    """A game's position, as somebody at its table would give it."""
    game, decision = view._game, Position.from_view(view, 0).decision
    order = [(game.asked + place * game.direction) % view.chairs for place in range(view.chairs)]
    ways = ["knocked out" if game.knocked_out >> chair & 1 else "out" for chair in order]
    hands = [true_hands(view)[chair] or way for chair, way in zip(order, ways, strict=True)]
    keys = {"hands": hands, "top": view.top, "decision": decision, "owed": view.owed}
    to_be_named = game.pending_effects & (1 << Step.ASK_COLOUR | 1 << Step.FACE_ROULETTE)
    if not to_be_named and decision not in ("name_colour", "name_roulette"):
        keys["colour"] = view.colour
    if view.colour_before != NO_COLOUR:
        keys["colour_before"] = view.colour_before
    if view.owed and game.draw_card != game.top:
        keys["discards"] = view._card(game.draw_card)
    if decision == "lay_drawn":
        (keys["drawn"],) = view.playable
    if decision == "jump_in":
        keys["laid_by"] = order.index(game.layer)
    return keys


def test_any_position_that_a_game_reaches_can_be_described():
    decisions = set()
    for number, (rules, seated) in enumerate(TABLES):
        for view in itertools.islice(views_in(rules, seated, number, False, 12), 12):
            # A lone Wild Draw Four is taken to have been laid on a turn by the seat before.
            is_lone = view.top == "W+4" and view.owed == 4 and rules.draw_four == "challenge"
            if view.hand and (view.can_challenge or not is_lone):
                position = Position(**described(view), rules=rules)
                assert position.choices == Position.from_view(view, 0).choices
                decisions.add(position.decision)
    assert len(decisions) == 10


class Dumper(Strategy):
    def score(self, view, card):
        return card.points


class BatchDumper(BatchStrategy):
    def score(self, views, cards):
        return cards.points


class Cheat(Strategy):
    def lay(self, view):
        return Card("green 9")


@pytest.mark.parametrize("strategy", [Dumper, Dumper(), BatchDumper, "high_first"])
def test_a_strategy_of_any_form_can_be_asked(strategy):
    position = Position(["R5 B1 B2 W", 3], "R3")
    assert position.choice_of(strategy) == Card("wild")
    assert position.step("wild").choice_of(strategy) == BLUE
    assert Position(["R5 B1", 3], "R3", rules="official").choice_of(strategy) == Card("R5")
    facing = {"colour": "red", "colour_before": "blue", "owed": 4, "rules": "official"}
    assert Position(["R5 B1", 3], "W+4", **facing).choice_of(strategy) == DRAW


def test_ties_go_by_the_seed():
    chosen = {Position(**START, seed=seed).choice_of("random") for seed in range(40)}
    assert chosen == set(Position(**START).choices)


def test_an_illegal_choice_is_refused():
    position = Position(**START)
    with pytest.raises(InputError, match="The choices are: red 5, red draw two, blue 3, wild"):
        position.step("green 9")
    for attempt in (position.choice_of, position.roll_out):
        with pytest.raises(StrategyError, match="not legal"):
            attempt(Cheat)
    with pytest.raises(InputError, match="True or False"):
        position.step("R5").step(Card("R1"))
    with pytest.raises(InputError, match="over"):
        Position(["R1", 1], "R3").step("R1").step(DRAW)


def test_a_position_never_changes():
    position = Position(**START)
    twins = [copy.copy(position), copy.deepcopy(position), pickle.loads(pickle.dumps(position))]
    before = repr(position), position.view.random()
    after = repr(position.step("R+2").step(DRAW))
    position.roll_out("random", 10)
    for each in (position, *twins):
        assert (repr(each), each.view.random()) == before
        assert repr(each.step("R+2").step(DRAW)) == after


def test_stepping_and_rolling_out_play_the_same_game():
    position = Position(["R1 B2", "R2 G4", "B4 W"], "R3", traits={"forget_uno": 0.3})

    def stepped(seed):
        now = position.resample(seed)
        while now.decision:
            now = now.step(now.choice_of("hold_wilds"))
        return now.winner

    by_steps = np.mean([stepped(seed) == 0 for seed in range(200)])
    rate = np.mean(position.roll_out("hold_wilds", 20_000).winner == 0)
    assert by_steps == pytest.approx(rate, abs=4 * np.sqrt(rate * (1 - rate) / 200))


def test_choices_share_their_luck_and_games_do_not():
    games = EPISODES + 50
    endings = Position(**START).roll_out("random", games, choices=["W", "B3", "W"])
    assert (endings.points[0] == endings.points[2]).all()
    assert (endings.points[0] != endings.points[1]).any()
    assert len(np.unique(endings.points[0], axis=0)) > 0.7 * games
    assert (np.take_along_axis(endings.points, endings.winner[..., None], 2) == 0).all()


def test_without_resampling_the_cards_lie_as_described():
    position = Position(["R1 B2", "R2"], "R3")
    assert set(position.roll_out("random", 100, resample=False).winner) == {1}
    assert set(position.roll_out("random", 100).winner) == {0, 1}


class Newcomer(Strategy):
    """Checks that each game finds it fresh, and in the match described."""

    turns: int = memory(0)

    def lay(self, view):
        assert view.turns > self.turns
        assert (view.in_match, sum(view.totals)) == (True, 30)
        self.turns = view.turns
        return view.playable


def test_in_a_match_only_the_game_at_hand_is_played():
    position = Position(**START, totals=[0, 10, 20])
    for _ in range(2):
        assert position.roll_out([Newcomer, "random"], 30).winner.shape == (30,)


def test_a_roll_out_copies_every_field_of_the_game():
    """It copies all that comes before the pile, and these as far as they are in use."""
    names = [name for name, _ in Game._fields_ if not name.startswith("_")]
    assert names[names.index("pile") :] == ["pile", "seats", "history", "flip", "shown"]


@pytest.mark.parametrize("top", ["b-wild", "BLUE WILD", "wild blue", "BWILD+4", "b-wild_draw_4"])
def test_a_wild_may_come_with_its_colour(top):
    assert Position(["R5 B3", 4], top).view.colour == BLUE
    assert Position(["R5 B3", 4], top, color="blue").choices == [Card("B3")]
    with pytest.raises(InputError, match="cannot be red with a blue wild"):
        Position(["R5 B3", 4], top, colour="red")
    after = Position(["R5 y-wild y-wild_draw_4", "B1 G1"], "R3").step(top)
    assert (after.seat, after.view.colour) == (1, BLUE)
    with pytest.raises(InputError, match="a decision of its own"):
        Position(["R5 W W+4", 4], "R3").roll_out(choices=[top])


def test_it_reads_american_spellings():
    position = Position(["R5 B3", 4], "W", decision="name_color", color_before="green")
    assert (position.decision, position.view.colour) == ("name_colour", GREEN)


def test_equal_positions_are_equal_and_hash_alike():
    def after(*choices, **changes):
        position = Position(**START | changes)
        for choice in choices:
            position = position.step(choice)
        return position

    table = {after("R+2", DRAW): "found"}
    assert table[after("red draw two", "draw")] == "found"
    assert table[pickle.loads(pickle.dumps(after("R+2", DRAW)))] == "found"
    assert after().resample(4) == after().resample(4) != after().resample(5)
    others = [after(), after("R+2"), after(seed=99), after(traits={"reflex": 0.5}), "text"]
    assert all(one != other for one, other in itertools.combinations(others, 2))
