"""What the person is shown when it is their move."""

from collections.abc import Iterable, Iterator, Sequence

from uno_sim.advice.wording import is_named
from uno_sim.cards.card import Card
from uno_sim.cards.card_names import examples, in_both_forms, short_name
from uno_sim.cards.deck import DECLINE_CODE
from uno_sim.cards.editions import COLOUR_NAMES
from uno_sim.engine.enums import Decision
from uno_sim.players.api.answers import OF_A_COLOUR, OF_A_SEAT, YES_OR_NO
from uno_sim.position.choices import legal_codes
from uno_sim.position.position import Position
from uno_sim.report.formatting import counted, listing
from uno_sim.rules.options import Rules
from uno_sim.runner.replays.transcript import Word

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


def how_to_answer(rules: Rules) -> list[str]:
    """For `help`, with cards that this deck has."""
    number, *others = examples(rules.deck)
    wilds = [kind for kind in others if kind.type.wild and not kind.type.roulette]
    moves = [f"'blue {kind.name}'" for kind in wilds[:1]]
    if rules.doubles or rules.sets:
        moves.append(f"'{short_name(number)} {short_name(number)}'")
    moves.append("any move as the hint words it")
    return [
        f"Type one of the choices. A card is written like {in_both_forms(rules.deck)}.",
        f"A whole move will do too: {listing(moves, last='or')}.",
    ]


def table_seen(position: Position, names: Sequence[str]) -> Iterator[list[Word]]:
    """A list of words for each line. It reads nothing but the view."""
    view = position.view
    sizes = [
        Word(f"{seat_called(view.chair(seat), names)} has {view.hand_sizes[seat]}")
        for seat in range(1, view.seats)
    ]
    yield [Word("After you:"), *_listed(sizes, last="and")]
    cards = sorted(position._context.deck.kinds.items(), key=lambda each: each[1][1:])
    for seat in (*range(1, view.seats), 0):
        shown = [
            Word(short_name(kind), kind.colour)
            for code, kind in cards
            for card in [position._context.cards[code]]
            for _ in range(view.shown(seat, card) if seat else view.count(card))
        ]
        some = "" if len(shown) == view.hand_sizes[seat] else ", among others"
        if shown:
            yield [Word(f"Seat {view.chair(seat)} holds{some}:" if seat else "Your hand:"), *shown]
    top = [Word("On top:"), _card(view.top)]
    if is_named(view) and position.decision not in ("name_colour", "name_roulette", "swap"):
        top += [Word("with"), Word(COLOUR_NAMES[view.colour], view.colour), Word("named")]
    if view.owed:
        top.append(Word(f"({counted(view.owed, 'card')} to be drawn)"))
    yield top


def question(position: Position, names: Sequence[str]) -> list[Word]:
    view, decision = position.view, Decision(position._game.decision)
    codes = legal_codes(position._game)
    if decision in YES_OR_NO:
        return [Word(_ASKING[decision].format(*view.playable)), Word("yes or no")]
    if decision in OF_A_COLOUR:
        choices = [Word(COLOUR_NAMES[code], code) for code in codes]
    elif decision in OF_A_SEAT:
        choices = [Word(seat_called(view.chair(code), names)) for code in codes]
    else:
        choices = [_card(card) for card in view.playable]
        if DECLINE_CODE in codes:
            choices.append(Word("stop" if decision == Decision.EXTEND_SET else "draw"))
        if view.can_challenge:
            choices.append(Word("challenge"))
    only = [Word("(your only move: press Enter)")] if len(codes) == 1 else []
    return [Word(_ASKING[decision]), *_listed(choices, last="or"), *only]


def _card(card: Card) -> Word:
    return Word(repr(card), card.colour)


def _listed(words: Sequence[Word], last: str) -> Iterable[Word]:
    """`a, b or c`."""
    *others, final = words
    if not others:
        return [final]
    commas = [word._replace(text=f"{word.text},") for word in others[:-1]]
    return [*commas, others[-1], Word(last), final]
