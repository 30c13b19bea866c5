"""A moment in a game, to look at, step on from and play out.

A position is a copy of the engine's `Game`, which is either whole or *wiped* of the cards that the
deciding seat cannot see. A wiped one is dealt only when somebody looks at it or steps on, as a
search deals many at once. `stepper` takes single steps, `determinise` deals the hidden cards by the
clues of `inference` and Flip's `backs`, and `rollout` plays to the end. `description` and `posing`
build a position from what a person says of it.
"""

import copy
import hashlib
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, Self

from uno_sim import parse
from uno_sim.cards.card import Card
from uno_sim.cards.editions import DARK, NO_COLOUR, colour_name
from uno_sim.engine.enums import NO_DECISION, NOBODY, Decision, Step
from uno_sim.engine.rng import Stream, derive
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.players.api.answers import METHODS
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.api.view import View
from uno_sim.position import choices as choosing
from uno_sim.position.backs import KnownBacks, backs_of, backs_seen
from uno_sim.position.choices import Choice
from uno_sim.position.context import Context, context_seen, for_each_seat, read_people
from uno_sim.position.description import (
    Layout,
    check_counts,
    deal_the_rest,
    lay_out,
    read_layout,
    read_totals,
    side_in_play,
)
from uno_sim.position.determinise import Hidden, arrange, dealt, hidden_from, wiped
from uno_sim.position.endings import Endings
from uno_sim.position.idle import keep_latest
from uno_sim.position.inference import Clues, Typed
from uno_sim.position.posing import Moment, pose, read_moment
from uno_sim.position.quick_steps import quickly_after
from uno_sim.position.raw import as_array, read_as
from uno_sim.position.reading import about, rules_in
from uno_sim.position.rollout import EPISODES, RolledOut, Start, gathered, play_from
from uno_sim.position.stack import Guess, Stack, with_other_guess
from uno_sim.position.stepper import Stepper
from uno_sim.position.stories import Contradiction
from uno_sim.rules.options import MAX_SEATS, MIN_SEATS, Rules, check_table

_MAX_SEED = 2**63 - 1
_MOST_GUESSES = 4096  # at a stack's cards, for one roll-out. Further games use the same again.
_GUESSES_TO_FIT_BACKS = 64
_ASSUMPTIONS_KEPT = 3


class Position:
    """A game at a decision. It never changes: `step` and `resample` give a new one.

    Seat 0 decides, and the other seats follow in the order of play. Cards that are not placed are
    dealt at random by the seed.

    Args:
        hands: each seat's cards, as in "red 5, wild", or for the others just how many. For a seat
            that has left the game, "out" or "knocked out".
        top: the top card. A wild may come with its colour, as in "blue wild".
        colour: the colour named for a wild.
        rules: a preset's name, rule keys, or an experiment file.
        decision: the name of the strategy's method that is asked. By default it follows from
            `drawn`, `laid_by` or `owed`, and is otherwise "lay".
        owed: the cards in the draw or stack that nobody has taken yet. The draw cards that make
            up that sum are among the discards, whether or not you name them.
        colour_before: the colour that a wild was laid on, by which a challenge is judged.
        drawn: the card of its hand that seat 0 has just drawn.
        laid_by: the seat that laid the top card, where seat 0 may jump in.
        discards: the cards under the top one. In Flip they go from the bottom, by either face.
        pile: the whole draw pile, in Flip from its top. Cards left over then join the discards.
        shown: by seat, the cards that seat 0 has seen in that hand.
        lacks: by seat, the colours that its draws have shown it to lack.
        backs: in Flip, by seat, some or all of the backs in that hand.
        pile_back: in Flip, the back of the draw pile's top card.
        totals: each seat's total, which makes the game part of a match.
        traits: those of every seat, or a list by seat.

    Raises:
        InputError: if no game under these rules could come to this position.
    """

    # If the description leaves a stack's cards open: the stack, and this position's guess at them.
    _stack: tuple[Stack, Guess] | None = None
    # In a described game of Flip, the backs that were given. The others are as good as hidden.
    _backs: KnownBacks | None = None
    # The cards that the description named, and whether new deals keep them: see `_as_told`.
    _typed: Typed | None = None
    _keeps_typed = False
    # Of a wiped game: who is assumed to have played it, as it was given. False is nobody.
    _assume: Any = False

    @parse.arguments
    def __init__(
        self,
        hands: Sequence[Any],
        top: Card | str,
        *,
        colour: int | str | None = None,
        rules: Rules | Mapping[str, Any] | str | os.PathLike[str] | None = None,
        decision: str | None = None,
        owed: int | None = None,
        colour_before: int | str | None = None,
        drawn: Card | str | None = None,
        laid_by: int | None = None,
        discards: Any = (),
        pile: Any = None,
        shown: Mapping[int, Any] | None = None,
        lacks: Mapping[int, Any] | None = None,
        backs: Mapping[int, Any] | None = None,
        pile_back: Card | str | None = None,
        totals: Sequence[int] | None = None,
        traits: Any = None,
        seed: int = 0,
    ) -> None:
        seed, read = read_seed(seed), rules_in(rules)
        side = side_in_play(read, hands, top, colour)
        layout = read_layout(read, side, hands, top, discards, pile, shown, lacks, backs, pile_back)
        self._backs = layout.backs if read.is_flip else None
        with about("traits"):
            people = read_people(traits, read, len(layout.hands))
        context = Context(read, people, matches=totals is not None)
        check_counts(context, layout)
        moment = read_moment(context, layout, decision, colour, colour_before, owed, drawn, laid_by)
        guesses = [Guess((), int(layout.top))]
        if moment.owed:
            with about("owed"):
                unseen = layout.unplaced(context)
                named = list(filter(layout.is_front, layout.discards))
                stack = Stack(context, layout.top, moment.owed, named, unseen)
            tries = _GUESSES_TO_FIT_BACKS if read.is_flip else 1
            guesses = list(dict.fromkeys(islice(stack.guesses(_stream(seed)), tries)))
        with about("totals"):
            points = read_totals(totals, context)
        for guess in guesses:
            try:
                guessed = [context.cards[card] for card in guess.cards]
                with_guess = replace(layout, discards=layout.discards + guessed)
                game = _described(context, with_guess, moment, guess, points, seed)
                break
            except InputError:
                if guess == guesses[-1]:
                    raise
        self._stack = (stack, guess) if guess.cards and layout.pile is None else None
        self._typed = with_guess.typed(game)
        self._start(context, game, seed)

    def _start(self, context: Context, game: Game, seed: int, is_wiped: bool = False) -> None:
        self._context, self._game, self._is_wiped, self._seed = context, game, is_wiped, seed
        if not is_wiped:
            self._whole = game
        context.reseed(game, seed)

    @classmethod
    def _of(cls, context: Context, game: Game, seed: int, is_wiped: bool = False) -> Self:
        position = object.__new__(cls)
        position._start(context, game, seed, is_wiped)
        return position

    @classmethod
    @parse.arguments
    def deal(
        cls,
        seats: int,
        *,
        rules: Rules | Mapping[str, Any] | str | os.PathLike[str] | None = None,
        traits: Any = None,
        seed: int = 0,
    ) -> Self:
        """The first decision of a fresh game, which the last seat has dealt."""
        seats = parse.argument("seats", parse.whole, seats, MIN_SEATS, MAX_SEATS)
        seed, read = read_seed(seed), rules_in(rules)
        with about("traits"):
            people = read_people(traits, read, seats)
        check_table(read, seats, [each.extra_cards for each in people])
        stepper = Stepper(Context(read, people, matches=False), Game(dealer=seats - 1))
        stepper.batch.seed = seed
        stepper.play_from(Step.DEAL)
        return cls._of(stepper.context(), stepper.result(), _next_seed(seed, 0))

    @classmethod
    def from_view(cls, view: View, seed: int | None = None, *, assume: Any = "champion") -> Self:
        """A position that the view could be of, made from nothing that its seat cannot know.

        By default the seed comes from the seat's own stream, so a strategy stays repeatable.
        `assume` is as for `resample`.
        """
        seed = view.below(_MAX_SEED) if seed is None else read_seed(seed)
        context = context_seen(view._book, view._game)
        context.warn_once()
        position = cls._of(context, wiped(context, view._game), seed, True)
        position._assume = assume
        return position

    # The decision.

    @property
    def decision(self) -> str | None:
        """The name of the strategy's method that is asked; None once the game is over."""
        decision = self._game.decision
        return None if decision == NO_DECISION else METHODS[decision]  # type: ignore[index]

    @property
    def seat(self) -> int | None:
        """The seat that decides, by its number at the table; None once the game is over."""
        return self._game.asked if self.decision else None

    @property
    def choices(self) -> list[Choice]:
        """The legal answers, as that method gives them. There may be only one."""
        context, game = self._context, self._game
        return [choosing.choice_for(context, game, code) for code in choosing.legal_codes(game)]

    @property
    def view(self) -> View:
        """What the deciding seat knows; once the game is over, the seat that decided last."""
        return View(self._context.book, read_as(Game, self._viewed))

    @cached_property
    def key(self) -> bytes:
        """16 bytes, the same in two positions exactly when the deciding seat knows the same."""
        known = self.view.to_dict()
        if self._backs:  # the view also has those that the seed filled in
            known["pile_back"] = self._backs.pile
            for seat in known["seats"]:
                seat["backs"] = self._backs.hands[seat["chair"]]
        return hashlib.blake2b(repr(known).encode(), digest_size=16).digest()

    def scores_of(self, policy: Any) -> list[float]:
        """A trained policy's score for each of `choices`, as log odds: it prefers the highest."""
        asked = choosing.seated(policy, in_python=True)
        self._check_not_over()
        return choosing.scores_given(asked, self._context, self._viewed)

    def choice_of(self, strategy: Any) -> Choice:
        """What a strategy does here, with a fresh memory. The seed settles its ties."""
        asked = choosing.seated(strategy, in_python=True)
        self._check_not_over()
        code = choosing.code_chosen(asked, self._context, self._viewed)
        return choosing.choice_for(self._context, self._game, code)

    # The table.

    @property
    def rules(self) -> Rules:
        """The rules of the game, with every option filled in."""
        return self._context.rules

    @property
    def hands(self) -> list[list[Card]]:
        """Every seat's cards, the hidden ones too."""
        cards, seats = self._context.cards, self._whole.seats
        counts = [bytes(seats[seat].hand.counts) for seat in range(self._context.seats)]  # type: ignore[call-overload]
        return [[cards[at] for at, held in enumerate(each) for _ in range(held)] for each in counts]

    @property
    def backs(self) -> list[list[Card]]:
        """In Flip, the backs in every seat's hand, sorted. Elsewhere each list is empty."""
        context = self._context
        backs = (backs_of(context, self._whole, seat) for seat in range(context.seats))
        return [[context.cards[back] for back in own] for own in backs]

    @property
    def pile(self) -> list[Card]:
        """The draw pile, sorted, as each draw takes a card at random. Flip's goes from its top."""
        context, game = self._context, self._whole
        codes = as_array(game.pile)[: game.pile_size].tolist()
        if context.book.flips:
            return [context.cards[context.pairs[pair][game.side]] for pair in reversed(codes)]
        return [context.cards[code] for code in sorted(codes)]

    @property
    def winner(self) -> int | None:
        """The seat that went out first or was left. None until one has, and if it is unfinished."""
        return None if self._game.winner == NOBODY else self._game.winner

    # Going on.

    def step(self, choice: Choice | str) -> Self:
        """The position at the next decision after this choice, or at the end of the game.

        A wild with a colour, as in "blue wild", lays it and names that colour.
        """
        self._context.warn_once()
        self._check_not_over()
        code, named = choosing.read_choice(self._context, self._game, choice)
        after = self._after(code)
        if named is None or not after.decision:
            return after
        if after._game.decision != Decision.NAME_COLOUR:
            card = self._context.cards[code]
            raise InputError(f"seat {self.seat} names no colour straight after the {card}.")
        return after._after(named)

    def resample(self, seed: int, *, assume: Any = "champion") -> Self:
        """The same to the deciding seat, with all that it cannot see dealt anew, and new luck.

        Args:
            assume: the strategy that the other seats are taken to have played, or a list by seat.
                With False, all the deals that the rules allow are alike.
        """
        self._context.warn_once()
        seed = read_seed(seed)
        self._check_not_over()
        if self._stack:
            position = self._with_stack(next(self._stack[0].guesses(_stream(seed))), seed)
        else:
            position = self._undealt(read_as(Game, self._wiped), seed)
            position._hiddens = self._hiddens
        position._assume = assume
        return position

    def roll_out(
        self,
        strategy: Any = "heuristic",
        games: int = 1000,
        *,
        choices: Sequence[Choice | str] | None = None,
        resample: bool = True,
        seed: int | None = None,
        whole_match: bool = False,
        max_turns: int | None = None,
        assume: Any = None,
    ) -> Endings:
        """Plays the game to its end many times.

        Args:
            strategy: the one that plays every seat, or a list by seat.
            games: how many times; with `choices`, for each of them.
            choices: those to compare. Each is made here in turn, on the same cards and luck.
            resample: deal what the deciding seat cannot see anew for each game.
            seed: by default, the position's own.
            whole_match: play the rest of the match too, for `Endings.match_won`.
            max_turns: leave a game unfinished after so many further turns.
            assume: as for `resample`. By default it is `strategy`.
        """
        self._check_not_over()
        game, context = self._game, self._context
        context.warn_once()
        games = parse.argument("games", parse.whole, games, 1)
        openings = [game.legal]
        if choices is not None:
            openings = choosing.openings_for(context, game, choices)
        seed = self._seed if seed is None else read_seed(seed)
        strategies, whole_match = self._seated(strategy), _read_flag("whole_match", whole_match)
        if max_turns is not None:
            max_turns = parse.argument("max_turns", parse.whole, max_turns, 0)
        how = openings, seed, whole_match, max_turns
        if _read_flag("resample", resample):
            assumed = strategies if assume is None else self._assumed(assume)
            played = self._resampled(strategies, games, (), *how, assumed)
        else:
            played = self._play(self._whole, None, strategies, games, *how)
        return Endings._of(played, context.sides, by_choice=choices is not None)

    def __repr__(self) -> str:
        game, context = self._game, self._context
        on_top = [f"{context.cards[game.top]} on top"]
        if game.colour not in (context.colour_of[game.top], NO_COLOUR):
            on_top.append(f"colour {colour_name(game.colour, game.side == DARK)}")
        if game.owed:
            on_top.append(f"{game.owed} owed")
        if context.book.flips:
            on_top += [f"the pile's back is {back}" for back in self.view.pile_back]
        lines = [", ".join(on_top)]
        for seat, (hand, backs) in enumerate(zip(self.hands, self.backs, strict=True)):
            empty = "knocked out" if game.knocked_out >> seat & 1 else "no cards"
            lines.append(f"seat {seat}: {', '.join(map(repr, hand)) or empty}")
            if backs:
                lines.append(f"  backs: {', '.join(map(repr, backs))}")
        if self.decision:
            choices = choosing.listed(context, game)
            lines.append(f"seat {self.seat} decides {self.decision}: {choices}")
        else:
            lines.append("unfinished" if self.winner is None else f"seat {self.winner} has won")
        return "\n".join(lines)

    def __eq__(self, other: object) -> bool:
        """Whether all is the same: the rules, the cards, what the seats have seen, and the seed."""
        if not isinstance(other, Position):
            return NotImplemented
        return self._state == other._state and self._context.plays_as(other._context)

    def __hash__(self) -> int:
        return hash(self._state)

    def __reduce__(self) -> tuple[Any, ...]:
        game, is_wiped = self._game, self._is_wiped
        if self._assume is not False:  # it may be a class that cannot be pickled, so deal now
            game, is_wiped = self._whole, False
        parts = self._context, game, self._seed, is_wiped
        kept = {name: getattr(self, name) for name in ("_stack", "_backs", "_keeps_typed")}
        return self._of, parts, kept | {"_typed": self._typed_of_whole}

    def _as_told(self) -> Self:
        """A copy for advice: its new deals keep the typed cards, and it warns of no house rule."""
        if not self._typed and not self._context.cautions:
            return self
        told = copy.copy(self)
        told._keeps_typed = bool(self._typed)
        told._context = self._context.but_with(_has_warned=True)
        return told

    def _after(self, code: int) -> Self:
        context = self._context
        if (game := quickly_after(context, self._whole, code)) is None:
            stepper = Stepper(context, self._whole)
            stepper.choose(code)
            context, game = stepper.context(), stepper.result()
        after = self._of(context, game, _next_seed(self._seed, 0))
        after._typed, after._keeps_typed = self._typed_of_whole, self._keeps_typed
        if self._backs and after.seat == self.seat:
            old, new = (backs_seen(self._context, each._whole) for each in (self, after))
            after._backs = self._backs if old == new else None
        return after

    def _undealt(self, game: Game, seed: int) -> Self:
        position = self._of(self._context, game, seed, True)
        position._backs = self._backs
        if self._keeps_typed:
            position._typed, position._keeps_typed = self._typed, True
        return position

    def _seated(self, strategy: Any) -> list[BaseStrategy]:
        if not isinstance(strategy, list | tuple):
            return [choosing.seated(strategy)] * self._context.seats
        seats = parse.argument("strategy", for_each_seat, strategy, self._context.seats)
        return choosing.seated_all(seats)

    def _assumed(self, assume: Any) -> list[BaseStrategy]:
        return [] if assume is False else self._seated(assume)

    def _resampled(
        self,
        strategies: Sequence[BaseStrategy],
        games: int,
        first: Sequence[int],
        openings: Sequence[int],
        seed: int,
        whole_match: bool,
        max_turns: int | None = None,
        assumed: Sequence[BaseStrategy] | None = None,
    ) -> RolledOut:
        """Roll-outs on new deals. `first` are choices, with no luck in them, to make beforehand."""
        parts, assumed = [], strategies if assumed is None else assumed
        for position, numbers, own_seed in self._by_stack(games, seed):
            for code in first:
                position = position._after(code)
            start = position._wiped, position._hidden_for(assumed)
            played = position._play(
                *start, strategies, len(numbers), openings, own_seed, whole_match, max_turns
            )
            parts.append((numbers, played))
        return gathered(parts)

    def _by_stack(self, games: int, seed: int) -> list[tuple[Self, Sequence[int], int]]:
        """For each guess at the stack's cards: the position, the games that it has, and a seed."""
        if not self._stack:
            return [(self, range(games), seed)]
        numbers: dict[Guess, list[int]] = defaultdict(list)
        guesses = islice(self._stack[0].guesses(_stream(seed)), min(games, _MOST_GUESSES))
        for first, guess in enumerate(guesses):
            numbers[guess] += range(first, games, _MOST_GUESSES)
        return [
            (self._with_stack(guess, self._seed), own, _next_seed(seed, -index) if index else seed)
            for index, (guess, own) in enumerate(numbers.items())
        ]

    def _with_stack(self, guess: Guess, seed: int) -> Self:
        """With that guess at the stack, or with its own if the hands could not then be filled."""
        assert self._stack
        stack, own = self._stack
        game = with_other_guess(self._context, self._wiped, own, guess)
        position = self._undealt(game, seed)
        position._stack = stack, guess
        context, typed = self._context, position._kept
        try:
            clues = Clues(context, game, typed=typed)
            fits = game.pile_size >= 0 and arrange(context, game, context.hidden_seats(game), clues)
        except Contradiction:
            fits = False
        return position if fits else self._with_stack(own, seed)

    def _play(
        self,
        game: Game,
        hidden: Hidden | None,
        strategies: Sequence[BaseStrategy],
        games: int,
        openings: Sequence[int],
        seed: int,
        whole_match: bool,
        max_turns: int | None = None,
    ) -> RolledOut:
        if whole_match and (reason := self._context.why_no_match(game)):
            raise InputError(f"whole_match: {reason}")
        most = EPISODES // len(openings)
        parts = [range(first, min(first + most, games)) for first in range(0, games, most)]
        runs = [(len(each), _next_seed(seed, 2 + each.start)) for each in parts]
        last_turn = self.rules.max_turns
        if max_turns is not None:
            last_turn = min(last_turn, game.counters.turns + max_turns)
        start = Start(self._context, game, hidden, openings, whole_match, last_turn)
        played = play_from(start, strategies, runs)
        return gathered(list(zip(parts, played, strict=True)))

    def _check_not_over(self) -> None:
        if not self.decision:
            raise InputError("the game is over.")

    @cached_property
    def _state(self) -> tuple[Any, ...]:
        """What `==` compares. It leaves out the memory past the pile's end, which no game reads."""
        game = read_as(Game, self._whole)
        as_array(game.pile)[game.pile_size :] = 0
        return bytes(game), self._seed, self._stack and self._stack[1], self._backs

    @cached_property
    def _wiped(self) -> Game:
        if self._is_wiped:
            return self._game
        return wiped(self._context, self._game, self._backs, self._kept)

    @property
    def _typed_of_whole(self) -> Typed | None:
        """A new deal has other spare cards than those that the description's seed left."""
        if self._typed and self._typed.spare and self._is_wiped:
            return self._typed._replace(pile=None, spare=())
        return self._typed

    @cached_property
    def _kept(self) -> Typed | None:
        """The typed cards that new deals keep."""
        return self._typed.as_of(self._game) if self._typed and self._keeps_typed else None

    @property
    def _viewed(self) -> Game:
        """A view reads Flip's backs off whole cards."""
        return self._whole if self._context.book.flips else self._game

    @property
    def _hidden(self) -> Hidden:
        """The hidden cards, with no strategy assumed."""
        return self._hidden_for(())

    def _hidden_for(self, assumed: Sequence[BaseStrategy]) -> Hidden:
        key = tuple(assumed)
        if (hidden := self._hiddens.get(key)) is None:
            hidden = hidden_from(self._context, self._wiped, assumed, self._kept)
            keep_latest(self._hiddens, key, hidden, _ASSUMPTIONS_KEPT)
        return hidden

    @cached_property
    def _hiddens(self) -> dict[tuple[BaseStrategy, ...], Hidden]:
        """By who is assumed. A position shares it with those that are resampled from it."""
        return {}

    @cached_property
    def _whole(self) -> Game:
        """A wiped game is dealt only at need, as a search never looks at one deal alone."""
        hidden = self._hidden_for(self._assumed(self._assume))
        return dealt(self._context, self._game, hidden, self._seed)


def _described(
    context: Context, layout: Layout, moment: Moment, guess: Guess, totals: list[int], seed: int
) -> Game:
    game = lay_out(context, layout)
    for seat, total in enumerate(totals):
        game.totals[seat] = total
    context.reseed(game, seed)
    return deal_the_rest(context, pose(context, game, layout, moment, guess.last), layout, seed)


def read_seed(seed: Any) -> int:
    return parse.argument("seed", parse.whole, seed, 0, _MAX_SEED)


def _read_flag(name: str, given: Any) -> bool:
    return parse.argument(name, parse.flag, given) if isinstance(given, str) else bool(given)


def _next_seed(seed: int, index: int) -> int:
    return derive(derive(seed, 2), index) & _MAX_SEED


def _stream(seed: int) -> Stream:
    return Stream(derive(seed, 3))
