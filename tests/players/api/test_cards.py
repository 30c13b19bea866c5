import pytest

from uno_sim import ALL_CARDS, BLUE, DRAW_TWO, WILDS, Card, Cards, InputError
from uno_sim.cards.deck import deck_of, in_play


def test_every_card_parses_as_it_prints():
    assert [Card(repr(card)) for card in ALL_CARDS] == list(ALL_CARDS)
    assert Cards(repr(ALL_CARDS)) == ALL_CARDS
    assert len({str(card) for card in ALL_CARDS}) == 54


@pytest.mark.parametrize("typed", ["B+2", "blue +2", "Blue Draw Two", "blue_draw_2", "bd2"])
def test_people_write_a_card_in_many_ways(typed):
    card = Card(typed)
    assert (card.colour, card.rank, card.points) == (BLUE, DRAW_TWO, 20)
    assert f"{card}" == "blue draw two"


@pytest.mark.parametrize("typed", ["red", "red 10", "brown 3", "wild draw 3", ""])
def test_what_is_no_card_is_refused(typed):
    with pytest.raises(InputError, match="is not a card"):
        Card(typed)


def test_cards_are_a_set():
    hand = Cards("R5 R5 blue skip, W+4")
    assert len(hand) == 3
    assert hand - WILDS == Cards("red 5, blue skip")
    assert hand.best(lambda card: card.points) == hand & WILDS


def test_a_card_that_has_told_its_points_still_follows_a_deck_that_comes_later():
    card = Card("green 3")
    assert (card.points, card.copies) == (3, 2)
    with in_play(deck_of("classic", {"3": {"points": 333}}, decks=3)):
        assert (card.points, card.copies, Card("green 4").points) == (333, 6, 4)
    assert (card.points, card.copies) == (3, 2)
