"""Hidden cards are dealt as often as the assumed players would have played like that with them."""

import math
from pathlib import Path

import numpy as np
import pytest
from position.test_hidden import play

from uno_sim import BLUE, DRAW, RED, WILDS, Card, Position, Strategy
from uno_sim.position.choices import seated
from uno_sim.position.determinise import deals_of
from uno_sim.position.opponent_model import model_of


class Idler(Strategy):
    """Draws on half of the turns on which it could lay."""

    def lay(self, view):
        return DRAW if view.random() < 0.5 else view.playable


IDLER, OFFICIAL = Idler(), {"preset": "official", "play_drawn": "never"}


def dealt(position, seat, assume, deals=20_000):
    """[deal, place]: the seat's cards, by their codes."""
    hidden = position._hidden_for(position._assumed(assume))
    own = np.flatnonzero(np.array(hidden.holder[: hidden.in_hands]) == seat)
    return deals_of(position._context, hidden, deals, 0)[:, own] % 128


def share_with(position, seat, assume, wanted, **keys):
    codes = [code for code, card in position._context.cards.items() if wanted(card)]
    return np.isin(dealt(position, seat, assume, **keys), codes).any(axis=1).mean()


def is_red(card):
    return card.colour == RED


def none_among(cards, unwanted, unseen):
    return math.comb(unseen - unwanted, cards) / math.comb(unseen, cards)


def test_a_draw_counts_by_how_often_the_player_draws_by_choice():
    position = play(Position(["R5 B1 B2", 3], "R3", rules=OFFICIAL), "R5", DRAW)
    # Of 104 unseen cards, 23 are red, and 14 more fit. The card drawn may be anything.
    no_red, no_fit = none_among(3, 23, 104), none_among(3, 37, 104)

    def expected(draws):
        held_none = (no_fit + draws * (no_red - no_fit)) / (no_fit + draws * (1 - no_fit))
        return pytest.approx(1 - held_none * (1 - 23 / 101), abs=0.025)

    assert share_with(position, 1, False, is_red) == expected(draws=1)
    assert share_with(position, 1, IDLER, is_red) == expected(draws=0.5)
    assert share_with(position, 1, "random", is_red) == expected(draws=0)


def test_a_draw_counts_for_less_only_where_draws_come_in_runs():
    context = Position(["R5 B1 B2", 3], "R3", rules="official")._context
    idler, champion = (model_of(seated(each), context) for each in (IDLER, "champion"))
    assert idler._draw_weight == pytest.approx(1, abs=0.02)
    assert champion._draw_weight == 0.75


def test_no_hand_that_the_rules_allow_is_ruled_out():
    position = play(Position(["R5 B1 B2", 7], "R3", rules=OFFICIAL), "R5", DRAW)
    reds = [code for code, card in position._context.cards.items() if is_red(card)]
    several = np.isin(dealt(position, 1, "random"), reds).sum(axis=1) > 1
    assert 0 < several.mean() < 0.02


def test_a_seat_that_has_drawn_by_choice_is_no_longer_taken_at_its_word():
    rules = OFFICIAL | {"draw": "until_playable"}
    start = Position(["R5 R6 R7 R8", "R1 R2 R4 G2"], "R3", rules=rules, seed=1)
    position = play(start, "R5", DRAW, "R6", "R1", "R7", "R2")
    assert share_with(position, 1, "random", is_red) > 0.2


def test_a_card_that_was_laid_may_have_come_before_or_after_a_forced_draw():
    """Seat 1 draws on red, takes four more and lays a 2. How many came after the draw?"""
    rules = {"play_drawn": "must", "stacking": "none", "jump_in": "none", "doubles": False}
    starts = (Position(["R5 R+2 B+2 B9 B9", "B2"], "R3", rules=rules, seed=n) for n in range(20))
    drawn = next(each for start in starts if (each := play(start, "R5", DRAW)).seat == 0)
    position = play(drawn, "R+2", DRAW, "B+2", DRAW, "B9", "B2")
    reds = [code for code, card in position._context.cards.items() if is_red(card)]
    most = np.isin(dealt(position, 1, False), reds).sum(axis=1)
    # The blue 2 was one of 2 cards out of 64 that could not be laid, or of 4 out of some 100.
    was_old = (2 / 64) / (2 / 64 + 4 / 100)
    assert most.mean() == pytest.approx((3 + was_old) * 22 / 98, abs=0.04)


def test_a_seat_that_does_not_stack_has_hardly_any_card_to_stack():
    position = play(Position(["R+2 B1 B2", 20], "R3"), "R+2")
    position = position.step(DRAW)

    def several(assume):
        draw_twos = [int(Card(f"{colour}+2")) for colour in "RYGB"]
        return (np.isin(dealt(position, 1, assume), draw_twos).sum(axis=1) > 2).mean()

    assert several(False) > 0.05
    assert several("random") < 0.01


@pytest.mark.parametrize("reflex", [1, 0.5, 0])
def test_a_seat_that_did_not_jump_in_lacks_the_twin_unless_it_is_slow(reflex):
    rules = {"jump_in": "all", "decks": 1, "doubles": False}
    start = Position(["R5 B1", "R9 G1", "R8 " + "G2 G3 G4 G6 Y1 Y2 Y3 Y4 Y6 Y7 " * 2], "R3",
                     rules=rules, traits={"reflex": reflex})  # fmt: skip
    position = play(start, "R5", "R9", "R8")
    twin = Card("R5").__eq__
    plain, weighed = (share_with(position, 2, each, twin) for each in (False, "random"))
    assert plain > 0.15
    # Having laid the red 8 says a little against a red 5 too.
    assert 0.5 * (1 - reflex) * plain <= weighed <= (1 - reflex) * 1.15 * plain + 0.002


def test_a_player_holds_the_colour_that_it_names():
    position = play(Position(["R5 B1 B2", "W G1 G2 Y3"], "R3"), "R5", "blue wild")
    assert share_with(position, 1, False, lambda card: card.colour == BLUE) < 0.6
    assert share_with(position, 1, "casual", lambda card: card.colour == BLUE) > 0.95


def test_a_wild_draw_four_is_a_bluff_as_often_as_its_player_bluffs():
    facing = {"colour": RED, "colour_before": BLUE, "owed": 4, "rules": "official"}
    position = Position(["R1 R2 R3 R4 R5", 4], "W+4", **facing)

    def bluffs(strategy, **keys):
        return 1 - position.roll_out(strategy, 2000, **keys)._honest.mean()

    assert bluffs("casual", assume=False) == pytest.approx(1 - none_among(4, 25, 102), abs=0.04)
    assert bluffs("casual") == bluffs("random", assume="casual") < 0.15
    assert bluffs("bluffer") > 0.4


@pytest.fixture
def calibration(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2])
    from benchmarks.calibration import calibration

    return calibration


@pytest.mark.slow
@pytest.mark.parametrize(
    ("strategy", "preset", "seats"),
    [("casual", "official", 2), ("casual", "baratov", 4), (IDLER, "official", 3)],
)
def test_the_dealt_chance_of_a_colour_is_how_often_it_is_held(calibration, strategy, preset, seats):
    for fifth in calibration(strategy, preset, seats, positions=500):
        assert abs(fifth.dealt - fifth.held) < 0.03 + 3 * fifth.error


def test_that_measurement_shows_up_the_wrong_player(calibration):
    lowest = calibration(IDLER, "official", 2, positions=300, assume="random")[0]
    assert lowest.held - lowest.dealt > 0.03 + 3 * lowest.error


# The cards that were typed


def told(position, count=30):
    return [position._as_told().resample(seed, assume=False) for seed in range(count)]


@pytest.mark.parametrize("rules", ["official", "flip"])
def test_typed_hands_are_kept_and_dealt_ones_are_not(rules):
    start = Position(["R5 R6 B1", "R1 G2 G7", "RS B9", 3], "R3", rules=rules)
    deals = told(start)
    assert all(each.hands[:3] == start.hands[:3] for each in deals)
    assert len({repr(each.hands[3]) for each in deals}) > 20
    later = play(start, "R5", DRAW)
    later = later.step(False) if later.decision == "lay_drawn" else later
    hands = [each.hands[1] for each in told(later)]
    assert all(set(start.hands[1]) <= set(hand) for hand in hands)
    assert len(set(map(repr, hands))) > 1


@pytest.mark.parametrize("rules", ["official", "flip"])
def test_a_typed_pile_is_kept_and_gives_away_no_dealt_hand(rules):
    start = Position(["R5 B1", 2], "R3", rules=rules, pile="W G7 G8")
    deals = told(start)
    assert all(each.pile == start.pile for each in deals)
    assert len({repr(each.hands[1]) for each in deals}) > 20
    assert all(each.view.discarded(WILDS) <= each.view.copies(WILDS) - 1 for each in deals)
