"""The rule options in the form that the steps read, with what follows from them worked out once.

A `Rulebook` is one flat struct. For each kind of card it has what matches it, what may answer it,
and a bit for each step that it brings about, so the steps never ask which edition they play. Sets
of cards are bitsets. Rulebooks are cached by the rules' text, and each batch gets its own copy.
"""

import ctypes
from collections import namedtuple
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

from uno_sim.cards.deck import CODES, CardSet, Deck, DeckTables
from uno_sim.cards.editions import DARK, LIGHT, MAX_CARDS, CardType
from uno_sim.cards.pairing import PAIRS, pairs_of
from uno_sim.engine.enums import DECLINE, Decision, Step
from uno_sim.jit.intrinsics import lowest_bit, without_lowest
from uno_sim.jit.known import ONE_WORD, Known, fields_of
from uno_sim.jit.structs import (
    Array,
    Frozen,
    Struct,
    array,
    bitset,
    flag,
    i16,
    i32,
    i64,
    inline,
    struct_of,
    u8,
)
from uno_sim.rules.declaring import options_of
from uno_sim.rules.options import MAX_PENALTIES, MAX_SEATS, OPENS, Rules

NO_LIMIT = 2**30  # to the size of a hand
# The options that are one value. The steps read the others from the tables made of them.
_SCALARS = {
    name: option
    for name, option in options_of(Rules).items()
    if isinstance(getattr(Rules(), name), int | str)
}
_FIELDS = {name: {bool: flag, str: u8, int: i32}[type(getattr(Rules, name))] for name in _SCALARS}
# `Rules` as numbers, which strategies read as `view.rules`: compiled, and in Python.
Options: Any = struct_of(Frozen, "Options", _FIELDS)
InForce: Any = struct_of(Frozen, "InForce", _FIELDS)
ReadOnlyOptions = namedtuple("ReadOnlyOptions", list(_SCALARS))  # type: ignore[misc]


class CardRules(Frozen):
    """What the rules make of one kind of card, as the top card or as the last draw card."""

    effects: int = i32  # a bit for each step that it brings about, whoever lays it
    colour: int = i32
    matches: int = bitset  # the cards that may go on it whatever the colour
    followers: int = bitset  # those that may go with it, as a double or in a set
    replies: int = bitset  # the draw cards that may be stacked on it
    matches_high: int = i64
    followers_high: int = i64
    replies_high: int = i64


class Faces(Frozen):
    """One side of Flip's cards."""

    every: int = bitset
    of_pair: Array[int] = array(u8, PAIRS)
    pairs_with: Array[CardSet] = array(CardSet, CODES)  # by face
    behind: Array[CardSet] = array(CardSet, CODES)  # those that a face of the other side may have


class RuleSource:
    """What Python keeps of the rules that a `Rulebook` was written from."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.deck = rules, rules.deck

    @cached_property
    def options(self) -> Any:
        values = {name: getattr(self.rules, name) for name in _SCALARS}
        named = {n: each.enum[values[n].upper()] for n, each in _SCALARS.items() if each.enum}
        return ReadOnlyOptions(**values | named)


class Rulebook(Frozen):
    options: Any = inline(Options)
    in_force: Any = inline(InForce)  # what the built-in strategies go by: see `dormant_options`
    seats: int = i32
    matches: bool = flag
    seats_leave: bool = flag  # whether a game can go on without some of them
    bars_cards: bool = flag  # whether a card that fits may yet be refused
    flips: bool = flag  # whether the cards have two sides
    lays_more: bool = flag  # whether any card has followers
    has_rare_effects: bool = flag  # see `RARE_EFFECTS`
    house_rule_count: int = i32
    hand_limit: int = i32  # a hand this large is knocked out
    seat_at: Array[int] = array(u8, 3 * MAX_SEATS)  # [MAX_SEATS + n] is n modulo the seats
    side_of: Array[int] = array(i16, MAX_SEATS)  # a bit for the seat, and one for its partner
    free_draw: int = i64  # DECLINE, if a seat that could lay a card may choose that
    restricted: int = bitset  # the cards that only an honest hand may lay
    challengeable: int = bitset
    openers: int = bitset  # those that may open a game
    finishers: int = bitset  # those that may empty a hand
    shedders: int = bitset
    deflectors: int = bitset
    penalty_count: int = i32
    penalties: Array[int] = array(i32, MAX_PENALTIES)
    cards: Array[CardRules] = array(CardRules, CODES)
    deck: DeckTables = inline(DeckTables)
    pile: Array[int] = array(u8, MAX_CARDS)  # the whole deck
    faces: Array[Faces] = array(Faces, 2)  # by side
    source: RuleSource = ctypes.py_object  # type: ignore[assignment]


# Effects that no card has in the classic game, whose steps the scheduler can then leave out.
RARE_EFFECTS = (Step.SHED, Step.SHUFFLE_HANDS, Step.ASK_TARGET, Step.FACE_ROULETTE, Step.AGAIN)

# By `stacking`: whether a card that draws `new` may go on one that draws `last`.
_STACKS: dict[str, Callable[[int, int], bool]] = {
    "none": lambda last, new: False,
    "draw_two": lambda last, new: last == new == 2,
    "same": lambda last, new: new == last,
    "up": lambda last, new: new >= last,
    "any": lambda last, new: True,
}
_FINISHES: dict[str, Callable[[CardType], bool]] = {
    "any": lambda card: True,
    "coloured": lambda card: not card.wild,
    "number": lambda card: card.is_number,
}


def write_rulebook(rules: Rules, seats: int, matches: bool = False) -> Rulebook:
    """A new one, which the caller may change until it plays."""
    plain = _Key(replace(rules, house_rules=(None,) * len(rules.house_rules)))
    book = Rulebook.from_buffer_copy(_written(plain, seats))
    book.matches, book.source = matches, RuleSource(rules)
    return book


class _Key(str):
    """Rules hold mappings, so they are cached by their text."""

    rules: Rules

    def __new__(cls, rules: Rules) -> "_Key":
        key = super().__new__(cls, repr(rules))
        key.rules = rules
        return key


@lru_cache(maxsize=512)
def _written(key: _Key, seats: int) -> Struct:
    rules, deck = key.rules, key.rules.deck
    book = Rulebook(seats=seats, deck=deck.tables, options=Options(*RuleSource(rules).options))
    book.in_force = InForce(*RuleSource(replace(rules, **dormant_options(rules, seats))).options)
    book.seats_leave, book.hand_limit = rules.play_on or rules.mercy > 0, rules.mercy or NO_LIMIT
    book.house_rule_count, book.penalty_count = len(rules.house_rules), len(rules.penalties)
    book.bars_cards = rules.finish_on != "any" or bool(rules.house_rules)
    book.lays_more = rules.doubles or rules.sets
    book.free_draw = DECLINE if rules.voluntary_draw else 0
    draw_four = deck.bits_where(lambda card: card.must_be_honest)
    book.restricted = draw_four if rules.draw_four == "restricted" else 0
    faced = draw_four & ~deck.bits_where(lambda card: card.targeted)
    book.challengeable = faced if rules.draw_four == "challenge" else 0
    book.openers = deck.bits_where(OPENS[rules.opening])
    book.finishers = deck.bits_where(_FINISHES[rules.finish_on])
    book.shedders = deck.bits_where(lambda card: card.shed)
    book.deflectors = deck.bits_where(lambda card: _deflects(card, rules))
    sides = rules.sides(seats)
    pile = [code for code in sorted(deck.kinds) for _ in range(deck.tables.copies[code])]
    if rules.is_flip:
        pairs = pairs_of(deck)
        book.flips, pile = True, [*pairs] * rules.decks
        _write_faces(book, pairs)
    for target, values in (
        (book.pile, pile),
        (book.penalties, list(rules.penalties.values())),
        (book.seat_at, [place % seats for place in range(-MAX_SEATS, 2 * MAX_SEATS)]),
        (
            book.side_of,
            [sum((side == own) << at for at, side in enumerate(sides)) for own in sides],
        ),
    ):
        target[: len(values)] = values  # type: ignore[index,assignment]
    _write_cards(book, rules, deck)
    return book


def _write_faces(book: Rulebook, pairs: dict[int, tuple[int, int]]) -> None:
    for side, other in ((LIGHT, DARK), (DARK, LIGHT)):
        faces = book.faces[side]
        for pair, codes in pairs.items():
            face = faces.of_pair[pair] = codes[side]
            faces.every |= 1 << face
            faces.behind[codes[other]].bits |= 1 << face
            faces.pairs_with[face].bits |= 1 << pair


def dormant_options(rules: Rules, seats: int) -> dict[str, Any]:
    """The options that are on but have no card or seat to act on, each with its value for off.

    Such an option must change no game, so the built-in strategies take it to be off.
    """
    found = _off_and_whether_usable(rules, seats).items()
    return {key: off for key, (off, usable) in found if not usable and vars(rules)[key] != off}


def can_act(key: str, rules: Rules, seats: int) -> bool:
    """Whether the option is on, and not dormant."""
    off, usable = _off_and_whether_usable(rules, seats)[key]
    return bool(usable) and vars(rules)[key] != off


def _off_and_whether_usable(rules: Rules, seats: int) -> dict[str, tuple[Any, Any]]:
    cards = [card for card in rules.deck.types if card.copies]
    draws = [card for card in cards if card.draw and not card.targeted]
    governed = [card for card in cards if card.must_be_honest]
    if rules.draw_four == "challenge":
        governed = [card for card in governed if not card.targeted]
    last_draws = [card for card in cards if card.draw and _FINISHES[rules.finish_on](card)]
    stacks = [(a, b) for a in draws for b in draws if _STACKS[rules.stacking](a.draw, b.draw)]
    deflects = bool(draws) and any(_deflects(card, rules) for card in cards)
    may_mismatch = any(not new.wild and (deflects or new != last) for last, new in stacks)
    twins = [card for card in cards if card.copies > 1]
    jumps = any(_may_be_jumped(card, rules) for card in twins)
    doubles = not rules.sets and any(card.is_number for card in twins)
    return {
        "stacking": ("none", stacks),
        "stack_must_match": (False, may_mismatch),
        "deflect": ("none", deflects),
        "draw_skips": (True, draws),
        "draw_four": ("free", governed),
        "last_card_effect": (False, last_draws),
        "jump_in": ("none", jumps),
        "doubles": (False, doubles or jumps),
        "two_player_reverse": ("plain", any(card.reverse for card in cards)),
        "finish_on": ("any", not all(map(_FINISHES[rules.finish_on], cards))),
        "open_hands": ("none", rules.partners or rules.open_hands == "all"),
        "play_on": (False, seats > 2),
    }


def _may_be_jumped(card: CardType, rules: Rules) -> bool:
    return rules.jump_in != "none" if card.is_number else rules.jump_in == "all" and not card.flip


def _write_cards(book: Rulebook, rules: Rules, deck: Deck) -> None:
    wilds = deck.bits_where(lambda card: card.wild)
    entries, may_be_two = book.cards, book.seats == 2 or book.seats_leave
    for card, codes in deck.by_type:
        replies = _replies_to(card, rules, deck) if card.draw and not card.targeted else 0
        effects = _effects_of(card, rules, may_be_two) if card.copies else 0
        book.has_rare_effects |= any(effects >> step & 1 for step in RARE_EFFECTS)
        same_rank = deck.tables.by_rank[deck.kinds[lowest_bit(codes)].rank].bits
        while codes:
            code, codes = lowest_bit(codes), without_lowest(codes)
            entry = entries[code]
            entry.colour, entry.effects = deck.kinds[code].colour, effects
            entry.matches = same_rank | wilds
            if replies:
                entry.replies = replies
            if card.is_number and book.lays_more:
                entry.followers = same_rank if rules.sets else 1 << code


def _replies_to(last: CardType, rules: Rules, deck: Deck) -> int:
    stacks = _STACKS[rules.stacking]
    return deck.bits_where(
        lambda card: card.draw and not card.targeted and stacks(last.draw, card.draw)
    )


def _deflects(card: CardType, rules: Rules) -> bool:
    may = rules.deflect != "none" and rules.deflect_with in ("both", card.name)
    return may and card.name in ("skip", "reverse")


def _effects_of(card: CardType, rules: Rules, may_be_two: bool) -> int:
    reverse_skips = card.reverse and may_be_two and rules.two_player_reverse == "skip"
    next_draws = (card.draw or card.draw_colour) and not card.targeted
    effects = {
        Step.SHED: card.shed,
        Step.ADD_TO_STACK: next_draws or _deflects(card, rules),
        Step.REVERSE: card.reverse,
        Step.ASK_SWAP: card.swap,
        Step.PASS_HANDS: card.pass_,
        Step.SHUFFLE_HANDS: card.shuffle,
        Step.FLIP: card.flip,
        Step.ASK_COLOUR: card.wild and not card.roulette,
        Step.ASK_TARGET: card.targeted,
        Step.AFTER_LAY: rules.house_rules,
        Step.OPEN_RACE: _may_be_jumped(card, rules),
        Step.SKIP: card.skip or reverse_skips,
        Step.FACE_ROULETTE: card.roulette,
        Step.FACE_DRAW: next_draws,
        Step.AGAIN: card.again,
        Step.NEXT_TURN: True,
    }
    return sum(1 << step for step, applies in effects.items() if applies)


def known_to_views(book: Rulebook) -> Known:
    """What code that reads a view may take for granted. Two answers make two compiles at most."""
    rare = fields_of(book, "seats_leave", "flips")
    rare |= fields_of(book.options, "open_hands", "partners", "mercy")
    is_usual = book.source.deck.fits_one_word and not any(rare.values())
    return {ONE_WORD: 1} | rare if is_usual else {ONE_WORD: 0}


def decisions_under(rules: Rules) -> list[Decision]:
    """Those that a strategy can meet."""
    cards = [card for card in rules.deck.types if card.copies]
    only_if = {
        Decision.DOUBLE: rules.doubles and not rules.sets,
        Decision.EXTEND_SET: rules.sets,
        Decision.JUMP_IN: rules.jump_in != "none",
        Decision.SWAP: any(card.swap for card in cards),
        Decision.NAME_TARGET: any(card.targeted for card in cards),
        Decision.NAME_ROULETTE: any(card.roulette for card in cards),
    }
    return [decision for decision in Decision if only_if.get(decision, True)]
