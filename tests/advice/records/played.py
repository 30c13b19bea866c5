"""Games that are played anyhow and written down, with what the seat knew at each decision."""

from collections import Counter
from dataclasses import replace
from random import Random

from engine.tables import play_anyhow, schedule

from uno_sim.advice.records.record import Seating
from uno_sim.advice.records.write import Scribe, rules_to_write
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import DECLINE, NOBODY, Decision, Event
from uno_sim.engine.state import Game
from uno_sim.jit.cache import PythonEntry
from uno_sim.jit.intrinsics import at, lowest_bit
from uno_sim.players.api.view import View
from uno_sim.players.simulator.schedule import Player
from uno_sim.players.simulator.simulator import Callback, Recorder, Simulator
from uno_sim.position.context import Context
from uno_sim.position.determinise import wiped
from uno_sim.position.raw import read_as

NAMES = ["me", "Ann", "no", "1", "Маша", "Dr: Who", "red", "Jo, Jr", "top 2", "Ann Lee"]


class Played(Recorder):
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
        self._scribe, self.raised, self._entry = (
            Scribe(seating, keys),
            None,
            PythonEntry(self._hear),
        )
        super().__init__(Callback(self._entry.address, Game()))
        players = [Player(name, None, own) for name, own in zip(NAMES, traits, strict=False)]
        deals = schedule(range(len(traits)), 1, seed, matches)
        keep = ("knowledge", "shown", "history")
        play_anyhow(Simulator(rules, players, deals, recorder=self, keep=keep), seed)
        self.draft = self._scribe.so_far()

    def _hear(self, batch_address, game_address):
        batch, game = at(Batch, batch_address), at(Game, game_address)
        told = batch.run.event
        is_a_decision = (game.decision, game.legal) != (Decision.LAY_DRAWN, DECLINE)
        try:
            self._scribe.hear(batch, game)
            if told.event == Event.OPENED:
                self.decisions, self.turns = [], {}
            elif told.event == Event.ENDED:
                self.winner = None if told.seat == NOBODY else told.seat
            elif told.seat == self.seat and told.event == Event.CHOSE:
                self.decisions[-1][1] = told.value
            elif told.seat == self.seat and told.event == Event.ASKED and is_a_decision:
                self.decisions.append([read_as(Game, game), lowest_bit(game.legal)])
            if (told.event, told.value) == (Event.ASKED, Decision.LAY):
                self.turns[len(self._scribe.so_far().as_mapping()["moves"])] = read_as(Game, game)
        except BaseException as error:
            self.raised = self.raised or error
        return 0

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
