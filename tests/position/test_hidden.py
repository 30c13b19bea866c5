"""What is hidden from a seat stays hidden, and what it knows is respected."""

import inspect
import itertools
import math
from collections import Counter

import numpy as np
import pytest
from position.games import TABLES, true_hands, views_in

from uno_sim import ALL_CARDS, BLUE, DRAW, GREEN, RED, WILDS, Card, Cards, Position, View
from uno_sim.cards.card import cards_of, read_cards
from uno_sim.position.context import context_seen
from uno_sim.position.inference import Clues
from uno_sim.rules.options import Traits, read_rules


def everything_in(view):
    """Every member of the view, whatever is added to it, but for its random stream."""
    deck = view._source.deck
    every = deck.bits_where(lambda card: True)
    arguments = {
        "seat": range(view.seats),
        "chair": range(view.chairs),
        "colour": range(5),
        "history": [True],
        "cards": [cards_of(deck, every & int("1" * 32, 16) << shift) for shift in range(4)],
    }
    found = {}
    for name, member in vars(View).items():
        if name.startswith("_") or name in ("parts", "random", "below"):
            continue
        if isinstance(member, property):
            found[name] = repr(getattr(view, name))
        else:
            ranges = [arguments[each] for each in list(inspect.signature(member).parameters)[1:]]
            names = list(inspect.signature(member).parameters)[1:]
            calls = (dict(zip(names, each, strict=True)) for each in itertools.product(*ranges))
            found[name] = [member(view, **each) for each in calls]
    return found


@pytest.mark.parametrize("number", range(0, len(TABLES), 3))
def test_changing_only_hidden_cards_changes_no_view_and_no_roll_out(number):
    rules, seated = TABLES[number]
    for view in itertools.islice(views_in(rules, seated, number, False, 15), 5):
        position = Position.from_view(view, seed=1, assume=False)
        # Its view is of a game that has all the cards in it, as at a real table.
        other = Position._of(position._context, position.resample(2, assume=False)._whole, 3)
        assert everything_in(other.view) == everything_in(view)
        assert other.choices == position.choices

        cards = Counter([*other.pile, *itertools.chain(*other.hands)])
        in_deck = cards_of(rules.deck, rules.deck.bits_where(lambda card: True))
        assert cards == +Counter({c: view.copies(c) - view.discarded(c) for c in in_deck})
        assert [len(hand) for hand in other.hands] == [len(hand) for hand in true_hands(view)]

        from_other = Position.from_view(other.view, seed=1, assume=False)
        assert (from_other.hands, from_other.pile) == (position.hands, position.pile)
        endings = [each.roll_out("random", 10).points for each in (position, from_other)]
        assert (endings[0] == endings[1]).all()


def check_clues(view):
    """Every card that a hand holds or has laid has an arrival that does not rule it out."""
    context = context_seen(view._book, view._game)
    clues = Clues(context, view._game)
    for cards, story in zip(true_hands(view), clues.hands, strict=True):
        assert len(cards) == story.size
        story.shown = list(map(int, cards))
        if cards:
            story.first_match(strictly=True)
    if (pile := clues.discards.pile) is not None and not context.book.flips:
        assert not Counter(bytes(view._game.pile)[: view.pile_size]) - pile


@pytest.mark.parametrize("eager", [False, True])
def test_the_clues_never_rule_out_the_truth(eager):
    checked = 0
    for number, (rules, seated) in enumerate(TABLES):
        for view in views_in(rules, seated, number, eager, 6):
            check_clues(view)
            checked += 1
    assert checked > 500


@pytest.mark.parametrize("rules", [{}, {"draw": "until_playable", "seven_zero": True}])
def test_nor_do_they_in_a_game_longer_than_the_history(rules):
    rules, longest = read_rules({**rules, "hand_size": 30, "max_turns": 500}), 0
    for seed in range(4):
        for view in views_in(rules, [Traits(slips={"hidden_hand": 0.1})] * 3, seed, True, 10):
            check_clues(view)
            longest = max(longest, view.turns)
    assert longest > 300


def test_could_hold_is_never_too_low():
    for seed in range(20):
        for view in views_in(read_rules(), [Traits()] * 3, seed, eager=True, every=1):
            hands = true_hands(view)
            for seat, colour in itertools.product((1, 2), range(4)):
                held = sum(card.colour == colour for card in hands[view.chair(seat)])
                assert held <= view.could_hold(seat, colour)


def samples(position, seat, count=200, assume=False):
    return [position.resample(seed, assume=assume).hands[seat] for seed in range(count)]


def kinds(hands):
    return Cards([card for hand in hands for card in hand])


def play(position, *choices):
    for choice in choices:
        position = position.step(choice)
    return position


def after_a_fruitless_draw(hand):
    rules = {"play_drawn": "must", "stacking": "none"}
    starts = (Position([hand, "G1 G2 Y3"], "R3", rules=rules, seed=seed) for seed in range(20))
    return next(drawn for start in starts if (drawn := play(start, "R5", DRAW)).seat == 0)


def test_a_forced_draw_rules_out_the_colour_the_number_and_the_wilds():
    position = after_a_fruitless_draw("R5 B1 B2")
    assert (position.seat, len(position.hands[1])) == (0, 4)
    matching = ALL_CARDS.of_colour(RED) | ALL_CARDS.of_rank(5) | WILDS
    assert kinds(samples(position, 1)) == ALL_CARDS - matching


def test_cards_taken_after_a_draw_may_be_anything():
    position = play(after_a_fruitless_draw("R5 R+2 B2"), "R+2", DRAW)
    reds = {sum(card.colour == RED for card in hand) for hand in samples(position, 1)}
    assert (len(position.hands[1]), reds) == (6, {0, 1, 2})


def test_cards_shown_in_a_challenge_stay_in_that_hand():
    facing = {"colour": RED, "colour_before": BLUE, "owed": 4, "rules": "official"}
    position = Position(["R1 R2", "B7 B7 G2"], "W+4", **facing).step("challenge")
    hands = samples(position, 1)
    assert all(not Counter(read_cards("B7 B7 G2")) - Counter(hand) for hand in hands)
    assert len(kinds(hands)) > 40


def test_a_challenge_is_judged_by_the_hand_dealt_and_not_by_the_real_one():
    facing = {"colour": RED, "colour_before": BLUE, "owed": 4, "rules": "official"}
    honest, verdicts = Position(["R1 R2", "G1 G2 G3"], "W+4", **facing), set()
    for position in (honest.resample(seed, assume=False) for seed in range(30)):
        bluffed = any(card.colour == BLUE for card in position.hands[1])
        assert len(position.step("challenge").hands[0]) == (2 if bluffed else 8)
        verdicts.add(bluffed)
    assert verdicts == {True, False}


def test_a_hand_passed_on_is_known():
    position = Position(["R7 B1 B2", "R1 G5"], "R3", rules={"seven_zero": True})
    position = play(position, "R7", 1)
    assert position.seat == 1
    assert all(hand == read_cards("R1 G5") for hand in samples(position, 0, 10))


def test_a_pile_seen_shuffled_holds_only_what_went_into_it():
    rules = {"decks": 1, "play_drawn": "never", "jump_in": "none", "doubles": False}
    rest = Counter({card: card.copies for card in ALL_CARDS})
    rest.subtract(read_cards("R3 R5 R6 R7 Y1 G1 G2"))
    start = Position(["Y1 R5 R6 R7", [*rest.elements(), "G1", "G2"]], "R3", rules=rules)
    position = play(start, "R5", "R1", "R6", "R2", "R7", "B7", DRAW, "B1")
    assert len(position.pile) == 5
    shuffled = Counter(read_cards("R3 R5 R1 R6 R2 R7"))
    assert all(not Counter(position.resample(seed).pile) - shuffled for seed in range(20))


def test_other_seats_race_with_the_cards_that_they_are_dealt():
    position = Position(["R5 B1", 5, 30, 30], "R5", laid_by=1, rules={"decks": 2})
    raced = set()
    for sample in map(position.resample, range(30)):
        rivals = any(Card("R5") in hand for hand in (sample.hands[1], sample.hands[3]))
        assert (sample.step(False).decision == "jump_in") == rivals
        raced.add(rivals)
    assert raced == {True, False}


def test_every_deal_that_fits_is_as_likely():
    """Seat 1 lacks red and green; seat 2 takes any card. The chances follow by counting."""
    position = Position(["R1", 2, 1], "R3", lacks={1: [RED, GREEN]})
    deals = [position.resample(seed).hands for seed in range(1500)]
    for seat, chance in ((1, 8 / 58), (2, (8 - 2 * 8 / 58) / 104)):
        cards = [card for hands in deals for card in hands[seat]]
        error = math.sqrt(chance * (1 - chance) / len(cards))
        assert np.mean([card in WILDS for card in cards]) == pytest.approx(chance, abs=4 * error)


def test_roll_outs_deal_independently():
    """Intervals count on it. Seat 1 wins at once if its one card is a wild or a 5."""
    position = Position(["R5 B1 B2", 1], "R3", lacks={1: "red green"}, rules={"max_turns": 2})
    wins = position.roll_out("random", 40_000, choices=["R5"]).winner[0] == 1
    assert abs(np.corrcoef(wins[1:], wins[:-1])[0, 1]) < 4 / math.sqrt(len(wins))
    chance = (8 + 4) / 56
    assert wins.mean() == pytest.approx(chance, abs=4 * math.sqrt(chance / len(wins)))


# Other decks and rules


def test_an_open_hand_is_kept_and_the_others_are_dealt_anew():
    rules = {"partners": True, "open_hands": "partner"}
    position = Position(["R1 R2", "Y1", "B7 G2", "Y2"], "R3", rules=rules)
    assert all(hand == read_cards("G2 B7") for hand in samples(position, 2, 10))
    assert len(kinds(samples(position, 1, 30))) > 10


def test_cards_taken_in_a_roulette_stay_in_that_hand():
    facing = {"rules": "no_mercy", "decision": "name_roulette", "pile": "B1 B2 G4"}
    position = Position(["Y1", "R1 R2"], "colour roulette", **facing).step("red")
    assert position.seat == 1
    hands = samples(position, 0, 30)
    assert all(not Counter(read_cards("B1 B2 G4")) - Counter(hand) for hand in hands)
    assert len(kinds(hands)) > 10


def test_a_seat_that_has_shed_a_colour_holds_none_of_it():
    start = Position(["red discard all, R1, B1, B2, G4", "R2 R4"], "R3", rules="no_mercy")
    hands = samples(start.step("red discard all"), 0, 60)
    assert {card.colour for hand in hands for card in hand} == {1, 2, 3, 4}


def test_a_draw_on_the_last_card_may_hide_one_that_cannot_finish():
    rules = {"finish_on": "number", "play_drawn": "never"}
    position = play(Position(["R5 B1 B2", "RS"], "R3", rules=rules), "R5", DRAW)
    hands = samples(position, 1, 600)
    assert any(all(card.colour == RED for card in hand) for hand in hands)
    # The card that it drew may be anything, but the one that it had was no red number.
    assert not any(all(c.colour == RED and c.rank < 10 for c in hand) for hand in hands)
