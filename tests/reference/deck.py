"""Cards as the reference engine knows them: a colour, a rank in words, and the rank's effects."""

from collections import Counter

COLOURS = ("red", "yellow", "green", "blue")
NUMBERS = tuple("0123456789")
SKIP, REVERSE, DRAW_TWO, WILD, DRAW_FOUR = "skip", "reverse", "draw_two", "wild", "wild_draw_four"
CLASSIC = (*NUMBERS, SKIP, REVERSE, DRAW_TWO, WILD, DRAW_FOUR)
EDITIONS = ("classic", "swap_hands", "shuffle_hands", "no_mercy")

# A rank's points, its other fields, and its copies in each edition.
RANKS = {
    "0": (0, {}, (1, 1, 1, 2)),
    **{rank: (int(rank), {}, (2, 2, 2, 2)) for rank in NUMBERS[1:]},
    SKIP: (20, {"skip": 1}, (2, 2, 2, 3)),
    REVERSE: (20, {"reverse": True}, (2, 2, 2, 3)),
    DRAW_TWO: (20, {"draw": 2}, (2, 2, 2, 3)),
    WILD: (50, {"wild": True}, (4, 4, 4, 0)),
    DRAW_FOUR: (50, {"wild": True, "draw": 4}, (4, 4, 4, 0)),
    "blank": (40, {"wild": True}, (0, 3, 3, 0)),
    "swap_hands": (40, {"wild": True, "swap": True}, (0, 1, 0, 0)),
    "shuffle_hands": (40, {"wild": True, "shuffle": True}, (0, 0, 1, 0)),
    "coloured_draw_four": (20, {"draw": 4}, (0, 0, 0, 2)),
    "skip_everyone": (20, {"again": True}, (0, 0, 0, 2)),
    "discard_all": (20, {"shed": True}, (0, 0, 0, 3)),
    "wild_reverse_draw_four": (50, {"wild": True, "reverse": True, "draw": 4}, (0, 0, 0, 8)),
    "wild_draw_six": (50, {"wild": True, "draw": 6}, (0, 0, 0, 4)),
    "wild_draw_ten": (50, {"wild": True, "draw": 10}, (0, 0, 0, 4)),
    "colour_roulette": (50, {"wild": True, "roulette": True}, (0, 0, 0, 8)),
}
EFFECTS = ("draw", "skip", "again", "roulette", "reverse", "swap", "pass", "shuffle", "shed")
FIELDS = (*EFFECTS, "targeted")
FLIP_EFFECTS = ("flip", "draw_colour")


class Card:
    """A kind of card. In Flip it is a face, and one card's face also knows its `back`."""

    back = None
    hidden_from = ()  # the seats that have not seen this face of a discard

    def __init__(self, colour, rank, points, effects):
        self.colour, self.rank, self.points = colour, rank, points
        self.is_wild, self.is_number = colour is None, rank in NUMBERS
        self.draw, self.skip = effects.get("draw", 0), effects.get("skip", 0)
        self.effects = {effect for effect, value in effects.items() if value}
        self.target_draws = 0
        if "targeted" in self.effects:
            self.draw, self.target_draws = 0, self.draw
        assert self.effects <= {*FIELDS, *FLIP_EFFECTS}, f"{self.effects} is not modelled"

    def __eq__(self, other):
        return isinstance(other, Card) and (self.colour, self.rank) == (other.colour, other.rank)

    def __hash__(self):
        return hash((self.colour, self.rank))

    def __repr__(self):
        return self.rank if self.is_wild else f"{self.colour} {self.rank}"


def full_deck(rules):
    """The copies of each kind of card."""
    column = EDITIONS.index(rules.edition)
    ranks = {
        rank: {"points": points, "copies": copies[column], **fields}
        for rank, (points, fields, copies) in RANKS.items()
    }
    for rank, changes in rules.cards.items():
        own = {"points": 50 if changes.get("wild") else 20}
        ranks[rank] = {**ranks.get(rank, own), **changes}
    if rules.seven_zero:
        for rank, effect in (("7", "swap"), ("0", "pass")):
            if not any(ranks[rank].get(each) for each in EFFECTS):
                ranks[rank][effect] = True
    deck = Counter()
    for rank, fields in ranks.items():
        points, copies = fields.pop("points"), fields.pop("copies")
        for colour in [None] if fields.pop("wild", False) else COLOURS:
            deck[Card(colour, rank, points, fields)] = copies * rules.decks
    return +deck
