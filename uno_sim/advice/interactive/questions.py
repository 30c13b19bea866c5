"""What the person is shown when it is their move."""

from collections.abc import Iterable, Iterator, Sequence

from uno_sim.advice.wording import cards_held, has_named_colour, to_be_drawn
from uno_sim.cards.card import Card
from uno_sim.cards.card_names import examples, in_both_forms, short_name
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.cards.editions import BLUE, DARK, colour_name
from uno_sim.engine.enums import Decision
from uno_sim.players.api.answers import OF_A_COLOUR, OF_A_SEAT, YES_OR_NO
from uno_sim.position.choices import legal_codes
from uno_sim.position.position import Position
from uno_sim.position.reading import SIDES
from uno_sim.report.formatting import listing
from uno_sim.rules.options import Rules
from uno_sim.runner.replays.transcript import Word, card_word, colour_word

_ASKING = {
    Decision.LAY: "Your turn:",
    Decision.LAY_DRAWN: "Lay the {} that you drew?",
    Decision.ANSWER_DRAW: "You face a draw:",
    Decision.DOUBLE: "Lay your other {} too?",
    Decision.EXTEND_SET: "Add to your set:",
    Decision.JUMP_IN: "Jump in with your {}?",
    Decision.NAME_COLOUR: "Name a colour:",
    Decision.NAME_ROULETTE: "Name the colour that you will draw for:",
    Decision.SWAP: "Swap hands with:",
    Decision.NAME_TARGET: "Target:",
}


def seat_called(seat: int, names: Sequence[str]) -> str:
    return f"seat {seat} ({names[seat]})"


def how_to_answer(rules: Rules, side: int) -> list[str]:
    """For `help`, with cards that this deck has."""
    number, *others = examples(rules.deck, side)
    wilds = [kind for kind in others if kind.type.wild and not kind.type.roulette]
    moves = [f"'{colour_name(BLUE, side == DARK)} {kind.name}'" for kind in wilds[:1]]
    if rules.doubles or rules.sets:
        moves.append(f"'{short_name(number)} {short_name(number)}'")
    moves.append("any move as the hint words it")
    return [
        f"Type one of the choices. A card is written like {in_both_forms(rules.deck, side)}.",
        f"A whole move will do too: {listing(moves, last='or')}.",
    ]


def table_seen(position: Position, names: Sequence[str]) -> Iterator[list[Word]]:
    """A list of words for each line. It reads nothing but the view."""
    view = position.view
    sizes = [
        Word(f"{seat_called(view.chair(seat), names)} has {view.hand_sizes[seat]}")
        for seat in range(1, view.seats)
    ]
    if position.rules.is_flip:
        yield [Word(f"The {SIDES[view.dark]} side is in play.")]
    yield [Word("After you:"), *_listed(sizes, last="and")]
    cards = [position._context.cards[code] for code in position._context.deck.kinds]
    for seat in range(1, view.seats):
        shown = [card for card in cards for _ in range(view.shown(seat, card))]
        some = "" if len(shown) == view.hand_sizes[seat] else ", among others"
        yield from _hand(f"Seat {view.chair(seat)} holds{some}:", shown)
        yield from _hand(f"Backs of seat {view.chair(seat)}:", view.backs(seat))
    yield from _hand("Back of the pile:", list(view.pile_back))
    yield from _hand("Your hand:", cards_held(view))
    top = [Word("On top:"), card_word(view.top._kind)]
    if has_named_colour(position):
        top += [Word("with"), colour_word(view.colour, view.dark), Word("named")]
    if owed := to_be_drawn(position):
        top.append(Word(f"({owed})"))
    yield top


def question(position: Position, names: Sequence[str]) -> list[Word]:
    view, decision = position.view, Decision(position._game.decision)
    codes = legal_codes(position._game)
    if decision in YES_OR_NO:
        return [Word(_ASKING[decision].format(*view.playable)), Word("yes or no")]
    if decision in OF_A_COLOUR:
        choices = [colour_word(code, view.dark) for code in codes]
    elif decision in OF_A_SEAT:
        choices = [Word(seat_called(view.chair(code), names)) for code in codes]
    else:
        choices = [card_word(card._kind) for card in view.playable]
        if DECLINE_CODE in codes:
            choices.append(Word("stop" if decision == Decision.EXTEND_SET else "draw"))
        if view.can_challenge:
            choices.append(Word("challenge"))
    only = [Word("(your only move: press Enter)")] if len(codes) == 1 else []
    return [Word(_ASKING[decision]), *_listed(choices, last="or"), *only]


def _hand(heading: str, cards: Sequence[Card]) -> Iterator[list[Word]]:
    """A line, unless there are no cards."""
    kinds = sorted((card._kind for card in cards), key=lambda kind: (kind.colour, kind.rank))
    if kinds:
        yield [Word(heading), *(card_word(kind, short=True) for kind in kinds)]


def _listed(words: Sequence[Word], last: str) -> Iterable[Word]:
    """`a, b or c`."""
    *others, final = words
    if not others:
        return [final]
    commas = [word._replace(text=f"{word.text},") for word in others[:-1]]
    return [*commas, others[-1], Word(last), final]
