"""A draw under way: which cards the pile must give for it, and what it says about them."""

from itertools import groupby
from typing import NamedTuple

from uno_sim.advice.records.actions import Act, Action, Seen
from uno_sim.advice.records.choosing import on_top
from uno_sim.advice.records.ledger import Claim
from uno_sim.advice.records.record import Seating
from uno_sim.advice.records.script import Misfit, Script
from uno_sim.advice.records.sightings import Sightings
from uno_sim.advice.records.stand_ins import StandIns
from uno_sim.cards.editions import DARK, colour_name
from uno_sim.engine.enums import Event, Step
from uno_sim.engine.seats import is_at_limit
from uno_sim.engine.state import Game
from uno_sim.report.formatting import counted

_PAYING = (Step.TAKE_STACK, Step.CHALLENGE, Step.HIT_TARGET, Step.LAST_DRAW)


class _Card(NamedTuple):
    """What is known of a card that was drawn."""

    faces: Seen
    is_not: int  # a set of fronts
    after_reshuffle: bool


class Draw:
    """The next draw of a step, if it comes to one."""

    def __init__(
        self, seating: Seating, game: Game, script: Script, stand_ins: StandIns, step: int
    ) -> None:
        self._seating, self._game, self._script, self._stand_ins = seating, game, script, stand_ins
        self._context, self._rules, self._step = seating.context, seating.context.rules, step
        self.received: list[int] = []  # where each card is in the log
        self.reshuffled_at: int | None = None  # after so many cards

    @property
    def said(self) -> Action | None:
        """The line that may tell of it."""
        script = self._script
        if self._step == Step.CALL_UNO:
            return script.find(self._game.mover, Act.CAUGHT) or self._penalty_unexplained()
        move = script.move
        return move if move and move.act in (Act.DRAW, Act.PENALTY) else None

    def _penalty_unexplained(self) -> Action | None:
        """A seat with one card left that takes the UNO penalty's cards must have been caught."""
        game, move, rules = self._game, self._script.move, self._rules
        if not move or (move.act, move.seat) != (Act.DRAW, game.mover):
            return None
        has_other_cause = rules.house_rules or self._context.reversing >> game.top & 1
        may_be_a_turn = rules.draw != "one" or rules.uno_penalty < 2
        is_clear = not has_other_cause and not (may_be_a_turn and move.verb == "draw")
        return move if is_clear and move.count == rules.uno_penalty else None

    @property
    def _is_for_a_colour(self) -> bool:
        pays = self._step in _PAYING and self._context.book.deck.draws_colour[self._game.top]
        return bool(pays) or self._step == Step.PLAY_ROULETTE

    @property
    def _is_until_playable(self) -> bool:
        return self._step == Step.DRAW and self._rules.draw == "until_playable"

    def _laid_at_once(self, said: Action) -> int | None:
        """The card that the seat goes on to lay, where it must be the one drawn."""
        lay = self._script.move_after
        if self._step != Step.DRAW or not lay or not lay.cards or lay.verb == "jump":
            return None
        keeps = any(e.act == Act.KEEP and e.seat == lay.seat for e in self._script.with_move(said))
        is_own = (lay.act, lay.seat) == (Act.LAY, said.seat)
        return self._stand_ins.card_of(lay) if is_own and not keeps else None

    def named(self, place: int) -> int | None:
        """The front of the draw's card with this number, if the record gives it."""
        if not (said := self.said):
            return None
        if said.cards:
            return said.cards[place].front if place < len(said.cards) else None
        return self._laid_at_once(said) if place + 1 == (said.count or 1) else None

    def next_card(self) -> int:
        """For the pile: the card that is named, or one that makes the draw as long as it was."""
        stand_ins, place, said = self._stand_ins, len(self.received), self.said
        if (card := self.named(place)) is not None:
            return stand_ins.any_of(1 << card)[0]
        last = ((said and said.count) or 1) - 1
        if self._is_for_a_colour:
            colour = stand_ins.of_the_colour
            return stand_ins.any_of(colour if place >= last - self._game.owed else ~colour)[0]
        is_the_end = not self._script.move_after
        may_be_kept = self._rules.play_drawn != "must" or is_the_end
        fits = self._is_until_playable and place >= last and (may_be_kept or place > last)
        return stand_ins.any_of(stand_ins.matching if fits else ~stand_ins.matching)[0]

    def check(self, event: int, seat: int, by_a_rule: bool, is_by_chance: bool) -> Action | None:
        """The line that tells of the draw, now that it is over. A plain take needs none."""
        said, count, who = self.said, len(self.received), self._seating.who(seat, first=True)
        is_open = is_by_chance or self._is_for_a_colour
        if said and event == Event.TOOK:
            is_a_turn = said.verb == "draw" and (self._rules.draw != "one" or (said.count or 1) < 2)
            if (said.act, said.seat) != (Act.DRAW, seat) or (by_a_rule and is_a_turn):
                said = None
        if is_open and (not said or (said.count is None and event != Event.DREW)):
            line = self._seating.line(seat, "take 3")
            reason = f"{who} must take cards here. Say how many, as in {line}."
            raise Misfit(said or self._script.move, reason)
        if not said:
            return None
        expected = said.count
        if expected is None:
            expected = 1 if is_open or (self._is_until_playable and count) else count
        if expected != count:
            raise Misfit(said, self._why_not(seat, count, expected))
        return said

    def _why_not(self, seat: int, count: int, expected: int) -> str:
        game, who = self._game, self._seating.who(seat, first=True)
        if count < expected and is_at_limit(self._context.book, game, seat):
            return f"{who} would be knocked out after {_cards(count)}, and take no more."
        if count < expected and self._ran_out:
            return f"The pile and the discards run out after {_cards(count)}."
        if self._is_for_a_colour:
            colour = colour_name(game.colour, game.side == DARK)
            more = f", then {game.owed} more," if game.owed else ""
            return f"{who} must take cards until one is {colour}{more} and stop there."
        if self._is_until_playable:
            then = "lay it" if self._rules.play_drawn == "must" else "stop there"
            top = on_top(self._seating, game)
            return f"{who} must draw until a card can be laid on {top}, and {then}."
        reason = f"{who} must take {_cards(count)} here, not {expected}."
        if self._step == Step.DRAW and expected > 1:
            return f"{reason} Nothing is owed. A draw card is written with its colour, as in R+2."
        return reason

    @property
    def _ran_out(self) -> bool:
        game, seats = self._game, range(self._context.seats)
        return sum(game.seats[seat].hand.size for seat in seats) + 1 == self._context.deck.size

    def enter(self, seen: Sightings, said: Action | None, seat: int) -> list[int]:
        """Tells the ledger of it, and returns the lot of each card."""
        game, count, lots = self._game, len(self.received), list[int]()
        hand, action = game.seats[seat].hand.dealt_to, said or self._script.last
        named = list(said.cards) if said and said.cards else [Seen()] * count
        if said and count and seat in self._seating.in_sight and not said.cards:
            named[-1] = Seen(self.named(count - 1))
        top, held = on_top(self._seating, game), seen.hands[hand]
        if self._step == Step.DRAW and not self._rules.voluntary_draw:
            claim = Claim(action, seat, f"drawn for want of a card to lay on {top}")
            seen.require(claim, held.place, self._playable(held.size), holds=False)

        is_cut_short = self._ran_out or is_at_limit(self._context.book, game, seat)
        at = count if self.reshuffled_at is None else self.reshuffled_at
        cards = [_Card(named[n], self._is_not(n, is_cut_short), n >= at) for n in range(count)]
        for card, alike in groupby(cards):
            if len(lots) == at:
                seen.reshuffle()
            name = self._context.cards.get(card.faces.front, "cards")  # type: ignore[arg-type]
            claim = Claim(action, seat, f"drawn the {name}")
            lots += (new := seen.draw(claim, hand, len(list(alike)), card.faces))
            if card.is_not:
                place = tuple((lot, 1) for lot in set(new))
                claim = claim._replace(deed=f"drawn {_cards(count)} on {top}")
                seen.require(claim, place, card.is_not, holds=False)
        return lots

    def _is_not(self, place: int, is_cut_short: bool) -> int:
        """The fronts that the card cannot have, or the draw would have ended sooner or later."""
        last, every = len(self.received) - 1, self._context.fronts(self._game)
        if self._is_for_a_colour:
            found, colour = last - self._game.owed, self._stand_ins.of_the_colour
            is_found = place == found and not is_cut_short
            return every & ~colour if is_found else colour if place < found else 0
        if self._step != Step.DRAW:
            return 0
        if place < last:
            return self._playable(2) if self._is_until_playable else 0
        if (card := self.named(place)) is not None:
            return every & ~(1 << card)
        if self._is_until_playable:
            is_open = is_cut_short or self._context.may_allow_any_card
            return 0 if is_open else every & ~self._stand_ins.matching
        is_kept = not is_cut_short and self._script.move_after
        return self._playable(2) if self._rules.play_drawn == "must" and is_kept else 0

    def _playable(self, hand_size: int) -> int:
        """The cards that a seat which has drawn could surely have laid."""
        book = self._context.book
        if self._context.may_bar_any_card:
            return 0
        barred = ~book.finishers & (-1 if hand_size == 1 else book.shedders)
        # With a card of the colour that it need not lay, a seat may not lay a restricted card.
        if self._rules.finish_on != "any" or self._rules.voluntary_draw:
            barred |= book.restricted
        return self._stand_ins.matching & ~barred


def _cards(count: int) -> str:
    return counted(count, "card")
