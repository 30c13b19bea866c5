"""A moment in a game, to look at, step on from and play out."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.cards import ALL_CARDS, WILDS, Card
from uno_sim.editions import COLOUR_NAMES
from uno_sim.engine.enums import NO_DECISION, NOBODY, Decision
from uno_sim.engine.rng import derive
from uno_sim.engine.state import Game
from uno_sim.errors import InputError
from uno_sim.position import choices as choosing
from uno_sim.position.choices import Choice
from uno_sim.position.description import about, deal_the_rest, lay_out, read_layout
from uno_sim.position.determinise import Hidden, hidden_from, wiped
from uno_sim.position.posing import Moment, pose
from uno_sim.position.raw import as_array, read_as
from uno_sim.position.rollout import EPISODES, RolloutSimulator, Stepper, borrowed, dealt
from uno_sim.position.setting import Setting, for_each_seat, read_people, setting_seen
from uno_sim.rules import MAX_SEATS, MIN_SEATS, Rules, read_rules
from uno_sim.strategy_api.answers import METHODS
from uno_sim.strategy_api.strategy import Strategy
from uno_sim.strategy_api.view import View

_MAX_SEED = 2**63 - 1
_ANYONE = Strategy()


class Endings(NamedTuple):
    """How roll-outs ended. Where choices were compared, each array has a row for each."""

    winner: NDArray[np.int32]  # [game]: a seat, or -1 if the game was unfinished
    points: NDArray[np.int32]  # [game, seat]: left in each hand


class Position:
    """A game at a decision. It never changes: `step` and `resample` give a new one.

    Seat 0 decides, and the other seats follow in the order of play. Cards that are not placed are
    dealt at random by the seed.

    Args:
        hands: each seat's cards, as in "red 5, wild", or for the others just how many.
        top: the top card.
        colour: the colour named for a wild.
        rules: a preset's name, or rule keys.
        decision: the name of the strategy's method that is asked. By default it follows from
            `drawn`, `laid_by` or `owed`, and is otherwise "lay".
        owed: the cards in the draw or stack that nobody has taken yet.
        colour_before: the colour that a wild was laid on, by which a challenge is judged.
        drawn: the card of its hand that seat 0 has just drawn.
        laid_by: the seat that laid the top card, where seat 0 may jump in.
        discards: the cards under the top one.
        pile: the whole draw pile, in no order. Cards left over then join the discards.
        shown: by seat, the cards that seat 0 has seen in that hand.
        lacks: by seat, the colours that its draws have shown it to lack.
        totals: each seat's total, which makes the game part of a match.
        traits: those of every seat, or a list by seat.
    """

    def __init__(
        self,
        hands: Sequence[Any],
        top: Card | str,
        *,
        colour: int | str | None = None,
        rules: Rules | Mapping[str, Any] | str | None = None,
        decision: str | None = None,
        owed: int | None = None,
        colour_before: int | str | None = None,
        drawn: Card | str | None = None,
        laid_by: int | None = None,
        discards: Any = (),
        pile: Any = None,
        shown: Mapping[int, Any] | None = None,
        lacks: Mapping[int, Any] | None = None,
        totals: Sequence[int] | None = None,
        traits: Any = None,
        seed: int = 0,
    ) -> None:
        layout, read = read_layout(hands, top, discards, pile, shown, lacks), read_rules(rules)
        if not MIN_SEATS <= (seats := len(layout.hands)) <= MAX_SEATS:
            raise InputError(f"hands: a table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}.")
        with about("traits"):
            setting = Setting(read, read_people(traits, read, seats), matches=totals is not None)
        game = lay_out(setting.batch, layout)
        game.dealer, game.counters.turns = seats - 1, 1
        with about("totals"):
            for seat, total in enumerate(for_each_seat(0 if totals is None else totals, seats)):
                game.totals[seat] = parse.whole(total, 0, 10**9)
        pose(setting.batch, game, Moment(decision, colour, colour_before, owed, drawn, laid_by))
        self._start(setting, deal_the_rest(setting.batch, game, layout, _read_seed(seed)), seed)

    def _start(self, setting: Setting, game: Game, seed: int, is_wiped: bool = False) -> None:
        self._setting, self._game, self._is_wiped = setting, game, is_wiped
        self._seed = _read_seed(seed)
        setting.reseed(game, self._seed)

    @classmethod
    def _of(cls, setting: Setting, game: Game, seed: int, is_wiped: bool = False) -> Self:
        position = object.__new__(cls)
        position._start(setting, game, seed, is_wiped)
        return position

    @classmethod
    def from_view(cls, view: View, seed: int | None = None) -> Self:
        """A position that the view could be of, made from nothing that its seat cannot know.

        By default the seed comes from the seat's own stream, so a strategy stays repeatable.
        """
        seed = view.below(_MAX_SEED) if seed is None else seed
        return cls._of(setting_seen(view._book), wiped(view._book, view._game), seed, True)

    # The decision.

    @property
    def decision(self) -> str | None:
        """The name of the strategy's method that is asked; None once the game is over."""
        decision = self._game.decision
        return None if decision == NO_DECISION else METHODS[Decision(decision)]

    @property
    def seat(self) -> int | None:
        """The seat that decides, by its number at the table; None once the game is over."""
        return self._game.asked if self.decision else None

    @property
    def choices(self) -> list[Choice]:
        """The legal answers, as that method gives them. There may be only one."""
        return [choosing.choice_for(self._game, code) for code in choosing.legal_codes(self._game)]

    @property
    def view(self) -> View:
        """What the deciding seat knows; once the game is over, the seat that decided last."""
        return View(self._setting.book, read_as(Game, self._game))

    def choice_of(self, strategy: Any) -> Choice:
        """What a strategy does here, with a fresh memory. The seed settles its ties."""
        code = choosing.code_chosen(choosing.seated(strategy), self._setting.book, self._playing)
        return choosing.choice_for(self._game, code)

    # The table.

    @property
    def rules(self) -> Rules:
        return self._setting.rules

    @property
    def hands(self) -> list[list[Card]]:
        """Every seat's cards, the hidden ones too."""
        hands = [self._whole.seats[seat].hand for seat in range(self._setting.seats)]
        return [[card for card in ALL_CARDS for _ in range(hand.counts[card])] for hand in hands]

    @property
    def pile(self) -> list[Card]:
        """The draw pile, sorted: each draw takes one of its cards at random."""
        return sorted(map(Card, as_array(self._whole.pile)[: self._game.pile_size].tolist()))

    @property
    def winner(self) -> int | None:
        """None while the game goes on, and if it stopped unfinished."""
        return None if self._game.winner == NOBODY else self._game.winner

    # Going on.

    def step(self, choice: Choice | str) -> Self:
        """The position at the next decision after this choice, or at the end of the game."""
        code, setting = choosing.code_for(self._playing, choice), self._setting
        players = setting.players([_ANYONE] * setting.seats)
        with borrowed(Stepper, setting.rules, players, setting.matches) as stepper:
            game = stepper.step(self._whole, code, self._seed)
        return self._of(setting, game, _next_seed(self._seed, 0))

    def resample(self, seed: int) -> Self:
        """The same to the deciding seat, with all that it cannot see dealt anew, and new luck."""
        return self._of(self._setting, wiped(self._setting.book, self._playing), seed, True)

    def roll_out(
        self,
        strategy: Any = "heuristic",
        games: int = 1000,
        *,
        choices: Sequence[Choice | str] | None = None,
        resample: bool = True,
        seed: int | None = None,
    ) -> Endings:
        """Plays the game to its end many times.

        Args:
            strategy: the one that plays every seat, or a list by seat.
            games: how many times; with `choices`, for each of them.
            choices: those to compare. Each is made here in turn, on the same cards and luck.
            resample: deal what the deciding seat cannot see anew for each game.
            seed: by default, the position's own.
        """
        game, setting = self._playing, self._setting
        with about("games"):
            games = parse.whole(games, 1)
        openings = [game.legal] if choices is None else choosing.openings_for(game, choices)
        with about("strategy"):
            seats = for_each_seat(strategy, setting.seats)
        players = setting.players(choosing.seated_all(seats))
        start, hidden = (self._wiped, self._hidden) if resample else (self._whole, None)
        seed, most = self._seed if seed is None else _read_seed(seed), EPISODES // len(openings)
        winner = np.empty((games, len(openings)), np.int32)
        points = np.empty((games, len(openings), setting.seats), np.int32)
        with borrowed(RolloutSimulator, setting.rules, players, setting.matches) as stage:
            for first in range(0, games, most):
                deals = min(most, games - first)
                played = stage.play(start, hidden, openings, deals, _next_seed(seed, 2 + first))
                winner[first : first + deals] = played.winner.reshape(deals, -1)
                points[first : first + deals] = played.points.T.reshape(deals, len(openings), -1)
        if choices is None:
            return Endings(winner[:, 0], points[:, 0])
        return Endings(winner.T, points.swapaxes(0, 1))

    def __repr__(self) -> str:
        game = self._game
        named = f", colour {COLOUR_NAMES[game.colour]}" if Card(game.top) in WILDS else ""
        lines = [f"{Card(game.top)} on top{named}" + (f", {game.owed} owed" if game.owed else "")]
        for seat, hand in enumerate(self.hands):
            lines.append(f"seat {seat}: {', '.join(map(repr, hand)) or 'no cards'}")
        if self.decision:
            lines.append(f"seat {self.seat} decides {self.decision}: {choosing.listed(game)}")
        else:
            lines.append("unfinished" if self.winner is None else f"seat {self.winner} has won")
        return "\n".join(lines)

    @property
    def _playing(self) -> Game:
        if not self.decision:
            raise InputError("the game is over.")
        return self._game

    @cached_property
    def _wiped(self) -> Game:
        return self._game if self._is_wiped else wiped(self._setting.book, self._game)

    @cached_property
    def _hidden(self) -> Hidden:
        return hidden_from(View(self._setting.book, self._wiped))

    @cached_property
    def _whole(self) -> Game:
        """Dealt only when it is needed, as a search never looks at one deal alone."""
        if not self._is_wiped:
            return self._game
        return dealt(self._setting.batch, self._game, self._hidden, self._seed)


def _read_seed(seed: Any) -> int:
    with about("seed"):
        return parse.whole(seed, 0, _MAX_SEED)


def _next_seed(seed: int, index: int) -> int:
    return derive(derive(seed, 2), index) & _MAX_SEED
