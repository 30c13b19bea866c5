"""Strategies as people first write them compile, and play their plain games."""

import secrets

import pytest

import uno_sim
from uno_sim import COLOURS, DRAW, REVERSE, SKIP, WILDS, Card, Strategy
from uno_sim.errors import InternalError
from uno_sim.jit import cache

pytestmark = pytest.mark.skipif(cache.compiler_is_off(), reason="nothing is compiled")


def games_of(strategy, compiled, **keys):
    players = [{"strategy": strategy, "compiled": compiled}]
    return uno_sim.simulate(
        players, seats=3, games=60, jobs=1, quiet=True, **keys
    ).games.select_dtypes("number")


class Draft(Strategy):
    bonus: float = 1.5

    def prepare(self):
        self.worth = {SKIP: self.bonus, REVERSE: 2}

    def rate(self, card):
        return self.worth.get(card.rank, 0) + (card == Card("red 5"))

    def lay(self, view):
        others = view.hand_sizes[1:]
        if others.index(min(others)) == others.count(5):
            return view.playable
        if any(size == 1 for size in view.hand_sizes[1:]):
            return max(view.playable, key=self.rate)
        if all(card in WILDS for card in view.playable):
            return view.playable.best(lambda card: view.count(card) * self.bonus)
        return sorted(view.playable, key=lambda card: (-view.held(card.colour), card.points))[0]

    def name_colour(self, view):
        return min(COLOURS, key=lambda c: sum(x.points for x in view.hand if x.colour == c))


def test_a_first_draft_plays_the_same_games_compiled():
    assert games_of(Draft, compiled=True).equals(games_of(Draft, compiled=False))


BY_CARD = {Card("wild swap hands"): -5, Card("wild"): -9, Card("red 5"): 3}


class ByCard(Strategy):
    def score(self, view, card):
        return BY_CARD.get(card, 0)


def test_a_dict_of_cards_follows_them_into_another_deck():
    compiled, plain = (
        games_of(ByCard, way, rules={"edition": "swap_hands"}) for way in (True, False)
    )
    assert compiled.equals(plain)


class WithLists(Strategy):
    def lay(self, view):
        if view.can_draw and view.turns % 7 == 0:
            return DRAW
        if view.turns % 2:
            return set(view.playable.best(lambda card: card.points > 4))
        return [card for card in view.playable if card.colour == view.colour] or (
            list(view.playable - WILDS) or WILDS & view.playable if view.owed < 9 else DRAW
        )


class WithCards(Strategy):
    def lay(self, view):
        if view.can_draw and view.turns % 7 == 0:
            return DRAW
        if view.turns % 2:
            return view.playable.best(lambda card: card.points > 4)
        return view.playable.of_colour(view.colour) or view.playable - WILDS or view.playable


def test_a_list_or_a_set_of_cards_is_an_answer():
    assert games_of(WithLists, compiled=True).equals(games_of(WithCards, compiled=False))


def test_a_fault_of_the_machine_is_not_blamed_on_the_strategy(monkeypatch):
    def run_out(*args):
        raise MemoryError

    unique = secrets.randbits(48)  # so that it is in no cache

    class New(Strategy):
        def score(self, view, card):
            return unique

    games_of("random", compiled=True)
    monkeypatch.setattr(cache, "link_pieces", run_out)
    with pytest.raises(InternalError, match="MemoryError"):
        games_of(New, compiled=True)
