"""The page on UNO Flip as straight-line Python: where it differs from the rules page.

Every card in a hand or a pile is the face that is in play, with the other one as its `back`.
"""

from collections import Counter
from copy import copy

from reference.deck import COLOURS, EFFECTS, Card
from reference.game import CHALLENGE, DECLINE, Game

DARK_COLOURS = ("pink", "teal", "orange", "purple")
NUMBERS = {str(face): (face, {}) for face in range(1, 10)}
BOTH = {**NUMBERS, "reverse": (20, {"reverse": True}), "flip": (20, {"flip": True})}
# Each side's ranks, with their points and effects.
LIGHT = BOTH | {"draw_one": (10, {"draw": 1}), "skip": (20, {"skip": 1})}
LIGHT |= {"wild": (40, {}), "wild_draw_two": (50, {"draw": 2})}
DARK = BOTH | {"draw_five": (20, {"draw": 5}), "skip_everyone": (30, {"again": True})}
DARK |= {"wild": (40, {}), "wild_draw_colour": (60, {"draw_colour": True})}
PAIRING = """
1 | K3 P2 | Ke W | O5 Of | Pe Pe
2 | Or Pd | T1 T8 | Td Te | K6 O8
3 | K7 WC | Kd P1 | Kf P2 | P8 T2
4 | Of Pd | Kd Pf | K8 T9 | P1 Td
5 | K2 T5 | P9 T8 | O7 T4 | K9 Or
6 | Ke O9 | Oe WC | K5 WC | Pr Te
7 | O1 P5 | O2 P6 | O6 T2 | O3 Oe
8 | Pr T7 | K1 O2 | Kr T9 | T4 Tr
9 | P5 Tr | P4 T5 | Kr Od | O5 Pf
draw_one | K3 K4 | K1 P8 | O6 T6 | K6 T6
skip | Od W | O3 Tf | O9 P4 | K9 T1
reverse | P3 T7 | Tf W | K7 O1 | O4 W
flip | K8 P3 | K4 O8 | T3 WC | P6 P7
wild | K5 Kf P7 T3
wild_draw_two | K2 O4 O7 P9
"""
LETTERS = {"d": "draw_five", "e": "skip_everyone", "r": "reverse", "f": "flip"}
DARK_WILDS = {"W": "wild", "WC": "wild_draw_colour"}


def with_back(front, back):
    card = copy(front)
    card.back = back
    return card


def turned(card):
    return with_back(card.back, card)


def hide_back(card, seats):
    card.back = copy(card.back)
    card.back.hidden_from = seats


def both_faces(cards):
    return [(card, card.back) for card in cards]


def flip_deck(rules):
    """Every card, light side up."""

    def face(side, colour, rank):
        points, effects = side[rank]
        fields = {"points": points, **effects, **rules.cards.get(rank, {})}
        if rules.seven_zero and rank == "7" and not any(map(fields.get, EFFECTS)):
            fields["swap"] = True
        return Card(colour, rank, fields.pop("points"), fields)

    def dark_face(short):
        if short in DARK_WILDS:
            return face(DARK, None, DARK_WILDS[short])
        return face(DARK, DARK_COLOURS["KTOP".index(short[0])], LETTERS.get(short[1], short[1]))

    cards = []
    for rank, *cells in (row.split(" | ") for row in PAIRING.strip().splitlines()):
        for colour, cell in zip(COLOURS if len(cells) > 1 else [None], cells, strict=True):
            cards += [with_back(face(LIGHT, colour, rank), dark_face(s)) for s in cell.split()]
    return cards * rules.decks


class FlipGame(Game):
    """`pile` still counts the draw pile's fronts, and `order` has its cards, the top one first."""

    wild_draws = ("wild_draw_two", "wild_draw_colour")

    @property
    def colours(self):
        return DARK_COLOURS if self.dark else COLOURS

    def cancel_effects(self):
        super().cancel_effects()
        self.owes_colour = False

    # The opening card

    def deal(self):
        self.dark, self.is_in_order, self.order = False, False, flip_deck(self.rules)
        self.sides = list(self.order), list(map(turned, self.order))
        super().deal()

    def may_open(self, card):
        if self.rules.opening == "official":
            return card.rank != "wild_draw_two"
        return super().may_open(card)

    def open(self):
        while self.rules.opening == "first_number" and (past := self.world.turned_past()):
            assert not self.may_open(past), f"{past} should have opened"
            self.discards.append(self.from_pile(past))
            hide_back(past, range(self.seats))
        card = self.from_pile(self.world.turned_up(self.dealer))
        assert self.may_open(card), f"{card} should have gone back"
        self.order, self.is_in_order = self.world.shuffled("pile", self.order), True
        self.put_on_top(card)
        hide_back(card, range(self.seats))
        self.owed = card.draw
        dealer_plays, left = self.rules.opening == "dealer_plays", self.after(self.dealer)
        if "flip" in card.effects:
            self.flip(self.dealer)
            if self.top.is_wild:
                self.name_colour(self.dealer if dealer_plays else left)
        elif dealer_plays or card.is_number:
            self.act(self.dealer, card, opening=True)
            self.aim(self.dealer, card)
            self.race()
            return
        elif card.rank == "reverse":
            self.direction, self.mover = -1, left  # so the dealer is next
        elif card.is_wild:
            self.name_colour(left)
        else:
            self.skips = card.skip
        self.aim(self.dealer, card)

    # The piles

    def from_pile(self, card):
        place = both_faces(self.order).index((card, card.back))
        assert place == 0 or not self.is_in_order, f"{self.order[0]} is on top, and not {card}"
        del self.order[place]
        return super().from_pile(card)

    def refill(self, seat):
        under = self.discards[:-1]
        super().refill(seat)
        self.order = self.world.shuffled("pile", under)

    def knock_out(self, seat):
        cards = list(self.hands[seat])
        self.hands[seat][:] = self.world.shuffled("buried", cards, self.world.lines[0])
        super().knock_out(seat)

    def lay(self, seat, card, how):
        card = self.world.copy_laid(card)
        if how == "LAID_DRAWN":
            assert card.back == self.hands[seat][-1].back, "it is not the very card that was drawn"
        super().lay(seat, card, how)
        hide_back(card, [seat])

    def shuffle_hands(self, seat):
        before = Counter(both_faces(card for hand in self.hands for card in hand))
        super().shuffle_hands(seat)
        assert Counter(both_faces(card for hand in self.hands for card in hand)) == before

    # Flipping

    def act(self, seat, card, opening=False):
        super().act(seat, card, opening)
        self.owes_colour = "draw_colour" in card.effects and "targeted" not in card.effects
        if "flip" in card.effects:
            self.figures["flips"] += 1
            self.flip(seat)
            if self.top.is_wild:
                self.name_colour(seat)

    def flip(self, seat):
        self.dark = not self.dark
        self.discards = [turned(card) for card in reversed(self.discards)]
        self.order = [turned(card) for card in reversed(self.order)]
        self.pile = Counter(self.order)
        self.world.saw("FLIPPED", seat, self.dark)
        for chair, hand in enumerate(self.hands):
            hand[:] = map(turned, hand)
            self.world.saw_in_any_order("TURNED_TO", chair, hand)
            for watcher in range(self.seats):
                hand.show_to(watcher)
        self.top = self.discards[-1]
        self.top.hidden_from, self.colour, self.came_up = (), self.top.colour, True
        self.world.saw("CAME_UP", seat, self.top)

    def put_on_top(self, card):
        super().put_on_top(card)
        self.came_up = False

    def race_is_run(self):
        return not self.came_up and super().race_is_run()

    def known_discards(self, seat):
        """The fronts that the seat is sure of. It has not seen the backs of those that it laid."""

        def is_known(card):
            could_be = (each for each in self.sides[self.dark] if each.back == card.back)
            return seat not in card.hidden_from or set(could_be) == {card}

        return dict(Counter(filter(is_known, self.discards)))

    # The Wild Draw Colour

    def may_enter(self, seat):
        return super().may_enter(seat) or (self.owes_colour and seat != self.layer)

    def pass_play_on(self):
        if not self.owes_colour:
            super().pass_play_on()
            return
        for _ in range(self.skips):  # a house rule's
            self.mover = self.after(self.mover)
            self.world.saw("SKIPPED", self.mover)
        seat = self.mover = self.after(self.mover)
        self.skips, self.owes_colour = 0, False
        may_challenge = self.challengeable and self.layer in self.round_from(seat)
        answers = {DECLINE, CHALLENGE} if may_challenge else {DECLINE}
        if self.world.choose("ANSWER_DRAW", seat, answers) == DECLINE:
            self.take_for_colour(seat)
            return
        self.hands[self.layer].show_to(seat)
        self.world.saw("CHALLENGED", seat, int(not self.honest))
        if self.honest:
            self.take_for_colour(seat, more=2)
        else:
            self.take_for_colour(self.layer)
            self.take_turn(seat)

    def hit(self, seat, card, mercy):
        super().hit(seat, card, mercy)
        if "draw_colour" in card.effects:
            self.take_for_colour(seat, mercy=mercy)

    def take_for_colour(self, seat, more=0, mercy=True):
        taken = []

        def is_enough(card):
            taken.append(card.colour)
            return self.colour in taken[: max(0, len(taken) - more)]

        self.take_until(seat, is_enough, "TOOK", mercy=mercy)

    # Going out

    def act_as_last_card(self, seat):
        super().act_as_last_card(seat)
        if "draw_colour" in self.top.effects:
            self.name_colour(seat)
            if "targeted" in self.top.effects:
                self.aim(seat, self.top, mercy=False)
            else:
                self.take_for_colour(self.after(seat), mercy=False)
        elif "flip" in self.top.effects:
            self.figures["flips"] += 1
            self.flip(seat)
