"""The rules page as straight-line Python, to be read beside it. It shares no logic with the engine.

It has no random numbers and no players of its own. It asks `world` for every card, chance and
choice, and for what each house rule says, and tells it of everything that the table sees.
"""

from collections import Counter, defaultdict

from reference.deck import CLASSIC, COLOURS, DRAW_FOUR, REVERSE, SKIP

DECLINE, CHALLENGE = "DRAW", "CHALLENGE"
MAX_JUMP_INS = 1000
MAY_STACK = {
    "none": lambda reply, last: False,
    "draw_two": lambda reply, last: reply == last == 2,
    "same": lambda reply, last: reply == last,
    "up": lambda reply, last: reply >= last,
    "any": lambda reply, last: True,
}
EXTRA_WILDS = ("blank", "swap_hands", "shuffle_hands")
DEFLECTORS = {"both": (SKIP, REVERSE), "skip": (SKIP,), "reverse": (REVERSE,)}


class GameOver(Exception):
    pass


class Hand(list):
    """Cards, with those of them that each other seat has seen and has not seen laid since."""

    def __init__(self, cards=()):
        super().__init__(cards)
        self.seen_by = defaultdict(Counter)

    def show_to(self, seat):
        self.seen_by[seat] = Counter(self)

    def remove(self, card):
        """In Flip, the copy that has this back."""
        del self[[(each, each.back) for each in self].index((card, card.back))]
        for seen in self.seen_by.values():
            seen -= Counter([card])


class Game:
    colours = COLOURS
    wild_draws = (DRAW_FOUR,)  # those that `draw_four` governs

    def __init__(self, rules, seats, dealer, totals, world):
        self.rules, self.seats, self.dealer, self.world = rules, seats, dealer, world
        self.totals = totals  # in the match, before this game
        self.direction = 1
        self.mover = dealer  # the seat that play goes on from
        self.layer = dealer  # of the top card
        self.colour = None
        self.owed = 0
        self.last_draw = 0  # the `draw` of the last draw card laid
        self.challengeable = False
        self.honest = True
        self.in_game = list(range(seats))
        self.gone_out, self.knocked_out = [], []  # each in order
        self.finished = False
        self.figures = Counter()
        self.cancel_effects()

    def cancel_effects(self):
        """What the top card has yet to do as play passes on."""
        self.skips, self.reversed, self.again, self.roulette = 0, False, False, False

    def play(self):
        try:
            self.deal()
            self.open()
            while self.figures["turns"] < self.rules.max_turns:
                self.pass_play_on()
        except GameOver:
            self.finished = True

    # Seats

    def round_from(self, seat):
        """The other seats that are in the game, in the direction of play."""
        chairs = ((seat + step * self.direction) % self.seats for step in range(1, self.seats))
        return [chair for chair in chairs if chair in self.in_game]

    def after(self, seat):
        return self.round_from(seat)[0]

    def side(self, seat):
        return {seat, (seat + self.seats // 2) % self.seats} if self.rules.partners else {seat}

    def sees_hand(self, seat, other):
        shown = {"none": (), "partner": self.side(seat), "all": range(self.seats)}
        return other == seat or other in shown[self.rules.open_hands]

    # The outcome

    def points(self):
        return [
            self.rules.knock_out_points
            if seat in self.knocked_out
            else sum(card.points for card in hand)
            for seat, hand in enumerate(self.hands)
        ]

    def first(self):
        """The seat that went out first, or else those that were left; none if it is unfinished."""
        return (self.gone_out[:1] or self.in_game) if self.finished else []

    def winners(self):
        return {partner for seat in self.first() for partner in self.side(seat)}

    def places(self):
        """Under `play_on`. They are 0 in an unfinished game."""
        order = [*self.gone_out, *self.in_game, *reversed(self.knocked_out)]
        return [order.index(seat) + 1 if self.finished else 0 for seat in range(self.seats)]

    # The opening card

    def deal(self):
        self.world.dealing(self)
        self.pile, self.discards = self.world.deck.copy(), []
        self.hands = [Hand() for _ in range(self.seats)]
        sizes = [self.rules.hand_size + each.extra_cards for each in self.world.traits]
        if self.rules.opening == "dealer_plays":
            sizes[self.dealer] -= 1
        for seat, card in self.world.dealt(sizes):
            self.hands[seat].append(self.from_pile(card))
        if not any(self.may_open(card) for card in +self.pile):
            self.deal()

    def may_open(self, card):
        if self.rules.opening in ("number", "first_number"):
            return card.is_number
        if self.rules.opening == "official":
            return card.rank in (*CLASSIC, *EXTRA_WILDS) and card.rank != DRAW_FOUR
        return True

    def open(self):
        while self.rules.opening == "first_number" and (past := self.world.turned_past()):
            assert not self.may_open(past), f"{past} should have opened"
            self.discards.append(self.from_pile(past))
        card = self.from_pile(self.world.turned_up(self.dealer))
        assert self.may_open(card), f"{card} should have gone back"
        self.put_on_top(card)
        self.owed = card.draw
        if self.rules.opening == "dealer_plays" or card.is_number:
            self.act(self.dealer, card, opening=True)
            self.aim(self.dealer, card)
            self.race()
            return
        if card.rank == REVERSE:
            self.direction = -1
            self.mover = (self.dealer + 1) % self.seats  # so the dealer is next
        elif card.is_wild:
            self.name_colour(self.after(self.dealer))
        else:
            self.skips = card.skip
        self.aim(self.dealer, card)

    # Play passes on

    def pass_play_on(self):
        for _ in range(self.reverse_skips() + self.skips):
            self.mover = self.after(self.mover)
            self.world.saw("SKIPPED", self.mover)
        self.skips, self.reversed = 0, False
        if self.roulette:
            self.play_roulette(self.after(self.mover))
        elif self.owed:
            self.face_draw(self.after(self.mover))
        elif self.again and self.layer in self.in_game:
            self.world.saw("WENT_AGAIN", self.layer)
            self.take_turn(self.layer)
        else:
            self.take_turn(self.after(self.mover))

    def reverse_skips(self):
        two_are_left = len(self.in_game) == 2 and self.layer in self.in_game
        return self.reversed and two_are_left and self.rules.two_player_reverse == "skip"

    def play_roulette(self, seat):
        self.mover, self.roulette = seat, False
        self.name_colour(seat, "NAME_ROULETTE")
        self.take_until(seat, lambda card: card.colour == self.colour, "TOOK", in_view=True)

    # A turn

    def take_turn(self, seat):
        self.mover = seat
        self.cancel_effects()
        self.figures["turns"] += 1
        for place, cards in enumerate(self.rules.penalties.values()):
            if seat in self.in_game and self.world.slips(seat, place):
                self.pay(seat, cards, "SLIPPED")
        for rule in range(len(self.rules.house_rules)):
            if seat in self.in_game:
                self.obey(rule, "before_turn", seat)
        if seat not in self.in_game:
            return
        playable = self.playable(seat, self.hands[seat])
        may_draw = {DECLINE} if self.rules.voluntary_draw or not playable else set()
        choice = self.world.choose("LAY", seat, playable | may_draw)
        if choice == DECLINE:
            self.draw_for_turn(seat)
        else:
            self.lay_on_turn(seat, choice, "LAID")

    def playable(self, seat, cards):
        barred = self.rules.draw_four == "restricted" and not self.lacks_colour(seat)
        fit = {card for card in cards if card.is_wild or self.matches(card)}
        for rule in range(len(self.rules.house_rules)):
            fit |= self.world.approved(rule, "also_playable", seat, set(cards) - fit, set())
        return self.unbarred(seat, [c for c in fit if not (barred and c.rank in self.wild_draws)])

    def matches(self, card):
        return card.colour == self.colour or card.rank == self.top.rank

    def lacks_colour(self, seat):
        return all(card.colour != self.colour for card in self.hands[seat])

    def unbarred(self, seat, cards):
        """Those that neither `finish_on` nor a house rule bars."""
        cards = {card for card in cards if self.may_finish_on(card) or not self.empties(seat, card)}
        for rule in range(len(self.rules.house_rules)):
            cards = self.world.approved(rule, "allows", seat, cards, cards)
        return cards

    def may_finish_on(self, card):
        may = {"any": True, "coloured": not card.is_wild, "number": card.is_number}
        return may[self.rules.finish_on]

    def empties(self, seat, card):
        if "shed" in card.effects:
            return all(held.colour == card.colour for held in self.hands[seat])
        return len(self.hands[seat]) == 1

    def draw_for_turn(self, seat):
        playable, hand = set(), self.hands[seat]
        most = self.cards_to_take(seat, 1) if self.rules.draw == "one" else None
        full = len(hand) + (most or 0)

        def is_enough(card):
            is_last = len(hand) in (full, self.rules.mercy) or self.no_card_is_left()
            if most is None or is_last:
                playable.update(self.playable(seat, [card]))
            return playable

        self.take_until(seat, is_enough, "DREW", most)
        if playable and seat in self.in_game and self.rules.play_drawn != "never":
            may_keep = {DECLINE} if self.rules.play_drawn == "may" else set()
            choice = self.world.choose("LAY_DRAWN", seat, playable | may_keep)
            if choice != DECLINE:
                self.lay_on_turn(seat, choice, "LAID_DRAWN")

    # Taking cards

    def cards_to_take(self, seat, cards):
        for rule in range(len(self.rules.house_rules)):
            cards = cards and self.world.cards_to_take(rule, seat, cards)
        return cards

    def pay(self, seat, cards, why, mercy=True):
        """For a draw card or a penalty."""
        self.take(seat, self.cards_to_take(seat, cards), why, mercy)

    def take(self, seat, cards, why, mercy=True):
        self.take_until(seat, lambda card: False, why, most=cards, mercy=mercy)

    def take_until(self, seat, is_enough, why, most=None, mercy=True, in_view=False):
        taken, is_knocked_out = 0, False
        while taken != most and (card := self.draw_one(seat)):
            taken += 1
            if in_view:
                self.world.saw("REVEALED", seat, card)
                for watcher in range(self.seats):
                    self.hands[seat].seen_by[watcher][card] += 1
            is_knocked_out = mercy and 0 < self.rules.mercy <= len(self.hands[seat])
            if is_enough(card) or is_knocked_out:
                break
        self.world.saw(why, seat, taken)
        if is_knocked_out:
            self.knock_out(seat)

    def no_card_is_left(self):
        return self.pile.total() == 0 and len(self.discards) == 1

    def draw_one(self, seat):
        if self.no_card_is_left():
            return None
        if self.pile.total() == 0:
            self.refill(seat)
        card = self.from_pile(self.world.drawn(seat))
        self.hands[seat].append(card)
        self.figures["cards_drawn"] += 1
        return card

    def refill(self, seat):
        self.pile, self.discards = Counter(self.discards[:-1]), self.discards[-1:]
        self.world.saw("RESHUFFLED", seat, self.pile.total())

    def from_pile(self, card):
        assert self.pile[card] > 0, f"the pile holds no {card}"
        self.pile[card] -= 1
        return card

    # Leaving the table

    def knock_out(self, seat):
        self.world.saw("KNOCKED_OUT", seat, len(self.hands[seat]))
        self.discards[-1:-1], self.hands[seat] = self.hands[seat], Hand()
        self.in_game.remove(seat)
        self.knocked_out.append(seat)
        self.figures["knock_outs"] += 1
        if set(self.in_game) <= self.side(self.in_game[0]):
            raise GameOver

    def go_out(self, seat, by_laying=True):
        self.in_game.remove(seat)
        self.gone_out.append(seat)
        if self.rules.play_on:
            self.world.saw("WENT_OUT", seat, len(self.gone_out))
        if not self.rules.play_on or len(self.in_game) == 1:
            if self.rules.last_card_effect and by_laying:
                self.act_as_last_card(seat)
            raise GameOver

    def act_as_last_card(self, seat):
        if self.owed:
            self.pay(self.after(seat), self.owed, "TOOK", mercy=False)
        if self.top.target_draws:
            self.aim(seat, self.top, mercy=False)

    # Laying a card, in order

    def lay_on_turn(self, seat, card, how):
        honest = self.lacks_colour(seat)
        self.lay(seat, card, how)
        self.challengeable = card.rank in self.wild_draws and self.rules.draw_four == "challenge"
        self.honest, self.owed = honest, card.draw
        if card.is_number and self.rules.sets:
            while self.offer(seat, "EXTEND_SET", "ADDED_TO_SET", lambda c: c.rank == card.rank):
                pass
        elif card.is_number and self.rules.doubles:
            self.offer(seat, "DOUBLE", "DOUBLED", lambda held: held == card)
        self.follow_through(seat)
        self.race()

    def offer(self, seat, decision, how, fits):
        """Whether the seat lays one more card."""
        cards = self.unbarred(seat, filter(fits, self.hands[seat]))
        choice = self.world.choose(decision, seat, cards | {DECLINE}) if cards else DECLINE
        if choice != DECLINE:
            self.lay(seat, choice, how)
        return choice != DECLINE

    def lay(self, seat, card, how):
        self.hands[seat].remove(card)
        self.put_on_top(card)
        self.mover = self.layer = seat
        self.challengeable = False
        self.cancel_effects()
        self.figures["cards_played"] += 1
        self.world.saw(how, seat, card)

    def put_on_top(self, card):
        self.top = card
        self.discards.append(card)
        self.colour = card.colour or self.colour
        self.last_draw = card.draw or self.last_draw

    def follow_through(self, seat):
        """Steps 1 to 4, once the card or the set is down and the sum has been worked out."""
        card = self.top
        if "shed" in card.effects:
            self.shed(seat, card.colour)
        if not self.hands[seat]:
            self.go_out(seat)
        elif len(self.hands[seat]) == 1:
            watchers = set(self.in_game) - self.side(seat)
            if self.world.is_caught_forgetting(seat, watchers):
                self.pay(seat, self.rules.uno_penalty, "CAUGHT")
        self.act(seat, card)
        self.aim(seat, card)
        for rule in range(len(self.rules.house_rules)):
            self.obey(rule, "after_lay", seat, card)

    def shed(self, seat, colour):
        shed = [card for card in self.hands[seat] if card.colour == colour]
        for card in shed:
            self.hands[seat].remove(card)
        self.discards[-1:-1] = shed
        self.figures["cards_played"] += len(shed)
        self.world.saw_in_any_order("SHED", seat, shed)

    def act(self, seat, card, opening=False):
        if not (self.owed and card.rank in (SKIP, REVERSE)):  # or it deflects
            self.skips, self.reversed = card.skip, "reverse" in card.effects
        self.again = "again" in card.effects and seat in self.in_game
        self.roulette = "roulette" in card.effects
        if "reverse" in card.effects:
            self.direction = -self.direction
        if seat in self.in_game and not opening:
            if "swap" in card.effects:
                self.swap_hands(seat, self.world.choose("SWAP", seat, set(self.round_from(seat))))
            if "pass" in card.effects:
                self.pass_hands(seat)
            if "shuffle" in card.effects:
                self.shuffle_hands(seat)
        if card.is_wild and not self.roulette:
            self.name_colour(seat)

    def aim(self, seat, card, mercy=True):
        self.target = None
        if "targeted" in card.effects:
            self.target = self.world.choose("NAME_TARGET", seat, set(self.round_from(seat)))
            self.world.saw("TARGETED", seat, self.target)
            self.hit(self.target, card, mercy)

    def hit(self, seat, card, mercy):
        if card.target_draws:
            self.pay(seat, card.target_draws, "TOOK", mercy)

    def name_colour(self, seat, decision="NAME_COLOUR"):
        self.colour = self.world.choose(decision, seat, set(self.colours))
        self.world.saw("NAMED", seat, self.colour)

    def swap_hands(self, seat, other):
        for giver in (seat, other):
            self.hands[giver].show_to(giver)
        self.hands[seat], self.hands[other] = self.hands[other], self.hands[seat]
        self.world.saw("SWAPPED", seat, other)

    def pass_hands(self, seat):
        for giver in self.in_game:
            self.hands[giver].show_to(giver)
        passed = {self.after(giver): self.hands[giver] for giver in self.in_game}
        self.hands = [passed.get(chair, Hand()) for chair in range(self.seats)]
        self.world.saw("PASSED_HANDS", seat)

    def shuffle_hands(self, seat):
        cards = [card for hand in self.hands for card in hand]
        order = [*self.round_from(seat), seat]
        shares = Counter(order[place % len(order)] for place in range(len(cards)))
        self.world.saw("SHUFFLED_HANDS", seat, len(cards))
        dealt = self.world.dealt([shares[chair] for chair in range(self.seats)])
        assert Counter(card for _, card in dealt) == Counter(cards), "a shuffle changed the cards"
        self.hands = [Hand(c for to, c in dealt if to == chair) for chair in range(self.seats)]

    # Answering a draw

    def face_draw(self, seat):
        self.mover = seat
        replies = self.unbarred(seat, filter(self.is_reply, self.hands[seat]))
        may_challenge = self.challengeable and self.layer in self.round_from(seat)
        others = {DECLINE, CHALLENGE} if may_challenge else {DECLINE}
        choice = self.world.choose("ANSWER_DRAW", seat, replies | others)
        if choice in replies:
            self.figures.update(["turns", "stacks"])
            self.lay(seat, choice, "STACKED")
            self.owed += choice.draw
            self.follow_through(seat)
            self.race()
            return
        owed, self.owed = self.owed, 0
        if choice == CHALLENGE:
            self.hands[self.layer].show_to(seat)
            self.world.saw("CHALLENGED", seat, int(not self.honest))
        wins = choice == CHALLENGE and not self.honest
        if wins:
            self.pay(self.layer, owed, "TOOK")
        else:
            self.pay(seat, owed + 2 if choice == CHALLENGE else owed, "TOOK")
        if wins or (seat in self.in_game and not self.rules.draw_skips):
            self.take_turn(seat)

    def is_reply(self, card):
        if card.target_draws:
            return False
        if card.draw:
            fits = not self.rules.stack_must_match or card.is_wild or self.matches(card)
            return fits and MAY_STACK[self.rules.stacking](card.draw, self.last_draw)
        fits = {"none": False, "matching": self.matches(card), "any": True}[self.rules.deflect]
        return fits and card.rank in DEFLECTORS[self.rules.deflect_with]

    # Jump-ins

    def race(self):
        while self.race_is_run():
            card = self.top
            holders = [seat for seat in self.in_game if card in self.hands[seat]]
            entrants = [s for s in holders if self.may_enter(s) and self.unbarred(s, [card])]
            jumper = self.world.race(entrants, {card, DECLINE})
            if jumper is None:
                return
            self.figures["jump_ins"] += 1
            self.lay(jumper, card, "JUMPED_IN")
            sums = {"replace": self.owed, "add": self.owed + card.draw, "clear": card.draw}
            self.owed = sums[self.rules.jump_in_stack]
            self.follow_through(jumper)

    def race_is_run(self):
        follows = {"none": False, "numbers": self.top.is_number, "all": True}[self.rules.jump_in]
        return follows and self.figures["jump_ins"] < MAX_JUMP_INS

    def may_enter(self, seat):
        if seat == self.layer:
            return self.rules.doubles
        if seat == self.after(self.layer):
            again = self.again and self.layer in self.in_game
            return self.skips or again or self.reverse_skips() or self.owed or self.roulette
        return True

    # House rules

    def obey(self, rule, method, seat, card=None):
        others = self.round_from(seat)  # they keep their numbers even if they leave meanwhile
        target = self.target if card and self.target in others else seat
        for action, *arguments in self.world.actions(rule, method, seat, card, target):
            chairs = [seat, *others]
            match action, *arguments:
                case "draw", other, cards:
                    if chairs[other] in self.in_game and cards:
                        self.take(chairs[other], cards, "TOOK")
                case "swap_hands", one, other:
                    if len({chairs[one], chairs[other]} & set(self.in_game)) == 2:
                        self.swap_hands(chairs[one], chairs[other])
                case "give", one, other, cards:
                    if len({chairs[one], chairs[other]} & set(self.in_game)) == 2:
                        self.give(chairs[one], chairs[other], cards)
                case ("reverse",):
                    self.direction, others = -self.direction, others[::-1]
                    self.world.saw("REVERSED", seat)
                case "skip", seats:
                    self.skips += seats
                case ("again",):
                    self.again = True
                case _:
                    raise AssertionError(f"the reference does not model {action}")

    def give(self, seat, other, cards):
        """One of `cards`, or with None any."""
        giver, taker = self.hands[seat], self.hands[other]
        held = [card for card in giver if cards is None or card in cards]
        if not held:
            return
        card = self.world.drawn(other)
        assert card in held
        unsure = {s: seen - Counter(set(seen)) for s, seen in giver.seen_by.items()}
        giver.remove(card)
        giver.seen_by.update({s: seen for s, seen in unsure.items() if s not in (seat, other)})
        taker.append(card)
        taker.seen_by[seat][card] += 1
        self.world.saw("GAVE", seat, other)
        if not giver:
            self.go_out(seat, by_laying=False)
        if 0 < self.rules.mercy <= len(taker):
            self.knock_out(other)
