"""Answers each of the engine's questions as the record does, or says why it cannot.

It only looks at the script. A move is crossed off when the engine tells of it.
"""

from typing import NamedTuple

from uno_sim.advice.records.actions import Act, Action
from uno_sim.advice.records.record import Seating
from uno_sim.advice.records.script import Misfit, Script
from uno_sim.advice.records.sightings import Sightings
from uno_sim.advice.records.stand_ins import StandIns
from uno_sim.cards.card_names import short_name
from uno_sim.cards.deck import CHALLENGE_CODE, DECLINE_CODE
from uno_sim.cards.editions import DARK, NO_COLOUR, colour_name
from uno_sim.engine.enums import ANY_CARD, DECLINE, Decision
from uno_sim.engine.legal import holds_colour
from uno_sim.engine.seats import seat_in_play
from uno_sim.engine.state import Game
from uno_sim.jit.intrinsics import lowest_bit
from uno_sim.position.choices import legal_codes
from uno_sim.position.raw import bits_in
from uno_sim.position.reading import SIDES
from uno_sim.position.stepper import Stepper
from uno_sim.report.formatting import listing


class Choice(NamedTuple):
    code: int
    action: Action | None = None  # that says so. None if the record leaves it unsaid


def on_top(seating: Seating, game: Game) -> str:
    """The top card, for a message."""
    top = f"the {seating.context.cards[game.top]}"
    if game.colour in (seating.context.colour_of[game.top], NO_COLOUR):
        return top
    return f"{top}, with {colour_name(game.colour, game.side == DARK)} named"


class Question:
    """The decision that a game waits for."""

    def __init__(
        self, seating: Seating, game: Game, script: Script, seen: Sightings, stand_ins: StandIns
    ) -> None:
        self._seating, self._game, self._script, self._stand_ins = seating, game, script, stand_ins
        self._context, self._rules, self._seat = seating.context, seating.context.rules, game.asked
        self._held = seen.hands[game.seats[game.asked].hand.dealt_to]
        self._who, self._move = seating.who(game.asked, first=True), script.move
        self._own = self._move if self._move and self._move.seat == game.asked else None

    def choice(self, drew_a_stand_in: bool) -> Choice:
        match self._game.decision:
            case Decision.LAY:
                return self._turn()
            case Decision.ANSWER_DRAW:
                return self._answer_to_a_draw()
            case Decision.LAY_DRAWN:
                return self._drawn_card(drew_a_stand_in)
            case Decision.DOUBLE | Decision.EXTEND_SET:
                return self._further_card()
            case Decision.JUMP_IN:
                return self._jump_in()
            case Decision.NAME_COLOUR | Decision.NAME_ROULETTE:
                return self._colour()
        return self._other_seat()

    def _turn(self) -> Choice:
        move, game = self._own, self._game
        if not move:
            raise self._out_of_turn()
        if move.act == Act.LAY:
            return Choice(self._card(move), move)
        if move.act != Act.DRAW:
            raise Misfit(move, self._nothing_to(move))
        if move.verb == "take" and self._rules.house_rules:
            reason = f"{self._who} can have nothing to take here. A turn's draw is written draw."
            raise Misfit(move, reason)
        if not game.legal & DECLINE:
            card = self._context.cards[lowest_bit(game.legal)]
            reason = f"{self._who} cannot draw while holding the {card}, which can be laid."
            raise Misfit(move, f"{reason} If your table allows that, set `voluntary_draw: true`.")
        return Choice(DECLINE_CODE, move)

    def _answer_to_a_draw(self) -> Choice:
        move, game = self._own, self._game
        if not self._move:
            raise Misfit(None)
        if not move or move.act in (Act.GIVE, Act.PENALTY):
            return Choice(DECLINE_CODE)
        if move.act == Act.CHALLENGE:
            if not game.legal >> CHALLENGE_CODE & 1:
                raise Misfit(move, self._nothing_to(move))
            return Choice(CHALLENGE_CODE, move)
        if move.act == Act.DRAW:
            return Choice(DECLINE_CODE, move)
        if not self._offered(move) and not self._rules.draw_skips:
            return Choice(DECLINE_CODE)  # the card is for the turn that follows
        return Choice(self._card(move), move)

    def _drawn_card(self, is_a_stand_in: bool) -> Choice:
        game, keep, lay = self._game, self._script.find(self._seat, Act.KEEP), self._lay()
        if lay and not keep and self._offered(lay) and (lay.cards or not is_a_stand_in):
            return Choice(lowest_bit(game.legal & ANY_CARD), lay)
        if game.legal & DECLINE:
            if lay and not keep:
                raise Misfit(lay, self._why_not_after_drawing(lay, is_a_stand_in))
            return self._decline(keep)
        if keep or is_a_stand_in:
            reason = f"{self._who} must lay the card that was drawn, as it can be laid."
            raise Misfit(keep or (self._move and self._script.last), reason)
        return Choice(lowest_bit(game.legal))

    def _further_card(self) -> Choice:
        keep, lay = self._script.find(self._seat, Act.KEEP), self._lay()
        if lay and not keep and self._offered(lay):
            return Choice(self._card(lay), lay)
        return self._decline(keep)

    def _jump_in(self) -> Choice:
        said, move = self._script.find(self._seat, Act.KEEP, Act.TOO_LATE), self._own
        if said and said.act == Act.TOO_LATE:
            return Choice(self._game.top, said)
        is_the_twin = move and move.act == Act.LAY and self._offered(move)
        if move and is_the_twin and (move.verb == "jump" or not (said or self._is_next_anyway())):
            return Choice(self._game.top, move)
        return self._decline(said)

    def _colour(self) -> Choice:
        game, said = self._game, self._script.find(None, Act.COLOUR)
        if not said:
            return Choice(self._colour_implied())
        if game.side not in said.sides:
            name = colour_name(said.value, game.side != DARK).capitalize()
            raise Misfit(said, f"{name} is not a colour of the {SIDES[game.side]} side.")
        if said.seat not in (None, self._seat):
            raise Misfit(said, f"{self._who} must name the colour here.")
        return Choice(said.value, said)

    def _colour_implied(self) -> int:
        """By a card that could only follow on that colour, or by a roulette's last card."""
        game, move, kinds = self._game, self._move, self._context.deck.kinds
        card = None
        if game.decision == Decision.NAME_ROULETTE:
            if (move := self._own) and move.act == Act.DRAW and move.cards:
                card = move.cards[-1].front
        elif move and move.act == Act.LAY and len(move.cards) == 1:
            may_differ = game.owed and (self._rules.stacking, self._rules.deflect) != ("none",) * 2
            card = None if may_differ or self._context.may_allow_any_card else move.cards[0].front
        if card is not None and not kinds[card].type.wild:
            return kinds[card].colour
        example = self._seating.line(self._seat, colour_name(0, game.side == DARK))
        reason = f"{self._who} must name a colour here. Add a line such as {example}."
        raise Misfit(self._move and self._script.last, reason)

    def _other_seat(self) -> Choice:
        game, said = self._game, self._script.find(self._seat, Act.SEAT)
        book, verb = self._context.book, "swap with" if game.decision == Decision.SWAP else "target"
        codes = {seat_in_play(book, game, self._seat, code): code for code in legal_codes(game)}
        if said:
            if said.value not in codes:
                others = listing(map(self._seating.who, sorted(codes)), last="or")
                raise Misfit(said, f"{self._who} can only {verb} {others} here.")
            return Choice(codes[said.value], said)
        if len(codes) == 1:
            return Choice(lowest_bit(game.legal))
        seat = self._seating.seat
        if game.decision == Decision.SWAP and seat in codes and self._script.find(seat, Act.GETS):
            return Choice(codes[seat])
        example = self._seating.line(self._seat, f"{verb} {self._seating.names[min(codes)]}")
        reason = f"{self._who} must {verb} somebody here. Add a line such as {example}."
        raise Misfit(self._move and self._script.last, reason)

    def _lay(self) -> Action | None:
        """The seat's next move, if that lays a card and does not jump in."""
        move = self._own
        return move if move and move.act == Act.LAY and move.verb != "jump" else None

    def _offered(self, lay: Action) -> int:
        return self._game.legal & (lay.fronts if lay.cards else ANY_CARD)

    def _decline(self, said: Action | None) -> Choice:
        is_a_choice = self._seat == self._seating.seat and self._game.legal != DECLINE
        if is_a_choice and not said and not self._move:
            raise Misfit(None)
        return Choice(DECLINE_CODE, said)

    def _is_next_anyway(self) -> bool:
        """Whether the seat could lay the top card's twin in its turn, if nobody jumped in."""
        trial = Stepper(self._context, self._game)
        trial.game.pile_size = self._context.deck.size  # stand-ins must not be reshuffled
        while trial.game.decision == Decision.JUMP_IN:
            trial.choose(DECLINE_CODE)
        is_a_turn = trial.game.decision in (Decision.LAY, Decision.ANSWER_DRAW)
        may_lay = trial.game.legal >> self._game.top & 1 != 0
        return is_a_turn and trial.game.asked == self._seat and may_lay

    def _card(self, lay: Action) -> int:
        """The card that a move lays."""
        game, cards = self._game, self._offered(lay)
        if not lay.cards and game.decision in (Decision.LAY, Decision.ANSWER_DRAW):
            raise Misfit(lay, "Name the card that is laid.")
        if cards and self._held.unknown and len(lay.cards) > 1:
            cards |= lay.fronts & self._stand_ins.matching
        if cards.bit_count() > 1:
            names = (str(self._context.cards[code]) for code in bits_in(cards))
            raise Misfit(lay, f"Say which card: {listing(names, last='or')}.")
        if not cards:
            raise Misfit(lay, self._why_not(lay))
        return lowest_bit(cards)

    # Reasons.

    def _why_not(self, lay: Action) -> str:
        game, context, who = self._game, self._context, self._who
        if (code := self._stand_ins.card_of(lay)) is None:
            card = context.cards[lowest_bit(lay.fronts)]
            return f"The {card} is not of the {SIDES[game.side]} side, which is in play."
        card, hand = context.cards[code], game.seats[self._seat].hand
        if not hand.counts[code]:
            kinds = (context.deck.kinds[each] for each in sorted(self._held.fronts.elements()))
            held = " ".join(map(short_name, kinds))
            return f"{who} cannot lay the {card}, with a hand of {held}."
        start, is_last = f"{who} cannot lay the {card}", hand.size == 1 or card.sheds
        if is_last and not context.book.finishers >> code & 1:
            return f"{start}: under `finish_on: {self._rules.finish_on}` nobody goes out on it."
        barred = ", or a house rule bars it" if context.may_bar_any_card else ""
        if game.decision == Decision.ANSWER_DRAW:
            top = context.cards[game.top]
            return f"{start}: under these rules it does not answer the {top}{barred}."
        if not self._stand_ins.matching >> code & 1:
            return f"{start} on {on_top(self._seating, game)}."
        if context.book.restricted >> code & 1 and holds_colour(context.book, hand, game.colour):
            return f"{start} while holding a {colour_name(game.colour, game.side == DARK)} card."
        return f"{start}: a house rule bars it."

    def _why_not_after_drawing(self, lay: Action, is_a_stand_in: bool) -> str:
        if self._rules.play_drawn == "never":
            return "Under these rules, a seat that has drawn lays nothing in that turn."
        if is_a_stand_in:
            return "Name the card that is laid."
        if not lay.cards or self._stand_ins.card_of(lay) not in (None, self._stand_ins.drawn):
            drawn = self._context.cards[self._stand_ins.drawn]
            verdict = "can be laid now" if lay.cards else "could be laid now, and it cannot"
            return f"Only the card that was drawn, the {drawn}, {verdict}."
        return self._why_not(lay)

    def _nothing_to(self, move: Action) -> str:
        assert move.seat is not None
        who = self._seating.who(move.seat, first=True)
        if move.act == Act.CHALLENGE:
            if self._rules.draw_four != "challenge":
                return "These rules have no challenges. They need `draw_four: challenge`."
            return f"{who} cannot challenge {on_top(self._seating, self._game)} here."
        if move.act == Act.GIVE:
            return f"{who} cannot give a card here: only a house rule makes a seat do so."
        return f"{who} cannot get a penalty here: it comes at the start of that seat's turn."

    def _out_of_turn(self) -> Misfit:
        move, seating, game = self._move, self._seating, self._game
        turn = f"it is {seating.whose(self._seat)} turn"
        draw = seating.line(self._seat, "draw")
        said = self._script.find(self._seat, Act.KEEP, Act.SKIPPED)
        if said and said.node is not self._script.last.node:
            return Misfit(said, f"Here {turn} to lay a card or draw. A draw is written {draw}.")
        if not move:
            return Misfit(None)
        assert move.seat is not None
        if move.act not in (Act.LAY, Act.DRAW):
            return Misfit(move, self._nothing_to(move))
        who = seating.who(move.seat, first=True)
        if not game.in_game >> move.seat & 1:
            return Misfit(move, f"{who} left the game before this.")
        verb = "jump in" if move.verb == "jump" else "lay a card" if move.act == Act.LAY else "draw"
        way = "clockwise" if game.direction > 0 else "anticlockwise"
        return Misfit(
            move,
            f"{who} cannot {verb} here: {turn}, on {on_top(seating, game)}, and play goes {way}."
            f" Is a line missing, such as {draw}?",
        )
