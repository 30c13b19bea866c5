"""A view stays the same however the cards that its seat cannot see are moved about."""

import inspect
from itertools import product
from random import Random

import pytest
from engine.tables import DECKS, play_out, random_table, schedule

from uno_sim.cards.card import ALL_CARDS, choices_of
from uno_sim.cards.deck import in_play
from uno_sim.cards.editions import COLOURS, NO_COLOUR
from uno_sim.engine.enums import ANY_CARD, Event
from uno_sim.engine.piles import add_to_hand, remove_from_hand
from uno_sim.engine.state import Game
from uno_sim.players.api.view import View
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Simulator

MEMBERS = {name: each for name, each in vars(View).items() if not name.startswith("_")}
SECRET = {Event.RECEIVED, Event.CHOSE, Event.ASKED, Event.BARRED, Event.IN_TIME, Event.FORGOT_UNO}


def all_that_it_says(book, game, cards):
    """Every member of the view, with every value of each argument."""
    view = View(book, game)
    arguments = {
        "seat": range(view.seats),
        "chair": range(view.chairs),
        "colour": (*COLOURS, NO_COLOUR),
        "cards": (ALL_CARDS, *cards),
        "limit": [1000],
        "history": [True],
    }
    said = {"text": repr(view)}
    for name, member in MEMBERS.items():
        if isinstance(member, property):
            said[name] = repr(getattr(view, name))
        else:
            names = list(inspect.signature(member).parameters)[1:]
            said[name] = [member(view, *each) for each in product(*map(arguments.get, names))]
    return said


def with_hidden_cards_moved(rules, seats, game, rng):
    """A copy, and whatever else the seat cannot know is changed too."""
    game = Game.from_buffer_copy(game)
    partner = (game.asked + seats // 2) % seats if rules.partners else None
    open_to_it = {"none": [], "partner": [partner], "all": range(seats)}[rules.open_hands]
    hands = [game.seats[s].hand for s in range(seats) if s != game.asked and s not in open_to_it]
    cards, sizes = list(game.pile[: game.pile_size]), [hand.size for hand in hands]
    for hand in hands:
        for card, count in enumerate(bytes(hand.counts)):
            for _ in range(count):
                remove_from_hand(hand, card)
                cards.append(card)
    rng.shuffle(cards)
    for hand, size in zip(hands, sizes, strict=True):
        for _ in range(size):
            add_to_hand(hand, cards.pop())
    game.pile[: len(cards)] = cards
    game.honest, game.racers, game.in_time = not game.honest, ~game.racers, ~game.in_time
    others = [seat for seat in range(seats) if seat != game.asked]
    for stream in (game.pile_rng, game.trait_rng, *(game.rngs[seat] for seat in others)):
        stream.state = rng.getrandbits(60)
    for hand, watcher in product(range(seats), others):
        game.shown[hand][watcher][game.top] += 1
    return game


def try_table(rules, seated, seed):
    """Returns the kinds of position that were tried."""
    rng, seats, tried = Random(seed), len(seated), set()
    players = [Player("", None, each) for each in seated]
    keep = ["knowledge", "shown", "history"]
    simulator = Simulator(rules, players, schedule(range(seats), 1, seed), keep=keep)
    book, choices = simulator.slots.book, choices_of(rules.deck)
    held = [code for code, kind in rules.deck.kinds.items() if kind.type.copies]

    def choose(game):
        if rng.random() < 0.1:
            cards = [choices[code] for code in (game.top, *rng.sample(held, 3))]
            moved = with_hidden_cards_moved(rules, seats, game, rng)
            before = all_that_it_says(book, Game.from_buffer_copy(game), cards)
            assert all_that_it_says(book, moved, cards) == before
            assert SECRET.isdisjoint(entry.event for entry in View(book, game).history)
            tried.add((rules.open_hands, rules.partners, before["seats"] != before["chairs"]))
        return game.legal & ANY_CARD or game.legal

    with in_play(rules.deck):
        play_out(simulator, choose)
    return tried


@pytest.mark.parametrize("partners", [False, True])
@pytest.mark.parametrize("open_hands", ["none", "partner", "all"])
def test_hidden_cards_never_change_a_view(open_hands, partners):
    rng, tried = Random(open_hands), set()
    fixed = {"open_hands": open_hands, "partners": partners, "max_turns": 50, "mercy": 9}
    for seed, deck in enumerate(DECKS * 20):
        if seed < 8 or len(tried) < 2:
            tried |= try_table(*random_table(rng, deck, **fixed), seed)
    assert tried == {(open_hands, partners, some_have_left) for some_have_left in (False, True)}


def test_a_view_that_peeked_would_be_caught(monkeypatch):
    monkeypatch.setattr(View, "is_open", lambda view, seat: True)
    with pytest.raises(AssertionError, match=r"shown|could_hold|text|to_"):
        for seed in range(10):
            try_table(*random_table(Random(seed), open_hands="none", max_turns=50), seed)
