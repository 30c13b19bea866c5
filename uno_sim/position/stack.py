"""The draw cards that must lie under the top one, for a described sum to be owed.

A sum often leaves open which they are: 6 on a Draw Two could be two more of any colours, or under
`stacking: any` a Wild Draw Four. So they are guessed, from the top down. Each is picked among the
unseen copies that could lie there and still let the stack come to the sum.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from uno_sim.cards.card import Card
from uno_sim.cards.editions import COLOURS, NO_COLOUR
from uno_sim.engine.enums import Decision, Step
from uno_sim.engine.piles import add_to_hand
from uno_sim.engine.rng import Stream, below
from uno_sim.engine.state import Game
from uno_sim.engine.steps.stacking import add_to_stack, answer_choices
from uno_sim.errors import InputError
from uno_sim.position.backs import described_discard, discards_in, put_discards
from uno_sim.position.context import Context
from uno_sim.position.raw import read_as
from uno_sim.position.stepper import Stepper

Counts = tuple[int, ...]  # of each kind of draw card, in the order of their codes


class Guess(NamedTuple):
    cards: tuple[int, ...]  # those that the description does not name, sorted
    last: int  # the last draw card laid


class Stack:
    """Takes the cards from the discards that were named, as far as those go.

    Args:
        owed: the sum, which is above 0.
        discards: those that were named, in their order.
        unseen: the copies of each card that the description leaves.

    Raises:
        InputError: if no stack comes to the sum.
    """

    def __init__(
        self,
        context: Context,
        top: Card,
        owed: int,
        discards: Sequence[int],
        unseen: Mapping[int, int],
    ) -> None:
        self._draws = (context.deck.column("draws") * ~context.deck.column("targeted")).tolist()
        self._kinds = [int(card) for card in unseen if self._draws[card]]
        self._top, self._rest = int(top), owed - self._draws[top]
        named = Counter(map(int, discards))
        self._named = tuple(named[card] for card in self._kinds)
        self._all = tuple(named[card] + unseen[card] for card in self._kinds)
        self._under = _cards_under(context, self._kinds)
        if not self._draws[top]:
            self._find_what_was_deflected(context, top, discards)
        self._pool = self._named if self._is_possible(self._named) else self._all
        if not self._is_possible(self._pool):
            raise InputError(self._why_not(context, top, owed))

    def guesses(self, rng: Stream) -> Iterator[Guess]:
        """Without end."""
        can_finish = cache(self._can_finish)
        while True:
            cards = self._build(self._pool, rng, can_finish) or []
            unnamed = Counter(cards) - Counter(dict(zip(self._kinds, self._named, strict=True)))
            last = self._top if self._draws[self._top] else cards[0]
            yield Guess(tuple(sorted(unnamed.elements())), last)

    def _find_what_was_deflected(
        self, context: Context, top: Card, discards: Sequence[int]
    ) -> None:
        """The last draw card settles what may be stacked, so where that differs it must be said."""
        named = [int(card) for card in discards if self._draws[card]]
        replies = set()
        for card in named[-1:] or self._kinds:
            self._under[self._top] = {card}
            if self._is_possible(self._all):
                replies.add(context.book.cards[card].replies)
        self._under[self._top] = set(named[-1:] or self._kinds)
        if len(replies) > 1:
            raise InputError(
                f"say which draw card the {top} has deflected: name it last among the discards."
            )

    def _why_not(self, context: Context, top: Card, owed: int) -> str:
        whole_deck = tuple(int(context.copies[card]) - (card == self._top) for card in self._kinds)
        stack = f"no stack topped by the {top} comes to {owed}"
        if self._is_possible(whole_deck):
            return f"{stack} with the cards that are left. Those that it needs are elsewhere."
        return f"under these rules, {stack}."

    def _is_possible(self, counts: Counts) -> bool:
        return self._build(counts, Stream(), self._can_finish) is not None

    def _build(
        self, counts: Counts, rng: Stream, can_finish: Callable[..., bool]
    ) -> list[int] | None:
        """The cards from the top down, by a depth-first search in a random order."""
        if self._rest <= 0:
            return None if self._rest else []
        unnamed = [max(0, count - named) for count, named in zip(counts, self._named, strict=True)]
        path, tried = [(self._top, counts, self._rest)], set()
        choices = [self._candidates(self._top, counts, unnamed, rng)]
        while path:
            _, counts, rest = path[-1]
            at = next(choices[-1], None)
            if at is None:
                del path[-1], choices[-1]
                continue
            card, left = self._kinds[at], (*counts[:at], counts[at] - 1, *counts[at + 1 :])
            state = card, left, rest - self._draws[card]
            if not state[2]:
                return [*(each[0] for each in path[1:]), card]
            if state not in tried and can_finish(*state):
                tried.add(state)
                path.append(state)
                choices.append(self._candidates(card, left, unnamed, rng))
        return None

    def _candidates(
        self, over: int, counts: Counts, unnamed: Sequence[int], rng: Stream
    ) -> Iterator[int]:
        """Places in `counts` of the cards that could lie under this one; named discards first."""
        places = [at for at, card in enumerate(self._kinds) if card in self._under[over]]
        yield from (at for at in places if counts[at] > unnamed[at])
        copies = [at for at in places if counts[at] <= unnamed[at] for _ in range(counts[at])]
        while copies:
            yield (picked := copies[below(rng, len(copies))])
            copies = [at for at in copies if at != picked]

    def _can_finish(self, over: int, counts: Counts, rest: int) -> bool:
        """Whether some of the cards that could lie anywhere under this one add up to the rest."""
        left = {card: count for card, count in zip(self._kinds, counts, strict=True) if count}
        sums, waiting = 1, [over]  # a bit for each sum
        while waiting:
            for card in self._under[waiting.pop()] & left.keys():
                waiting.append(card)
                for _ in range(left.pop(card)):
                    sums |= sums << self._draws[card]
        return rest > 0 and sums >> rest & 1 == 1


def with_other_guess(context: Context, wiped: Game, old: Guess, new: Guess) -> Game:
    """A copy of a game whose hidden cards are yet to be dealt."""
    game = read_as(Game, wiped)
    for cards, sign in ((old.cards, -1), (new.cards, 1)):
        game.pile_size -= sign * len(cards)
        for card in cards:
            game.discards[card] += sign
    if context.book.flips:  # where the counts are made anew with each deal
        *under, top = discards_in(game)
        guessed = [described_discard(context, game, card) for card in new.cards]
        put_discards(game, [*under[: len(under) - len(old.cards)], *guessed, top])
    game.draw_card = new.last
    return game


def _cards_under(context: Context, kinds: Sequence[int]) -> dict[int, set[int]]:
    """For each draw card, those that the engine lets it be added to. House rules have no say."""
    plain = Context(replace(context.rules, house_rules=()), context.traits, matches=False)
    stepper, book = Stepper(plain, Game()), plain.book
    game, under = stepper.game, {card: set[int]() for card in kinds}
    for card in (*kinds, *kinds):
        add_to_hand(game.seats[0].hand, card)
    deflectors = [int(card) for card in context.cards if book.deflectors >> card & 1]
    for last in kinds:
        game.draw_card, added = last, 0
        for top in (last, *deflectors):
            own = context.colour_of[top]
            for colour in COLOURS if own == NO_COLOUR else [own]:
                game.top, game.colour = top, colour
                added |= stepper.call(answer_choices)
        game.top, game.owed, game.decision = last, 1, Decision.JUMP_IN
        stepper.call(add_to_stack)
        if book.cards[last].effects >> Step.OPEN_RACE & 1 and game.owed > book.deck.draws[last]:
            added |= 1 << last
        for card in (card for card in kinds if added >> card & 1):
            under[card].add(last)
    return under
