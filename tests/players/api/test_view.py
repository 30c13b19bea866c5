"""Every member of the view reads the same in plain Python, compiled and in a batch.

The engine keeps some notes only if a compiled strategy's code mentions them, so each group of
members is read by a strategy that mentions no other.
"""

import inspect
import re

import numpy as np
import pytest

import uno_sim
from uno_sim import CHALLENGE, DRAW, BatchStrategy, Strategy, View
from uno_sim.cards.deck import FACTS as CARD_FACTS
from uno_sim.players.simulator.plain_view import PlainView

RULES = {"jump_in": "all", "draw_four": "challenge", "seven_zero": True, "target": 80}
EVERYTHING = {
    "playable": "len(view.playable)",
    "can_draw": "view.can_draw",
    "can_challenge": "view.can_challenge",
    "owed": "view.owed",
    "hand": "len(view.hand)",
    "points": "view.points",
    "count": "view.count(card)",
    "held": "view.held(card.colour)",
    "rules": "view.rules.target",
    "seats": "view.seats",
    "top": "view.top.rank",
    "colour": "view.colour",
    "colour_before": "view.colour_before",
    "matching": "len(view.matching)",
    "clockwise": "view.clockwise",
    "hand_sizes": "view.hand_sizes[-1]",
    "mover": "view.mover",
    "pile_size": "view.pile_size",
    "turns": "view.turns",
    "in_match": "view.in_match",
    "game_number": "view.game_number",
    "dealer": "view.dealer",
    "totals": "view.totals[1]",
    "chair": "view.chair(1)",
    "color": "view.color",
    "color_before": "view.color_before",
    "deck_size": "view.deck_size",
    "copies": "view.copies(card)",
    "chairs": "view.chairs",
    "has_left": "view.has_left(1)",
    "partner": "view.partner",
    "is_open": "view.is_open(1)",
    "dark": "view.dark",
    "backs": "len(view.backs(1))",
    "pile_back": "len(view.pile_back)",
    "random": "(view.random() < 0.5)",
    "below": "view.below(3)",
}
NOTES = {
    "discarded": "view.discarded(card)",
    "unseen": "view.unseen(card)",
    "laid": "view.laid(1, card.colour)",
    "last_laid": "(card in view.last_laid(1))",
    "named": "view.named(-1)",
    "drew_on": "view.drew_on(1, card.colour)",
    "could_hold": "view.could_hold(1, card.colour)",
    "shown": "view.shown(1, ALL_CARDS)",
    "history": "view.history[-1].value + len(view.history)",
}


def reader(expression, base=Strategy):
    """Any change in the expression's value changes which card it likes."""
    scope = {name: getattr(uno_sim, name) for name in ("ALL_CARDS", "ATTACKS", "Card", "Cards")}
    scope["np"] = np
    exec(f"def score(self, view, card): return (card + 1) * (1 + {expression}) % 11", scope)
    return type("Reader", (base,), {"score": scope["score"]})


def games_of(strategy, compiled=False, rules=RULES, seats=3):
    players = [{"strategy": strategy, "compiled": compiled}]
    return uno_sim.simulate(players, seats=seats, rules=rules, matches=3 * seats, jobs=1).games


def test_no_member_is_left_out():
    public = {name for name, _ in inspect.getmembers(View) if name[0] != "_"} - {"parts", "needs"}
    assert public - {"to_dict", "to_json"} == EVERYTHING.keys() | NOTES.keys()


@pytest.mark.parametrize("name", ["everything else", *NOTES])
def test_compiled_code_reads_the_same(name):
    strategy = reader(NOTES.get(name) or " + ".join(EVERYTHING.values()))
    plain = games_of(strategy)
    assert not plain.equals(games_of(reader("0")))
    assert games_of(strategy, compiled=True).equals(plain)


@pytest.mark.parametrize("showing", [{"seven_zero": True}, {"draw_four": "challenge"}])
def test_each_rule_that_shows_a_hand_is_remembered_for_compiled_code(showing):
    class Challenger(Strategy):
        def answer_draw(self, view):
            return CHALLENGE if view.can_challenge else DRAW

    strategy, rules = reader(NOTES["shown"], Challenger), showing | {"stacking": "none"}
    plain = games_of(strategy, rules=rules)
    assert not plain.equals(games_of(reader("0", Challenger), rules=rules))
    assert games_of(strategy, compiled=True, rules=rules).equals(plain)


def test_a_batch_reads_the_same():
    names = ("points", "count", "top", "totals", "hand", "unseen", "could_hold", "shown", "below")
    expression = " + ".join((EVERYTHING | NOTES)[name] for name in names)
    by_rows = re.sub(r"len\((.*?)\)", r"\1.sum(axis=1)", expression).replace("[", "[:, ")
    assert games_of(reader(by_rows, BatchStrategy)).equals(games_of(reader(expression)))


NEW_RULES = [
    {"preset": "no_mercy", "partners": True, "open_hands": "partner", "mercy": 12, "target": 300},
    {"edition": "shuffle_hands", "play_on": True, "sets": True, "deflect": "any", "target": 1},
]
FACTS = " + ".join(f"{weight} * card.{fact}" for weight, fact in enumerate(CARD_FACTS, 1))


@pytest.mark.parametrize("rules", NEW_RULES)
def test_all_three_ways_agree_on_other_decks_and_when_seats_leave(rules):
    names = ("seats", "hand_sizes", "partner", "has_left", "held", "could_hold", "playable", "top")
    expression = " + ".join([FACTS, *((EVERYTHING | NOTES)[name] for name in names)])
    by_rows = re.sub(r"len\((.*?)\)", r"\1.sum(axis=1)", expression).replace("[", "[:, ")
    plain = games_of(reader(expression), rules=rules, seats=4)
    assert not plain.equals(games_of(reader("0"), rules=rules, seats=4))
    assert games_of(reader(expression), compiled=True, rules=rules, seats=4).equals(plain)
    assert games_of(reader(by_rows, BatchStrategy), rules=rules, seats=4).equals(plain)


FLIP = {"preset": "flip", "seven_zero": True, "decks": 2, "target": 200}


def test_all_three_ways_agree_in_flip():
    names = ("dark", "unseen", "discarded", "matching", "could_hold", "shown", "laid", "top")
    shared = " + ".join([FACTS, "view.copies(ALL_CARDS)", *map((EVERYTHING | NOTES).get, names)])
    expression = f"{shared} + sum(view.backs(1)) + sum(view.pile_back) + sum(view.backs(0))"
    columns = "np.arange(view.hand.shape[1])"
    by_rows = re.sub(r"len\((.*?)\)", r"\1.sum(axis=1)", shared)
    by_rows += f" + (view.backs(1) + view.pile_back + view.backs(0)) @ {columns}"
    plain = games_of(reader(expression), rules=FLIP)
    assert not plain.equals(games_of(reader(shared), rules=FLIP))
    assert games_of(reader(expression), compiled=True, rules=FLIP).equals(plain)
    assert games_of(reader(by_rows, BatchStrategy), rules=FLIP).equals(plain)


def test_compiled_code_reads_flips_names_and_the_order_of_backs():
    strategy = reader(
        'view.backs(-1)[0].points + view.backs(1).count(Card("wild")) + (card.colour == "teal")'
        ' + view.held("pink") + (card == "pink +5") + view.count(Cards("teal 5, red flip"))'
        ' + (card.rank == "flip") + (view.backs(1)[-1] in ATTACKS) + view.history[-1].value'
    )
    plain = games_of(strategy, rules=FLIP)
    assert games_of(strategy, compiled=True, rules=FLIP).equals(plain)


@pytest.mark.parametrize("rules", [RULES, *NEW_RULES, FLIP])
def test_the_quick_view_for_plain_python_says_what_any_view_says(rules):
    quick = [name for name in vars(PlainView) if not name.startswith("_")]
    compared = []

    class Comparer(Strategy):
        def score(self, view, card):
            for name in quick:
                ours, usual = (vars(form)[name].__get__(view) for form in (type(view), View))
                if name == "held":
                    ours, usual = ours(card.colour), usual(card.colour)
                elif name == "could_hold":
                    seat = view.below(2 * view.seats) - view.seats
                    ours, usual = ours(seat, card.colour), usual(seat, card.colour)
                assert (ours, type(ours)) == (usual, type(usual)), name
            compared.append(type(view))
            return 0

    games_of(Comparer, rules=rules, seats=4)
    assert compared.count(PlainView) > 100
