"""One game, played again and told move by move."""

import os
import textwrap
import warnings
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from uno_sim import parse
from uno_sim.engine.enums import Event
from uno_sim.errors import InputError, StrategyError
from uno_sim.experiment.figures import is_on_in
from uno_sim.experiment.seating import GAMES_PER_MATCH
from uno_sim.rules.metrics import BY_KEY, COUNTED
from uno_sim.runner.replays import layout
from uno_sim.runner.replays.archive import Archive, Rerun
from uno_sim.runner.replays.debugger import play_in_debugger
from uno_sim.runner.replays.events import event_table, warning_about
from uno_sim.runner.replays.transcript import TranscriptWriter, Word
from uno_sim.runner.replays.viewer import Page

_LONGEST_MATCH_SHOWN = 50_000  # events. Of a longer one, a page has only the game asked for


class Replay:
    """A game move by move: print it, write its page, or end a notebook's cell with it.

    `game` is its number and `events` its rows of `Results.events`. `same` is True if it agrees with
    the run's row for it, and None if there is no such row. A game that disagrees is never shown.
    """

    def __init__(self, archive: Archive, rerun: Rerun, seat: int | None) -> None:
        self.game = int(rerun.selection.wanted[0])
        self.same = True if rerun.has_stored_rows else None
        self._experiment, self._rerun, self._seat = archive.experiment, rerun, seat
        self._row = rerun.rows.to_dict("records")[0]
        self._names, self._variant = rerun.selection.names_by_seat(), rerun.selection.variant

    @cached_property
    def events(self) -> pd.DataFrame:
        return event_table(self._experiment, [self._rerun])

    def text(self, *, colour: bool = False) -> str:
        """With `colour`, for a terminal."""
        return self._painted(layout.for_terminal if colour else layout.unpainted)

    def write_html(self, path: str | os.PathLike[str]) -> Path:
        """Writes the game, with the rest of its match, as a page to step through in a browser."""
        return self._page().write(path)

    def html(self) -> str:
        """The same page as text."""
        return self._page().html()

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return self._page()._repr_html_()

    def _page(self) -> Page:
        entries, deal = self._rerun.entries, 0
        is_match = self._experiment.matches and len(self._rerun.whole_log) <= _LONGEST_MATCH_SHOWN
        unit, number = "game", self.game
        if is_match:
            entries, unit = self._rerun.whole_log, "match"
            number, deal = divmod(self.game, GAMES_PER_MATCH)
        if self._seat is None:
            title = f"{unit.capitalize()} {number} of {self._where()}"
        else:  # with its number, anybody could deal it again
            title = f"A {unit} as {self._names[self._seat]} saw it from seat {self._seat}"
        return Page(
            self._variant.rules,
            self._names,
            entries,
            seat=self._seat,
            title=title,
            summary=self._match_result(),
            game=deal,
        )

    def _match_result(self) -> list[str]:
        if pd.isna(winner := self._row.get("match_winner")):
            return []
        return [f"{self._winning(winner)} the match to {self._variant.rules.target:,} points."]

    def _painted(self, paint: layout.Paint) -> str:
        def prose(*sentences: str) -> str:
            text = " ".join(filter(None, sentences))
            return paint(Word(textwrap.fill(text, layout.WIDTH, break_on_hyphens=False)))

        writer = TranscriptWriter(self._variant.rules, len(self._names), self._seat)
        moves = layout.in_columns(writer.tell(self._rerun.entries), self._names, paint)
        opening = prose(self._heading(), self._match_so_far())
        ending = prose(self._outcome(), self._verdict())
        return "\n".join([opening, "", *moves, "", ending])

    def _heading(self) -> str:
        view = "all hands shown" if self._seat is None else f"as seat {self._seat} saw it"
        return f"Game {self.game} of {self._where()}, {view}."

    def _where(self) -> str:
        labels = self._variant.labels.items()
        variant = ", ".join(f"{name} = {_spelt(label)}" for name, label in labels)
        return f"{self._experiment.name} ({variant})" if variant else self._experiment.name

    def _match_so_far(self) -> str:
        if not self._experiment.matches:
            return ""
        dealt = self._rerun.entries[self._rerun.entries["event"] == Event.RECEIVED]
        totals = dict(zip(dealt["seat"].tolist(), dealt["total"].tolist(), strict=True))
        match, number = divmod(self.game, GAMES_PER_MATCH)
        points = ", ".join(str(totals[seat]) for seat in sorted(totals))
        return f"It is deal {number + 1} of match {match}; the seats' totals so far are {points}."

    def _outcome(self) -> str:
        counts = ", ".join(
            BY_KEY[key].in_words(self._row[key])
            for key in COUNTED
            if key in self._row
            and all(is_on_in(self._experiment, self._variant, need) for need in BY_KEY[key].needs)
        )
        if pd.isna(winner := self._row["winner"]):
            return f"The game stops unfinished at max_turns: {counts}."
        return f"{self._winning(winner)}: {counts}."

    def _winning(self, winner: Any) -> str:
        sides = self._variant.rules.sides(len(self._names))
        winners = [seat for seat, side in enumerate(sides) if side == sides[int(winner)]]
        who = " and ".join(f"{seat} ({self._names[seat]})" for seat in winners)
        return f"Seats {who} win" if winners[1:] else f"Seat {who} wins"

    def _verdict(self) -> str:
        if self.same is None:
            return "The run has no row for this game to check that against."
        return "That agrees with the stored row."


def replay(archive: Archive, lengths: pd.DataFrame, game: Any, seat: Any, debug: bool) -> Replay:
    number = archive.longest_game(lengths) if _is_longest(game) else _number(game)
    (selection,) = archive.selections([number])
    seat = None if seat is None else _seat(seat, selection.names_by_seat())
    try:
        rerun = (
            play_in_debugger(archive, selection, seat) if debug else archive.play_again(selection)
        )
    except StrategyError as error:
        error.game = number - number % GAMES_PER_MATCH * archive.experiment.matches + error.number
        raise
    if rerun.changes:
        warnings.warn(warning_about(rerun.changes), stacklevel=3)
    return Replay(archive, rerun, seat)


def _seat(given: Any, names: list[str]) -> int:
    """By its number, or as the first that a player of this name holds."""
    with suppress(InputError):
        return parse.whole(given, 0, len(names) - 1)
    for spelling in (str, parse.word):
        if spelling(given) in (spelt := list(map(spelling, names))):
            return spelt.index(spelling(given))
    raise InputError(
        f"There is no seat {parse.shown(given)}: this game has 0 to {len(names) - 1}, and its"
        f" players are {', '.join(dict.fromkeys(names))}."
    )


def _is_longest(game: Any) -> bool:
    return isinstance(game, str) and parse.word(game) == "longest"


def _number(game: Any) -> int:
    try:
        return parse.whole(game, 0)
    except InputError:
        raise InputError(
            f"A game is a number from 0, or longest, not {parse.shown(game)}."
        ) from None


def _spelt(label: object) -> str:
    return str(label).lower() if isinstance(label, bool) else str(label)
