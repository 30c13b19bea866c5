"""Cards as the reference engine knows them: a colour and a face, in words."""

from collections import Counter
from functools import cache
from typing import NamedTuple

COLOURS = ("red", "yellow", "green", "blue")
SKIP, REVERSE, DRAW_TWO, WILD, DRAW_FOUR = "skip", "reverse", "draw two", "wild", "wild draw four"


class Card(NamedTuple):
    colour: str | None
    face: str

    @property
    def is_number(self):
        return self.face.isdigit()

    @property
    def is_wild(self):
        return self.colour is None

    @property
    def draws(self):
        return {DRAW_TWO: 2, DRAW_FOUR: 4}.get(self.face, 0)

    @property
    def points(self):
        return int(self.face) if self.is_number else 50 if self.is_wild else 20

    def __repr__(self):
        return self.face if self.is_wild else f"{self.colour} {self.face}"


@cache
def full_deck(decks):
    faces = ["0", *2 * [*"123456789", SKIP, REVERSE, DRAW_TWO]]
    coloured = [Card(colour, face) for colour in COLOURS for face in faces]
    wilds = 4 * [Card(None, WILD), Card(None, DRAW_FOUR)]
    return Counter((coloured + wilds) * decks)
