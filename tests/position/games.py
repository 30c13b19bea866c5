"""Tables of every kind, and the views that seats have at them."""

from random import Random

import numpy as np
from engine.tables import DECKS, random_table, schedule

from uno_sim.engine.enums import ANY_CARD, Decision
from uno_sim.players.api.gathering import as_sets
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Simulator

TABLES = [random_table(Random(number), DECKS[number % len(DECKS)]) for number in range(100)]


def views_in(rules, seated, seed, eager, every):
    """The view at some of the decisions of one game. Eager seats lay whenever they can."""
    players = [Player(str(seat), None, person) for seat, person in enumerate(seated)]
    plan, records = schedule(range(len(seated)), 1, seed), ("knowledge", "shown", "history")
    table, rng = Simulator(rules, players, plan, keep=records), np.random.default_rng(seed)
    while questions := (table.advance() or table.pending()):
        (question,) = questions
        view = table.slots.view(0)
        if rng.integers(every if question.decision == Decision.LAY else 3) == 0:
            yield view
        lays = (eager or rng.random() < 0.7) and view.playable and not view.can_challenge
        table.slots.answer(question.slots, as_sets([view._game.legal & (ANY_CARD if lays else -1)]))


def true_hands(view):
    counts = [bytes(view._game.seats[chair].hand.counts) for chair in range(view.chairs)]
    return [[view._card(at) for at, n in enumerate(each) for _ in range(n)] for each in counts]
