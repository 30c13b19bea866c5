"""Situations that other UNO programs have got wrong, each from a set position."""

from collections import Counter

import pytest

from uno_sim import ALL_CARDS, BLUE, CHALLENGE, DRAW, GREEN, RED, Card, Event, Position, Strategy
from uno_sim.cards.card import read_cards


def play(position, *choices):
    for choice in choices:
        position = position.step(choice)
    return position


def sizes(position):
    return [len(hand) for hand in position.hands]


def all_but(cards, decks=1):
    deck = Counter({card: card.copies * decks for card in ALL_CARDS})
    return list((deck - Counter(read_cards(cards))).elements())


def happened(position):
    return [entry.event for entry in position.view.history]


# Both piles empty


@pytest.mark.parametrize("draw", ["one", "until_playable"])
def test_with_no_card_to_draw_a_turn_passes(draw):
    position = Position(["B1 B2", all_but("B1 B2 R5")], "R5", rules={"draw": draw})
    assert (position.pile, position.choices) == ([], [DRAW])
    after = position.step(DRAW)
    assert (after.seat, after.decision, sizes(after)) == (1, "lay", [2, 105])


def test_with_no_card_to_draw_a_stack_is_forgiven():
    position = Position(["B1 B2", all_but("B1 B2 R+2")], "R+2", owed=2).step(DRAW)
    assert (position.seat, position.view.owed, sizes(position)) == (1, 0, [2, 105])


def test_a_stack_takes_the_discards_and_the_rest_is_forgiven():
    hands = ["B1 B2", all_but("B1 B2 R+2 G+2 Y+2")]
    position = Position(hands, "R+2", owed=6, discards="G+2 Y+2").step(DRAW)
    assert position.hands[0] == read_cards("Y+2 G+2 B1 B2")
    assert (position.seat, position.view.owed, position.view.top) == (1, 0, Card("R+2"))


# Going out


@pytest.mark.parametrize(("effect", "taken"), [(False, 0), (True, 6)])
def test_going_out_on_a_stacking_reply(effect, taken):
    rules = {"last_card_effect": effect}
    end = Position(["B+2", "G+2 G1", "Y1"], "R+2", owed=4, rules=rules).step("B+2")
    assert (end.decision, end.winner, sizes(end)) == (None, 0, [0, 2 + taken, 1])


@pytest.mark.parametrize(("card", "draws"), [("R+2", 2), ("W+4", 4)])
@pytest.mark.parametrize("effect", [False, True])
def test_going_out_on_a_draw_card_brings_no_reply_colour_or_challenge(card, draws, effect):
    rules = {"preset": "official", "stacking": "any", "last_card_effect": effect}
    end = Position([card, "G+2 W+4", "Y1"], "R5", rules=rules).step(card)
    assert (end.decision, end.winner, sizes(end)) == (None, 0, [0, 2 + draws * effect, 1])


def test_going_out_on_a_jump_in():
    end = Position(["R5", "B1 B2", "R1"], "R5", laid_by=1).step(True)
    assert (end.winner, happened(end)[-1]) == (0, Event.JUMPED_IN)


def test_going_out_on_a_jumped_draw_card_leaves_the_stack_to_the_jumpers_neighbour():
    rules = {"jump_in": "all", "last_card_effect": True}
    end = Position(["R+2", "B1", "B2", "B3"], "R+2", laid_by=2, owed=4, rules=rules).step(True)
    assert (end.winner, sizes(end)) == (0, [0, 5, 1, 1])


def test_going_out_on_a_double_needs_no_call():
    position = Position(["R5 R5", "B1"], "R3", traits={"forget_uno": 1}).step("R5")
    assert (position.decision, position.step(True).winner) == ("double", 0)
    assert sizes(position.step(False)) == [3, 1]


@pytest.mark.parametrize("card", ["R7", "R0"])
def test_going_out_under_seven_zero_moves_no_hand(card):
    end = Position([card, "B1 B2", "G1"], "R3", rules={"seven_zero": True}).step(card)
    assert (end.winner, sizes(end)) == (0, [0, 2, 1])


# A wild's colour


def test_a_named_colour_survives_a_draw():
    position = play(Position(["W B1", "R1", "G1 R2"], "R3", pile="Y9"), "W", GREEN, DRAW)
    assert (position.seat, position.view.colour, position.choices) == (2, GREEN, [Card("G1")])


def test_a_named_colour_survives_the_seat_that_it_skips():
    position = play(Position(["W+4 B1", "G5", "G1 R2"], "R3"), "W+4", GREEN, DRAW)
    assert (position.seat, sizes(position), position.choices) == (2, [1, 5, 2], [Card("G1")])


def test_a_named_colour_survives_a_reshuffle():
    rules = {"play_drawn": "never"}
    position = play(Position(["W B1", "R1", "G1 R2"], "R3", pile="", rules=rules), "W", GREEN, DRAW)
    assert Event.RESHUFFLED in happened(position)
    assert (position.view.top, position.choices) == (Card("W"), [Card("G1")])


def test_a_colour_does_not_stay_on_a_wild_that_is_shuffled_back():
    rules = {"jump_in": "none", "doubles": False}
    hands = ["W B1", all_but("W B1 Y0")]
    # The pile gets the yellow 0 and the wild, and the Draw Two brings seat 0 both.
    position = play(Position(hands, "Y0", rules=rules), "W", GREEN, "G+2", DRAW, "R+2", DRAW)
    position = position.step("R1")
    assert Card("W") in position.choices
    assert play(position, "W", BLUE).view.colour == BLUE


# The Wild Draw Four


@pytest.mark.parametrize(
    ("rest", "expected_sizes", "next_seat"),
    [("R1 G1", [6, 1, 1], 1), ("B1 G3", [2, 7, 1], 2), ("W W+4", [2, 7, 1], 2)],
)
def test_a_challenge_is_judged_on_the_colour_before(rest, expected_sizes, next_seat):
    """Neither the named colour nor the top card's number makes it a bluff."""
    position = Position([f"W+4 {rest}", "Y1", "Y2"], "R3", rules="official")
    position = play(position, "W+4", BLUE, CHALLENGE)
    assert (sizes(position), position.seat) == (expected_sizes, next_seat)
    assert (position.decision, position.view.colour) == ("lay", BLUE)


def test_a_challenge_is_judged_on_a_colour_that_was_named():
    position = Position(["W+4 G1 B1", "Y1"], "W", colour=GREEN, rules="official")
    assert sizes(play(position, "W+4", RED, CHALLENGE)) == [6, 1]


def test_a_penalty_for_not_calling_does_not_turn_it_into_a_bluff():
    careless = {"rules": "official", "pile": "R1 R2", "traits": {"forget_uno": 1}}
    position = play(Position(["W+4 B1", "Y1"], "R3", **careless), "W+4", BLUE)
    assert position.hands[0] == read_cards("R1 R2 B1")
    assert sizes(position.step(CHALLENGE)) == [3, 7]


@pytest.mark.parametrize(("held", "expected"), [("B1 B2", [2, 7]), ("R1 B2", [6, 1])])
def test_one_laid_straight_after_being_drawn_can_be_challenged(held, expected):
    position = Position([held, "Y1"], "R3", pile="W+4", rules="official")
    assert sizes(play(position, DRAW, True, BLUE, CHALLENGE)) == expected


@pytest.mark.parametrize(("held", "decision"), [("B1 B2", "lay_drawn"), ("R1 B2", "lay")])
def test_a_restricted_one_just_drawn_is_playable_only_when_honest(held, decision):
    rules = {"preset": "official", "draw_four": "restricted"}
    assert Position([held, "Y1"], "R3", pile="W+4", rules=rules).step(DRAW).decision == decision


def test_a_stacking_reply_cannot_be_challenged():
    rules = {"preset": "official", "stacking": "same"}
    position = play(Position(["W+4 R1 R2", "W+4 B1 B2"], "R3", rules=rules), "W+4", BLUE)
    assert position.choices == [Card("W+4"), DRAW, CHALLENGE]
    position = play(position, "W+4", GREEN)
    assert (position.view.owed, position.choices) == (8, [DRAW])


# Reverse at two seats


@pytest.mark.parametrize(("rule", "next_seat"), [("plain", 1), ("skip", 0)])
def test_reverse_at_two_seats(rule, next_seat):
    position = Position(["RR R1 R2", "R4"], "R3", rules={"two_player_reverse": rule}).step("RR")
    assert (position.seat, position.view.clockwise) == (next_seat, False)


def test_reverse_at_three_seats_never_skips():
    assert Position(["RR R1 R2", "R4", "R5"], "R3", rules="official").step("RR").seat == 2


# No end


class Hoarder(Strategy):
    def lay(self, view):
        return DRAW

    def lay_drawn(self, view, card):
        return False


def test_a_game_that_never_ends_stops_unfinished():
    rules = {"voluntary_draw": True, "max_turns": 300}
    endings = Position(["R1 R2", "R4 R5"], "R3", rules=rules).roll_out(Hoarder, 3)
    assert endings.winner.tolist() == [-1] * 3
    assert endings.points.sum(axis=1).tolist() == [sum(c.points for c in all_but("R3"))] * 3


def test_a_draw_owed_at_the_last_turn_is_not_taken():
    end = Position(["R+2 R1", "B1"], "R3", rules={"max_turns": 1}).step("R+2")
    assert (end.decision, end.winner, sizes(end)) == (None, None, [1, 1])


# The most that eight decks allow


def test_the_largest_hand():
    rules = {"decks": 8, "doubles": False}
    position = Position([all_but("R3 B1", decks=8), "B1"], "R3", rules=rules)
    view = position.view
    assert (view.hand_sizes[0], view.count(ALL_CARDS), view.count(Card("W"))) == (862, 862, 32)
    assert view.points == 8 * 1240 - 4
    end = position.roll_out("high_first", 1, choices=["B3"], resample=False)
    assert (end.winner.item(), end.points.ravel().tolist()) == (1, [view.points - 3, 0])


def test_the_largest_stack():
    half = 8 * "R+2 Y+2 G+2 B+2 W+4 W+4 "
    rules = {"decks": 8, "stacking": "any", "jump_in": "none"}
    position = Position([half + "B1 B2", half + "B3 B4"], "R3", rules=rules).step("R+2")
    while position.choices != [DRAW]:
        position = position.step(position.choices[0])
    assert (position.seat, position.view.owed) == (0, 64 * 2 + 32 * 4)
    assert sizes(position.step(DRAW)) == [258, 2]
