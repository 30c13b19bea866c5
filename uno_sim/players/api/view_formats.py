"""A view as plain data and as text: what `view.to_dict()` and `str(view)` give.

Only the question at hand comes from the game itself. The rest is read through the view's public
members, so neither form can show more than a strategy sees. It is kept apart from `players.api`
because an edit there compiles everything again.
"""

from typing import Any

from uno_sim.cards.card import ALL_CARDS, choices_of
from uno_sim.cards.deck import FACTS
from uno_sim.cards.editions import COLOURS, NO_COLOUR, colour_name
from uno_sim.engine.enums import CARD_EVENTS, LAYING, NO_DECISION, Decision, Event
from uno_sim.rules.declaring import OptionValue

_WIDTH = 100
_QUESTIONS = {
    "lay": "lay a card",
    "lay_drawn": "lay the card just drawn",
    "answer_draw": "answer the draw",
    "double": "lay its twin too",
    "extend_set": "go on with the set",
    "jump_in": "jump in",
    "name_colour": "name a colour",
    "name_roulette": "name the roulette's colour",
    "swap": "swap hands with a seat",
    "name_target": "target a seat",
}


def as_dict(view: Any, history: bool = True) -> dict[str, Any]:
    """All that the view shows, in the types that JSON has. Cards and colours are their names."""
    cards = _cards_in_deck(view)
    data = _position(view) | {
        "discards": {repr(card): count for card in cards if (count := view.discarded(card))},
        "rules": {
            key: value.name.lower() if isinstance(value, OptionValue) else value
            for key, value in view.rules._asdict().items()
        },
        "deck": _deck(view),
    }
    for seat, entry in enumerate(data["seats"]):
        entry |= _seen_to_do(view, seat)
    return data | {"history": _events(view)} if history else data


def as_text(view: Any) -> str:
    """The position in a few lines, with the seats in their order of play."""
    data = _position(view)
    direction = "clockwise" if data["clockwise"] else "anticlockwise"
    when = [f"turn {data['turns']}", direction, f"{_cards(data['pile_size'])} in the pile"]
    if "dark" in data:
        when.insert(1, "dark side" if data["dark"] else "light side")
    if data.get("pile_back"):
        when.append(f"whose top card's back is {data['pile_back']}")
    if data["in_match"]:
        when.insert(0, f"game {data['game_number'] + 1}")
    top = data["top"]
    if data["colour"] and view.top.colour != view.colour:
        top = f"{top} (the colour is {data['colour']})"
    lines = [
        ", ".join(when),
        f"top: {top}, {data['owed']} owed" if data["owed"] else f"top: {top}",
        f"hand: {', '.join(data['hand']) or 'empty'}",
        *(_seat_line(data, seat) for seat in range(len(data["seats"]))),
    ]
    if data["left"]:
        lines.append(f"left the game: {', '.join(f'chair {chair}' for chair in data['left'])}")
    if decision := data["decision"]:
        legal = ", ".join(map(str, data["legal"]))
        lines.append(f"{_QUESTIONS.get(decision, decision)}: {legal}")
    return "\n".join(map(_wrapped, lines))


def _wrapped(line: str) -> str:
    """Broken only after commas, so that a card's name stays on one line."""
    rows = [""]
    for item in line.split(", "):
        if rows[-1] and len(rows[-1]) + len(item) >= _WIDTH:
            rows.append("    ")
        rows[-1] += f"{item}, "
    return "\n".join(row.rstrip() for row in rows).removesuffix(",")


def _position(view: Any) -> dict[str, Any]:
    """What both forms have."""
    game = view._game
    decision = Decision(game.decision) if game.legal and game.decision != NO_DECISION else None
    sizes, totals = view.hand_sizes, view.totals
    data = {
        "decision": None if decision is None else decision.name.lower(),
        "legal": [] if decision is None else _legal(view, decision),
        "hand": [repr(card) for card in view.hand for _ in range(view.count(card))],
        "points": view.points,
        "top": repr(view.top),
        "colour": _colour(view.colour, view.dark),
        "colour_before": _colour(view.colour_before, view.dark),
        "owed": view.owed,
        "clockwise": view.clockwise,
        "pile_size": view.pile_size,
        "turns": view.turns,
        "mover": view.mover,
        "dealer": view.dealer,
        "partner": view.partner or None,
        "in_match": view.in_match,
        "game_number": view.game_number,
        "seats": [
            {
                "chair": view.chair(seat),
                "hand_size": sizes[seat],
                "total": totals[seat],
                "shown": _shown(view, seat) if seat else [],
            }
            for seat in range(view.seats)
        ],
        "left": [chair for chair in range(view.chairs) if view.has_left(chair)],
    }
    if view._book.flips:
        data |= {"dark": view.dark, "pile_back": next(map(repr, view.pile_back), None)}
        for seat, entry in enumerate(data["seats"]):
            entry["backs"] = list(map(repr, view.backs(seat)))
    return data


def _legal(view: Any, decision: Decision) -> list[Any]:
    bits = view._game.legal
    choices = [choice for choice in range(bits.bit_length()) if bits >> choice & 1]
    if decision in LAYING:
        cards = sorted(map(view._card, choices), key=lambda card: card not in view.playable)
        return list(map(repr, cards))
    if decision in (Decision.SWAP, Decision.NAME_TARGET):
        return choices
    return [_colour(each, view.dark) for each in choices]


def _cards_in_deck(view: Any) -> list[Any]:
    deck = view._source.deck
    return [choices_of(deck)[code] for code, kind in deck.kinds.items() if kind.type.copies]


def _deck(view: Any) -> dict[str, dict[str, Any]]:
    """Each card with its colour, its rank and those of a `Card`'s facts that are not 0."""
    return {
        kind.name: {"colour": _colour(kind.colour, kind.type.is_dark), "rank": kind.type.name}
        | {
            fact: value
            for fact, field in FACTS.items()
            if (value := getattr(kind.type, field)) or fact == "points"
        }
        for kind in view._source.deck.kinds.values()
        if kind.type.copies
    }


def _shown(view: Any, seat: int) -> list[str]:
    if not view.shown(seat, ALL_CARDS):
        return []
    return [repr(card) for card in _cards_in_deck(view) for _ in range(view.shown(seat, card))]


def _seen_to_do(view: Any, seat: int) -> dict[str, Any]:
    names = {each: colour_name(each, view.dark) for each in COLOURS}
    return {
        "is_open": view.is_open(seat),
        "last_laid": next(map(repr, view.last_laid(seat)), None),
        "named": _colour(view.named(seat), view.dark),
        "laid": {names.get(each, "wild"): view.laid(seat, each) for each in (*COLOURS, NO_COLOUR)},
        "drew_on": {names[each]: view.drew_on(seat, each) for each in COLOURS},
        "could_hold": {names[each]: view.could_hold(seat, each) for each in COLOURS},
    }


def _events(view: Any) -> list[dict[str, Any]]:
    """They are read from the last, as only the present side is known."""
    events, dark = [], view.dark
    for entry in reversed(list(view.history)):
        events.append(_event(entry, dark))
        dark ^= entry.event == Event.FLIPPED
    return events[::-1]


def _event(entry: Any, dark: bool) -> dict[str, Any]:
    event, value = Event(entry.event), entry.value
    if event in CARD_EVENTS:
        value = repr(entry.card)
    elif event == Event.NAMED:
        value = _colour(value, dark)
    return {"event": event.name.lower(), "seat": entry.seat, "value": value}


def _colour(colour: int, dark: bool) -> str | None:
    return None if colour == NO_COLOUR else colour_name(colour, dark)


def _cards(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"


def _seat_line(data: dict[str, Any], seat: int) -> str:
    entry = data["seats"][seat]
    role = ", you" if seat == 0 else ", partner" if seat == data["partner"] else ""
    parts = [_cards(entry["hand_size"])]
    if data["in_match"]:
        parts.append(f"total {entry['total']}")
    if shown := entry["shown"]:
        some = "holds" if len(shown) == entry["hand_size"] else "among them"
        parts.append(f"{some} {', '.join(shown)}")
    if backs := entry.get("backs"):
        parts.append(f"backs {', '.join(backs)}")
    return f"seat {seat} (chair {entry['chair']}{role}): {'; '.join(parts)}"
