"""The classic deck, which is all that positions know."""

from uno_sim.deck import CATALOGUE, CLASSIC_KINDS

KINDS = CLASSIC_KINDS
CARD_BITS = (1 << KINDS) - 1
COPIES_OF = CATALOGUE.column("copies").tolist()[:64]
COLOUR_OF = CATALOGUE.column("colour").tolist()[:64]
COLOUR_BITS = tuple(CATALOGUE.tables.by_colour[colour].bits for colour in range(5))
