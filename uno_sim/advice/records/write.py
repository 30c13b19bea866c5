"""Writes down a game that is being played, with only what one seat sees of it."""

import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from uno_sim.advice.listening import is_a_decision
from uno_sim.advice.records.record import Seating
from uno_sim.advice.wording import nearest_preset
from uno_sim.cards.card_names import short_name
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.cards.editions import DARK, colour_name
from uno_sim.engine.batch import Batch
from uno_sim.engine.enums import LAYING, Decision, Event
from uno_sim.engine.pairs import back_of, pairs_in
from uno_sim.engine.seats import is_at_limit
from uno_sim.engine.state import Game
from uno_sim.position.backs import backs_of
from uno_sim.position.raw import bits_in
from uno_sim.rules.options import Rules

_DRAWING = {
    Event.DREW: "draw",
    Event.TOOK: "take",
    Event.CAUGHT: "caught",
    Event.SLIPPED: "penalty",
}
_ON_THE_SAME_LINE = (Event.LAID_DRAWN, Event.DOUBLED, Event.ADDED_TO_SET)
_DECLINING = {
    Decision.LAY_DRAWN: "keep",
    Decision.DOUBLE: "stop",
    Decision.EXTEND_SET: "stop",
    Decision.JUMP_IN: "pass",
}


class Part(NamedTuple):
    who: str
    text: str
    joins: bool = False  # the line before, if that is the same player's


class Draft(NamedTuple):
    """One game's record."""

    keys: dict[str, Any]  # all but the moves
    parts: Sequence[Part]

    def as_mapping(self) -> dict[str, Any]:
        moves: list[dict[str, str]] = []
        for who, text, joins in self.parts:
            if joins and moves and who in moves[-1]:
                moves[-1][who] += f", {text}"
            else:
                moves.append({who: text})
        return self.keys | {"moves": moves}

    def as_text(self) -> str:
        from ruamel.yaml import YAML

        yaml, text = YAML(typ="safe", pure=True), io.StringIO()
        yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
        yaml.width, yaml.default_flow_style = 10_000, None
        yaml.dump(self.keys, text)
        yaml = YAML(typ="safe", pure=True)
        yaml.width, yaml.default_flow_style = 10_000, False
        yaml.indent(sequence=4, offset=2)
        yaml.dump({"moves": self.as_mapping()["moves"]}, text)
        return text.getvalue()


def rules_to_write(rules: Rules) -> Any:
    """A preset's name, or the keys that differ from the nearest. `rules` are a variant's."""
    preset, keys = nearest_preset(rules)
    if rules.house_rules:
        keys["house_rules"] = [
            {"rule": each.source.reference, "name": each.name, "params": dict(each.params)}
            for each in rules.house_rules
        ]
    return json.loads(json.dumps({"preset": preset, **keys}, default=str)) if keys else preset


class Scribe:
    """Hears every event of the games at one table. Most go to the method of the event's name."""

    def __init__(self, seating: Seating, rules: Any) -> None:
        """`rules` is what to write under that key."""
        self._seating, self._context, self._rules = seating, seating.context, rules
        self._seat, self._names = seating.seat, seating.names
        self._keys: dict[str, Any] = {}
        self._parts: list[Part] = []
        self._taken: list[int] = []  # by the draw that is under way
        self._turned_up: list[int] = []
        self._is_in_view = False  # whether everybody sees the cards being drawn
        self._has_shed = False
        self._latest_back, self._penalty, self._yet_to_deal = 0, "", 0
        self._last_laid = -1, 0  # the seat and the card, while they are the last thing written
        self._backs_told: dict[int | None, Any] = {}  # by seat, and for the pile

    def so_far(self) -> Draft | None:
        """The record of the latest game that has been dealt."""
        return Draft(self._keys, tuple(self._parts)) if self._keys else None

    def hear(self, batch: Batch, game: Game) -> None:
        told = batch.run.event
        self._game, self._book = game, batch.book
        if told.event in LAYING.values():
            self._laid(told.event, told.seat, told.value)
        elif told.event in _DRAWING:
            self._drew(told.event, told.seat, told.value)
        elif follow := getattr(self, f"_{Event(told.event).name.lower()}", None):
            follow(told.seat, told.value)

    # The deal.

    def _dealing(self, seat: int, _: int) -> None:
        self._turned_up = []

    def _turned_past(self, seat: int, card: int) -> None:
        self._turned_up.append(card)

    def _opened(self, dealer: int, card: int) -> None:
        game, context, names = self._game, self._context, self._names
        keys = {"rules": self._rules, "players": list(names), "seat": names[self._seat]}
        if dealer != len(names) - 1:
            keys["dealer"] = names[dealer]
        if any(extra_cards := [each.extra_cards for each in context.traits]):
            keys["extra_cards"] = extra_cards
        if context.matches:
            keys |= {"game": game.number + 1, "totals": list(game.totals)[: len(names)]}  # type: ignore[call-overload]
        keys |= {"hand": self._hand(self._seat), "top": self._cards([*self._turned_up, card])}
        self._parts, self._taken, self._last_laid = [], [], (-1, 0)
        self._keys = keys
        self._new_hands(self._seating.in_sight - {self._seat})

    # The seat's own decisions.

    def _asked(self, seat: int, decision: int) -> None:
        game = self._game
        if seat != self._seat or not self._book.flips or not is_a_decision(game):
            return
        for other in range(len(self._names)):
            backs = Counter(backs_of(self._context, game, other))
            if other != seat and backs and backs != self._backs_told.get(other):
                self._backs_told[other] = backs
                cards = self._cards(backs.elements())
                self._parts.append(Part("backs", f"{self._names[other]} {cards}"))
        pile = game.counters.cards_drawn, game.counters.flips
        if game.pile_size and pile != self._backs_told.get(None):
            self._backs_told[None] = pile
            back = back_of(self._book, game, game.pile[game.pile_size - 1])
            self._parts.append(Part("backs", f"pile {self._cards([back])}"))

    def _chose(self, seat: int, choice: int) -> None:
        decision = self._game.decision
        if seat == self._seat and decision in _DECLINING:
            if choice == DECLINE_CODE:
                self._say(seat, _DECLINING[Decision(decision)], joins=decision != Decision.JUMP_IN)
            elif decision == Decision.JUMP_IN:
                self._say(seat, "jump in too late")  # `_laid` takes it back if it is in time

    # Laying cards.

    def _back(self, seat: int, back: int) -> None:
        self._latest_back = back

    def _laid(self, event: int, seat: int, card: int) -> None:
        text = self._cards([card])
        if self._book.flips and seat != self._seat:
            text += f"/{self._cards([self._latest_back])}"
            if seat in self._backs_told:
                self._backs_told[seat] -= Counter([self._latest_back])
        if event == Event.JUMPED_IN and seat == self._seat:
            self._parts.pop()
        before, last_card = self._last_laid
        may_go_on = (
            before == seat != self._seat and self._book.cards[last_card].followers >> card & 1
        )
        if event == Event.LAID and may_go_on:  # a new turn, and no double or set
            self._say(seat, "stop", joins=True)
        verb = {Event.JUMPED_IN: "jump in ", Event.LAID_DRAWN: "lay "}.get(Event(event), "")
        self._say(seat, verb + text, joins=event in _ON_THE_SAME_LINE)
        self._last_laid, self._has_shed = (seat, card), False

    def _shed(self, seat: int, card: int) -> None:
        self._say(seat, ("" if self._has_shed else "sheds ") + self._cards([card]), joins=True)
        self._has_shed = True

    def _named(self, seat: int, colour: int) -> None:
        self._say(seat, f"name {colour_name(colour, self._game.side == DARK)}", joins=True)

    def _targeted(self, seat: int, other: int) -> None:
        self._say(seat, f"target {self._called(other)}", joins=True)

    def _challenged(self, seat: int, is_won: int) -> None:
        self._say(seat, f"challenge {'won' if is_won else 'lost'}")
        if seat == self._seat and (hand := self._hand(self._game.layer)):
            self._say(self._game.layer, f"shows {hand}")

    # Taking cards.

    def _received(self, seat: int, card: int) -> None:
        self._taken.append(card)
        if self._yet_to_deal:
            self._yet_to_deal -= 1
            if not self._yet_to_deal:
                self._new_hands(self._seating.in_sight)
                self._taken = []

    def _revealed(self, seat: int, card: int) -> None:
        self._is_in_view = True

    def _slipping(self, seat: int, place: int) -> None:
        self._penalty = f"{list(self._context.rules.penalties)[place]} "

    def _drew(self, event: int, seat: int, count: int) -> None:
        is_seen = self._is_in_view or seat in self._seating.in_sight
        what = self._cards(self._taken) if is_seen and count else str(count)
        if (event, what) == (Event.DREW, "1"):
            what = ""
        self._say(seat, f"{_DRAWING[Event(event)]} {self._penalty}{what}".strip())
        self._taken, self._is_in_view, self._penalty, self._last_laid = [], False, "", (-1, 0)
        self._show_if_knocked_out(seat)

    def _gave(self, seat: int, other: int) -> None:
        card = self._taken.pop()
        what = self._cards([card]) if self._seat in (seat, other) else "a card"
        self._say(seat, f"gives {what} to {self._called(other)}")
        self._new_hands(() if what != "a card" else self._seating.in_sight & {seat, other})
        self._backs_told, self._last_laid = {}, (-1, 0)
        self._show_if_knocked_out(other)

    def _show_if_knocked_out(self, seat: int) -> None:
        game = self._game
        if is_at_limit(self._book, game, seat) and seat != self._seat:
            cards = self._hand(seat)
            if self._book.flips:
                held = pairs_in(game, game.seats[seat].hand)
                pairs = (
                    pair for pair in bits_in(held.pairs) for _ in range(1 + held.repeats[pair])
                )
                faces = (self._context.pairs[pair][:: -1 if game.side else 1] for pair in pairs)
                cards = " ".join(self._cards(each).replace(" ", "/") for each in faces)
            self._say(seat, f"shows {cards}")

    def _knocked_out(self, seat: int, cards: int) -> None:
        self._say(seat, "knocked out", joins=True)

    # Hands that move.

    def _swapped(self, seat: int, other: int) -> None:
        self._say(seat, f"swap with {self._called(other)}", joins=True)
        self._new_hands(self._seating.in_sight & {seat, other})

    def _passed_hands(self, seat: int, _: int) -> None:
        self._new_hands(self._seating.in_sight)

    def _shuffled_hands(self, seat: int, cards: int) -> None:
        self._yet_to_deal = cards

    def _came_up(self, seat: int, card: int) -> None:
        self._parts.append(Part("top", self._cards([card])))
        self._new_hands(range(len(self._names)))

    def _new_hands(self, seats: Iterable[int]) -> None:
        self._backs_told = {}
        for seat in sorted(seats):
            if hand := self._hand(seat):
                self._say(seat, f"gets {hand}")

    # Words and lines.

    def _cards(self, cards: Iterable[int]) -> str:
        return " ".join(short_name(self._context.deck.kinds[card]) for card in cards)

    def _hand(self, seat: int) -> str:
        hand, kinds = self._game.seats[seat].hand, self._context.deck.kinds
        cards = sorted(bits_in(hand.kinds), key=lambda card: kinds[card][1:])
        return self._cards(card for card in cards for _ in range(hand.counts[card]))

    def _called(self, seat: int) -> str:
        """By number, where the name could be misread in the middle of a move."""
        name = self._names[seat]
        return name if re.fullmatch(r"\w+( \(\d\))?", name) and name != "uno" else f"seat {seat}"

    def _say(self, seat: int, text: str, joins: bool = False) -> None:
        self._parts.append(Part(self._names[seat], text, joins))
