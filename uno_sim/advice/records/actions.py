"""Reads a line of a record into the things that it says were done, with no look at the game."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from typing import Any, NamedTuple

from uno_sim import parse
from uno_sim.cards import card_names
from uno_sim.cards.card_names import Reading
from uno_sim.cards.deck import Deck
from uno_sim.cards.editions import DARK, LIGHT, NUMBER_WORDS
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
    cards: tuple[Seen, ...] = ()  # a lay has exactly one
    count: int | None = None  # of the cards drawn
    value: Any = None  # a colour, a seat, a penalty's name, or whether a challenge was won
    sides: tuple[int, ...] = (LIGHT, DARK)  # on which a colour is spelt so

    @property
    def faces(self) -> list[int]:
        """The front of each card, or else its back."""
        return [next(face for face in card if face is not None) for card in self.cards]

    @property
    def card(self) -> int:
        """The one that is laid or given."""
        return self.faces[0]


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
    Act.KEEP: r"keeps?|kept|pass(?:es)?|stop$",
    Act.GETS: r"gets?|got",
    Act.SHOWS: r"shows?|showed",
    Act.SKIPPED: r"(?:is |am )?skipped",
    Act.OUT: r"(?:go |goes |went |is )?out|wins?",
    Act.KNOCKED_OUT: r"(?:is |am )?knocked out",
    Act.LAY: r"jump(?:s|ed)?(?: in)?(?: with)?|(?:lay|play|stack|add|double)s?|laid|played",
}
_CLAUSES = {
    act: re.compile(rf"(?P<verb>{verbs})(?: (?P<rest>.*))?") for act, verbs in _VERBS.items()
}
_LISTS = (Act.DRAW, Act.PENALTY, Act.CAUGHT, Act.SHED, Act.GETS, Act.SHOWS)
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
        self._sides = (LIGHT, DARK) if rules.deck.is_two_sided else (LIGHT,)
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
        if not (cards := read_cards(text, self._deck)):
            raise InputError("name the card that is turned up.")
        self._add(Act.TOP, cards=cards)
        self._add_named(card_names.read_hand(text, self._deck)[-1], text)
        return self.actions

    def _add(self, act: Act, **fields: Any) -> None:
        self.actions.append(Action(self._node, act, self._seat, **fields))

    def _read_part(self, part: str, is_last: bool) -> None:
        if self._extends_a_list(part, is_last):
            return
        # A card's name may open with a verb, as "swap hands" does. "Draw 4" is never the card.
        for act, pattern in _CLAUSES.items():
            if found := pattern.fullmatch(part):
                rest = found["rest"] or ""
                is_a_number = act == Act.DRAW and _COUNT.fullmatch(rest)
                if is_a_number or not self._is_card(part):
                    self._read_clause(act, found["verb"], rest)
                    return
        if self._is_colour(part):
            # After a card it may be another seat's to name, as it is for a roulette.
            follows_a_card = any(each.act == Act.LAY for each in self.actions)
            self._add_colour(part, None if follows_a_card else self._seat)
        else:
            self._add_lays(part, "")

    def _extends_a_list(self, part: str, is_last: bool) -> bool:
        """Adds the part to the action before it, if both are cards, as in "take R1, G2"."""
        before = self.actions[-1] if self.actions else None
        if not before or before.act not in _LISTS or not before.cards:
            return False
        try:
            cards = read_cards(part, self._deck)
        except InputError:
            return False
        is_drawn = (before.act, before.verb) == (Act.DRAW, "draw")
        if is_drawn and is_last and cards == before.cards[-1:]:  # "draw G4, G4" lays it
            return False
        self.actions[-1] = replace(before, cards=before.cards + cards)
        return True

    def _read_clause(self, act: Act, verb: str, rest: str) -> None:
        if act == Act.LAY:
            rest = re.sub(r"^(the other|the|an?) ", "", rest)
            self._add_lays(rest, "jump" if verb.startswith("jump") else "")
        elif act in (Act.DRAW, Act.CAUGHT, Act.PENALTY):
            self._add_draw(act, verb, rest)
        elif act == Act.CHALLENGE:
            if rest not in ("won", "lost"):
                raise InputError("write challenge won, or challenge lost.")
            self._add(act, value=rest == "won")
        elif act == Act.GIVE:
            card, _, taker = f" {rest}".partition(" to ")
            cards = () if card.strip() in ("", "a card") else read_cards(card, self._deck)
            if not taker or len(cards) > 1:
                raise InputError("write gives CARD to NAME, or gives a card to NAME.")
            self._add(act, cards=cards, value=seat_named(taker, self._names))
        elif act == Act.COLOUR:
            self._add_colour(rest, self._seat)
        elif act == Act.SEAT:
            if rest:  # at two seats there is nobody else to name
                self._add(act, value=seat_named(rest, self._names))
        elif act in _LISTS:
            if not (cards := read_cards(rest, self._deck)):
                raise InputError(f"name the cards after {verb}.")
            self._add(act, cards=cards)
        else:
            self._add(act)

    def _add_draw(self, act: Act, verb: str, rest: str) -> None:
        penalty = None
        if act == Act.PENALTY:
            penalty, rest = self._penalty_in(rest)
        count = None
        if found := _COUNT.match(rest):
            number, rest = found["count"], rest[found.end() :]
            if number:
                spelt = NUMBER_WORDS.index(number) if number in NUMBER_WORDS else 0
                count = int(number) if number.isdigit() else spelt
        verb = "draw" if verb.startswith("d") else "take"
        self._add(act, verb=verb, cards=read_cards(rest, self._deck), count=count, value=penalty)

    def _penalty_in(self, text: str) -> tuple[str, str]:
        """Its name, and the rest."""
        penalties, (name, _, rest) = self._rules.penalties, text.partition(" ")
        if parse.word(name) in penalties:
            return parse.word(name), rest
        fix = f"Choose from: {', '.join(penalties)}." if penalties else "These rules have none."
        raise InputError(f"say which of the rules' penalties this is. {fix}")

    def _add_lays(self, text: str, verb: str) -> None:
        deck = self._deck
        if "/" in text:
            for each in read_cards(text, deck):
                self._add(Act.LAY, verb=verb, cards=(each,))
            return
        if text in ("", "it"):
            raise InputError("name the card that is laid.")
        try:
            readings = card_names.read_hand(text, deck)
        except InputError as error:
            raise InputError(f"{error} {_EXAMPLES}") from None
        for reading in readings:
            self._add(Act.LAY, verb=verb, cards=(Seen(_of_the_deck(reading, deck)),))
            self._add_named(reading, text)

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

    def _is_card(self, text: str) -> bool:
        with suppress(InputError):
            _of_the_deck(card_names.read_card(text, self._deck), self._deck)
            return True
        return False

    def _add_colour(self, text: str, seat: int | None) -> None:
        if text.isdigit():
            raise InputError(f"{parse.shown(text)} is not a colour.")
        colour, side = card_names.read_colour(text, self._sides), DARK
        with suppress(InputError):
            card_names.read_colour(text, [LIGHT])
            side = LIGHT
        self.actions.append(Action(self._node, Act.COLOUR, seat, value=int(colour), sides=(side,)))
