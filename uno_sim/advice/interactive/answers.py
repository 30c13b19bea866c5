"""Reads a move as a person types it, or says what is wrong with it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from uno_sim import parse
from uno_sim.advice.moves import PARTS_OF_A_MOVE, name_of
from uno_sim.cards import card_names
from uno_sim.cards.card_names import Reading
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import COLOURS, DARK, NUMBER_WORDS, colour_name
from uno_sim.engine.enums import Decision
from uno_sim.errors import InputError
from uno_sim.players.api.answers import OF_A_COLOUR, OF_A_SEAT, YES_OR_NO
from uno_sim.position.choices import legal_codes
from uno_sim.position.position import Position
from uno_sim.position.reading import check_side

_VERB = re.compile(
    r"^(lay|play|stack|add|name|target|swap( with)?)\s+(the\s+|a\s+)?", re.IGNORECASE
)
YES = ("y", "yes", "lay", "play", "jump", "jump_in", "double")
_NO = ("n", "no", "keep", "pass")
STOP = (*_NO, "stop", "done")
_DRAWING = re.compile(
    rf"(?P<verb>d|draw|take|pick_?up)(_the|_a)?_?(?P<number>[0-9]{{1,6}}|{'|'.join(NUMBER_WORDS)})?"
    r"(?P<cards>_cards?|_them|_it)?"
)


class Answer(NamedTuple):
    decision: int
    choice: int


def read_answers(position: Position, typed: str, names: Sequence[str]) -> list[Answer]:
    """The answer to this decision, and any to those that come with it, as in "blue wild".

    Raises:
        InputError: with a sentence for the person.
    """
    codes, seat = legal_codes(position._game), position.seat
    parts = [part.strip() for part in typed.split(",") if part.strip()]
    if not parts:
        if len(codes) > 1:
            raise InputError("Type one of the choices, or help.")
        return [Answer(position._game.decision, codes[0])]
    answers: list[Answer] = []
    for number, part in enumerate(parts := _card_by_card(position, parts)):
        decision = position._game.decision
        if number and (position.seat != seat or decision not in PARTS_OF_A_MOVE):
            raise InputError(
                f"{parse.shown(part)} cannot go with {parse.shown(parts[number - 1])}."
            )
        choice, colour = _read(position, part, names)
        answers.append(Answer(decision, choice))
        answers += [] if colour is None else [Answer(Decision.NAME_COLOUR, colour)]
        if number + 1 < len(parts):
            position = position._after(choice)
    return answers


def _card_by_card(position: Position, parts: list[str]) -> list[str]:
    """A double or a set may be typed with no commas."""
    with suppress(InputError):
        cards = card_names.read_hand(_without_verb(position, parts[0]), position._context.deck)
        if len(cards) > 1:
            return [*(repr(position._context.cards[each.code]) for each in cards), *parts[1:]]
    return parts


def _without_verb(position: Position, typed: str) -> str:
    """Unless the verb is part of a card's name, as in "swap hands"."""
    with suppress(InputError):
        card_names.read_card(typed, position._context.deck)
        return typed
    return _VERB.sub("", typed)


def _read(position: Position, typed: str, names: Sequence[str]) -> Reading:
    decision, codes = position._game.decision, legal_codes(position._game)
    for code in codes:
        if parse.key(name_of(position, code)) == parse.key(typed):
            return Reading(code)
    text = _without_verb(position, typed)
    if decision in YES_OR_NO:
        return _yes_or_no(position, text)
    if decision in OF_A_COLOUR:
        return _colour(position, text)
    if decision in OF_A_SEAT:
        return _seat(position, text, names)
    return _card_or_draw(position, text, is_laying=text != typed)


def _yes_or_no(position: Position, text: str) -> Reading:
    (card,) = position.view.playable
    if parse.word(text) in _NO:
        return Reading(DECLINE_CODE)
    if parse.word(text) in YES:
        return Reading(int(card))
    with suppress(InputError):
        if (found := _named_card(position, text)).code == card:
            return found
    raise InputError("Type yes or no.")


def _colour(position: Position, text: str) -> Reading:
    """Not by its number, which a person cannot mean."""
    if not text.isdigit():
        with suppress(InputError):
            return Reading(int(card_names.read_colour(text, [position._game.side])))
    where = " of the side in play" if position.rules.is_flip else ""
    raise InputError(f"{parse.shown(text)} is not a colour{where}.")


def _seat(position: Position, text: str, names: Sequence[str]) -> Reading:
    """By its number at the table, or by its player's name."""
    word, view = parse.word(text).removeprefix("seat_"), position.view
    chairs = {code: view.chair(code) for code in legal_codes(position._game)}
    found = [code for code, chair in chairs.items() if word.partition("_(")[0] == str(chair)]
    found = found or [code for code, chair in chairs.items() if word == parse.word(names[chair])]
    if len(found) != 1:
        raise InputError("Type the number of one of those seats.")
    return Reading(found[0])


def _card_or_draw(position: Position, text: str, is_laying: bool) -> Reading:
    """`is_laying` if a verb such as "stack" came before the text."""
    game, word = position._game, parse.word(text)
    if game.decision == Decision.EXTEND_SET:
        declines = word in STOP
    else:
        declines = not is_laying and _means_to_draw(position, word)
    if declines:
        found = Reading(DECLINE_CODE)
    elif word == "stop" and not is_laying:  # some call a Skip so
        raise InputError("There is no set to stop. To leave, type quit.")
    else:
        found = Reading(CHALLENGE_CODE) if word == "c" else _card(position, text)
    if game.legal >> found.code & 1:
        return found
    card, deck = position._context.cards[found.code], position._context.deck
    if found.code in (DECLINE_CODE, CHALLENGE_CODE):
        raise InputError(f"You cannot {repr(card).lower()} now.")
    if not deck.tables.copies[found.code]:
        raise card_names.no_such_card(text, deck, game.side)
    if card not in position.view.hand:
        raise InputError(f"You hold no {card}.")
    raise InputError(f"You cannot lay the {card} now.")


def _means_to_draw(position: Position, word: str) -> bool:
    """A draw card is also called "draw two" or "take 2", which must not be laid by mistake.

    Raises:
        InputError: if it could mean either, or is not the number of cards at stake.
    """
    if not (drawing := _DRAWING.fullmatch(word)):
        return False
    verb, number, owed = drawing["verb"], drawing["number"], position.view.owed
    if not number:
        return True
    cards = int(number) if number.isdigit() else NUMBER_WORDS.index(number)
    namesakes = [card for card in position.view.playable if card.draws == cards]
    may_be_a_card = verb in ("d", "draw") and not drawing["cards"]
    if cards == (owed or 1) and not (may_be_a_card and namesakes):
        return True
    if may_be_a_card and not owed and cards > 1:
        return False
    to_draw = f"To take the {owed} cards, type take." if owed else "To draw, type draw."
    if not namesakes:
        raise InputError(to_draw)
    raise InputError(f"{to_draw} To lay a card, name it, as in {repr(namesakes[0])!r}.")


def _card(position: Position, text: str) -> Reading:
    """The colour may be left out where only one such card can be laid."""
    deck, fitting = position._context.deck, []
    dark = position._game.side == DARK
    for colour in ("", *(colour_name(each, dark) for each in COLOURS)):
        with suppress(InputError):
            found = _named_card(position, f"{colour} {text}")
            if position._game.legal >> found.code & 1 and not (colour and found.named is not None):
                fitting.append(found)
    if len(fitting) > 1:
        names = " or ".join(deck.kinds[each.code].name for each in fitting)
        raise InputError(f"Say which colour of {parse.shown(text)}: {names}.")
    return fitting[0] if fitting else _named_card(position, text)


def _named_card(position: Position, text: str) -> Reading:
    deck, side = position._context.deck, position._game.side
    found = card_names.read_card(text, deck, side)
    try:
        check_side(text, *found, deck, side)
    except InputError as error:
        raise InputError(str(error).capitalize()) from None
    return found
