"""Games that are played anyhow and written down, with what the seat knew at each decision."""

from collections import Counter
from dataclasses import replace
from random import Random

from engine.tables import play_anyhow, schedule

from uno_sim.advice.listening import KNOWLEDGE, Listener, is_a_decision
from uno_sim.advice.records.record import Seating
from uno_sim.advice.records.write import Scribe, rules_to_write
from uno_sim.engine.enums import NOBODY, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import lowest_bit
from uno_sim.players.api.view import View
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Simulator
from uno_sim.position.context import Context
from uno_sim.position.determinise import wiped
from uno_sim.position.raw import read_as

NAMES = ["me", "Ann", "no", "1", "Маша", "Dr: Who", "red", "Jo, Jr", "top 2", "Ann Lee"]


class Played(Listener):
    """The last game of an episode: its `draft`, its `winner`, and the seat's `decisions`.

    `turns` has the game at the start of each ordinary turn, by the place of that turn's line.
    """

    def __init__(self, rules, traits, seed, matches=False):
        self.seat = Random(seed).randrange(len(traits))
        self.context = Context(rules, traits, matches)
        seating = Seating(self.context, NAMES[: len(traits)], self.seat)
        keys = rules_to_write(replace(rules, house_rules=()))
        if rules.house_rules:
            keys = {**vars(rules), "house_rules": [each.rule for each in self.context.house_rules]}
        self._scribe = Scribe(seating, keys)
        super().__init__()
        players = [Player(name, None, own) for name, own in zip(NAMES, traits, strict=False)]
        deals = schedule(range(len(traits)), 1, seed, matches)
        play_anyhow(Simulator(rules, players, deals, recorder=self, keep=KNOWLEDGE), seed)
        self.draft = self._scribe.so_far()

    def hear(self, batch, game):
        told = batch.run.event
        self._scribe.hear(batch, game)
        if told.event == Event.OPENED:
            self.decisions, self.turns = [], {}
        elif told.event == Event.ENDED:
            self.winner = None if told.seat == NOBODY else told.seat
        elif told.seat == self.seat and told.event == Event.CHOSE:
            self.decisions[-1][1] = told.value
        elif told.seat == self.seat and told.event == Event.ASKED and is_a_decision(game):
            self.decisions.append([read_as(Game, game), lowest_bit(game.legal)])
        if (told.event, told.value) == (Event.ASKED, Decision.LAY):
            self.turns[len(self._scribe.so_far().as_mapping()["moves"])] = read_as(Game, game)

    def wiped(self, game):
        return wiped(self.context, game)

    def knowledge(self, game):
        """The view of a wiped game, and what else Flip's cards are dealt from."""
        two_sided = {"pairs": bytes(game.flip.discards), "back": game.pile[0]}
        game = read_as(Game, game)
        game.pile[0] = 0  # a wiped pile has the back there, which a view would take for a card
        return View(self.context.book, game).to_dict() | two_sided

    def hand(self, game, seat):
        counts = game.seats[seat].hand.counts
        return +Counter({repr(card): counts[code] for code, card in self.context.cards.items()})
