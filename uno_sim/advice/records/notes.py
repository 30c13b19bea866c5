"""The lines of a record that move nothing: cards that were seen, and remarks to be checked."""

from uno_sim.advice.records.actions import Act, Action
from uno_sim.advice.records.ledger import Claim
from uno_sim.advice.records.record import Seating
from uno_sim.advice.records.script import Misfit
from uno_sim.advice.records.sightings import Held, Sightings
from uno_sim.cards.card_names import short_name
from uno_sim.engine.state import Game
from uno_sim.report.formatting import counted

SIGHTINGS = (Act.GETS, Act.SHOWS, Act.BACKS)


def check_in_sight(seating: Seating, seat: int, held: Held) -> None:
    """Asks for the cards of a hand that the record's seat could see, if any are missing."""
    if not held.unknown or not held.gap:
        return
    hand, verb = f"{seating.whose(seat)} hand", held.gap.verb
    if held.gap.seat == seat and verb in ("draw", "take"):
        line = seating.line(seat, f"{verb} CARDS")
        raise Misfit(held.gap, f"Name the cards that come into {hand} here, as in {line}.")
    some, whole = seating.line(seat, "take CARDS"), seating.line(seat, "gets CARDS")
    raise Misfit(
        held.gap, f"After this line, give {hand}: {some} for new cards, or {whole} for all."
    )


def heed(note: Action, seating: Seating, game: Game, seen: Sightings, lost_turn: int) -> None:
    """Also takes what goes with a card, where the engine has not asked for it.

    `lost_turn` has a bit for each seat that has been passed over since the last move.
    """
    size = 0 if note.seat is None else seen.hands[game.seats[note.seat].hand.dealt_to].size
    if note.act in SIGHTINGS:
        _see(note, seating, game, seen, size)
    elif reason := _fault_in(note, seating, game, size, lost_turn):
        raise Misfit(note, reason)


def _see(note: Action, seating: Seating, game: Game, seen: Sightings, size: int) -> None:
    kinds = seating.context.deck.kinds
    cards = " ".join(short_name(kinds[face]) for face in note.faces)
    deed = f"shown the backs {cards}" if note.act == Act.BACKS else f"held {cards}"
    claim = Claim(note, note.seat, deed)
    if note.seat is None:
        seen.see_pile_back(claim, note.faces[0])
        return
    if len(note.cards) > size or (note.act == Act.GETS and len(note.cards) < size):
        raise Misfit(note, f"{_holds(seating, note.seat, size)}, and this names {len(note.cards)}.")
    seen.see(claim, game.seats[note.seat].hand.dealt_to, note.cards)


def _holds(seating: Seating, seat: int, size: int) -> str:
    return f"Here {seating.whose(seat)} hand has {counted(size, 'card')}"


def _fault_in(note: Action, seating: Seating, game: Game, size: int, lost_turn: int) -> str:
    """Empty if it may be so."""
    if note.act == Act.COLOUR:
        return "" if game.over or note.value == game.colour else "No colour is named here."
    if note.act == Act.TOP:
        is_on_top = note.cards[-1].front == game.top
        return "" if is_on_top else f"The top card here is the {seating.context.cards[game.top]}."
    assert note.seat is not None
    who = seating.who(note.seat, first=True)
    is_knocked_out = game.knocked_out >> note.seat & 1
    match note.act:
        case Act.SEAT if size:
            return f"{who} cannot swap hands or target a seat here."
        case Act.SHED:
            return f"{who} cannot shed cards here."
        case Act.CAUGHT:
            return f"{who} cannot be caught here. That follows the card which leaves one in hand."
        case Act.TOO_LATE if note.seat == seating.seat:
            return "You cannot jump in here."
        case Act.SKIPPED if not lost_turn >> note.seat & 1:
            return f"{who} did not lose a turn here."
        case Act.OUT if size and not (game.over and _has_won(seating, game, note.seat)):
            return f"{_holds(seating, note.seat, size)}. Is a card missing, or a draw too many?"
        case Act.KNOCKED_OUT if not is_knocked_out:
            return f"{_holds(seating, note.seat, size)}, which does not knock it out."
    return ""


def _has_won(seating: Seating, game: Game, seat: int) -> bool:
    return seating.context.sides[seat] == seating.context.sides[game.winner]
