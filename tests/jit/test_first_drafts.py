"""Strategies as people first write them: they compile, or the error says where and what to do."""

import inspect
import random

import pytest

import uno_sim
from uno_sim import COLOURS, DRAW, REVERSE, SKIP, WILDS, Card, Strategy, memory
from uno_sim.errors import InternalError
from uno_sim.jit import cache

pytestmark = pytest.mark.skipif(cache.compiler_is_off(), reason="nothing is compiled")
SEEN = {SKIP: 0}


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


# In each of these, the last line is the one to quote, and the docstring is part of the message.


class Fraction(Strategy):
    """declare it as a float"""

    total: int = memory(0)

    def score(self, view, card):
        self.total += 0.5


class NoSuchCard(Strategy):
    """'pink 5' is not a card"""

    def score(self, view, card):
        return card == Card("pink 5")


class CardAsText(Strategy):
    """Compare cards by `card.rank`"""

    def score(self, view, card):
        points = card.points
        return len(f"{points:3d}")


class ChangesAConstant(Strategy):
    """Keep what changes in a `memory(...)`"""

    def score(self, view, card):
        SEEN[SKIP] += 1


class CardForARank(Strategy):
    """Look up `card.rank`"""

    def score(self, view, card):
        return SEEN.get(card, 1)


class OwnDice(Strategy):
    """view.below(n)"""

    def lay(self, view):
        return random.choice(list(view.playable))


class ScoresInWords(Strategy):
    """`score` must return one number"""

    def score(self, view, card):
        return "high"


class Parent(Strategy):
    """Parent.lay(self, view)"""

    def lay(self, view):
        return super().lay(view)


@pytest.mark.parametrize(
    "strategy",
    [
        Fraction,
        NoSuchCard,
        CardAsText,
        ChangesAConstant,
        CardForARank,
        OwnDice,
        ScoresInWords,
        Parent,
    ],
)
def test_what_cannot_compile_gets_its_line_and_what_to_write(strategy):
    with pytest.raises(uno_sim.StrategyError) as caught:
        games_of(strategy, compiled=True)
    message, (lines, first) = str(caught.value), inspect.getsourcelines(strategy)
    assert f"test_first_drafts.py, line {first + len(lines) - 1}: {lines[-1].strip()}" in message
    assert strategy.__doc__ in message
    assert "compiled: false" in message
    assert len(message.splitlines()) <= 5


def test_a_fault_of_the_machine_is_not_blamed_on_the_strategy(monkeypatch):
    def run_out(*args):
        raise MemoryError

    games_of("random", compiled=True)
    monkeypatch.setattr(cache, "_compile", run_out)
    with pytest.raises(InternalError, match="MemoryError"):
        games_of(Parent, compiled=True)
