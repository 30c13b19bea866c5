"""Holds each of the engine's events against the record, and notes what it tells of the cards."""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from uno_sim.advice.listening import EntryMaker, as_entries
from uno_sim.advice.records.actions import Act, Action, Seen
from uno_sim.advice.records.draws import Draw
from uno_sim.advice.records.ledger import Claim
from uno_sim.advice.records.notes import SIGHTINGS, check_in_sight, heed
from uno_sim.advice.records.record import Made, Seating
from uno_sim.advice.records.script import Misfit, Script
from uno_sim.advice.records.sightings import Held, Sightings
from uno_sim.advice.records.stand_ins import StandIns
from uno_sim.cards.editions import DARK, NO_COLOUR, colour_name
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import LAYING, Event, Step
from uno_sim.engine.seats import is_at_limit
from uno_sim.engine.state import Game
from uno_sim.players.simulator.recorders.log import LogEntry
from uno_sim.position.context import Context
from uno_sim.position.raw import as_array, read_as
from uno_sim.report.formatting import listing


@dataclass
class Progress:
    """All that has come of the record so far, beside the game."""

    script: Script
    seen: Sightings
    log: list[bytes] = field(default_factory=list)
    lots: dict[int, int] = field(default_factory=dict)  # of a card, by its place in the log
    decisions: list[Made] = field(default_factory=list)
    last_to_lay: Held = field(default_factory=Held)  # the hand, as its card left it
    lost_turn: int = 0  # a bit for each seat, since the last move
    has_ended: bool = False

    def __copy__(self) -> "Progress":
        return Progress(*map(copy.copy, vars(self).values()))

    def entries(self, context: Context, cards: list[list[int]]) -> NDArray[Any]:
        """The log, with the cards that the ledger found for each lot in place of the stand-ins."""
        entries = as_entries(self.log)
        values, sides = entries["value"], entries["side"]
        for at, lot in self.lots.items():
            if at < len(entries):
                values[at] = card = cards[lot].pop()
                if context.book.flips:  # its BACK comes just before
                    faces = context.pairs[card]
                    values[at], values[at - 1] = faces[sides[at]], faces[1 - sides[at]]
        return entries


class Follower:
    """`hear` is the batch's observer. Call `begin` before each step, and `finish` after it."""

    def __init__(self, seating: Seating, batch: Batch, game: Game, progress: Progress) -> None:
        self._seating, self._batch, self._game, self._progress = seating, batch, game, progress
        self._context, self._script, self._seen = seating.context, progress.script, progress.seen
        self._seats, self._entry_for = range(self._context.seats), EntryMaker()
        self.stand_ins = StandIns(self._context, batch, game)
        self.drew_a_stand_in = False  # as the last card of the latest draw
        batch.anyone_forgets = batch.anyone_slips = True

    def begin(self, step: int) -> None:
        self._step, self._shed, self.is_asked = step, list[int](), False
        self._luck, self._calls = self._luck_now, self._batch.run.rule_calls
        self._prepare()

    def finish(self) -> None:
        if self._step == Step.SHED:
            self._end_shedding()
        elif self._step == Step.SHUFFLE_HANDS:
            self._deal_shuffled_hands()

    def hear(self, *_addresses: int) -> int:
        told, progress = self._batch.run.event, self._progress
        if told.event == Event.REVEALED and self._draw.named(len(self._draw.received) - 1) is None:
            self._game.events -= 1  # the history must not have a stand-in
        elif told.event not in (Event.CHOSE, Event.TURNED_TO):
            if follow := _FOLLOW.get(told.event):
                follow(self, told.event, told.seat, told.value)
            progress.log.append(self._entry_for(self._batch, self._game))
        if told.event == Event.ENDED:
            progress.has_ended = True
            raise Misfit(None)  # before the engine scores the game, which needs a run
        return 0

    # What house rules have done in this step.

    @property
    def _luck_now(self) -> bytes:
        return bytes(as_array(self._game.rule_rngs))

    @property
    def has_called_a_rule(self) -> bool:
        return self._batch.run.rule_calls != self._calls

    @property
    def _is_by_chance(self) -> bool:
        """Whether the record has to say what a rule did, as it might have done otherwise."""
        may_see_hands = self.has_called_a_rule and bool(self._context.cautions)
        return may_see_hands or self._luck_now != self._luck

    # Setting the table.

    def _prepare(self) -> None:
        """For whatever the engine does next. A seat forgets or slips if the record says so."""
        self._draw = Draw(self._seating, self._game, self._script, self.stand_ins, self._step)
        self.stand_ins.fill_hands(self._script, self._seen)
        said = self._draw.said
        for seat in self._seats:
            person, own = self._batch.people[seat], said if said and said.seat == seat else None
            person.forget_uno = own is not None
            for place, name in enumerate(self._context.rules.penalties):
                person.slips[place] = own is not None and own.value == name
        self._load_pile()

    def _load_pile(self, *_: int) -> None:
        if self._step != Step.DEAL:
            self.stand_ins.put_on_the_pile(self._draw.next_card())
        elif top := self._script.find(None, Act.TOP):
            as_array(self._game.pile)[:] = self.stand_ins.pair_with(top.faces[-1])
            self.stand_ins.put_on_the_pile(top.faces[len(self._seen.discards)])

    # The script.

    def _cross_off(self, action: Action) -> None:
        if action.act.is_move:
            self.heed_before(action)
            self._progress.lost_turn = 0
        self._script.take(action)

    def heed_before(self, action: Action | None) -> None:
        for note in self._script.before(action):
            self._heed(note)

    def _heed(self, note: Action) -> None:
        heed(note, self._seating, self._game, self._seen, self._progress.lost_turn)
        self._script.left.remove(note)

    def _heed_new_hands(self, seats: Iterable[int]) -> None:
        """At once, as the engine's next question may depend on them."""
        for seat in seats:
            self._seen.mark_gap(self._hand(seat), self._script.last)
            note, fronts = self._script.find(seat, Act.GETS), self._context.fronts(self._game)
            if note and not note.fronts & ~fronts:  # or else it is for after a flip
                self._heed(note)
            self.stand_ins.fill_hand(seat, self._script, self._seen)
            if not self._held(seat).unknown:
                self.stand_ins.correct_what_was_shown(self._game.seats[seat].hand)

    def _heed_new_cards(self, seats: Iterable[int]) -> None:
        in_sight = self._seating.in_sight.intersection(seats)
        self._heed_new_hands(seat for seat in in_sight if self._held(seat).unknown)

    def look_round(self, action: Action | None) -> None:
        """Takes in all that the record's seat has seen before it does that."""
        for note in self._script.before(action) if action else ():
            if note.act in SIGHTINGS:
                self._heed(note)
        for seat in self._seating.in_sight:
            check_in_sight(self._seating, seat, self._held(seat))
        self.stand_ins.fill_hands(self._script, self._seen)

    def _hand(self, seat: int) -> int:
        return self._game.seats[seat].hand.dealt_to

    def _held(self, seat: int) -> Held:
        return self._seen.hands[self._hand(seat)]

    def _claim(self, seat: int | None, verb: str, card: int) -> Claim:
        return Claim(self._script.last, seat, f"{verb} the {self._context.cards[card]}")

    def _colour(self, colour: int) -> str:
        return colour_name(colour, self._game.side == DARK)

    # Dealing.

    def _turned_up(self, event: int, seat: int, card: int) -> None:
        top, own = (self._script.find(None, act) for act in (Act.TOP, Act.GETS))
        if own and not self._seen.discards:
            sizes = [self._game.seats[each].hand.size for each in self._seats]
            draws = (self._seen.draw(Claim(own), at, sizes[at], Seen()) for at in self._seats)
            self._link_by_seat([lots[0] for lots in draws])
            self._heed(own)
        assert top
        claim = self._claim(seat, "turned up", card)._replace(action=top)
        self._progress.lots[len(self._progress.log)] = self._seen.turn_up(claim, Seen(card))
        if event == Event.OPENED:
            self._script.take(top)
            self._heed_new_cards(self._seats)
        else:
            self._load_pile()

    def _deal_shuffled_hands(self) -> None:
        sizes = {self._hand(seat): self._game.seats[seat].hand.size for seat in self._seats}
        lots = self._seen.shuffle_hands(Claim(self._script.last), sizes)
        self._link_by_seat([lots[self._hand(seat)] for seat in self._seats])
        self._heed_new_hands(self._seats)

    def _link_by_seat(self, lots: Sequence[int]) -> None:
        for at in self._draw.received:
            self._progress.lots[at] = lots[read_as(LogEntry, self._progress.log[at]).seat]

    # Laying.

    def _laid(self, event: int, seat: int, card: int) -> None:
        progress, move, faces = self._progress, self._script.move, Seen(card)
        is_a_lay = move and (move.act, move.seat) == (Act.LAY, seat)
        if move and is_a_lay and (not move.cards or card in move.faces):
            faces = next((each for each in move.cards if each.front == card), faces)
            self._cross_off(move)
        claim = self._claim(seat, "laid", card)
        progress.lots[len(progress.log)] = self._seen.lay(claim, self._hand(seat), faces)
        progress.last_to_lay = self._held(seat)
        if self._context.book.restricted >> card & 1 and event in (Event.LAID, Event.LAID_DRAWN):
            self._rule_out_colour(
                seat, f"{claim.deed} for want of {self._colour(self._game.colour)}"
            )

    def _rule_out_colour(self, seat: int, deed: str) -> None:
        claim, cards = Claim(self._script.last, seat, deed), self.stand_ins.of_the_colour
        self._seen.require(claim, self._held(seat).place, cards, holds=False)

    def _shed_one(self, event: int, seat: int, card: int) -> None:
        self._shed.append(card)

    def _end_shedding(self) -> None:
        seat, colour = self._game.mover, self._colour(self._game.colour)
        if said := self._script.find(seat, Act.SHED):
            self._script.take(said)
            if sorted(self._shed) != sorted(said.faces):
                who = self._seating.who(seat, first=True)
                raise Misfit(said, f"{who} must shed all {colour} cards in hand, and no others.")
        for card in self._shed:
            self._seen.shed(self._claim(seat, "shed", card), self._hand(seat), Seen(card))
        self._rule_out_colour(seat, f"been left with no {colour} card")

    def judge(self, challenge: Action) -> None:
        """Settles a challenge as the record does."""
        game, held, is_won = self._game, self._progress.last_to_lay, challenge.value
        self._cross_off(challenge)
        taker = self._script.move
        if is_won is None and not held.unknown:
            is_won = not game.honest
        elif is_won is None and taker and taker.verb == "take":
            is_won = taker.seat == game.layer if taker.seat in (game.layer, game.asked) else None
        if is_won is None:
            raise Misfit(challenge, "Write challenge won, or challenge lost.")
        game.honest, top = not is_won, self._context.cards[game.top]
        what = f"{'some' if is_won else 'no'} {self._colour(game.colour_before)}"
        claim = Claim(challenge, game.layer, f"held {what} when laying the {top}")
        self._seen.require(claim, held.place, self._context.of_colour[game.colour_before], is_won)

    # Taking cards.

    def _received(self, event: int, seat: int, card: int) -> None:
        self._draw.received.append(len(self._progress.log))
        self.stand_ins.drawn = card
        self._load_pile()

    def _reshuffled(self, event: int, seat: int, cards: int) -> None:
        self._draw.reshuffled_at = len(self._draw.received)
        self._load_pile()

    def _ordered_draw(self, event: int, seat: int, cards: int) -> None:
        """Where a house rule leaves the number to chance, the record's word is taken for it."""
        said, run = self._draw.said, self._batch.run
        if self._luck_now != self._luck and said and said.seat == seat:
            run.to_take = run.event.value = 1 if said.count is None else said.count

    def _drew(self, event: int, seat: int, cards: int) -> None:
        draw, progress, loses_turn = self._draw, self._progress, (event == Event.TOOK) << seat
        said = draw.check(event, seat, self._batch.run.house_rule > 0, self._is_by_chance)
        progress.lost_turn |= loses_turn
        if said and said.act.is_move:
            self.heed_before(said)
        self.drew_a_stand_in = draw.named(cards - 1) is None
        progress.lots |= zip(draw.received, draw.enter(self._seen, said, seat), strict=True)
        if said:
            self._cross_off(said)
        progress.lost_turn |= loses_turn
        self._heed_new_cards([seat])
        self._bury_if_at_limit(seat)
        self._prepare()

    def _gave(self, event: int, seat: int, other: int) -> None:
        move, card, seating = self._script.move, self.stand_ins.drawn, self._seating
        if not move or (move.act, move.seat, move.value) != (Act.GIVE, seat, other):
            line = seating.line(seat, f"gives a card to {seating.names[other]}")
            raise Misfit(move, f"A house rule moves a card before this. Add a line such as {line}.")
        if move.cards and card not in move.faces:
            raise Misfit(move, f"{seating.who(seat, first=True)} cannot give that card here.")
        self._cross_off(move)
        faces, claim = move.cards[0] if move.cards else Seen(), self._claim(seat, "given", card)
        lot = self._seen.give(claim, self._hand(seat), self._hand(other), faces)
        self._progress.lots[self._draw.received[-1]] = lot
        self._heed_new_cards([seat, other])
        self._bury_if_at_limit(other)
        self._prepare()

    def _bury_if_at_limit(self, seat: int) -> None:
        if is_at_limit(self._context.book, self._game, seat):
            if shown := self._script.find(seat, Act.SHOWS, Act.GETS):
                self._heed(shown)
            self._seen.bury(
                Claim(self._script.last), self._hand(seat), shown.cards if shown else ()
            )

    # Turns and hands that move.

    def _asked(self, event: int, seat: int, value: int) -> None:
        self.is_asked = True

    def _passed_over(self, event: int, seat: int, value: int) -> None:
        self._progress.lost_turn |= 1 << seat if event == Event.SKIPPED else ~(1 << seat)

    def _swapped(self, event: int, seat: int, other: int) -> None:
        if self._batch.run.house_rule:
            said = self._script.find(seat, Act.SEAT) or self._script.find(other, Act.SEAT)
            if said and {said.seat, said.value} == {seat, other}:
                self._script.take(said)
            elif self._is_by_chance:
                line = self._seating.line(seat, f"swap with {self._seating.names[other]}")
                reason = f"A house rule swaps hands before this. Add a line such as {line}."
                raise Misfit(self._script.move, reason)
        self._heed_new_hands([seat, other])
        self._prepare()

    def _passed_hands(self, event: int, seat: int, value: int) -> None:
        self._heed_new_hands(self._seats)

    def _flipped(self, event: int, seat: int, side: int) -> None:
        game, faces = self._game, self._seen.flip(self._script.last)
        said = self._script.find(None, Act.TOP)
        names = listing((str(self._context.cards[each]) for each in sorted(faces)), last="or")
        if said:
            self._script.take(said)
        faces = faces.intersection(said.faces) if said else self._fitting(faces) or faces
        if not faces:
            raise Misfit(said, f"The bottom discard comes up, which must be the {names}.")
        card = game.top = min(faces)
        game.colour = self._context.colour_of[card]
        if len(faces) == 1:
            self._seen.come_up(self._claim(seat, "turned up", card), card)
        elif not game.over:
            line = f"`top: {self._context.cards[card]}`"
            reason = f"Say which card comes up: the {names}. Add a line such as {line}."
            raise Misfit(self._script.move and self._script.last, reason)
        self._heed_new_hands(self._seats)
        for each in self._seats:
            self.stand_ins.correct_colours(game.seats[each].hand, self._held(each))

    def _fitting(self, faces: set[int]) -> set[int]:
        """Those on which the game could have gone on as it did."""
        context, move = self._context, self._script.move
        wilds = {card for card in faces if context.colour_of[card] == NO_COLOUR}
        if self._script.find(None, Act.COLOUR):
            return wilds
        if not move or move.act != Act.LAY or context.may_allow_any_card:
            return faces
        matching = {card: context.matching(card, context.colour_of[card]) for card in faces}
        return wilds | {card for card in faces if matching[card] & move.fronts}


_FOLLOW: dict[int, Any] = {
    **dict.fromkeys(LAYING.values(), Follower._laid),
    **dict.fromkeys((Event.DREW, Event.TOOK, Event.CAUGHT, Event.SLIPPED), Follower._drew),
    **dict.fromkeys((Event.TURNED_PAST, Event.OPENED), Follower._turned_up),
    **dict.fromkeys((Event.NAMED, Event.DEALING), Follower._load_pile),
    **dict.fromkeys((Event.SKIPPED, Event.WENT_AGAIN), Follower._passed_over),
    Event.ASKED: Follower._asked,
    Event.RECEIVED: Follower._received,
    Event.RESHUFFLED: Follower._reshuffled,
    Event.SHED: Follower._shed_one,
    Event.ORDERED_DRAW: Follower._ordered_draw,
    Event.GAVE: Follower._gave,
    Event.SWAPPED: Follower._swapped,
    Event.PASSED_HANDS: Follower._passed_hands,
    Event.FLIPPED: Follower._flipped,
}
