"""One lone game or one match, with a person in a seat.

The engine plays on until the person has a choice. What happened meanwhile is then told, with a
pause at each turn of theirs that had only one move.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from uno_sim import parse
from uno_sim.advice.advice import hint
from uno_sim.advice.interactive import console, questions
from uno_sim.advice.interactive.answers import Answer, read_answers
from uno_sim.advice.interactive.console import Leave
from uno_sim.advice.interactive.saving import save
from uno_sim.advice.interactive.watching import Watcher
from uno_sim.advice.judge import JUDGE
from uno_sim.advice.listening import KNOWLEDGE
from uno_sim.advice.moves import PARTS_OF_A_MOVE
from uno_sim.advice.records.record import Seating, numbered
from uno_sim.advice.records.write import Draft, Scribe
from uno_sim.engine.enums import NO_DECISION, NOBODY
from uno_sim.engine.state import Game
from uno_sim.errors import InputError, StrategyError
from uno_sim.players.api.gathering import as_sets
from uno_sim.players.simulator.diagnostics import explain
from uno_sim.players.simulator.schedule import Player, Schedule
from uno_sim.players.simulator.simulator import Fault, Simulator
from uno_sim.position.choices import seated
from uno_sim.position.context import Context
from uno_sim.position.determinise import wiped
from uno_sim.position.position import Position
from uno_sim.report.formatting import capitalised, listing, plain
from uno_sim.rules.options import Rules
from uno_sim.runner.replays.layout import in_columns
from uno_sim.runner.replays.transcript import TranscriptWriter

YOU, ADVISOR = "you", "heuristic"
_INTERVALS = "  95% interval"  # the column of a hint that is least missed
_THE_SLOT = np.zeros(1, np.int64)
_COMMANDS = (
    "Enter  makes your only move",
    f"hint   ranks your moves by their chance of winning, if {JUDGE} plays every seat from here",
    f"       or the strategy that you name, as in: hint {ADVISOR}",
    f"auto   lets {ADVISOR} finish this game for you",
    "quit   leaves the table",
)


class Episode:
    """`players` are by seat, and the person is the one with no strategy.

    Each game is saved in `folder`, as a record that has `written_rules` under `rules`.
    """

    def __init__(
        self,
        rules: Rules,
        players: Sequence[Player],
        matches: bool,
        seed: int,
        block: int,
        folder: Path,
        written_rules: Any,
    ) -> None:
        self._names = [each.name for each in players]
        self._seat = seat = [each.strategy for each in players].index(None)
        known_as = [each.stands_for or each.name for each in players]
        self._context = Context(rules, [each.traits for each in players], matches, known_as)
        names = list(self._names)
        if rules.house_rules:  # one may look for the player whose seat the person has taken
            names[seat] = plain(players[seat].stands_for)
        scribe = Scribe(Seating(self._context, numbered(names), seat), written_rules)
        self._writer = TranscriptWriter(rules, len(players), seat)
        self._watcher, self._folder = Watcher(seat, scribe), folder
        self._record: Draft | None = None  # of what has been told, until it is saved
        seating = np.arange(len(players), dtype=np.int16)[None]
        self._simulator = Simulator(
            rules,
            # The last has no seat until the person hands theirs over.
            [*players, replace(players[seat], name=ADVISOR, strategy=seated(ADVISOR))],
            Schedule(seed, np.array([block]), np.zeros(1, np.int64), seating, matches),
            recorder=self._watcher,
            keep=KNOWLEDGE,
        )
        self._game = self._simulator.slots.games[0]
        self._number = -1  # of the game being told
        self._turn: int | None = None  # of the last line told
        self._on_auto = False
        self._typed_ahead: list[Answer] = []

    def play(self) -> None:
        try:
            while self._play_until_asked():
                choice = self._ask(self._game)
                if choice is None:
                    self._hand_over()
                else:
                    self._simulator.slots.answer(_THE_SLOT, as_sets([1 << choice]))
            console.say_sentences("", *self._outcome())
        finally:
            self._save()

    def _save(self) -> None:
        record, self._record = self._record, None
        if record:
            save(self._folder, record)

    def _play_until_asked(self) -> bool:
        """False once it is all over."""
        failure = None
        try:
            self._simulator.advance()
        except Fault as fault:
            failure = self._watcher.raised or explain(self._simulator, fault)
        for entries, game, record in () if self._watcher.raised else self._watcher.take():
            # Until the next game of a match has been dealt, the record is still the last one's.
            if record and record.keys.get("game", 1) == self._number + 1:
                self._record = record
            lines = self._writer.tell(entries)
            if lines:
                rows = in_columns(lines, self._names, console.paint, after=self._turn)
                console.say(*rows)
                self._turn = lines[-1].turn
            if game and game.decision == NO_DECISION:
                self._begin(game)
            elif game:
                self._ask(game)
        if failure:
            raise failure
        return bool(self._simulator.pending())

    def _begin(self, game: Game) -> None:
        if game.number != self._number:  # a game keeps its number if it is dealt again
            self._save()
            self._number, self._turn, self._on_auto = game.number, None, False
            self._typed_ahead = []
            target = self._context.rules.target
            heading = f"Game {game.number + 1} of a match to {target:,} points."
            console.say("")
            if game.number:
                console.say_sentences(self._totals(game), "")
            if self._context.matches:
                console.say_sentences(heading)

    def _ask(self, game: Game) -> int | None:
        """The person's choice; None if the advisor is to play for them."""
        if self._on_auto:
            return None
        if (choice := self._choice_typed_ahead(game)) is not None:
            return choice
        # All that is shown comes from this, which has none of the hidden cards.
        seen = wiped(self._context, game)
        position = Position._of(self._context, seen, game.counters.turns, is_wiped=True)
        console.say("")
        for words in questions.table_seen(position, self._names):
            console.say_words(words)
        while True:
            console.say_words(questions.question(position, self._names))
            typed = console.read()
            command = parse.word(typed)
            verb, _, judge = typed.partition(" ")
            if command in ("quit", "q", "exit"):
                raise Leave
            if command == "auto":
                self._on_auto = True
                return None
            if parse.word(verb) in ("hint", "h"):
                _show_hint(position, judge.strip() or JUDGE)
            elif command in ("help", "?"):
                console.say_sentences(*questions.how_to_answer(self._context.rules, game.side))
                console.say(*_COMMANDS)
            else:
                try:
                    first, *self._typed_ahead = read_answers(position, typed, self._names)
                except InputError as error:
                    console.say_sentences(plain(error))
                else:
                    return first.choice

    def _choice_typed_ahead(self, game: Game) -> int | None:
        """What was typed with the card lasts only for the decisions that come with it."""
        if game.decision not in PARTS_OF_A_MOVE:
            self._typed_ahead = []
        for answer in self._typed_ahead:
            if answer.decision == game.decision and game.legal >> answer.choice & 1:
                self._typed_ahead.remove(answer)
                return answer.choice
        return None

    def _hand_over(self) -> None:
        """For the rest of this game, as each deal seats the schedule's players again."""
        advisor, game, simulator = len(self._names), self._game, self._simulator
        game.players[self._seat] = advisor
        simulator.slots.waiting_for[0] = simulator.batch.people[advisor].queue_for[game.decision]

    def _totals(self, game: Game) -> str:
        totals = (f"{self._who(seat)} {game.totals[seat]:,}" for seat in range(len(self._names)))
        return f"Totals: {', '.join(totals)}."

    def _outcome(self) -> list[str]:
        context, winner = self._context, int(self._simulator.episode_winner[0])
        totals = [self._totals(self._game)] if context.matches else []
        what = "match" if context.matches else "game"
        if winner == NOBODY:
            return [*totals, f"The {what} stops unfinished."]
        seats = [seat for seat, side in enumerate(context.sides) if side == context.sides[winner]]
        who = listing(map(self._who, sorted(seats, key=lambda seat: seat != self._seat)))
        verb = "win" if len(seats) > 1 or self._seat in seats else "wins"
        return [*totals, f"{capitalised(who)} {verb} the {what}."]

    def _who(self, seat: int) -> str:
        return YOU if seat == self._seat else questions.seat_called(seat, self._names)


def _show_hint(position: Position, judge: str) -> None:
    try:
        console.say("", *_fitted(hint(position, judge), console.width()), "")
    except (InputError, StrategyError) as error:
        console.say_sentences(*map(plain, str(error).splitlines()))


def _fitted(lines: Sequence[str], width: int) -> Iterator[str]:
    """A table that is too wide loses its intervals, as folded rows could not be read."""
    start = -1
    for line in lines:
        if not line or _INTERVALS in line:
            start = line.find(_INTERVALS) if len(line) > width else -1
        yield line if start < 0 else line[:start] + line[start + len(_INTERVALS) :]
