"""Has the engine play on from a position, in place of a deal, many times over.

All the deals of the hidden cards are written first. The engine then calls `_open` wherever it would
deal a game. That copies the position in, fills the hidden hands from the next deal, and leaves the
deciding seat just the choices of one *opening*. So each choice is tried on the same cards and luck.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from uno_sim.cards.deck import CODES
from uno_sim.engine.batch import Batch
from uno_sim.engine.decisions import ask
from uno_sim.engine.enums import Step
from uno_sim.engine.state import Discard, Game, TwoSided
from uno_sim.engine.steps.deal import take_seats
from uno_sim.jit.cache import PythonEntry
from uno_sim.jit.intrinsics import address_of, at, call, copy_bytes, select, size_of
from uno_sim.jit.structs import Array, Struct, array, bitset, flag, i64, point_to, pointer, u8
from uno_sim.players.api.base import BaseStrategy
from uno_sim.players.simulator.choosing import by_choice, is_left_to_us
from uno_sim.players.simulator.play import finish
from uno_sim.players.simulator.schedule import Games, Player, Schedule
from uno_sim.players.simulator.simulator import Callback, Simulator
from uno_sim.position import idle
from uno_sim.position.context import Context
from uno_sim.position.determinise import Hidden, deal_out, deals_of
from uno_sim.position.raw import compiled
from uno_sim.position.stepper import remind

EPISODES = 8192  # in one run
SECONDS_BEFORE_COMPILING = 1.0
_COUNTING = np.arange(EPISODES)
# After the pile come the seats, the history and what was shown, of which little is ever in use.
_BEFORE_THE_PILE = vars(Game)["pile"].offset
_BEFORE_THE_DISCARDS, _DISCARD_BYTES = vars(TwoSided)["discards"].offset, size_of(Discard)


class _Opening(Struct):
    choices: int = bitset  # those that the seat is left with


class _Script(Struct):
    """Each deal is played once for each opening, on the same luck."""

    game: int = i64  # an address
    hidden: int = i64  # an address, or 0 if the game has all its cards
    deals: Array[int] = pointer(u8)  # see `deals_of`
    whole_match: bool = flag
    honest: Array[bool] = pointer(flag)  # [deal]: how a challenge would be judged
    opening_count: int = i64
    openings: Array[_Opening] = array(_Opening, CODES)


def _open(batch_address: int, game_address: int) -> int:
    batch, game = at(Batch, batch_address), at(Game, game_address)
    script, episode = at(_Script, batch.opener_data), game.episode
    if game.number:  # the position's own game is over, and the match would go on
        return select(script.whole_match, Step.DEAL, Step.START_EPISODE)
    _copy_what_is_in_use(batch, game, at(Game, script.game))
    game.episode = episode
    take_seats(batch, game)
    deal = batch.block[episode]
    if script.hidden:
        hidden = at(Hidden, script.hidden)
        deal_out(batch, game, hidden, script.deals, deal * (hidden.places + 1))
    script.honest[deal] = game.honest
    opening = script.openings[episode - deal * script.opening_count]
    return ask(batch, game, game.decision, game.asked, opening.choices)


def _copy_what_is_in_use(batch: Batch, game: Game, start: Game) -> None:
    copy_bytes(game, start, _BEFORE_THE_PILE)
    copy_bytes(game.pile, start.pile, start.pile_size)
    for number in range(batch.book.seats):
        seat = start.seats[number]
        copy_bytes(game.seats[number], seat, size_of(seat))
        if not batch.keeps_shown:
            game.seats[number].hand.watchers = 0  # the game may have no room for what they saw
        elif seat.hand.watchers:
            shown = start.shown[seat.hand.dealt_to]
            copy_bytes(game.shown[seat.hand.dealt_to], shown, size_of(shown))
    if batch.keeps_history:
        copy_bytes(game.history, start.history, size_of(start.history))
    if batch.book.flips:
        flip = start.flip
        copy_bytes(game.flip, flip, _BEFORE_THE_DISCARDS + flip.discard_count * _DISCARD_BYTES)
        copy_bytes(game.flip.on_other_side, flip.on_other_side, size_of(flip.on_other_side))


class Start(NamedTuple):
    """What to play out."""

    context: Context
    game: Game
    hidden: Hidden | None  # without it, the game has all its cards
    openings: Sequence[int]  # sets of choices
    whole_match: bool
    last_turn: int


class RolledOut(NamedTuple):
    """How the position's own game ended, by deal and opening. None where it does not apply."""

    winner: NDArray[np.int32]  # [deal, opening]
    points: NDArray[np.int32]  # [deal, opening, seat]
    places: NDArray[np.int32] | None  # [deal, opening, seat]
    match_winner: NDArray[np.int32] | None  # [deal, opening]
    honest: NDArray[np.bool_]  # [deal]
    turns: NDArray[np.int32]  # [deal, opening]: those played from the position on
    in_game: int  # a bit for each seat that is in the game at the position


def gathered(parts: Sequence[tuple[Sequence[int], RolledOut]]) -> RolledOut:
    """All the deals of several runs, each at the place that its number gives it."""
    if len(parts) == 1:
        return parts[0][1]
    order = np.concatenate([numbers for numbers, _ in parts]).argsort()
    fields = zip(*(played for _, played in parts), strict=True)
    whole: Any = (np.concatenate(each)[order] if np.ndim(each[0]) else each[0] for each in fields)
    return RolledOut(*whole)


class _RollOuts:
    """A simulator that plays on from any position with this context and these strategies.

    Args:
        shown: whether it keeps track of the cards that seats have been shown.
        compiling: compile the users' code that leaves this choice to us.
    """

    def __init__(
        self, context: Context, strategies: Sequence[BaseStrategy], shown: bool, compiling: bool
    ) -> None:
        people = zip(strategies, context.traits, strict=True)
        players = [Player(type(strategy).__name__, strategy, traits) for strategy, traits in people]
        house_rules = context.house_rules
        seated: list[Any] = [*players, *house_rules]
        self.may_compile = not compiling and any(map(is_left_to_us, seated))
        self.seconds = 0.0
        if compiling:
            players, house_rules = list(map(by_choice, players)), list(map(by_choice, house_rules))
        self._honest = np.empty(EPISODES, bool)
        self._script = _Script(honest=point_to(self._honest))
        seating = np.tile(np.arange(context.seats, dtype=np.int16), (EPISODES, 1))
        self._blocks, rotations = np.zeros((2, EPISODES), np.int64)
        self._simulator = Simulator(
            replace(context.rules, house_rules=tuple(house_rules)),
            players,
            Schedule(0, self._blocks, rotations, seating, context.matches),
            opener=Callback(compiled(_open), self._script),
            keep=["shown"] * shown,
        )

    def play(self, start: Start, deals: int, seed: int) -> RolledOut:
        """At most EPISODES games, which are deals × openings."""
        context, game, hidden, openings, whole_match, last_turn = start
        self._simulator.batch.book.options.max_turns = last_turn
        context.name_everyone(self._simulator.batch)
        script, episodes, shape = self._script, deals * len(openings), (deals, len(openings))
        script.game, script.whole_match, script.hidden = address_of(game), whole_match, 0
        script.opening_count = len(openings)
        for place, choices in enumerate(openings):
            script.openings[place].choices = choices
        if hidden:
            cards = deals_of(context, hidden, deals, seed)
            script.hidden, script.deals = address_of(hidden), point_to(cards)
        self._blocks[:episodes] = _COUNTING[:deals].repeat(len(openings))
        self._simulator.restart(episodes, seed)
        games = _finish_remembering(self._simulator, context)
        own = games.episode.searchsorted(range(episodes)) if whole_match else _COUNTING[:episodes]
        places, by_seat = games.played_places, (*shape, -1)
        return RolledOut(
            games.winner.take(own).reshape(shape),
            games.points.T.take(own, axis=0).reshape(by_seat),
            None if places is None else places.T.take(own, axis=0).reshape(by_seat),
            games.episode_winner[:episodes].reshape(shape).copy() if whole_match else None,
            self._honest[:deals].copy(),
            games.figures["turns"].take(own).reshape(shape) - game.counters.turns,
            game.in_game,
        )


def _finish_remembering(simulator: Simulator, context: Context) -> Games:
    """Plays the games. Each that opens at the position gets its house rules' memories."""
    if not context.memories:
        return finish(simulator)
    holders, raised = simulator.rule_memories, []
    rules = list(zip(holders, context.house_rules, context.memories, strict=True))

    def open_and_remind(batch_address: int, game_address: int) -> int:
        try:
            game, slot = at(Game, game_address), simulator.slots.at(game_address)
            is_own_game = not game.number
            step = call(compiled(_open), batch_address, game_address)
            for holder, each, memory in rules if is_own_game else ():
                remind(holder, each.rule, memory, slot, game.serial)
        except BaseException as error:  # nothing may unwind through machine code
            raised.append(error)
        return Step.IDLE if raised else step

    opener = PythonEntry(open_and_remind)
    simulator.batch.opener = opener.address
    games = finish(simulator)
    simulator.batch.opener = compiled(_open)
    if raised:
        raise raised[0]
    return games


def play_from(
    start: Start, strategies: Sequence[BaseStrategy], runs: Iterable[tuple[int, int]]
) -> list[RolledOut]:
    """Plays runs of roll-outs. `runs` has the number of deals in each run, and its seed.

    Users' code is compiled once it has taken long as plain Python. The machine code is kept only
    if it repeats the last run exactly.
    """
    context, game = start.context, start.game
    shown = any(game.seats[seat].hand.watchers for seat in range(context.seats))
    key = context.key, shown, *strategies
    roll_outs = idle.take(key) or _RollOuts(context, strategies, shown, compiling=False)
    played = []
    for deals, seed in runs:
        before, job = time.process_time(), (start, deals, seed)
        played.append(roll_outs.play(*job))
        roll_outs.seconds += time.process_time() - before
        if roll_outs.may_compile and roll_outs.seconds > SECONDS_BEFORE_COMPILING:
            roll_outs.may_compile = False
            quick = _RollOuts(context, strategies, shown, compiling=True)
            pairs: Any = zip(quick.play(*job), played[-1], strict=True)
            if all(np.array_equal(*pair) for pair in pairs):
                roll_outs = quick
    idle.put_back(key, roll_outs)
    return played
