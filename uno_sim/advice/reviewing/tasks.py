"""What a worker does for a review: it judges one move of a record, or one game of a run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from uno_sim.advice.moves import Move
from uno_sim.advice.reviewing.costs import Verdict, moves_made, verdict_on
from uno_sim.advice.reviewing.luck import MODEL, wins_without_luck
from uno_sim.advice.reviewing.stored import StoredGame
from uno_sim.experiment.model import Variant
from uno_sim.position.choices import seated
from uno_sim.position.context import Context
from uno_sim.position.determinise import wiped
from uno_sim.position.position import Position, _next_seed
from uno_sim.rules.options import Rules, Traits
from uno_sim.runner.players import is_declared_compiled, seat_players, seat_rules
from uno_sim.workers.loading.installed import built_in_names


def judge_move(strategy: Any, turns: float, made: tuple[Position, Move, int]) -> Verdict:
    position, move, seed = made
    return verdict_on(position, move, strategy, turns, seed, closely=True)


class Judged(NamedTuple):
    verdicts: list[Verdict]
    wins: int  # of the player's seats
    seats: int
    luck: float  # in those wins


@dataclass(frozen=True)
class Table:
    """A variant as a review seats it. It holds no player of a user's, so none can be asked."""

    rules: Rules
    matches: bool
    names: tuple[str, ...]  # by player
    traits: list[Traits]  # by player
    built_ins: dict[int, Any]  # the rivals that can play their own seats, as `PlayerSpec`s
    player: int

    @classmethod
    def of(cls, variant: Variant, matches: bool, player: int) -> "Table":
        built_ins = {
            place: spec
            for place, spec in enumerate(variant.players)
            if place != player and spec.source.installed
            if spec.source.reference in built_in_names() and is_declared_compiled(spec)
        }
        traits = [spec.traits for spec in variant.players]
        return cls(variant.rules, matches, tuple(variant.names), traits, built_ins, player)

    def rivals(self) -> dict[int, Any]:
        players = seat_players(self.built_ins.values())
        return {place: each.strategy for place, each in zip(self.built_ins, players, strict=True)}

    def seats_in(self, game: StoredGame) -> list[int]:
        return [seat for seat, player in enumerate(game.players) if player == self.player]

    def context(self, players: list[int]) -> Context:
        traits, names = [self.traits[at] for at in players], [self.names[at] for at in players]
        return Context(seat_rules(self.rules), traits, self.matches, names)


def judge_game(table: Table, strategy: Any, turns: float, seed: int, game: StoredGame) -> Judged:
    """`turns` is about how many may be played out for one move."""
    seats, rivals, verdicts = table.seats_in(game), table.rivals(), []
    strategies = [rivals.get(player, strategy) for player in game.players]
    for seat in seats:
        wholes = _positions(table, seed, game, lambda asked, seat=seat: asked.seat == seat)
        own = [(_as_seen(whole), code) for whole, code in wholes]
        for at, move in moves_made(own):
            position = own[at][0]
            if position._game.legal.bit_count() > 1 or move.choices[1:]:
                verdicts.append(verdict_on(position, move, strategies, turns, position._seed))
    choices = [each for each in verdicts if each.is_choice]
    wins = sum(game.won[at] for at in seats)
    return Judged(choices, wins, len(seats), luck_in(table, seed, game))


def luck_in(table: Table, seed: int, game: StoredGame) -> float:
    """In the wins of the player's seats."""
    exact = {place: each for place, each in table.rivals().items() if not each._memories}
    models = [seated(exact.get(player, MODEL)) for player in game.players]
    ((start, _),) = _positions(table, seed, game, lambda asked: asked is game.decisions[0])
    if not can_take_luck_out(start._context):
        return 0.0
    choices = _positions(
        table, seed, game, lambda asked: not (asked.is_forced or game.players[asked.seat] in exact)
    )
    seats = table.seats_in(game)
    return sum(game.won[at] for at in seats) - wins_without_luck(start, choices, models, seats)


def can_take_luck_out(context: Context) -> bool:
    """A position does not know what a house rule remembers."""
    return not any(each.rule._memories for each in context.house_rules)


def _as_seen(whole: Position) -> Position:
    return Position._of(whole._context, wiped(whole._context, whole._game), whole._seed, True)


def _positions(
    table: Table, seed: int, game: StoredGame, is_wanted: Callable[..., bool]
) -> Iterator[tuple[Position, int]]:
    """With all their cards, and each with the choice that was made there."""
    context, seed = table.context(game.players), _next_seed(seed, game.number)
    for at, asked in enumerate(game.decisions):
        if is_wanted(asked):
            yield Position._of(context, asked.game, _next_seed(seed, at)), asked.code
