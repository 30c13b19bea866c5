"""The top card, the colour and the piles, as they were at each event of a game's history."""

from collections import Counter

from uno_sim.cards.editions import NO_COLOUR
from uno_sim.engine.enums import LAYING, Event
from uno_sim.position.context import Context

_PUTS_ON_TOP = frozenset((*LAYING.values(), Event.OPENED, Event.CAME_UP))
_PUTS_UNDER = frozenset((Event.SHED, Event.TURNED_PAST))


class Discards:
    """Follows the top card, the colour and the discards. A set of cards is 0 while unknown."""

    def __init__(self, context: Context) -> None:
        self.pile: Counter[int] | None = None  # the cards that were seen shuffled into the pile
        self._context, self._colour_of = context, context.colour_of
        self.top: int | None = None
        self.colour: int | None = None
        self._colour_before: int | None = None
        self._under: list[int] = []
        self.is_just_shuffled = False  # for a draw whose own event is yet to come

    def follow(self, event: int, value: int) -> None:
        if event in _PUTS_ON_TOP:
            if self.top is not None:
                self._under.append(self.top)
            self.top, self._colour_before, self.colour = value, self.colour, self._colour_of[value]
        elif event in _PUTS_UNDER:
            self._under.append(value)
        elif event == Event.NAMED:
            self.colour = value
        elif event == Event.RESHUFFLED:
            self.pile = Counter(self._under) if len(self._under) == value else None
            self._under = []
        if event != Event.REVEALED:
            self.is_just_shuffled = event == Event.RESHUFFLED

    @property
    def of_the_colour(self) -> int:
        return 0 if self.colour is None else self._context.of_colour[self.colour]

    @property
    def of_the_colour_before(self) -> int:
        return 0 if self._colour_before is None else self._context.of_colour[self._colour_before]

    @property
    def matching(self) -> int:
        context = self._context
        if self.colour is None:
            return 0
        if self.top is not None:
            return context.matching(self.top, self.colour)
        # Only the naming is remembered, so a wild is on top, unless a coloured card can cause one.
        if context.deck.bits_where(lambda card: card.roulette and not card.wild):
            return 0
        return self.of_the_colour | context.of_colour[NO_COLOUR]
