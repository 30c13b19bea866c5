"""Reads a line of a record into the things that it says were done, with no look at the game."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import lru_cache
from typing import Any, NamedTuple

from uno_sim import parse
from uno_sim.advice.interactive.answers import STOP, YES
from uno_sim.cards import card_names
from uno_sim.cards.card_names import Reading
from uno_sim.cards.deck import Deck
from uno_sim.cards.editions import COLOURS, DARK, LIGHT, NUMBER_WORDS, colour_name
from uno_sim.errors import InputError
from uno_sim.experiment.config.nodes import Node
from uno_sim.position.reading import check_side
from uno_sim.rules.options import Rules


class Act(IntEnum):
    # Moves, which happen in the order in which they are written.
    LAY = auto()
    DRAW = auto()
    CHALLENGE = auto()
    GIVE = auto()
    PENALTY = auto()
    # What goes with a card. These may be written in any order before the next move.
    COLOUR = auto()
    SEAT = auto()
    SHED = auto()
    CAUGHT = auto()
    TOP = auto()
    TOO_LATE = auto()
    # Notes, which the game can do without.
    KEEP = auto()
    GETS = auto()
    SHOWS = auto()
    BACKS = auto()
    SKIPPED = auto()
    OUT = auto()
    KNOCKED_OUT = auto()

    @property
    def is_move(self) -> bool:
        return self < Act.COLOUR

    @property
    def is_note(self) -> bool:
        return self >= Act.KEEP


class Seen(NamedTuple):
    """A card's faces, as far as they are known. Only Flip's cards have a back."""

    front: int | None = None
    back: int | None = None


@dataclass(frozen=True, eq=False)
class Action:
    node: Node  # where it was typed
    act: Act
    seat: int | None  # None for the table's, such as the pile's back or a colour that anybody names
    verb: str = ""
    cards: tuple[Seen, ...] = ()  # for a lay, each card that it may mean; none for a bare "yes"
    count: int | None = None  # of the cards drawn
    value: Any = None  # a colour, a seat, a penalty's name, or whether a challenge was won
    sides: tuple[int, ...] = (LIGHT, DARK)  # on which a colour is spelt so

    @property
    def faces(self) -> list[int]:
        """The front of each card, or else its back."""
        return [next(face for face in card if face is not None) for card in self.cards]

    @property
    def fronts(self) -> int:
        return sum({1 << face for face in self.faces})


_BETWEEN = re.compile(r"[,;]|\s(?:and|then)\s")
_COUNT = re.compile(
    rf"(?:the |an? )?(?P<count>\d{{1,4}}|nothing|none|{'|'.join(NUMBER_WORDS)})?"
    r"(?: ?cards?|them|it)?(?::? |$)"
)
_VERBS = {
    Act.DRAW: r"d|draws?|drew|takes?|took|picks? ?up|picked up",
    Act.CHALLENGE: r"c|challenge[sd]?",
    Act.GIVE: r"gives?|gave",
    Act.PENALTY: r"penalty|slips?",
    Act.COLOUR: r"name[sd]?|calls?|picks?|chooses?",
    Act.SEAT: r"swap(?:s|ped)?(?: hands)?(?: with)?|targets?",
    Act.SHED: r"sheds?",
    Act.CAUGHT: r"(?:is |am )?caught",
    Act.TOO_LATE: r"(?:jumps? in )?too late",
    Act.KEEP: rf"keeps?|kept|pass(?:es)?|add no more|(?:{'|'.join(STOP)})$",
    Act.GETS: r"gets?|got",
    Act.SHOWS: r"shows?|showed",
    Act.SKIPPED: r"(?:is |am )?skipped",
    Act.OUT: r"(?:go |goes |went |is )?out|wins?",
    Act.KNOCKED_OUT: r"(?:is |am )?knocked out",
    Act.LAY: r"jump(?:s|ed)?(?: in)?(?: with)?|(?:lay|play|stack|add|double)s?|laid|played"
    rf"|(?:{'|'.join(YES)})$",
}
_CLAUSES = {
    act: re.compile(rf"(?P<verb>{verbs})(?: (?P<rest>.*))?") for act, verbs in _VERBS.items()
}
_LISTS = (Act.DRAW, Act.PENALTY, Act.CAUGHT, Act.SHED, Act.GETS, Act.SHOWS)
_RESULTS = {
    **dict.fromkeys(("won", "win", "wins", "right"), True),
    **dict.fromkeys(("lost", "lose", "loses", "wrong", "failed", "fails"), False),
}
_EXAMPLES = "Other moves are written like draw, take, challenge won or swap with NAME."


def seat_named(typed: object, names: Sequence[str]) -> int:
    """By its player's name, or else by its number."""
    word, words = parse.word(typed), [parse.word(name) for name in names]
    if word in words:
        return words.index(word)
    if (number := word.removeprefix("seat_")) in map(str, range(len(names))):
        return int(number)
    raise InputError(f"there is no player {parse.shown(typed)}. {parse.suggestion(typed, names)}")


def read_cards(text: str, deck: Deck) -> tuple[Seen, ...]:
    """Fronts, or in Flip also both faces, as in R5/T2."""
    if "/" not in text:
        return tuple(Seen(_of_the_deck(each, deck)) for each in card_names.read_hand(text, deck))
    if not deck.is_two_sided:
        raise InputError(f"only Flip's cards have a back, as in {parse.shown(text)}.")
    cards = re.split(r"[\s,;]+", re.sub(r"\s*/\s*", "/", text).strip())
    faces = ([card_names.read_card(face, deck) for face in each.split("/", 1)] for each in cards)
    return tuple(Seen(*(_of_the_deck(face, deck) for face in each)) for each in faces)


@lru_cache(maxsize=4096)
def _card_called(text: str, deck: Deck) -> Reading | None:
    with suppress(InputError):
        found = card_names.read_card(text, deck)
        return found if found.code in deck.kinds and deck.tables.copies[found.code] else None
    return None


def _of_the_deck(reading: Reading, deck: Deck) -> int:
    if reading.code not in deck.kinds:
        raise InputError("name the cards here, with no move among them.")
    if not deck.tables.copies[reading.code]:
        raise card_names.no_such_card(deck.kinds[reading.code].name, deck)
    return reading.code


class LineReader:
    """Reads one line. `actions` has what it says, in order."""

    def __init__(self, node: Node, seat: int | None, rules: Rules, names: Sequence[str]) -> None:
        self._node, self._seat, self._rules, self._names = node, seat, rules, names
        self._deck = rules.deck
        self.actions: list[Action] = []

    def read_move(self, text: str) -> list[Action]:
        text = re.sub(r"\s+", " ", text.lower().replace("jump-in", "jump in"))
        text = re.sub(r"\b(draw|take)(?=\d+$)", r"\1 ", text)
        parts = [part for each in _BETWEEN.split(text) if (part := each.strip(" .!"))]
        if not parts:
            raise InputError(f"the move is missing. Name a card. {_EXAMPLES}")
        for number, part in enumerate(parts, 1):
            if part := re.sub(r"(?:^|\s)(?:calls? |says? )?uno$", "", part):
                self._read_part(part, is_last=number == len(parts))
        for each in self.actions:
            if each.cards and each.count not in (None, len(each.cards)):
                raise InputError(f"this says {each.count} cards, and names {len(each.cards)}.")
        return [
            replace(each, count=len(each.cards)) if each.cards and each.act in _LISTS else each
            for each in self.actions
        ]

    def read_top(self, text: str) -> list[Action]:
        """The cards that are turned up. The last may be a wild with its colour."""
        *cards, last = [part for part in _BETWEEN.split(text) if part.strip()] or [""]
        if cards and self._is_colour(last):
            self._add(Act.TOP, cards=read_cards(",".join(cards), self._deck))
            self._add_colour(last, None)
        else:
            self._add(Act.TOP, cards=read_cards(text, self._deck))
            for reading in card_names.read_hand(last, self._deck)[-1:]:
                self._add_named(reading, last)
        if not self.actions[0].cards:
            raise InputError("name the card that is turned up.")
        return self.actions

    def _add(self, act: Act, **fields: Any) -> None:
        self.actions.append(Action(self._node, act, self._seat, **fields))

    def _read_part(self, part: str, is_last: bool) -> None:
        before = self.actions[-1] if self.actions else None
        if before and self._goes_on_from(before, part, is_last):
            return
        # A card's name may open with a verb, as "swap hands" does. "Draw 4" is never the card.
        for act, pattern in _CLAUSES.items():
            if found := pattern.fullmatch(part):
                rest = found["rest"] or ""
                is_a_number = act == Act.DRAW and _COUNT.fullmatch(rest)
                if is_a_number or not _card_called(part, self._deck):
                    self._read_clause(act, found["verb"], rest)
                    return
        if self._is_colour(part):
            self._add_colour(part, self._seat)
        elif self._is_seat(part) and not part.isdigit() and not _card_called(part, self._deck):
            self._add(Act.SEAT, value=seat_named(part, self._names))
        else:
            self._add_lays(part, "")

    def _goes_on_from(self, before: Action, part: str, is_last: bool) -> bool:
        """Reads a part with no verb that only makes sense after the one before it."""
        laid = next((each for each in reversed(self.actions) if each.act == Act.LAY), None)
        types = [self._deck.kinds[card].type for card in laid.faces] if laid else []
        if any(each.swap or each.targeted for each in types) and self._is_seat(part):
            self._add(Act.SEAT, value=seat_named(part, self._names))
        elif any(each.wild for each in types) and self._is_colour(part):
            self._add_colour(part, None)
        elif before.act == Act.CHALLENGE and part in _RESULTS:
            self.actions[-1] = replace(before, value=_RESULTS[part])
        elif before.act == Act.DRAW and not before.count and part.isdigit():
            self.actions[-1] = replace(before, count=parse.whole(part, 0))
        elif before.act in _LISTS and before.cards:
            try:
                cards = read_cards(part, self._deck)
            except InputError:
                return False
            is_drawn = before.act == Act.DRAW and _is_for_a_turn(before.verb)
            if is_drawn and is_last and cards == before.cards[-1:]:  # "draw G4, G4" lays it
                return False
            self.actions[-1] = replace(before, cards=before.cards + cards)
        else:
            return False
        return True

    def _read_clause(self, act: Act, verb: str, rest: str) -> None:
        if act == Act.LAY:
            rest = re.sub(r"^(the other|the|an?) |^it$", "", rest)
            self._add_lays(rest, "jump" if verb.startswith("jump") else "")
        elif act in (Act.DRAW, Act.CAUGHT, Act.PENALTY):
            self._add_draw(act, verb, rest)
        elif act == Act.CHALLENGE:
            if rest and rest not in _RESULTS:
                raise InputError("write challenge won, or challenge lost.")
            self._add(act, value=_RESULTS.get(rest))
        elif act == Act.GIVE:
            card, _, taker = f" {rest}".partition(" to ")
            cards = () if card.strip() in ("", "a card") else read_cards(card, self._deck)
            if not taker or len(cards) > 1:
                raise InputError("write gives CARD to NAME, or gives a card to NAME.")
            self._add(act, cards=cards, value=seat_named(taker, self._names))
        elif act == Act.COLOUR:
            self._add_colour(rest, self._seat)
        elif act == Act.SEAT:
            if rest:
                self._add(act, value=seat_named(rest, self._names))
        elif act in _LISTS:
            if not (cards := read_cards(rest, self._deck)):
                raise InputError(f"name the cards after {verb}.")
            self._add(act, cards=cards)
        else:
            self._add(act)

    def _add_draw(self, act: Act, verb: str, rest: str) -> None:
        penalty = None
        if until := re.match(r"until (\w+):? ?", rest):
            self._add_colour(until[1], self._seat)
            verb, rest = "take", rest[until.end() :]
        if act == Act.PENALTY:
            penalty, rest = self._penalty_in(rest)
        count = None
        if found := _COUNT.match(rest):
            number, rest = found["count"], rest[found.end() :]
            if number:
                spelt = NUMBER_WORDS.index(number) if number in NUMBER_WORDS else 0
                count = int(number) if number.isdigit() else spelt
        verb = "draw" if _is_for_a_turn(verb) else "take"
        self._add(act, verb=verb, cards=read_cards(rest, self._deck), count=count, value=penalty)

    def _penalty_in(self, text: str) -> tuple[str, str]:
        """Its name, which may be left out where the rules have only one, and the rest."""
        penalties, words = list(self._rules.penalties), text.split()
        for stop in range(len(words), 0, -1):
            if (name := parse.word(" ".join(words[:stop]))) in penalties:
                return name, " ".join(words[stop:])
        if len(penalties) == 1:
            return penalties[0], text
        fix = f"Choose from: {', '.join(penalties)}." if penalties else "These rules have none."
        raise InputError(f"say which of the rules' penalties this is. {fix}")

    def _add_lays(self, text: str, verb: str) -> None:
        deck = self._deck
        if "/" in text:
            for each in read_cards(text, deck):
                self._add(Act.LAY, verb=verb, cards=(each,))
            return
        if (meant := self._in_any_colour(text)) or not text:
            self._add(Act.LAY, verb=verb, cards=meant)
            return
        try:
            readings = card_names.read_hand(text, deck)
        except InputError as error:
            raise InputError(f"{error} {_EXAMPLES}") from None
        for reading in readings:
            card = (Seen(_of_the_deck(reading, deck)),)
            before = self.actions[-1] if self.actions else None
            if before and before.act == Act.SHED:
                self.actions[-1] = replace(before, cards=before.cards + card)
            elif before and before.act == Act.LAY and self._is_shed_with(before, reading.code):
                self._add(Act.SHED, cards=card)
            else:
                self._add(Act.LAY, verb=verb, cards=card)
                self._add_named(reading, text)

    def _is_shed_with(self, lay: Action, card: int) -> bool:
        kinds = [self._deck.kinds[each] for each in lay.faces]
        colour = self._deck.kinds[card].colour
        return any(kind.type.shed and kind.colour == colour for kind in kinds)

    def _in_any_colour(self, text: str) -> tuple[Seen, ...]:
        """The cards that a rank with no colour may mean, as "skip" does."""
        deck, as_typed = self._deck, _card_called(text, self._deck)
        if as_typed and not deck.kinds[as_typed.code].type.wild:
            return ()
        colours = (colour_name(each, side == DARK) for side in self._sides for each in COLOURS)
        readings = (as_typed, *(_card_called(f"{colour} {text}", deck) for colour in colours))
        found = {each.code: None for each in readings if each and each.named is None}
        return tuple(map(Seen, found)) if len(found) > 1 else ()

    @property
    def _sides(self) -> tuple[int, ...]:
        return (LIGHT, DARK) if self._deck.is_two_sided else (LIGHT,)

    def _add_named(self, reading: Reading, text: str) -> None:
        """The colour that was written with a wild."""
        if reading.named is None:
            return
        sides = []
        for side in self._sides:
            with suppress(InputError):
                check_side(text, *reading, self._deck, side)
                sides.append(side)
        named = Action(self._node, Act.COLOUR, None, value=int(reading.named), sides=tuple(sides))
        self.actions.append(named)

    def _is_colour(self, text: str) -> bool:
        with suppress(InputError):
            card_names.read_colour(text, self._sides)
            return not text.strip().isdigit()
        return False

    def _is_seat(self, text: str) -> bool:
        with suppress(InputError):
            return seat_named(text, self._names) is not None
        return False

    def _add_colour(self, text: str, seat: int | None) -> None:
        if text.isdigit():
            raise InputError(f"{parse.shown(text)} is not a colour.")
        colour, side = card_names.read_colour(text, self._sides), DARK
        with suppress(InputError):
            card_names.read_colour(text, [LIGHT])
            side = LIGHT
        self.actions.append(Action(self._node, Act.COLOUR, seat, value=int(colour), sides=(side,)))


def _is_for_a_turn(verb: str) -> bool:
    return verb.startswith("d")
