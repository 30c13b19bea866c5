"""Every member of the view reads the same in plain Python, compiled and in a batch.

The engine keeps some notes only if a compiled strategy's code mentions them, so each group of
members is read by a strategy that mentions no other.
"""

import inspect
import re

import numpy as np
import pytest

import uno_sim
from uno_sim import ALL_CARDS, CHALLENGE, DRAW, BatchStrategy, Strategy, View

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
    scope = {"ALL_CARDS": ALL_CARDS, "np": np}
    exec(f"def score(self, view, card): return (card + 1) * (1 + {expression}) % 11", scope)
    return type("Reader", (base,), {"score": scope["score"]})


def games_of(strategy, compiled=False, rules=RULES):
    players = [{"strategy": strategy, "compiled": compiled}]
    return uno_sim.simulate(players, seats=3, rules=rules, matches=9, jobs=1).games


def test_no_member_is_left_out():
    public = {name for name, _ in inspect.getmembers(View) if name[0] != "_"} - {"parts"}
    assert public == EVERYTHING.keys() | NOTES.keys()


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
