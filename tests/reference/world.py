"""Gives the reference engine the fast engine's cards, chances and choices, and checks the rest."""

from collections import Counter, deque
from math import prod

from reference.flip import FlipGame, both_faces
from reference.game import DECLINE


class World:
    def __init__(self, lines, deck, traits, methods=()):
        """`lines` are one episode's transcript, `traits` each seat's, `methods` each rule's."""
        self.lines, self.deck, self.traits, self.methods = deque(lines), deck, traits, methods
        self.game = self.last = None

    def take(self, event, seat=None):
        assert self.lines, f"the engine stopped where the rules have {event} for seat {seat}"
        line = self.last = self.lines.popleft()
        assert line.event == event, f"the rules have {event} for seat {seat}, not {line[:3]}"
        assert seat in (None, line.seat), f"{line[:3]} should be seat {seat}'s"
        return line

    def comes(self, *start):
        """Takes the next line if it starts so."""
        found = self.lines and self.lines[0][: len(start)] == start
        return self.lines.popleft() if found else None

    def saw(self, event, seat, value=0):
        assert self.take(event, seat).value == value, f"{event} should be {value}"

    def saw_in_any_order(self, event, seat, values):
        assert Counter(self.take(event, seat).value for _ in values) == Counter(values)

    # Cards

    def dealing(self, game):
        self.game = game
        self.take("DEALING", game.dealer)

    def dealt(self, sizes):
        lines = [self.take("RECEIVED") for _ in range(sum(sizes))]
        assert Counter(line.seat for line in lines) == Counter(dict(enumerate(sizes)))
        return [(line.seat, line.value) for line in lines]

    def turned_past(self):
        line = self.comes("TURNED_PAST", self.game.dealer)
        return line and line.value

    def turned_up(self, dealer):
        return self.take("OPENED", dealer).value

    def drawn(self, seat):
        return self.take("RECEIVED", seat).value

    def shuffled(self, what, cards, line=None):
        """In Flip: the order that a shuffle gave these cards, by the line that announced it."""
        order = (line or self.last).state[what]
        assert Counter(both_faces(order)) == Counter(both_faces(cards)), "the cards have changed"
        return list(order)

    def copy_laid(self, card):
        """In Flip: the copy of this front that the next line lays."""
        assert self.lines[0].value == card
        return self.lines[0].value

    # Choices

    def choose(self, decision, seat, legal):
        line = self.take("ASKED", seat)
        assert (line.value, line.legal) == (decision, legal), f"the rules ask {decision} {legal}"
        self.compare(line.state, seat)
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

    def is_caught_forgetting(self, seat, watchers):
        forgot = self.comes("FORGOT_UNO", seat)
        if not possible(forgot, self.traits[seat].forget_uno):
            return False
        return possible(forgot.value, 1 - prod(1 - self.traits[s].vigilance for s in watchers))

    # House rules

    def approved(self, rule, method, seat, cards, otherwise):
        """The rule must have been asked about each of these cards once, and about no other."""
        if method not in self.methods[rule]:
            return otherwise
        answers = [self.take(method, seat).value for _ in cards]
        assert {answer[:2] for answer in answers} == {(rule, card) for card in cards}
        return {card for _, card, is_allowed in answers if is_allowed}

    def cards_to_take(self, rule, seat, cards):
        if "cards_to_take" not in self.methods[rule]:
            return cards
        *asked, answer = self.take("cards_to_take", seat).value
        assert asked == [rule, cards]
        return answer

    def actions(self, rule, method, seat, card, target):
        if method in self.methods[rule]:
            line = self.take(method, seat)
            assert line.value == (rule, card, target)
            self.compare(line.state, seat)
            while line := self.comes("acts", seat):
                yield line.value

    # The state

    def ended(self, game):
        # Neither changes anything: a rule that acts once it has ended the game, and the last skip.
        while self.comes("acts" if game.finished else "SKIPPED"):
            pass
        line = self.take("ENDED")
        assert line.seat in (game.first() or [None]), "the winners differ"
        self.compare(line.state)

    def compare(self, state, asked=None):
        game = self.game
        everything = Counter(state["pile"])
        for cards in (state["discards"], *state["hands"]):
            everything.update(cards)
        assert everything == self.decks_up(), "cards were lost or made"
        expected = {
            "hands": [dict(Counter(hand)) for hand in game.hands],
            "sizes": [len(hand) for hand in game.hands],
            "pile": dict(+game.pile),
            "discards": dict(Counter(game.discards)),
            "top": game.top,
            "colour": game.colour,
            "direction": game.direction,
            "turns": game.figures["turns"],
        }
        if asked is not None:
            others = game.round_from(asked)
            expected |= {
                "owed": game.owed,
                "chairs": [asked, *others],
                "hand_sizes": [len(game.hands[seat]) for seat in (asked, *others)],
                "totals": [game.totals[seat] for seat in (asked, *others)],
                "partner": next((seat for seat in others if seat in game.side(asked)), asked),
                "open": [game.sees_hand(asked, seat) for seat in others],
                "seen": [dict(game.hands[seat].seen_by[asked]) for seat in others],
            }
        if isinstance(game, FlipGame):
            expected |= self.two_sided(asked)
        for key in expected.keys() | state.keys():
            assert state[key] == expected[key], f"{key}: {state[key]} should be {expected[key]}"

    def decks_up(self):
        """The copies of each front."""
        if not getattr(self.game, "dark", False):
            return self.deck
        return Counter(self.game.sides[1])

    def two_sided(self, asked):
        game = self.game
        expected = {
            "pile in order": both_faces(game.order),
            "discards in order": both_faces(game.discards),
            "both faces": [Counter(both_faces(hand)) for hand in game.hands],
        }
        if asked is None:
            return expected
        hands = (game.hands[seat] for seat in game.round_from(asked))
        return expected | {
            "dark": game.dark,
            "backs": [Counter(), *(Counter(card.back for card in hand) for hand in hands)],
            "pile_back": [card.back for card in game.order[:1]],
            "known discards": game.known_discards(asked),
        }


def possible(happened, chance):
    assert chance > 0 if happened else chance < 1, f"impossible at a chance of {chance}"
    return bool(happened)
