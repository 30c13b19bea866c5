"""Has the engine play a record, step by step and in plain Python.

Before each step the hands and the pile are filled with stand-ins that let it go as the record says.
The engine's questions are answered from the script, and each event is held against it. What the
events say of the hidden cards goes into the ledger, which has the last word.

A house rule may go by chance, or by cards that nobody saw. Where the record then does not fit, the
last such steps are taken again with other luck and other stand-ins.
"""

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.advice.records.actions import Act, Action, Seen
from uno_sim.advice.records.choosing import Question
from uno_sim.advice.records.draws import Draw
from uno_sim.advice.records.ledger import Claim, Conflict
from uno_sim.advice.records.notes import heed
from uno_sim.advice.records.record import Made, Record, Seating, without_number
from uno_sim.advice.records.script import Misfit, Script, where
from uno_sim.advice.records.sightings import Held, Sightings
from uno_sim.advice.records.stand_ins import StandIns, position_seen
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import DARK, colour_name
from uno_sim.engine.decisions import accept
from uno_sim.engine.enums import DECLINE, LAYING, NOBODY, Decision, Event, Step
from uno_sim.engine.seats import is_at_limit
from uno_sim.engine.state import Game
from uno_sim.errors import HouseRuleError
from uno_sim.jit.intrinsics import address_of, call, interpreted_entries
from uno_sim.players.simulator.house_rules import name_players
from uno_sim.players.simulator.recorders.log import EventLog, LogEntry
from uno_sim.players.simulator.schedule import Player
from uno_sim.position.context import Context
from uno_sim.position.raw import as_array, read_as
from uno_sim.position.stepper import Stepper
from uno_sim.report.formatting import listing

_TRIES = 600  # at one line, where a house rule may do otherwise
_STEPS_BACK = 6
_DRAWING = (Event.DREW, Event.TOOK, Event.CAUGHT, Event.SLIPPED)
_UNLOGGED = (Event.CHOSE, Event.TURNED_TO)


@dataclass
class _Progress:
    """All that has come of the record so far, beside the game."""

    script: Script
    seen: Sightings
    log: list[bytes] = field(default_factory=list)
    lots: dict[int, int] = field(default_factory=dict)  # of the card, by place in the log
    decisions: list[Made] = field(default_factory=list)
    accused: tuple[Held, int] = Held(), 0  # the last hand to lay, and the colour before its card
    lost_turn: int = 0  # a bit for each seat, since the last move

    def __copy__(self) -> "_Progress":
        return _Progress(*map(copy.copy, vars(self).values()))


class _Moment(NamedTuple):
    """Just before a step."""

    step: int
    game: Game
    context: Context
    progress: _Progress


def reenact(name: str, seating: Seating, start: Game, actions: Sequence[Action]) -> Record:
    """`start` has the dealer and the totals.

    Raises:
        InputError: for the first line that cannot be true.
    """
    progress = _Progress(Script(actions), Sightings(seating.context, seating.seat))
    best = _Attempt(seating, _Moment(Step.DEAL, start, seating.context, progress), [], 0)
    luck, tries = Random(0), 0
    while best.misfit and best.forks and tries < _TRIES:
        back = min(int(luck.expovariate(0.7)), len(best.forks) - 1)
        *earlier, moment = best.forks[: len(best.forks) - back]
        attempt, tries = _Attempt(seating, moment, earlier, 1 + luck.getrandbits(62)), tries + 1
        if not attempt.misfit or attempt.is_ahead_of(best):
            best, tries = attempt, 0
    game, progress = best.game, best.progress
    try:
        cards = progress.seen.ledger.solve()
    except Conflict as conflict:
        raise conflict.claim.action.node.error(_in_words(seating, conflict)) from None
    if best.misfit and best.misfit.action:
        raise best.misfit.action.node.error(str(best.misfit))
    winner = game.winner if game.over and game.winner != NOBODY else None
    rules, entries = seating.context.rules, _entries(seating.context, progress, cards)
    is_over = best.has_ended or game.over
    return Record(
        name, rules, seating.names, seating.seat, is_over, winner, progress.decisions, entries
    )


def _in_words(seating: Seating, conflict: Conflict) -> str:
    def who(claim: Claim, first: bool) -> str:
        pile = "The pile" if first else "the pile"
        return pile if claim.seat is None else seating.who(claim.seat, first=first)

    claim, earlier = conflict.claim, conflict.earlier
    start = f"{who(claim, True)} cannot have {claim.deed}"
    if earlier:
        return f"{start}: {where(earlier.action)}, {who(earlier, False)} had {earlier.deed}."
    if conflict.lacks_cards:
        return f"{start}: by now, the deck's copies are known to be elsewhere."
    return f"{start}: the cards that have been seen rule that out."


def _entries(context: Context, progress: _Progress, cards: list[list[int]]) -> NDArray[Any]:
    """The log, with the ledger's cards in place of the stand-ins."""
    entries = np.frombuffer(bytearray(b"".join(progress.log)), np.dtype(LogEntry))
    values, sides, left = entries["value"], entries["side"], copy.deepcopy(cards)
    for at, lot in progress.lots.items():
        if at < len(entries):
            values[at] = card = left[lot].pop()
            if context.book.flips:
                values[at - 1] = context.pairs[card][1 - sides[at]]
                values[at] = context.pairs[card][sides[at]]
    return entries


class _Attempt:
    """Plays on from a moment for as long as the record fits, or to its end.

    `forks` are the latest moments from which a house rule might do otherwise.
    """

    def __init__(self, seating: Seating, start: _Moment, forks: list[_Moment], luck: int) -> None:
        self._seating, self._context = seating, seating.context
        self._stepper = Stepper(start.context, start.game)
        self._batch, self.game = self._stepper.batch, self._stepper.game
        self.progress, self.forks = copy.copy(start.progress), forks
        self._script, self._seen = self.progress.script, self.progress.seen
        self._stand_ins, self._log = StandIns(self._context, self._batch, self.game), EventLog(1)
        self.misfit: Misfit | None = None
        self.has_ended = self._drew_a_stand_in = False
        self._take_seats(luck)
        interpreted_entries[id(self)] = self._hear
        try:
            self._play(start.step)
        except Misfit as misfit:
            self.misfit = misfit if misfit.action else None
        finally:
            del interpreted_entries[id(self)]

    def is_ahead_of(self, other: "_Attempt") -> bool:
        return len(self._script.left) < len(other._script.left)

    def _take_seats(self, luck: int) -> None:
        batch, seating = self._batch, self._seating
        batch.observer, batch.observer_data = id(self), address_of(self._log.observer.data)
        batch.anyone_forgets = batch.anyone_slips = True
        players = [Player(name, None) for name in map(without_number, seating.names)]
        name_players(batch, players, self._context.rules.house_rules)
        self._stand_ins.seed = luck
        for rule in range(len(self._context.house_rules) if luck else 0):
            self.game.rule_rngs[rule].state = luck + rule

    def _play(self, step: int) -> None:
        start = len(self._script.left)
        try:
            while not self.has_ended:
                if len(self._script.left) < start - _STEPS_BACK:
                    self._stand_ins.seed = 0
                step = self._take(Step.LAY if step == Step.LAY_NUMBER else step)
                if self._is_asked:
                    step = self._answer()
        except Misfit as misfit:
            if misfit.action:
                raise
        self._heed_before(self._script.move)
        if move := self._script.move:
            raise Misfit(move, f"The game is over by now: {self._ending()}.")

    def _ending(self) -> str:
        game, when = self.game, where(self._script.last)
        if game.winner == NOBODY:
            return f"{when} it reached `max_turns`"
        return f"{when}, {self._seating.who(game.winner)} won it"

    def _take(self, step: int) -> int:
        """One step. If it puts a question, what it returns means nothing."""
        game, run, log = self.game, self._batch.run, self.progress.log
        moment, calls, logged = self._moment(step), run.rule_calls, len(log)
        self._step, self._is_asked, self._shed = step, False, list[int]()
        self._streams, self._calls = bytes(game.rule_rngs), calls  # type: ignore[call-overload]
        self._prepare()
        try:
            try:
                following = self._stepper.take(step)
            except HouseRuleError as error:
                raise error.__cause__ if isinstance(error.__cause__, Misfit) else error from None
        except Misfit:
            del log[len(log) if self.has_ended else logged :]
            raise
        finally:
            if moment and run.rule_calls != calls:
                self.forks = [*self.forks[1 - _STEPS_BACK :], moment]
        if step == Step.SHED:
            self._end_shedding()
        if step == Step.SHUFFLE_HANDS:
            self._deal_shuffled_hands()
        assert following is not None
        return following

    def _moment(self, step: int) -> _Moment | None:
        if not self._context.house_rules:
            return None
        game, context = read_as(Game, self.game), self._remembering()
        return _Moment(step, game, context, copy.copy(self.progress))

    def _remembering(self) -> Context:
        return self._context.remembering(copy.deepcopy(self._stepper.context().memories))

    @property
    def _used_luck(self) -> bool:
        return bytes(self.game.rule_rngs) != self._streams  # type: ignore[call-overload]

    @property
    def _is_by_chance(self) -> bool:
        """Whether a house rule might have done otherwise in this step."""
        was_called = self._batch.run.rule_calls != self._calls
        return self._used_luck or (was_called and bool(self._context.cautions))

    def _prepare(self) -> None:
        """For whatever the engine does next."""
        game, script = self.game, self._script
        self._draw = Draw(self._seating, game, script, self._stand_ins, self._step)
        self._stand_ins.fill_hands(script, self._seen)
        said = self._draw.said
        for seat in range(self._context.seats):
            person, own = self._batch.people[seat], said if said and said.seat == seat else None
            person.forget_uno = own is not None
            for place, name in enumerate(self._context.rules.penalties):
                person.slips[place] = own is not None and own.value == name
        self._load_pile()

    def _load_pile(self) -> None:
        if self._step != Step.DEAL:
            self._stand_ins.put_on_the_pile(self._draw.next_card())
        elif top := self._script.find(None, Act.TOP):
            as_array(self.game.pile)[:] = self._stand_ins.pair_with(top.cards[-1].front)
            self._stand_ins.put_on_the_pile(top.cards[len(self._seen.discards)].front)

    # The questions.

    def _answer(self) -> int:
        game, seat = self.game, self.game.asked
        question = Question(self._seating, game, self._script, self._seen, self._stand_ins)
        is_own = seat == self._seating.seat
        code, action = question.choice(self._drew_a_stand_in)
        if is_own and (game.decision, game.legal) != (Decision.LAY_DRAWN, DECLINE):
            self._see_before(action)
            self._keep_decision(code, action or self._script.last)
        if action and not action.act.is_move:
            self._script.take(action)
        if action and code == CHALLENGE_CODE and action.act == Act.CHALLENGE:
            self._judge(action)
        is_late = action and action.act == Act.TOO_LATE
        step = self._stepper.call(accept, game.decision, 1 << (DECLINE_CODE if is_late else code))
        return int(step)

    def _see_before(self, action: Action | None) -> None:
        """The seat is to decide, so it must know the hands that are in its sight."""
        for note in self._script.before(action) if action else ():
            if note.act in (Act.GETS, Act.SHOWS, Act.BACKS):
                self._heed(note)
        seating = self._seating
        for seat in seating.in_sight:
            held = self._held(seat)
            if held.unknown > 0 and held.gap:
                is_a_draw = held.gap.seat == seat and held.gap.verb in ("draw", "take")
                example = f"{held.gap.verb} CARDS" if is_a_draw else "gets CARDS"
                raise Misfit(
                    held.gap,
                    f"Name the cards that come into {seating.whose(seat)} hand here, as in"
                    f" {seating.line(seat, example)}."
                    if is_a_draw
                    else f"After this line, say what {seating.whose(seat)} hand gets, as in"
                    f" {seating.line(seat, 'take CARDS')} or, for all of it,"
                    f" {seating.line(seat, example)}.",
                )

    def _keep_decision(self, code: int, action: Action) -> None:
        progress = self.progress
        self._stand_ins.fill_hands(self._script, self._seen)
        position = position_seen(self._remembering(), self.game, self._seen, len(progress.log))
        turn = self.game.counters.turns
        progress.decisions.append(Made(position, code, action.node.line, turn, len(progress.log)))

    def _judge(self, challenge: Action) -> None:
        """Settles the challenge as the record does."""
        game, (held, colour), is_won = self.game, self.progress.accused, challenge.value
        self._cross_off(challenge)
        taker = self._script.move
        if is_won is None and not held.unknown:
            is_won = not game.honest
        elif is_won is None and taker and taker.act == Act.DRAW and taker.verb == "take":
            is_won = {game.layer: True, game.asked: False}.get(taker.seat)  # type: ignore[arg-type]
        if is_won is None:
            raise Misfit(challenge, "Write challenge won, or challenge lost.")
        game.honest, name = not is_won, colour_name(colour, game.side == DARK)
        deed = f"held {'a' if is_won else 'no'} {name} card when laying the {self._card(game.top)}"
        cards = self._seen.with_fronts(self._context.of_colour[colour])
        least, most = (1, np.inf) if is_won else (0, 0)
        self._seen.ledger.require(
            Claim(challenge, game.layer, deed), held.place, cards, least, most
        )

    # The script.

    def _cross_off(self, action: Action) -> None:
        if action.act.is_move:
            self._heed_before(action)
            self.progress.lost_turn = 0
        self._script.take(action)

    def _heed_before(self, action: Action | None) -> None:
        for note in self._script.before(action):
            self._heed(note)

    def _heed(self, note: Action) -> None:
        heed(note, self._seating, self.game, self._seen, self.progress.lost_turn)
        self._script.left.remove(note)

    def _heed_new_hands(self, seats: Iterable[int]) -> None:
        """At once, as the engine's next question may depend on them."""
        for seat in seats:
            self._seen.mark_gap(self._hand(seat), self._script.last)
            note = self._script.find(seat, Act.GETS)
            if note and not note.fronts & ~self._context.fronts(self.game):  # or it is after a flip
                self._heed(note)
            self._stand_ins.fill_hand(seat, self._script, self._seen)
            if not self._held(seat).unknown:
                self._stand_ins.correct_what_was_shown(self.game.seats[seat].hand)

    def _heed_new_cards(self, seats: Iterable[int]) -> None:
        in_sight = self._seating.in_sight.intersection(seats)
        self._heed_new_hands(seat for seat in in_sight if self._held(seat).unknown)

    def _hand(self, seat: int) -> int:
        return self.game.seats[seat].hand.dealt_to

    def _held(self, seat: int) -> Held:
        return self._seen.hands[self._hand(seat)]

    def _card(self, code: int) -> str:
        return str(self._context.cards[code])

    # The events.

    def _hear(self, batch_address: int, game_address: int) -> int:
        told, log = self._batch.run.event, self.progress.log
        event, seat, value = told.event, told.seat, told.value
        if event == Event.REVEALED and self._draw.named(len(self._draw.received) - 1) is None:
            self.game.events -= 1  # the history must not have a stand-in
        elif event not in _UNLOGGED:
            if follow := _FOLLOW.get(event):
                follow(self, event, seat, value)
            room: Any = self._log.observer.data
            room.count = 0
            call(self._log.observer.entry, batch_address, game_address)
            log.append(bytes(room.entries[0]))
        if self.has_ended:
            raise Misfit(None)  # before the engine scores the game, which needs a run
        return 0

    def _asked(self, event: int, seat: int, value: int) -> None:
        self._is_asked = True

    def _ended(self, event: int, seat: int, value: int) -> None:
        self.has_ended = True

    def _received(self, event: int, seat: int, card: int) -> None:
        self._draw.received.append(len(self.progress.log))
        self._stand_ins.drawn = card
        self._load_pile()

    def _reshuffled(self, event: int, seat: int, cards: int) -> None:
        self._draw.reshuffled_at = len(self._draw.received)
        self._load_pile()

    def _reload(self, event: int, seat: int, value: int) -> None:
        self._load_pile()

    def _turned_up(self, event: int, seat: int, card: int) -> None:
        top, seen = self._script.find(None, Act.TOP), self._seen
        assert top
        if not seen.discards:
            self._deal_hands()
        claim = Claim(top, seat, f"turned up the {self._card(card)}")
        self.progress.lots[len(self.progress.log)] = seen.turn_up(claim, Seen(card))
        if event == Event.OPENED:
            self._script.take(top)
            self._heed_new_cards(range(self._context.seats))
        else:
            self._load_pile()

    def _deal_hands(self) -> None:
        own = self._script.find(self._seating.seat, Act.GETS)
        assert own
        seats = range(self._context.seats)
        lots = [
            self._seen.draw(Claim(own, seat, ""), seat, self.game.seats[seat].hand.size, Seen())[0]
            for seat in seats
        ]
        self._link_by_seat(lots)
        self._heed(own)

    def _deal_shuffled_hands(self) -> None:
        seats, claim = range(self._context.seats), Claim(self._script.last, None, "")
        sizes = {self._hand(seat): self.game.seats[seat].hand.size for seat in seats}
        lots = self._seen.shuffle_hands(claim, [sizes[hand] for hand in seats])
        self._link_by_seat([lots[self._hand(seat)] for seat in seats])
        self._heed_new_hands(seats)

    def _link_by_seat(self, lots: Sequence[int]) -> None:
        progress = self.progress
        for at in self._draw.received:
            progress.lots[at] = lots[read_as(LogEntry, progress.log[at]).seat]

    def _laid(self, event: int, seat: int, card: int) -> None:
        game, seen, move = self.game, self._seen, self._script.move
        is_said = move and (move.act, move.seat) == (Act.LAY, seat)
        faces = Seen(card)
        if move and is_said and (not move.cards or move.fronts >> card & 1):
            faces = next((each for each in move.cards if each.front == card), faces)
            self._cross_off(move)
        claim = Claim(self._script.last, seat, f"laid the {self._card(card)}")
        self.progress.lots[len(self.progress.log)] = seen.lay(claim, self._hand(seat), faces)
        self.progress.accused = self._held(seat), game.colour
        if self._context.book.restricted >> card & 1 and event in (Event.LAID, Event.LAID_DRAWN):
            colour = colour_name(game.colour, game.side == DARK)
            self._rule_out_colour(claim._replace(deed=f"{claim.deed} for want of {colour}"))

    def _rule_out_colour(self, claim: Claim) -> None:
        assert claim.seat is not None
        cards = self._seen.with_fronts(self._stand_ins.of_the_colour)
        self._seen.ledger.require(claim, self._held(claim.seat).place, cards, most=0)

    def _shed_one(self, event: int, seat: int, card: int) -> None:
        self._shed.append(card)

    def _end_shedding(self) -> None:
        seat, said = self.game.mover, self._script.find(self.game.mover, Act.SHED)
        colour = colour_name(self.game.colour, False)
        if said:
            self._script.take(said)
            if sorted(self._shed) != sorted(card.front for card in said.cards):
                who, cards = self._seating.who(seat, first=True), map(self._card, self._shed)
                reason = f"{who} must shed all {colour} cards, and no others"
                known = "" if self._held(seat).unknown else f": {listing(cards, most=30) or 'none'}"
                raise Misfit(said, f"{reason}{known}.")
        for card in self._shed:
            claim = Claim(self._script.last, seat, f"shed the {self._card(card)}")
            self._seen.shed(claim, self._hand(seat), Seen(card))
        self._rule_out_colour(Claim(self._script.last, seat, f"been left with no {colour} card"))

    def _ordered_draw(self, event: int, seat: int, cards: int) -> None:
        """Where a house rule leaves the number to chance, the record's word is taken for it."""
        said, run = self._draw.said, self._batch.run
        if self._used_luck and said and said.seat == seat:
            run.to_take = run.event.value = 1 if said.count is None else said.count

    def _drew(self, event: int, seat: int, cards: int) -> None:
        draw, loses_turn = self._draw, (event == Event.TOOK) << seat
        said = draw.check(event, seat, self._batch.run.house_rule > 0, self._is_by_chance)
        self.progress.lost_turn |= loses_turn
        if said and said.act.is_move:
            self._heed_before(said)
        self._drew_a_stand_in = draw.named(cards - 1) is None
        self.progress.lots |= zip(draw.received, draw.enter(self._seen, said, seat), strict=True)
        if said:
            self._cross_off(said)
        self.progress.lost_turn |= loses_turn
        self._heed_new_cards([seat])
        self._bury_if_at_limit(seat)
        self._prepare()

    def _bury_if_at_limit(self, seat: int) -> None:
        if is_at_limit(self._context.book, self.game, seat):
            shown = self._script.find(seat, Act.SHOWS, Act.GETS)
            if shown:
                self._heed(shown)
            claim = Claim(self._script.last, seat, "")
            self._seen.bury(claim, self._hand(seat), shown.cards if shown else ())

    def _gave(self, event: int, seat: int, other: int) -> None:
        move, card, seating = self._script.move, self._stand_ins.drawn, self._seating
        said = (
            move if move and (move.act, move.seat, move.value) == (Act.GIVE, seat, other) else None
        )
        if not said or (said.cards and said.cards[0].front != card):
            line = seating.line(seat, f"gives a card to {seating.names[other]}")
            who = seating.who(seat, first=True)
            if said:
                raise Misfit(said, f"{who} cannot give the {self._card(said.cards[0].front)} here.")
            raise Misfit(move, f"A house rule moves a card before this. Add a line such as {line}.")
        self._cross_off(said)
        faces = said.cards[0] if said.cards else Seen()
        claim = Claim(said, seat, f"given the {self._card(card)}")
        lot = self._seen.give(claim, self._hand(seat), self._hand(other), faces)
        self.progress.lots[self._draw.received[-1]] = lot
        self._heed_new_cards([seat, other])
        self._bury_if_at_limit(other)
        self._prepare()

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
        self._heed_new_hands(range(self._context.seats))

    def _skipped(self, event: int, seat: int, value: int) -> None:
        self.progress.lost_turn |= 1 << seat

    def _went_again(self, event: int, seat: int, value: int) -> None:
        self.progress.lost_turn |= ~(1 << seat)

    def _flipped(self, event: int, seat: int, side: int) -> None:
        game, seen, said = self.game, self._seen, self._script.find(None, Act.TOP)
        faces = seen.flip(self._script.last)
        names = listing(map(self._card, sorted(faces)), last="or")
        if said:
            self._script.take(said)
            if (card := said.cards[-1].front) not in faces:
                raise Misfit(said, f"The bottom discard comes up, which must be the {names}.")
        elif len(faces) == 1 or game.over:
            card = min(faces)
        else:
            reason = f"Say which card comes up: the {names}. Add a line such as"
            line = f"`top: {self._card(min(faces))}`"
            raise Misfit(self._script.move and self._script.last, f"{reason} {line}.")
        if said or len(faces) == 1:
            seen.come_up(Claim(self._script.last, seat, f"turned up the {self._card(card)}"), card)
        game.top, game.colour = card, self._context.colour_of[card]
        self._heed_new_hands(range(self._context.seats))
        for other in range(self._context.seats):
            self._stand_ins.correct_colours(game.seats[other].hand, self._held(other))


_FOLLOW = {
    **dict.fromkeys(LAYING.values(), _Attempt._laid),
    **dict.fromkeys(_DRAWING, _Attempt._drew),
    **dict.fromkeys((Event.TURNED_PAST, Event.OPENED), _Attempt._turned_up),
    **dict.fromkeys((Event.NAMED, Event.DEALING), _Attempt._reload),
    Event.ASKED: _Attempt._asked,
    Event.ENDED: _Attempt._ended,
    Event.RECEIVED: _Attempt._received,
    Event.RESHUFFLED: _Attempt._reshuffled,
    Event.SHED: _Attempt._shed_one,
    Event.ORDERED_DRAW: _Attempt._ordered_draw,
    Event.GAVE: _Attempt._gave,
    Event.SWAPPED: _Attempt._swapped,
    Event.PASSED_HANDS: _Attempt._passed_hands,
    Event.SKIPPED: _Attempt._skipped,
    Event.WENT_AGAIN: _Attempt._went_again,
    Event.FLIPPED: _Attempt._flipped,
}
