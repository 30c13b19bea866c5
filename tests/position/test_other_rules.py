"""Positions under other editions, cards and options, and under house rules."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from engine.tables import schedule

import uno_sim
from uno_sim import COLOURS, DRAW, RED, Card, Cards, HouseRule, InputError, Position, memory
from uno_sim.errors import HouseRuleError
from uno_sim.players.simulator.house_rules import SeatedRule
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.rules.options import Traits, read_rules
from uno_sim.strategies.search import Search

RECORDS = ("knowledge", "shown", "history")
OWN = {
    "cards": {"leapfrog": {"wild": True, "copies": 2, "skip": 2}, "hex": {"copies": 1, "draw": 3}}
}
WIDE = {"cards": {f"own_{letter}": {"copies": 1, "skip": 1} for letter in "abcdefghijklmnop"}}


def names(cards):
    return sorted(map(repr, cards))


def test_cards_of_ones_own_are_read_and_act():
    position = Position(["leapfrog, red hex, B1", 2, 2, 2], "R3", rules=OWN)
    assert names(position.choices) == ["leapfrog", "red hex"]
    assert position.step("green leapfrog").seat == 3
    assert position.step("red hex").view.owed == 3
    with pytest.raises(InputError, match="not a card of this deck"):
        Position(["wild draw ten", 2], "R3", rules=OWN)
    with pytest.raises(InputError, match="'wild' is not a card of this deck"):
        Position(["R1", 2], "red wild", rules="no_mercy")


def test_a_card_is_known_by_its_name_whatever_its_number():
    card = Card("blue discard all")
    position = Position(
        [[card, Card("B1")], 2], "B3", rules={"cards": {"discard_all": {"copies": 1}}}
    )
    assert int(position.choices[1]) != int(card)
    assert position.step(card).winner == 0


def test_a_deck_too_wide_for_one_word_is_searched():
    position = Position(["blue own p, blue own a, G1", 1], "B3", rules=WIDE)
    assert max(position.choices) > 120
    position = Position(["blue own p, B1", 1], "B3", rules=WIDE)
    assert repr(position.choice_of(Search(budget=200, policy="random"))) == "blue own p"
    assert any(max(position.resample(seed).hands[1]) > 63 for seed in range(20))


@pytest.mark.parametrize(
    ("described", "choices"),
    [
        (
            {"top": "Y5", "decision": "extend_set", "rules": {"sets": True}},
            [*map(Card, ("R5", "B5")), DRAW],
        ),
        (
            {"top": "color roulette", "decision": "name_roulette", "rules": "no_mercy"},
            list(COLOURS),
        ),
        ({"top": "swap hands", "decision": "swap", "rules": {"edition": "swap_hands"}}, [1, 2]),
    ],
)
def test_the_new_decisions_can_be_described_and_advised_on(described, choices):
    position = Position(["R5 B5 G1", 3, 6], **described)
    assert position.choices == choices
    assert position.choice_of(Search(budget=50, policy="random")) in choices
    assert len(uno_sim.advise(position, "random", 10).moves) >= len(choices)


@pytest.mark.parametrize(
    ("described", "reason"),
    [
        ({"hands": ["R1", "out", 2]}, "only under play_on"),
        ({"hands": ["R1", 0, 2], "rules": {"play_on": True, "mercy": 20}}, "to say which"),
        ({"hands": ["R1", 0], "rules": {"play_on": True}}, "the game is over"),
        ({"hands": ["R1", 25], "rules": "no_mercy"}, "a hand of 25 is knocked out"),
        ({"rules": {"partners": True}}, "4, 6, 8 or 10 seats"),
        ({"hands": ["R1", 2, 2, 2], "rules": {"partners": True}, "totals": [1, 2]}, "one total"),
        ({"rules": {"open_hands": "all"}}, "you see the hand of seat 1"),
        ({"decision": "name_roulette"}, "starts no roulette"),
        ({"decision": "extend_set"}, "starts no set"),
        ({"decision": "extend_set", "rules": {"sets": True}}, "no other card of that number"),
        ({"top": "R1", "decision": "double", "rules": {"sets": True}}, "Try extend_set"),
    ],
)
def test_what_the_rules_cannot_bring_about_is_refused(described, reason):
    with pytest.raises(InputError, match=reason):
        Position(**{"hands": ["R1 R2", 3, 2], "top": "R3"} | described)


def test_seats_that_have_left_are_passed_over_and_keep_their_places():
    rules = {"play_on": True, "mercy": 20}
    position = Position(["R1 R2", "out", "knocked out", 4, 5], "R3", rules=rules)
    assert (position.view.hand_sizes, position.step("R1").seat) == ((2, 4, 5), 3)
    endings = position.roll_out("random", 200)
    assert (set(endings.place_1), set(endings.place_2), set(endings.winner)) == ({1}, {5}, {1})
    assert set(endings.place_0) == {2, 3, 4}
    assert set(endings.points[:, 2]) == {250}


def test_partners_win_together():
    position = Position(["R1 R2", 3, 1, 3], "R3", rules={"partners": True})
    endings = pickle.loads(pickle.dumps(position.roll_out("random", 300)))
    winner, _ = endings
    assert (endings.won_0 == np.isin(winner, (0, 2))).all()
    assert (endings.won_0 == endings.won_2).all() and (endings.won_0 != endings.won_1).all()
    advice = uno_sim.advise(position, "random", 2000)
    assert advice.moves.win_rate.min() > 0.6
    assert "Your partner is seat 2" in repr(advice)


def test_under_play_on_moves_are_ranked_by_the_place():
    position = Position(["R5 RS", "out", 1], "R3", rules={"play_on": True})
    moves = uno_sim.advise(position, "random", 500).moves
    assert moves.move.tolist() == ["lay red skip", "lay red 5"]
    assert (moves.place_mean[0], moves.place_worse.tolist()) == (2, [False, True])
    assert position.choice_of(Search(budget=200, policy="random")) == Card("RS")


def test_a_set_is_one_move_for_each_choice_of_cards_and_last_card():
    position = Position(["R5 G5 B5 Y1 Y2", 4], "Y5", rules={"sets": True, "jump_in": "none"})
    moves = uno_sim.advise(position, "random", 2).moves.move
    assert len(moves) == 2 + 3 + 6 + 3
    assert "lay red 5, add blue 5, add no more" in set(moves)


@pytest.mark.parametrize("edition", ["swap_hands", "shuffle_hands"])
def test_a_colour_is_not_named_before_the_new_hand_is_seen(edition):
    position = Position([f"{edition}, B1", 4, 3], "R3", rules={"edition": edition})
    assert not any("name" in move for move in uno_sim.advise(position, "random", 2).moves.move)


def test_a_handicap_counts_in_the_later_games_of_a_match():
    def wins(extra_cards):
        traits = [{"extra_cards": extra_cards}, {}]
        position = Position(["R1", 1], "R3", totals=[0, 0], traits=traits)
        return position.roll_out("random", 1000, whole_match=True).match_won[:, 0].mean()

    assert wins(10) < 0.3 < 0.45 < wins(0)


def test_a_position_from_a_view_has_each_seats_handicap_and_no_other_trait():
    players = [Player("", None, Traits(extra_cards=extra, reflex=0.5)) for extra in (3, 0, -2)]
    table = Simulator(read_rules(), players, schedule([2, 0, 1], 1, matches=True), keep=RECORDS)
    table.advance()
    position = Position.from_view(table.slots.view(0))
    for each in (position, Position.from_view(position.view)):
        assert each._context.traits == [Traits(extra_cards=extra) for extra in (-2, 3, 0)]


class NoFives(HouseRule):
    def allows(self, table, card):
        return card.rank != 5


class Gift(HouseRule):
    cards: int = 1

    def after_lay(self, table, card):
        table.draw(1, self.cards)


class Tally(HouseRule):
    laid: int = memory(0)

    def after_lay(self, table, card):
        self.laid += 1


class Peek(HouseRule):
    def before_turn(self, table):
        table.draw(0, int(table.held(table.colour) > 3))


class Broken(HouseRule):
    def after_lay(self, table, card):
        raise KeyError("oops")


@pytest.mark.filterwarnings("error")
def test_a_house_rule_acts_in_steps_and_in_roll_outs():
    for cards in (1, 3):
        rules = {"house_rules": [{"rule": Gift, "params": {"cards": cards}}], "max_turns": 1}
        position = Position(["R1 R2", "G0"], "R3", rules=rules, pile="Y1 B1 G1"[: 3 * cards])
        assert len(position.step("R1").hands[1]) == 1 + cards
        assert set(position.roll_out("random", 5, resample=False).points[:, 1]) == {cards}


def test_a_card_that_a_house_rule_bars_is_no_choice_and_may_be_in_a_hand_that_drew():
    rules = {"house_rules": [NoFives], "play_drawn": "never"}
    position = Position(["R5 R6 B1 B2", "R5"], "R3", rules=rules)
    assert position.choices == [Card("R6")]
    with pytest.warns(UserWarning, match="What the house rule NoFives does depends on the cards"):
        after = position.step("R6").step(DRAW)
    hands = [after.resample(seed).hands[1] for seed in range(100)]
    assert any(all(card.colour == RED for card in hand) for hand in hands)


@pytest.mark.parametrize(("rule", "caution"), [(Tally, "has a memory"), (Peek, "without regard")])
def test_the_user_is_told_where_a_house_rule_makes_roll_outs_untrue(rule, caution):
    position = Position(["R1 R2", 2], "R3", rules={"house_rules": [rule]})
    advice = repr(uno_sim.advise(position, "random", 2)).replace("\n", " ")
    assert caution in advice and f"house_rules {rule.__name__}" in advice
    with pytest.warns(UserWarning, match=caution):
        position.roll_out("random", 2)


class Favour(HouseRule):
    def allows(self, table, card):
        return table.is_player(0, "ann")


@pytest.mark.filterwarnings("ignore:What the house rule Favour does", "error:.*no names")
def test_a_position_from_a_view_knows_who_sits_where():
    """Only ann may lay a card, so only she can win, from whichever seat she has."""
    favour = SeatedRule("Favour", Favour(), compiled=False, player_names=("ann", "bob"))
    rules = replace(read_rules({"preset": "official", "hand_size": 2}), house_rules=(favour,))
    for ann, seating in enumerate(([0, 1], [1, 0])):
        players = [Player("ann", None), Player("bob", None)]
        table = Simulator(rules, players, schedule(seating, 1), keep=RECORDS)
        table.advance()
        seen = Position.from_view(table.slots.view(0), assume=False)
        again = Position.from_view(seen.view, assume=False)
        for each in (seen, again, pickle.loads(pickle.dumps(seen))):
            winners = each.roll_out("casual", 20, max_turns=40, assume=False).winner
            assert set(winners) - {-1} == {ann}
        while seen.decision and seen.view.turns < 200:
            seen = seen.step(seen.choice_of("casual"))
        assert seen.winner == ann


class OneFive(HouseRule):
    """In a match's first game, no card may follow a 5."""

    laid = memory(Cards())

    def allows(self, table, card):
        return not self.laid

    def after_lay(self, table, card):
        if card.rank == 5 and not table.game_number:
            self.laid = card


@pytest.mark.filterwarnings("ignore:.*house rule OneFive")
@pytest.mark.parametrize("compiled", [False, True])
def test_what_a_house_rule_remembers_from_steps_is_kept(compiled):
    rules = {"house_rules": [{"rule": OneFive, "compiled": compiled}], "max_turns": 30}
    rules |= {"preset": "official", "play_drawn": "never", "hand_size": 2, "target": 1}
    start = Position(["R5 R6 R7", "R1 R2"], "R3", rules=rules, totals=[0, 0])
    after = pickle.loads(pickle.dumps(start.step("R5").step(DRAW).resample(1)))
    assert after.step(DRAW).step(DRAW).choices == [DRAW]
    endings = after.roll_out("random", 70, whole_match=True)
    assert set(endings.winner) == {-1} and endings.match_won.any(axis=1).all()
    assert set(start.step("R6").roll_out("random", 70).winner) != {-1}


def test_a_house_rule_that_fails_is_named():
    position = Position(["R1 R2", 2], "R3", rules={"house_rules": [Broken]})
    for attempt in (lambda: position.step("R1"), lambda: position.roll_out("random", 2)):
        with pytest.raises(HouseRuleError, match="The house rule Broken raised KeyError"):
            attempt()
