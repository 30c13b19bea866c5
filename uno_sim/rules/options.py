"""The rule options, their presets, and the traits that model a person.

Each is declared once, here. Its parsing, its help, its field in the engine and in `view.rules`, and
the values that `check` and the reference test try all follow from that.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from uno_sim import parse
from uno_sim.cards.card_names import check_names, check_ranks
from uno_sim.cards.deck import Deck, deck_of
from uno_sim.cards.editions import (
    CARD_FIELDS,
    CLASSIC_NAMES,
    EDITIONS,
    EXTRA_WILDS,
    MAX_CARDS,
    MAX_POINTS,
    CardType,
    read_rank_name,
)
from uno_sim.errors import InputError, RulesError
from uno_sim.rules.declaring import (
    Option,
    OptionValue,
    Reader,
    by_name,
    chance,
    choice,
    declare,
    fill,
    flag,
    mapping_of,
    options_of,
    read_keys,
    whole,
    whole_or_off,
)

MIN_SEATS, MAX_SEATS = 2, 10
MIN_HAND, MAX_HAND = 2, 30
MAX_DECKS = 8
MAX_PENALTIES = 16
MAX_HOUSE_RULES = 16
MAX_TURNS = 1_000_000
MAX_TARGET = 1_000_000
MIN_CARDS_AFTER_DEAL = 10


def _values(name: str, words: str) -> Any:
    """`Rules` holds each as its name in lower case, and the engine its number: add at the end."""
    return OptionValue(name, words.upper(), start=0, module=__name__)  # type: ignore[call-arg,arg-type]


Opening = _values("Opening", "dealer_plays official number first_number")
Stacking = _values("Stacking", "none draw_two same up any")
JumpIn = _values("JumpIn", "none numbers all")
Draw = _values("Draw", "one until_playable")
PlayDrawn = _values("PlayDrawn", "may must never")
DrawFour = _values("DrawFour", "free restricted challenge")
TwoPlayerReverse = _values("TwoPlayerReverse", "plain skip")
Scoring = _values("Scoring", "own_hand winner_takes")
Edition = _values("Edition", " ".join(EDITIONS))
Deflect = _values("Deflect", "none matching any")
DeflectWith = _values("DeflectWith", "both skip reverse")
JumpInStack = _values("JumpInStack", "replace add clear")
FinishOn = _values("FinishOn", "any coloured number")
OpenHands = _values("OpenHands", "none partner all")


def _by_penalty(part: Option, samples: list[dict[str, Any]]) -> Option:
    def find_penalty(typed: object) -> tuple[str, Reader]:
        return parse.word(parse.name(typed)), part.read

    return by_name(find_penalty, f"{{NAME: {part.values}}}", part.help, samples)


def _find_card_field(typed: object) -> tuple[str, Reader]:
    if (key := parse.key(typed)) not in CARD_FIELDS:
        fix = parse.suggestion(typed, CARD_FIELDS)
        raise InputError(f"a card has no field {parse.shown(typed)}. {fix}")
    return key, CARD_FIELDS[key]


_read_rank = mapping_of(_find_card_field, "{FIELD: VALUE}, such as {copies: 2}")


def _find_rank(typed: object) -> tuple[str, Reader]:
    return read_rank_name(typed), _read_rank


def _find_rank_or_field(typed: str) -> tuple[str, Reader]:
    rank, dot, field = typed.partition(".")
    field, read = _find_card_field(field) if dot else ("", _read_rank)
    return read_rank_name(rank) + dot + field, read


def _read_house_rules(given: Any) -> tuple[Any, ...]:
    """As they were given. `loading` finds them."""
    listed = tuple(given) if isinstance(given, list | tuple) else () if given is None else (given,)
    if len(listed) > MAX_HOUSE_RULES:
        raise InputError(f"there can be {MAX_HOUSE_RULES} house rules, not {len(listed)}.")
    return listed


_OWN_CARDS = {
    "draw_three": {"copies": 1, "draw": 3},
    "leapfrog": {"copies": 2, "skip": 2, "wild": True},
}
_CARDS = by_name(
    _find_rank,
    "{RANK: {FIELD: VALUE}}",
    "Changes to the edition's ranks, and ranks of one's own.",
    [{}, {}, {}, _OWN_CARDS, {"discard_all": {"copies": 1}, "draw_two": {"points": 35}}],
)


@dataclass(frozen=True)
class Rules:
    """Every option, filled in. The defaults are Baratov's."""

    decks: int = declare(1, whole(1, MAX_DECKS, "Decks shuffled together.", [1, 1, 1, 2, 4, 8]))
    hand_size: int = declare(
        7, whole(MIN_HAND, MAX_HAND, "Cards dealt to each seat.", [2, 3, 5, 7, 7, 15])
    )
    opening: str = declare(
        "dealer_plays", choice(Opening, "What the card turned up at the start does.")
    )
    stacking: str = declare("same", choice(Stacking, "Which draw cards pass a draw on.", on="same"))
    jump_in: str = declare(
        "numbers", choice(JumpIn, "Which twins may be laid out of turn.", on="numbers")
    )
    doubles: bool = declare(True, flag("Two identical number cards may be laid at once."))
    draw: str = declare("one", choice(Draw, "How many cards a seat draws in place of laying."))
    play_drawn: str = declare(
        "may", choice(PlayDrawn, "Whether a playable card just drawn is laid.")
    )
    voluntary_draw: bool = declare(False, flag("A seat that could lay a card may draw instead."))
    draw_four: str = declare(
        "free", choice(DrawFour, "When a Wild Draw Four, or Flip's wild draws, may be laid.")
    )
    two_player_reverse: str = declare("plain", choice(TwoPlayerReverse, "A Reverse at two seats."))
    seven_zero: bool = declare(False, flag("A 7 swaps two hands, and a 0 passes every hand on."))
    last_card_effect: bool = declare(
        False, flag("Going out on a draw card still makes the next seat draw.")
    )
    uno_penalty: int = declare(
        2, whole_or_off(MAX_CARDS, "Cards drawn when caught not calling UNO.", [2, 2, 0, 7])
    )
    penalties: Mapping[str, int] = declare(
        {"hidden_hand": 4},
        _by_penalty(
            whole_or_off(MAX_CARDS, "Cards drawn for each kind of slip."),
            [{"hidden_hand": 4}, {"hidden_hand": 0, "talking": 3}],
        ),
    )
    scoring: str = declare(
        "own_hand", choice(Scoring, "Who adds the points left in the hands of a match.")
    )
    target: int = declare(300, whole(1, MAX_TARGET, "The total that ends a match.", [40, 1, 120]))
    max_turns: int = declare(
        10_000,
        whole(1, MAX_TURNS, "Turns after which a game stops, unfinished.", [150, 150, 20, 3]),
    )
    edition: str = declare("classic", choice(Edition, "Which box the cards come from."))
    cards: Mapping[str, Mapping[str, Any]] = declare(
        {}, _CARDS._replace(find_part=_find_rank_or_field)
    )
    deflect: str = declare(
        "none", choice(Deflect, "When a Skip or a Reverse passes a draw on.", on="matching")
    )
    deflect_with: str = declare("both", choice(DeflectWith, "Which of those two may deflect."))
    stack_must_match: bool = declare(
        False, flag("A stacked card must be wild, or match the colour or the symbol.")
    )
    jump_in_stack: str = declare(
        "replace", choice(JumpInStack, "What a jump-in does to the cards that are owed.")
    )
    draw_skips: bool = declare(True, flag("A seat that takes a draw also loses its turn."))
    sets: bool = declare(False, flag("Any number of cards of one number may be laid at once."))
    finish_on: str = declare("any", choice(FinishOn, "Which cards a seat may go out on."))
    mercy: int = declare(
        0,
        whole_or_off(
            MAX_CARDS, "A hand this large is knocked out; 0 for no limit.", [0, 0, 10, 25]
        ),
    )
    knock_out_points: int = declare(
        250, whole(0, MAX_POINTS, "The points that a knocked-out seat counts as.", [250, 30])
    )
    play_on: bool = declare(False, flag("A seat that goes out leaves, and the rest play on."))
    partners: bool = declare(False, flag("Seats that sit opposite win and score as a pair."))
    open_hands: str = declare("none", choice(OpenHands, "Whose hands a seat can see.", on="all"))
    house_rules: Sequence[Any] = declare(
        (), Option(_read_house_rules, "[FILE, …]", "Rules of your own, written in Python.")
    )

    @property
    def deck(self) -> Deck:
        return deck_of(self.edition, self.cards, self.decks, self.seven_zero)

    @property
    def is_flip(self) -> bool:
        return self.edition == "flip"

    def sides(self, seats: int) -> tuple[int, ...]:
        """Each seat's side, numbered from 0. Partners sit opposite."""
        return tuple(seat % (seats // 2 if self.partners else seats) for seat in range(seats))


@dataclass(frozen=True)
class Traits:
    """How a person differs from a perfect player."""

    reflex: float = declare(
        1.0, chance("Chance that a jump-in beats the next seat's move.", [1.0, 0.5, 0.0])
    )
    forget_uno: float = declare(0.0, chance("Chance of not calling UNO in time.", [0.0, 1.0, 0.3]))
    vigilance: float = declare(
        1.0, chance("Chance of catching another seat's missed call.", [1.0, 0.0, 0.3])
    )
    slips: Mapping[str, float] = declare(
        {},
        _by_penalty(
            chance("Chance of earning each penalty on one turn."),
            [{}, {"hidden_hand": 0.02}, {"hidden_hand": 0.1}, {"hidden_hand": 1.0}],
        ),
    )
    extra_cards: int = declare(
        0,
        whole(
            MIN_HAND - MAX_HAND,
            MAX_CARDS,
            "A handicap: cards dealt on top of hand_size, or fewer if negative.",
            [0, 0, 2, -1],
        ),
    )


_OFFICIAL = Rules(
    opening="official",
    stacking="none",
    jump_in="none",
    doubles=False,
    voluntary_draw=True,
    draw_four="challenge",
    two_player_reverse="skip",
    last_card_effect=True,
    penalties={},
    scoring="winner_takes",
    target=500,
)
_NO_MERCY = replace(
    _OFFICIAL,
    edition="no_mercy",
    opening="first_number",
    mercy=25,
    stacking="up",
    draw="until_playable",
    play_drawn="must",
    voluntary_draw=False,
    draw_four="free",
    seven_zero=True,
    last_card_effect=False,
    target=1000,
)
PRESETS = {
    "baratov": Rules(),
    "official": _OFFICIAL,
    "no_mercy": _NO_MERCY,
    "flip": replace(_OFFICIAL, edition="flip"),
}

OPTIONS = {
    "preset": choice(PRESETS, "Supplies the rule keys that are given nowhere."),
    **options_of(Rules),
}
TRAITS = options_of(Traits)


def read_rules(given: Rules | Mapping[str, Any] | str | None = None) -> Rules:
    """The rules that a user means by a preset's name, or by rule keys with an optional `preset`."""
    if isinstance(given, str):
        given = {"preset": given}
    return build_rules(read_keys(vars(given) if isinstance(given, Rules) else given, OPTIONS))


def read_traits(given: Traits | Mapping[str, Any] | None = None) -> Traits:
    """The traits that a user means by some of their keys."""
    return fill(Traits(), read_keys(vars(given) if isinstance(given, Traits) else given, TRAITS))


def read_seats(given: object) -> int:
    return parse.whole(given, MIN_SEATS, MAX_SEATS)


_OFFICIAL_OPENERS = {*CLASSIC_NAMES, *EXTRA_WILDS}
# By `opening`: whether a card may open a game.
OPENS: dict[str, Callable[[CardType], bool]] = {
    "dealer_plays": lambda card: True,
    "official": lambda card: (
        not card.must_be_honest and bool(card.sides or card.name in _OFFICIAL_OPENERS)
    ),
    "number": lambda card: card.is_number,
    "first_number": lambda card: card.is_number,
}

_are_stored = ContextVar("are_stored", default=False)


@contextmanager
def reading_stored_rules() -> Iterator[None]:
    """Meanwhile, a rank of one's own may have any name, so that a folder keeps the deck it had."""
    token = _are_stored.set(True)
    try:
        yield
    finally:
        _are_stored.reset(token)


def build_rules(keys: Mapping[str, Any]) -> Rules:
    """The rules from keys that have been read.

    Raises:
        RulesError: if no table could play them.
    """
    own = dict(keys)
    rules = fill(PRESETS[own.pop("preset", "baratov")], own)
    if (penalties := len(rules.penalties)) > MAX_PENALTIES:
        raise RulesError(f"there can be {MAX_PENALTIES} penalties, not {penalties}.", "penalties")
    if rules.partners and rules.play_on:
        reason = "partners cannot go with play_on: a pair wins as soon as one of them goes out."
        raise RulesError(reason, "partners", "play_on")
    if rules.cards and not rules.is_flip and not _are_stored.get():
        check_ranks(rules.edition, rules.cards)
    deck = rules.deck  # refuses one that cannot be played
    if rules.cards:
        if not deck.bits_where(OPENS[rules.opening]):
            reason = f"no card of this deck may open a game under opening: {rules.opening}."
            raise RulesError(f"{reason} Set opening to dealer_plays.", "opening", "cards")
        check_names(deck)
    return rules


def check_table(rules: Rules, seats: int, extra_cards: Sequence[int] = ()) -> None:
    """Refuses rules that these seats cannot play. `extra_cards` are those of each seat."""
    if not MIN_SEATS <= seats <= MAX_SEATS:
        raise RulesError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.", "seats")
    if rules.partners and (seats < 4 or seats % 2):
        reason = f"partners sit opposite, so they need 4, 6, 8 or 10 seats, not {seats}."
        raise RulesError(reason, "partners", "seats")
    hands = [rules.hand_size + extra for extra in extra_cards or [0] * seats]
    dealt_by = ("extra_cards", "hand_size") if any(extra_cards) else ("hand_size",)
    if min(hands) < MIN_HAND:
        raise RulesError(
            f"a hand_size of {rules.hand_size} with extra_cards of {min(extra_cards)} makes a hand"
            f" of {min(hands)}. It must be at least {MIN_HAND}.",
            *dealt_by,
        )
    if 0 < rules.mercy <= max(hands):
        raise RulesError(
            f"a mercy of {rules.mercy} would knock out a hand of {max(hands)} as it is dealt. Set"
            f" it above {max(hands)}, or to 0 for no limit.",
            "mercy",
            *dealt_by,
        )
    if (needed := sum(hands) + MIN_CARDS_AFTER_DEAL) > (cards := rules.deck.size):
        hand = f"a hand_size of {rules.hand_size}"
        if extra := sum(extra_cards):
            hand = f"{hand} and {extra} extra_cards"
        raise RulesError(
            f"{seats} seats with {hand} can't be dealt from {cards} cards, as"
            f" {MIN_CARDS_AFTER_DEAL} must be left. {_ways_to_deal(rules, seats, needed)}",
            *dealt_by,
            "seats",
            "decks",
            "cards",
        )


def _ways_to_deal(rules: Rules, seats: int, needed: int) -> str:
    decks = -(-needed * rules.decks // rules.deck.size)
    hand_size = rules.hand_size + (rules.deck.size - needed) // seats
    ways = []
    if decks <= MAX_DECKS:
        ways.append(f"decks to {decks}")
    if hand_size >= MIN_HAND:
        ways.append(f"hand_size to {hand_size}")
    return f"Set {', or '.join(ways)}." if ways else "Add cards, or seat fewer players."
