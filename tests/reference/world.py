"""Gives the reference engine the fast engine's cards, chances and choices, and checks the rest."""

from collections import Counter, deque

from reference.deck import full_deck
from reference.game import DECLINE


class World:
    def __init__(self, lines, traits):
        """`lines` are one episode's transcript, and `traits` each seat's."""
        self.lines, self.traits = deque(lines), traits
        self.game = None

    def take(self, event, seat=None):
        assert self.lines, f"the engine stopped where the rules have {event} for seat {seat}"
        line = self.lines.popleft()
        assert line.event == event, f"the rules have {event} for seat {seat}, not {line[:3]}"
        assert seat in (None, line.seat), f"{line[:3]} should be seat {seat}'s"
        return line

    def comes(self, *start):
        """Takes the next line if it starts so."""
        found = self.lines and self.lines[0][: len(start)] == start
        return self.lines.popleft() if found else None

    def saw(self, event, seat, value=0):
        assert self.take(event, seat).value == value, f"{event} should be {value}"

    # Cards

    def dealing(self, game):
        self.game = game
        self.take("DEALING", game.dealer)

    def dealt(self, sizes):
        lines = [self.take("RECEIVED") for _ in range(sum(sizes))]
        assert Counter(line.seat for line in lines) == dict(enumerate(sizes))
        return [(line.seat, line.value) for line in lines]

    def turned_up(self, dealer):
        return self.take("OPENED", dealer).value

    def drawn(self, seat):
        return self.take("RECEIVED", seat).value

    # Choices

    def choose(self, decision, seat, legal):
        line = self.take("ASKED", seat)
        assert (line.value, line.legal) == (decision, legal)
        self.compare(line.state)
        choice = self.take("CHOSE", seat).value if len(legal) > 1 else next(iter(legal))
        assert choice in legal
        return choice

    def race(self, seats, legal):
        in_time = [seat for seat in seats if self.enters_in_time(seat, legal)]
        if not in_time:
            return None
        assert self.lines[0].seat in in_time
        return self.lines[0].seat

    # Chances: any outcome will do, unless a trait makes it certain.

    def enters_in_time(self, seat, legal):
        enters = self.choose("JUMP_IN", seat, legal) != DECLINE
        return enters and possible(self.comes("IN_TIME", seat), self.traits[seat].reflex)

    def slips(self, seat, place):
        name = list(self.game.rules.penalties)[place]
        return possible(self.comes("SLIPPING", seat, place), self.traits[seat].slips.get(name, 0))

    def is_caught_forgetting(self, seat):
        forgot = self.comes("FORGOT_UNO", seat)
        if not possible(forgot, self.traits[seat].forget_uno):
            return False
        others = self.traits[:seat] + self.traits[seat + 1 :]
        return possible(forgot.value, max(other.vigilance for other in others))

    # The state

    def ended(self, game):
        if game.skipping and game.winner is None:
            self.comes("SKIPPED")  # after the last turn, where it changes nothing
        line = self.take("ENDED")
        assert line.seat == game.winner
        self.compare(line.state, but=("owed",))

    def compare(self, state, but=()):
        game = self.game
        everything = Counter(state["pile"])
        for cards in (state["discards"], *state["hands"]):
            everything.update(cards)
        assert everything == full_deck(game.rules.decks), "cards were lost or made"
        expected = {
            "hands": [Counter(hand) for hand in game.hands],
            "sizes": [len(hand) for hand in game.hands],
            "pile": +game.pile,
            "discards": Counter(game.discards),
            "top": game.top,
            "colour": game.colour,
            "direction": game.direction,
            "owed": game.owed,
            "turns": game.figures["turns"],
        }
        for key in expected.keys() - but:
            assert state[key] == expected[key], f"{key} differ"


def possible(happened, chance):
    assert chance > 0 if happened else chance < 1, f"impossible at a chance of {chance}"
    return bool(happened)
