"""Reads a game's public events, and tells each hand's `Story` what they say of it.

The rules make some clues certain, such as a draw where a seat must lay if it can. What a seat did
by choice is weighed by the `OpponentModel` of its assumed strategy, and rules nothing out.

A draw says nothing where a house rule would have barred some card. The table of that moment is
gone, so the rule is shown the present one, with the top card, the colour and the hand's size put
back. If the clues then contradict each other, `any_barred` ignores every draw.

Nothing before a flip is read. A flip turns up the backs that the seats saw, and leaves the old
fronts in view as backs.
"""

import struct
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from uno_sim.cards.deck import CODES, DECLINE_CODE
from uno_sim.cards.editions import COLOURS, MAX_CARDS, NO_COLOUR
from uno_sim.engine.enums import LAYING, Decision, Event, Step
from uno_sim.engine.hands import move_hands
from uno_sim.engine.house_rules import allowed_by_house_rules
from uno_sim.engine.state import HISTORY, EventRecord, Game
from uno_sim.engine.steps.stacking import FAILED_CHALLENGE
from uno_sim.players.api.base import BaseStrategy
from uno_sim.position.context import Context
from uno_sim.position.discards import Discards
from uno_sim.position.opponent_model import OpponentModel, circumstances_of, model_of
from uno_sim.position.raw import write
from uno_sim.position.stepper import Stepper
from uno_sim.position.stories import ANY, Story

_Event = tuple[int, int, int]
_RECORD = struct.Struct("".join(kind._type_ for _, kind in EventRecord._fields_))  # type: ignore[misc,union-attr]
_LAYS = frozenset(LAYING.values())
_TAKES = frozenset((Event.TOOK, Event.CAUGHT, Event.SLIPPED))
_GAINS = _TAKES | {Event.DREW}
_LEAVES = frozenset((Event.WENT_OUT, Event.KNOCKED_OUT))
_MOVES_HANDS = frozenset((Event.SWAPPED, Event.PASSED_HANDS))
_ON_A_TURN = frozenset((Event.LAID, Event.DREW))
_AFTER_A_RACE = _ON_A_TURN | {Event.STACKED, Event.TOOK, Event.CHALLENGED, Event.SKIPPED}
_MAY_GO_ON = frozenset((Event.LAID, Event.LAID_DRAWN, Event.ADDED_TO_SET))
_GOES_ON = frozenset((Event.DOUBLED, Event.ADDED_TO_SET))
_ASKED_AFTER_A_RACE = frozenset((Decision.LAY, Decision.ANSWER_DRAW, Decision.NAME_ROULETTE))
_END = (Event.ENDED, 0, 0)


class Typed(NamedTuple):
    """The cards that a description named, as they lay at the start of the game's history."""

    hands: tuple[tuple[int, ...], ...]  # by seat; empty where only a number was given
    pile: tuple[int, ...] | None
    # If a pile was typed, the cards left over went to the discards, above those that were named.
    spare: tuple[int, ...]
    under_the_spare: int

    def as_of(self, game: Game) -> "Typed | None":
        """What still holds in this game. A reshuffle undoes the pile. Nothing is left after a flip,
        a shuffle of the hands, or more events than the history keeps."""
        events = {event for event, _, _ in _events(game)}
        if game.events > HISTORY or events & {Event.FLIPPED, Event.SHUFFLED_HANDS}:
            return None
        return self._replace(pile=None, spare=()) if Event.RESHUFFLED in events else self


class Clues:
    """Follows the game's public events from the oldest that is still remembered.

    `hands` and `assumed` go by the seats' numbers at the table. With nobody `assumed`, it takes
    only the certain clues.
    """

    def __init__(
        self,
        context: Context,
        game: Game,
        assumed: Sequence[BaseStrategy] = (),
        typed: Typed | None = None,
        any_barred: bool = False,
    ) -> None:
        self._context, self._rules, self._book = context, context.rules, context.book
        self._game, self._assumed, self._any_barred = game, assumed, any_barred
        self.discards = Discards(context)
        self.last_to_lay: Story | None = None
        self._revealed: list[int] = []
        self._extra_cards = 0  # that a failed challenge has added to the last card's
        self._is_owed = False  # whether a draw card is yet to be paid for
        self._layer: int | None = None  # of the top card, while a race may follow it
        self._drew_on: list[int] = [NO_COLOUR] * context.seats  # in each seat's last turn
        self._tables: list[tuple[int, int]] = []  # the direction and the seats in, as hands moved
        events = _events(game)
        start, sizes = self._rewind(events)
        has_flipped = start > 0 and events[start - 1][0] == Event.FLIPPED
        self.hands = [Story(size, is_seen=has_flipped) for size in sizes]
        if not start and game.events <= HISTORY:
            self._read_description(events, typed)
        for at, (happened, following) in enumerate(zip(events, [*events[1:], _END], strict=False)):
            event, seat, value = happened
            if event in _AFTER_A_RACE:
                self._nobody_jumped_in(seat if event in _ON_A_TURN else None)
            if at >= start and (follow := _ON_THE_HANDS.get(event)):
                follow(self, event, seat, value, following)
            self.discards.follow(event, value)
        if game.decision in _ASKED_AFTER_A_RACE:
            self._nobody_jumped_in(None)
        for seat in context.hidden_seats(game):
            if (hand := game.seats[seat].hand).watchers >> game.asked & 1:
                shown = enumerate(bytes(game.shown[hand.dealt_to][game.asked]))  # type: ignore[call-overload]
                self.hands[seat].shown = [card for card, copies in shown for _ in range(copies)]
            if not self.hands[seat].shown:  # a game's record need not say what was shown
                self.hands[seat].see(False)

    def _rewind(self, events: list[_Event]) -> tuple[int, list[int]]:
        """The first event since the hands were last shuffled or flipped, and their sizes then."""
        game, reversing, start = self._game, self._context.reversing, len(events)
        sizes = [game.seats[seat].hand.size for seat in range(self._context.seats)]
        direction, in_game = game.direction, game.in_game
        for event, seat, value in reversed(events):
            if event in _LAYS:
                sizes[seat] += 1
                direction = -direction if reversing >> value & 1 else direction
            elif event in _GAINS:
                sizes[seat] -= value
            elif event in _MOVES_HANDS:
                sizes = move_hands(sizes, event, seat, value, -direction, in_game)
                self._tables.append((direction, in_game))
            elif event in _LEAVES:
                sizes[seat] = value if event == Event.KNOCKED_OUT else 0
                in_game |= 1 << seat
            elif event == Event.SHED:
                sizes[seat] += 1
            elif event == Event.GAVE:
                sizes[seat], sizes[value] = sizes[seat] + 1, sizes[value] - 1
            elif event == Event.REVERSED:
                direction = -direction
            elif event in (Event.SHUFFLED_HANDS, Event.FLIPPED):
                break
            start -= 1
        return start, sizes

    def _read_description(self, events: list[_Event], typed: Typed | None) -> None:
        """Takes in what a description said of the game before its first event."""
        game, of_colour = self._game, self._context.of_colour
        for hand, cards in zip(self.hands, typed.hands if typed else (), strict=False):
            if cards:
                hand.begin(0)
            for card in cards:
                hand.receive(1 << card)
        if typed and typed.pile is not None:
            self.discards.pile = Counter(typed.pile)
        has_only_opened = {event for event, _, _ in events} <= {Event.OPENED, Event.NAMED, *_LEAVES}
        if has_only_opened and game.challengeable and game.colour_before != NO_COLOUR:
            hand, self.discards.top = self.hands[game.layer], game.top
            self.discards.colour = game.colour_before
            hand.receive(1 << game.top)
            self._laid(Event.LAID, game.layer, game.top, _END)
            if game.decision != Decision.NAME_COLOUR:
                self._named(Event.NAMED, game.layer, game.colour, _END)
            self.discards.top = self.last_to_lay = self._layer = None
        # Its `lacks` are counted as draws, which have no events.
        discards, draws = Discards(self._context), Counter[tuple[int, int | None]]()
        for event, seat, value in events:
            discards.follow(event, value)
            draws[seat, discards.colour] += event == Event.DREW
        for seat, hand in enumerate(self.hands):
            for colour in range(len(COLOURS)):
                if game.seats[seat].drew_on[colour] > draws[seat, colour]:
                    hand.rule_out(of_colour[colour])

    # What a seat did by choice.

    def _model(self, seat: int) -> OpponentModel | None:
        """None where nothing is to be read into the seat's choice."""
        is_table_known = self.discards.top is not None and self.discards.colour is not None
        if not self._assumed or seat == self._game.asked or not is_table_known:
            return None
        return model_of(self._assumed[seat], self._context)

    def _circumstances(self, seat: int) -> int:
        sizes = [hand.size for hand in self.hands]
        own = sizes.pop(seat)
        fewest = min(filter(None, sizes), default=MAX_CARDS - 1)
        return circumstances_of(own, fewest, self._drew_on[seat], self._table[1])

    @property
    def _table(self) -> tuple[int, int]:
        """The top card and the colour, once they are known."""
        return self.discards.top or 0, self.discards.colour or 0

    def _chose(self, seat: int, decision: Decision, choice: int) -> None:
        if model := self._model(seat):
            move = model.move(decision, *self._table, choice, self._circumstances(seat))
            self.hands[seat].moves.append(move)

    def _passed_up(self, seat: int, decision: Decision, cards: int, reflex: float = 1) -> None:
        """The seat has laid none of these cards, though it was asked if it had one."""
        if model := self._model(seat):
            self.hands[seat].doubt(cards, model.cost_of_passing(decision, reflex))

    def _nobody_jumped_in(self, on_turn: int | None) -> None:
        """The seat whose turn it is has no need to race."""
        layer, self._layer, top = self._layer, None, self._table[0]
        if layer is not None and self._book.cards[top].effects >> Step.OPEN_RACE & 1:
            for seat, person in enumerate(self._context.traits):
                if seat != on_turn and (seat != layer or self._rules.doubles):
                    self._passed_up(seat, Decision.JUMP_IN, 1 << top, person.reflex)

    # What each event says of the hands. `following` is the event after it.

    def _laid(self, event: int, seat: int, card: int, following: _Event) -> None:
        hand, book = self.hands[seat], self._book
        if event == Event.LAID and self.discards.matching >> card & 1:
            self._chose(seat, Decision.LAY, card)
        elif event == Event.STACKED:
            self._chose(seat, Decision.ANSWER_DRAW, card)
        if event == Event.LAID:
            self._drew_on[seat] = NO_COLOUR
        if event == Event.LAID_DRAWN and hand.size:
            hand.lay_drawn()
        else:
            hand.lay(card)
        self.last_to_lay, self._layer, self._extra_cards = hand, seat, 0
        self._is_owed = event == Event.STACKED or book.cards[card].replies != 0
        if book.restricted >> card & 1 and event <= Event.LAID_DRAWN:
            hand.rule_out(self.discards.of_the_colour)
        if book.shedders >> card & 1:
            self._end_shedding(hand, card, following)
        followers = book.cards[card].followers
        if followers and event in _MAY_GO_ON and following[0] not in _GOES_ON:
            more = Decision.EXTEND_SET if self._rules.sets else Decision.DOUBLE
            self._passed_up(seat, more, followers)

    def _named(self, event: int, seat: int, colour: int, following: _Event) -> None:
        if self.hands[seat] is self.last_to_lay:
            self._chose(seat, Decision.NAME_COLOUR, colour)

    def _shed(self, event: int, seat: int, card: int, following: _Event) -> None:
        self.hands[seat].lay(card)
        self._end_shedding(self.hands[seat], card, following)

    def _end_shedding(self, hand: Story, card: int, following: _Event) -> None:
        if following[0] != Event.SHED:
            hand.rule_out(self._context.of_colour[self._context.colour_of[card]])

    def _saw_taken(self, event: int, seat: int, card: int, following: _Event) -> None:
        self._revealed.append(card)

    def _took(self, event: int, seat: int, cards: int, following: _Event) -> None:
        hand, revealed, self._revealed = self.hands[seat], self._revealed, []
        if event == Event.TOOK and self._is_owed and hand is not self.last_to_lay:
            self._chose(seat, Decision.ANSWER_DRAW, DECLINE_CODE)
            self._is_owed = False
        could_be = [ANY] * (cards - len(revealed))
        if event == Event.TOOK and cards and self._drew_for_a_colour(cards):
            colour, extra = self.discards.of_the_colour, self._extra_cards
            could_be = ([~colour] * (cards - extra - 1) + [colour] + [ANY] * extra)[-cards:]
        for each in could_be:
            hand.receive(each & self._in_the_pile(cards))
        for card in revealed:
            hand.receive(1 << card, is_seen=True)

    def _in_the_pile(self, cards: int) -> int:
        """What so many cards that were just taken can be. Some may be from before a reshuffle."""
        discards = self.discards
        if discards.pile is None or self._book.flips or (cards > 1 and discards.is_just_shuffled):
            return ANY
        return sum(1 << card for card in discards.pile)

    def _drew_for_a_colour(self, cards: int) -> bool:
        """Whether the cards just taken were for a Wild Draw Colour, and surely had its colour."""
        top = self.discards.top
        is_for_colour = top is not None and self._book.deck.draws_colour[top]
        return is_for_colour and not self._rules.house_rules and not self._runs_out(cards)

    def _runs_out(self, cards: int) -> bool:
        """Whether no card is left to draw once so many are taken."""
        return sum(hand.size for hand in self.hands) + cards + 1 == self._context.deck.size

    def _gave(self, event: int, seat: int, other: int, following: _Event) -> None:
        """Nobody knows which card has gone, so the giver's story starts again."""
        giver = self.hands[seat]
        giver.begin(giver.size - 1)
        self.hands[other].receive()
        if giver is self.last_to_lay:  # a challenge may be judged by the card that has gone
            self.last_to_lay = None

    def _left(self, event: int, seat: int, value: int, following: _Event) -> None:
        self.hands[seat].begin(0)

    def _moved(self, event: int, seat: int, other: int, following: _Event) -> None:
        own = self.hands[self._game.asked]
        self.hands = move_hands(self.hands, event, seat, other, *self._tables.pop())
        if own is not self.hands[self._game.asked]:
            own.see()

    def _challenged(self, event: int, seat: int, bluffed: int, following: _Event) -> None:
        hand, colour = self.last_to_lay, self.discards.of_the_colour_before
        self._extra_cards, self._is_owed = 0 if bluffed else FAILED_CHALLENGE, False
        if hand and seat == self._game.asked:
            hand.see()
        if hand and colour:
            hand.judge(colour, had_it=bool(bluffed))

    def _drew(self, event: int, seat: int, cards: int, following: _Event) -> None:
        hand, rules = self.hands[seat], self._rules
        barred = self._may_be_barred(seat, hand.size)
        playable, pile = self.discards.matching & ~barred, self._in_the_pile(cards)
        model, before = self._model(seat), self._circumstances(seat)
        if not rules.voluntary_draw:
            hand.rule_out(playable)
        laid = following[2] if following[0] == Event.LAID_DRAWN else None
        drawn_past = ~playable | self._book.restricted if rules.voluntary_draw else ~playable
        tried = min(cards, 1) if rules.draw == "one" else cards  # a house rule may add others
        could_be = [ANY] * (cards - tried) + [drawn_past] * tried
        if cards and (laid is not None or rules.play_drawn != "must"):
            could_be[-1] = self._last_drawn(cards) if laid is None else ANY
        for each in could_be:
            hand.receive(each & pile)
        self._drew_on[seat] = self._table[1]
        if model and barred != ANY:
            hand.drew(model.draw(*self._table, before, laid), cards)

    def _last_drawn(self, cards: int) -> int:
        """What a card may be that was kept, where the seat did not have to lay it."""
        matching = self.discards.matching
        is_open = self._runs_out(cards) or not matching or self._context.may_allow_any_card
        return matching if self._rules.draw == "until_playable" and not is_open else ANY

    def _may_be_barred(self, seat: int, hand_size: int) -> int:
        """The cards that a hand of this size may have had to keep although they matched."""
        context, book = self._context, self._book
        if not book.bars_cards:
            return 0
        if context.may_bar_any_card and (self._any_barred or self._rules_bar(seat, hand_size)):
            return ANY
        barred = ~book.finishers & (context.fronts(self._game) if hand_size == 1 else book.shedders)
        # A barred card of the colour still keeps a restricted Wild Draw Four from being laid.
        return barred and barred | book.restricted

    def _rules_bar(self, seat: int, hand_size: int) -> bool:
        """Whether the house rules bar any of the matching cards from a hand that has them all."""
        game, discards = self._stepper.game, self.discards
        cards = discards.matching & self._context.fronts(game)
        if discards.top is None or not cards or not game.in_game >> seat & 1:
            return False
        game.top, game.colour, game.mover, game.owed = discards.top, discards.colour or 0, seat, 0
        hand = game.seats[seat].hand
        hand.kinds, hand.size = cards, hand_size
        write(hand.counts, bytes(cards >> code & 1 for code in range(CODES)))
        return cards != self._stepper.call(allowed_by_house_rules, Decision.LAY, seat, cards)

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self._context, self._game)


_ON_THE_HANDS: dict[int, Callable[[Clues, int, int, int, _Event], None]] = {
    **dict.fromkeys(_LAYS, Clues._laid),
    **dict.fromkeys(_TAKES, Clues._took),
    **dict.fromkeys(_LEAVES, Clues._left),
    **dict.fromkeys(_MOVES_HANDS, Clues._moved),
    Event.DREW: Clues._drew,
    Event.NAMED: Clues._named,
    Event.SHED: Clues._shed,
    Event.GAVE: Clues._gave,
    Event.REVEALED: Clues._saw_taken,
    Event.CHALLENGED: Clues._challenged,
}


def _events(game: Game) -> list[_Event]:
    ring, count = bytes(game.history), game.events  # type: ignore[call-overload]
    end = count % HISTORY * _RECORD.size
    oldest = ring[end:] if count >= HISTORY else b""
    return list(_RECORD.iter_unpack(oldest + ring[:end]))
