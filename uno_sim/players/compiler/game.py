"""Cards, sets of cards and the view, in compiled code.

A set is two words, with a bit for each code. Whatever needs the game or the deck is asked of
`library`. A constant card or set is looked up for each deck, so the code suits them all.
"""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from uno_sim.cards.card import ALL_CARDS, Card, Cards
from uno_sim.cards.card import as_colour as read_colour
from uno_sim.cards.deck import CHALLENGE_CODE, CODES, DECLINE_CODE, Deck
from uno_sim.engine.rulebook import RuleSource
from uno_sim.players.api.house_rule import Table, hash_of_name
from uno_sim.players.api.sequences import Entry
from uno_sim.players.compiler import library, numbers
from uno_sim.players.compiler.builder import Condition, Primitive
from uno_sim.players.compiler.containers import Translator
from uno_sim.players.compiler.kinds import (
    BOOL,
    CARD,
    CARDS,
    COLOUR,
    FLOAT,
    INT,
    NONE,
    RANK,
    CardSet,
    Kind,
    Number,
    Value,
    Word,
    is_const,
    of,
    parts_of,
    record,
)
from uno_sim.rules.options import Rules

HISTORY, ENTRY = "view.history", "entry of view.history"
NO_CARDS = (DECLINE_CODE, CHALLENGE_CODE)
NO_SET = of(CARDS, 0, 0)
_KINDS = {"int": INT, "bool": BOOL, "colour": COLOUR, "rank": RANK}
_OPTIONS = RuleSource(Rules()).options._asdict()


def ask(t: Translator, name: str, *words: Word, cards: Value | None = None) -> Value:
    """Calls one of `library.OPERATIONS`."""
    piece = library.name_for(name, t.program.is_rule)
    t.library[piece] = None
    given = dict(zip(library.NUMBERS, words, strict=False))
    given |= dict(zip(library.SET, cards.words if cards else (0, 0), strict=True))
    for field, word in given.items():
        t.write(f"%{field}", word)
    status = t.outside("i64", library.symbol_of(piece), "i64 %batch", "i64 %frame_address")
    t.require(t.test("eq", status, 0), "Python raises here")
    result = library.OPERATIONS[name].result
    if result == "cards":
        return of(CARDS, *(t.read(f"%{field}") for field in library.SET))
    if result == "float":
        return of(FLOAT, t.read("%fraction"))
    first, second, third = (of(INT, t.read(f"%{field}")) for field in library.NUMBERS[:3])
    if result == HISTORY:
        return record(HISTORY, first, second, of(INT, t.read("%acts")))
    if result == ENTRY:
        return record(ENTRY, first, second, third)
    if result == "card":
        return of(CARD, first.word, first.word)
    return of(_KINDS[result], first.word) if result else NONE


def high_word(t: Translator, word: Word) -> Word:
    """0 wherever the deck's sets are known to fit one word."""
    one_word = t.outside("i64", f'"{library.ONE_WORD_READ}"', "i64 0")
    return t.select(t.test("ne", one_word, 0), 0, word)


# Cards and sets.


def _fact(card: Callable[[], Card], name: str) -> Any:
    return getattr(card(), name)


def fact_of(t: Translator, card: Value, name: str) -> Value:
    if constant := t.constant_cards.get(card.words[1]):  # which this deck may lack
        kind = _KINDS[library.OPERATIONS[f"card.{name}"].result]
        return t.program.data.deferred(t, kind, _fact, constant, name)
    t.require(t.test("ult", card.words[1], CODES), "it asks about a card that this deck lacks")
    return ask(t, f"card.{name}", card.words[1])


@Primitive
def to_card(t: Translator, card: Value) -> Value:
    if is_const(card, str):
        return t.program.data.deferred(t, CARD, Card, card.kind.value)
    if card.kind == CARD:
        return card
    if not numbers.is_whole(card) or card.kind == RANK:
        t.misfit("`Card`", card)
    return ask(t, "card", card.word)


@Primitive
def set_of(t: Translator, cards: Value) -> Value:
    """Of a card, a set or a text."""
    if is_const(cards, str):
        return t.program.data.deferred(t, CARDS, Cards, cards.kind.value)
    if isinstance(cards.kind, CardSet):
        return of(CARDS, *cards.words)
    if cards.kind != CARD:
        t.trap("something else is used as a card")
    bit, word = t.op("shl", 1, t.op("and", cards.words[1], 63)), t.op("lshr", cards.words[1], 6)
    low, high = (t.select(t.test("eq", word, place), bit, 0) for place in (0, 1))
    return of(CARDS, low, high_word(t, high))


def combined(t: Translator, operation: Any, left: Value, right: Value) -> Value:
    others = right.words
    if operation is operator.sub:
        others = tuple(t.op("xor", word, -1) for word in others)
    instruction = {operator.or_: "or", operator.xor: "xor"}.get(operation, "and")
    return of(CARDS, *(t.op(instruction, *pair) for pair in zip(left.words, others, strict=True)))


def has_any(t: Translator, cards: Value) -> Condition:
    return t.test("ne", t.op("or", *cards.words), 0)


def count_of(t: Translator, cards: Value) -> Value:
    counts = (t.outside("i64", "llvm.ctpop.i64", f"i64 {word}") for word in cards.words)
    return of(INT, t.op("add", *counts))


def first_and_rest(t: Translator, cards: Value) -> tuple[Value, Value]:
    low, high = cards.words[0], high_word(t, cards.words[1])
    is_high = t.test("ne", high_word(t, t.flag(t.test("eq", low, 0)).word), 0)
    place = t.outside("i64", "llvm.cttz.i64", f"i64 {t.select(is_high, high, low)}", "i1 1")
    code = t.op("add", place, t.select(is_high, 64, 0))
    low, higher = (t.op("and", word, t.op("sub", word, 1)) for word in (low, high))
    return of(CARD, code, code), of(cards.kind, low, t.select(is_high, higher, high))


@Primitive
def choose(t: Translator, condition: Value, yes: Value, no: Value) -> Value:
    """Between two values of one kind, without a branch that the processor could not predict."""
    holds = t.truth(condition)
    if yes.kind == FLOAT:  # so that it stays in a register for floats
        options = ", ".join(f"double {t.double(each.word)}" for each in (yes, no))
        return of(FLOAT, t.bits(t.get(f"select i1 {str(holds).lower()}, {options}")))
    return of(yes.kind, *(t.select(holds, *pair) for pair in zip(yes.words, no.words, strict=True)))


@Primitive
def as_colour(t: Translator, colour: Value) -> Value:
    if is_const(colour, str):
        return t.program.data.deferred(t, COLOUR, read_colour, colour.kind.value)
    if not numbers.is_whole(colour) or colour.kind in (CARD, RANK):
        t.trap("something else is used as a colour")
    t.require(t.test("ule", colour.word, 4), "there is no such colour")
    return of(COLOUR, colour.word)


@Primitive
def of_colour(t: Translator, cards: Value, colour: Value) -> Value:
    return combined(t, operator.and_, cards, ask(t, "of colour", as_colour.write(t, colour).word))


@Primitive
def of_rank(t: Translator, cards: Value, rank: Value) -> Value:
    if is_const(rank, str):
        every = t.program.data.deferred(t, CARDS, ALL_CARDS.of_rank, rank.kind.value)
    elif rank.kind == CARD:
        t.trap("a card is used as a rank")
    else:
        every = ask(t, "of rank", numbers.index.write(t, rank).word)
    return combined(t, operator.and_, cards, every)


@Primitive
def is_draw(t: Translator, answer: Value) -> Value:
    if answer.kind.cls in (str, type(None)):
        t.trap("the answer is neither True nor False")
    return t.flag(answer.kind == CARD and t.test("eq", answer.words[1], DECLINE_CODE))


def asking(name: str) -> Primitive:
    """One of the library's operations, on whole numbers or on a set."""

    def write(t: Translator, *values: Value) -> Value:
        sets = [each for each in values if isinstance(each.kind, CardSet)]
        words = [numbers.index.write(t, each).word for each in values if each not in sets]
        return ask(t, name, *words, cards=sets[0] if sets else None)

    return Primitive(write)


# The view.


def option(t: Translator, struct: str, name: str) -> Value:
    if not isinstance(_OPTIONS.get(name), int):
        t.refuse(f"`rules.{name}` does not compile")
    kind: Kind = Number(type(_OPTIONS[name]))
    return of(kind, ask(t, f"{struct}.{name}").word)


def _whole(t: Translator, name: str, value: Value) -> Value:
    """NumPy's integers give other results in some of the view's methods, or raise."""
    if name == "count" and isinstance(value.kind, Number) and value.kind.is_float:
        whole = numbers.to_int.write(t, value)
        is_whole = numbers.compare(t, operator.eq, whole, value)
        t.require(t.truth(is_whole), "a number of cards or seats is not whole")
        return whole
    is_plain = not getattr(value.kind, "is_numpy", False)
    if not is_plain and (value.kind.cls is not np.int64 or name == "plain"):
        t.refuse("the view takes Python's whole numbers here, and not NumPy's. Write `int(...)`")
    return numbers.index.write(t, value)


def view_method(name: str, as_cards: Callable[..., Any]) -> Primitive:
    signature, operation = inspect.signature(getattr(Table, name)), library.OPERATIONS[name]

    def write(t: Translator, *arguments: Value, **keywords: Value) -> Value:
        bound = t.bind(signature, list(arguments), keywords)
        bound.apply_defaults()
        words, cards = [], None
        for what, given in zip(operation.takes, bound.args[1:], strict=True):
            value = given if isinstance(given, Value) else t.constant(given)
            if what == "cards":
                cards = t.run(as_cards, value)
            elif what == "colour":
                words.append(as_colour.write(t, value).word)
            else:
                words.append(_whole(t, what, value).word)
        result = ask(t, name, *words, cards=cards)
        if operation.acts:
            t.after_actions.append(t.block)
        return result

    return Primitive(write)


@Primitive
def name_of_player(t: Translator, name: Value) -> Value:
    if not is_const(name, str):
        t.misfit("`is_player`", name)
    return t.program.data.deferred(t, INT, hash_of_name, name.kind.value)


def ask_history(t: Translator, name: str, history: Value, *more: Value) -> Value:
    """Python's is a copy, and this one reads the game itself. So it must not have changed."""
    start, stop, acts = (each.word for each in parts_of(history))
    is_current = t.test("eq", acts, t.read("%acts"))
    t.require(is_current, "it reads a history that it took before it acted")
    return ask(t, f"history.{name}", start, stop, *(each.word for each in more))


def entry_of(deck: Deck, event: int, seat: int, value: int) -> Entry:
    entry = Entry(event, seat, value)
    entry._deck = deck
    return entry
