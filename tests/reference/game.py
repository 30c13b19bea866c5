"""The rules page as straight-line Python, to be read beside it. It shares no logic with the engine.

It has no luck and no players of its own. It asks `world` for every card, chance and choice, and
tells it of everything that the table sees.
"""

from collections import Counter

from reference.deck import COLOURS, DRAW_FOUR, DRAW_TWO, REVERSE, SKIP, WILD, full_deck

DECLINE, CHALLENGE = "DRAW", "CHALLENGE"
MAX_JUMP_INS = 1000
REPLIES = {
    "none": {DRAW_TWO: [], DRAW_FOUR: []},
    "draw_two": {DRAW_TWO: [DRAW_TWO], DRAW_FOUR: []},
    "same": {DRAW_TWO: [DRAW_TWO], DRAW_FOUR: [DRAW_FOUR]},
    "up": {DRAW_TWO: [DRAW_TWO, DRAW_FOUR], DRAW_FOUR: [DRAW_FOUR]},
    "any": {DRAW_TWO: [DRAW_TWO, DRAW_FOUR], DRAW_FOUR: [DRAW_TWO, DRAW_FOUR]},
}


class GameOver(Exception):
    pass


class Game:
    def __init__(self, rules, seats, dealer, world):
        self.rules, self.seats, self.dealer, self.world = rules, seats, dealer, world
        self.direction = 1
        self.mover = dealer  # the seat that play goes on from
        self.colour = None
        self.owed = 0
        self.skipping = False
        self.challengeable = False
        self.honest = True
        self.winner = None
        self.figures = Counter()

    def play(self):
        try:
            self.deal()
            self.open()
            while self.figures["turns"] < self.rules.max_turns:
                self.pass_play_on()
        except GameOver:
            pass

    def after(self, seat):
        return (seat + self.direction) % self.seats

    def points(self):
        return [sum(card.points for card in hand) for hand in self.hands]

    # The opening card

    def deal(self):
        self.world.dealing(self)
        self.pile, self.discards = full_deck(self.rules.decks).copy(), []
        self.hands = [[] for _ in range(self.seats)]
        sizes = [self.rules.hand_size] * self.seats
        if self.rules.opening == "dealer_plays":
            sizes[self.dealer] -= 1
        for seat, card in self.world.dealt(sizes):
            self.hands[seat].append(self.from_pile(card))
        if not any(self.may_open(card) for card in +self.pile):
            self.deal()

    def may_open(self, card):
        if self.rules.opening == "number":
            return card.is_number
        return self.rules.opening == "dealer_plays" or card.face != DRAW_FOUR

    def open(self):
        card = self.from_pile(self.world.turned_up(self.dealer))
        assert self.may_open(card), f"{card} should have gone back"
        self.put_on_top(card)
        if self.rules.opening == "dealer_plays" or card.is_number:
            self.act(self.dealer, card, opening=True)
            self.race()
        elif card.face == REVERSE:
            self.direction = -1
            self.mover = (self.dealer + 1) % self.seats  # so the dealer is next
        elif card.face == WILD:
            self.name_colour(self.after(self.dealer))
        else:
            self.skipping, self.owed = card.face == SKIP, card.draws

    # A turn

    def pass_play_on(self):
        seat = self.mover = self.after(self.mover)
        if self.skipping:
            self.skipping = False
            self.world.saw("SKIPPED", seat)
        elif self.owed:
            self.face_draw(seat)
        else:
            self.take_turn(seat)

    def take_turn(self, seat):
        for place, cards in enumerate(self.rules.penalties.values()):
            if self.world.slips(seat, place):
                self.take(seat, cards, "SLIPPED")
        self.figures["turns"] += 1
        playable = {card for card in self.hands[seat] if self.is_playable(seat, card)}
        may_draw = {DECLINE} if self.rules.voluntary_draw or not playable else set()
        choice = self.world.choose("LAY", seat, playable | may_draw)
        if choice == DECLINE:
            self.draw_for_turn(seat)
        else:
            self.lay_on_turn(seat, choice, "LAID")

    def is_playable(self, seat, card):
        if card.face == DRAW_FOUR and self.rules.draw_four == "restricted":
            return self.lacks_colour(seat)
        return card.is_wild or card.colour == self.colour or card.face == self.top.face

    def lacks_colour(self, seat):
        return all(card.colour != self.colour for card in self.hands[seat])

    def draw_for_turn(self, seat):
        drawn = []
        while card := self.draw_one(seat):
            drawn.append(card)
            if self.rules.draw == "one" or self.is_playable(seat, card):
                break
        self.world.saw("DREW", seat, len(drawn))
        if drawn and self.is_playable(seat, drawn[-1]) and self.rules.play_drawn != "never":
            may_keep = {DECLINE} if self.rules.play_drawn == "may" else set()
            if self.world.choose("LAY_DRAWN", seat, {drawn[-1]} | may_keep) != DECLINE:
                self.lay_on_turn(seat, drawn[-1], "LAID_DRAWN")

    def take(self, seat, cards, why):
        taken = sum(self.draw_one(seat) is not None for _ in range(cards))
        self.world.saw(why, seat, taken)

    def draw_one(self, seat):
        """None if there is no card left to draw."""
        if self.pile.total() == 0:
            if len(self.discards) == 1:
                return None
            self.pile, self.discards = Counter(self.discards[:-1]), self.discards[-1:]
            self.world.saw("RESHUFFLED", seat, self.pile.total())
        card = self.from_pile(self.world.drawn(seat))
        self.hands[seat].append(card)
        self.figures["cards_drawn"] += 1
        return card

    def from_pile(self, card):
        assert self.pile[card] > 0, f"the pile holds no {card}"
        self.pile[card] -= 1
        return card

    # Laying a card, in order

    def lay_on_turn(self, seat, card, how):
        self.challengeable = card.face == DRAW_FOUR and self.rules.draw_four == "challenge"
        self.honest = self.lacks_colour(seat)
        self.lay(seat, card, how)
        may_double = self.rules.doubles and card.is_number and card in self.hands[seat]
        if may_double and self.world.choose("DOUBLE", seat, {card, DECLINE}) == card:
            self.lay(seat, card, "DOUBLED")
        self.follow_through(seat, card)
        self.race()

    def lay(self, seat, card, how):
        self.hands[seat].remove(card)
        self.put_on_top(card)
        self.mover = seat
        self.figures["cards_played"] += 1
        self.world.saw(how, seat, card)

    def put_on_top(self, card):
        self.top = card
        self.discards.append(card)
        self.colour = card.colour or self.colour

    def follow_through(self, seat, card):
        if not self.hands[seat]:
            if self.rules.last_card_effect and card.draws:
                self.take(self.after(seat), self.owed + card.draws, "TOOK")
            self.winner = seat
            raise GameOver
        if len(self.hands[seat]) == 1 and self.world.is_caught_forgetting(seat):
            self.take(seat, self.rules.uno_penalty, "CAUGHT")
        self.act(seat, card)

    def act(self, seat, card, opening=False):
        reverse_skips = self.seats == 2 and self.rules.two_player_reverse == "skip"
        self.skipping = card.face == SKIP or (card.face == REVERSE and reverse_skips)
        self.owed += card.draws
        if card.is_wild:
            self.name_colour(seat)
        if card.face == REVERSE:
            self.direction = -self.direction
        if self.rules.seven_zero and not opening and card.face == "7":
            self.swap_hands(seat)
        if self.rules.seven_zero and not opening and card.face == "0":
            self.hands = [self.hands[(s - self.direction) % self.seats] for s in range(self.seats)]
            self.world.saw("PASSED_HANDS", seat)

    def name_colour(self, seat):
        self.colour = self.world.choose("NAME_COLOUR", seat, set(COLOURS))
        self.world.saw("NAMED", seat, self.colour)

    def swap_hands(self, seat):
        other = self.world.choose("SWAP", seat, set(range(self.seats)) - {seat})
        self.hands[seat], self.hands[other] = self.hands[other], self.hands[seat]
        self.world.saw("SWAPPED", seat, other)

    # Stacking, and the challenge

    def face_draw(self, seat):
        faces = REPLIES[self.rules.stacking][self.top.face]
        replies = {card for card in self.hands[seat] if card.face in faces}
        may_challenge = {CHALLENGE} if self.challengeable else set()
        choice = self.world.choose("ANSWER_DRAW", seat, replies | {DECLINE} | may_challenge)
        self.challengeable = False
        if choice == CHALLENGE:
            self.challenge(seat)
        elif choice == DECLINE:
            owed, self.owed = self.owed, 0
            self.take(seat, owed, "TOOK")
        else:
            self.figures.update(["turns", "stacks"])
            self.lay(seat, choice, "STACKED")
            self.follow_through(seat, choice)
            self.race()

    def challenge(self, seat):
        self.owed = 0
        self.world.saw("CHALLENGED", seat, int(not self.honest))
        if self.honest:
            self.take(seat, 6, "TOOK")
        else:
            self.take((seat - self.direction) % self.seats, 4, "TOOK")
            self.take_turn(seat)

    # Jump-ins

    def race(self):
        while self.race_is_run():
            card = self.top
            holders = [seat for seat in range(self.seats) if card in self.hands[seat]]
            jumper = self.world.race([s for s in holders if self.may_enter(s)], {card, DECLINE})
            if jumper is None:
                return
            self.owed -= card.draws
            self.challengeable = False
            self.figures["jump_ins"] += 1
            self.lay(jumper, card, "JUMPED_IN")
            self.follow_through(jumper, card)

    def race_is_run(self):
        follows = {"none": False, "numbers": self.top.is_number, "all": True}[self.rules.jump_in]
        return follows and self.figures["jump_ins"] < MAX_JUMP_INS

    def may_enter(self, seat):
        if seat == self.mover:
            return self.rules.doubles
        if seat == self.after(self.mover):
            return self.skipping or self.top.draws > 0
        return True
