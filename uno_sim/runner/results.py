"""What `run`, `simulate` and `load` return."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from uno_sim import parse
from uno_sim.experiment.model import Experiment
from uno_sim.experiment.variants import VariantIndex
from uno_sim.results.aggregate.effects import contrast
from uno_sim.results.aggregate.measure import PerRow, measure, rows_by_variant
from uno_sim.results.aggregate.tables import TABLE_NAMES, Tables
from uno_sim.results.storage.chunks import Store
from uno_sim.results.storage.reload import reload

if TYPE_CHECKING:
    from uno_sim.results.storage.game_reader import GameReader
    from uno_sim.runner.replays.archive import Archive
    from uno_sim.runner.replays.replay import Replay


class Results(Tables):
    """A run's tables as DataFrames, its games, and ways to ask more of them.

    The tables are `summary`, `players`, `seats`, `effects`, `lengths` and `skill`; with several
    `vary` factors `main_effects`; with that key `precision`; and for a tournament `ratings`,
    `head_to_head`, `cycles`, `lead`, `timings` and `disqualified`. `folder` is where they are
    stored, or None. A `variant` is given by its labels, as in `{"seats": 4}`.
    """

    def __init__(
        self, tables: Tables, store: Store, folder: Path | None, played: Experiment | None = None
    ) -> None:
        super().__init__(tables.manifest, {n: partial(getattr, tables, n) for n in TABLE_NAMES})
        self.folder = folder
        self._store, self._played = store, played

    @property
    def complete(self) -> bool:
        """False for a folder whose run has not finished: its tables cover the games so far."""
        return bool(self.manifest["complete"])

    @cached_property
    def games(self) -> pd.DataFrame:
        """One row for each game. For a large run, see `read_games` and `iter_games`."""
        return self.read_games()

    def read_games(
        self, *, columns: Sequence[str] | None = None, variant: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Reads only these columns, of only the variants that have these labels."""
        return self._reader.whole(columns, variant)

    def iter_games(
        self, *, columns: Sequence[str] | None = None, variant: Mapping[str, Any] | None = None
    ) -> Iterator[pd.DataFrame]:
        """As `read_games`, in small pieces. Each holds whole blocks of one variant."""
        return self._reader.frames(columns, variant)

    def contrast(self, variant: Mapping[str, Any], baseline: Mapping[str, Any]) -> pd.DataFrame:
        """Every figure of one variant minus another's, paired by block as in `effects`.

        Each is given by labels that fit only it. The result has the columns of `effects` from
        `kind` on. Raises InputError if the two differ in their number of seats.
        """
        reader = self._reader
        return contrast(self.plan, reader.frames_of, variant, baseline, reader.minutes_scale)

    def measure(
        self, figure: PerRow, by: PerRow | None = None, *, rows: pd.DataFrame | None = None
    ) -> pd.DataFrame:
        """The mean of a figure of your own in each variant, and its change from the baseline.

        `figure` is a column of `games`, or a function from some of its rows to a number for each.
        A row whose number is missing is left out. `by` is a column or a function too, and splits
        the rows into a group for each of its values. `rows` takes the place of `games`: any
        DataFrame with a column `game`, such as `seat_facts` or `events` return.

        The result has a row for each variant and group, with its `mean`, `low` and `high`, and
        these comparisons, each with an interval and a p-value: `difference`, from the same group
        in the baseline; `group_difference`, from the first group in the same variant; and
        `interaction`, this group's `difference` less the first group's.

        Raises InputError for an unknown column, or a function that gives anything else.
        """
        if rows is None:
            read = partial(self._game_pieces, [figure] if by is None else [figure, by])
            return measure(self.plan, read, figure, by)
        return measure(self.plan, rows_by_variant(self.plan, rows), figure, by, "rows")

    @parse.arguments
    def replay(
        self, game: int | str, *, seat: int | str | None = None, debug: bool = False
    ) -> "Replay":
        """One game move by move: the one with this number, or the `"longest"`.

        With `seat`, a number or a player's name, it shows only what that seat saw. With `debug`,
        your strategies and house rules run as plain Python, and `pdb` opens where one fails.
        """
        from uno_sim.runner.replays.replay import replay

        return replay(self._archive, self.lengths, game, seat, debug)

    def events(self, games: int | Iterable[int] | pd.DataFrame) -> pd.DataFrame:
        """One row for each thing that happened in these games: numbers, or rows of `games`."""
        from uno_sim.runner.replays.events import events_of

        return events_of(self._archive, games)

    def seat_facts(
        self, games: int | Iterable[int] | pd.DataFrame, *, turn: int | None = None
    ) -> pd.DataFrame:
        """One row for each seat of these games, to give to `measure` as its `rows`.

        A row has the `player`, whether it was the `dealer`, whether it `won`, and its `points`.
        `dealt` counts the cards that it was dealt, `dealt_RANK` those of a rank, and
        `dealt_in_COLOUR` those of a colour.

        With `turn`, `hand_size` is its cards after that many turns, and `behind` how many more
        that is than the smallest hand. Both are missing if the game was over by then, or the seat
        had left it.

        Raises InputError for a game that the run does not have.
        """
        from uno_sim.runner.replays.seat_facts import seat_facts_of

        if turn is not None:
            turn = parse.argument("turn", parse.whole, turn, 0)
        return seat_facts_of(self._archive, games, turn)

    def __repr__(self) -> str:
        from uno_sim.report.console import describe

        return describe(self)

    def _repr_html_(self) -> str:
        from uno_sim.report.html import cell_html

        return cell_html(self)

    @cached_property
    def experiment(self) -> Experiment:
        """For a loaded folder it reads the strategies again, which runs their code."""
        return self._played or reload(self.manifest, self.folder)

    def _example_pages(self) -> dict[str, str]:
        from uno_sim.runner.replays.examples import example_pages

        return example_pages(self.manifest, self._store, self.folder, self._played, self.lengths)

    @cached_property
    def _archive(self) -> "Archive":
        from uno_sim.runner.replays.archive import Archive

        return Archive(self.manifest, self._store, self.folder, self._played)

    @cached_property
    def _reader(self) -> "GameReader":
        from uno_sim.results.storage.game_reader import GameReader

        return GameReader(self.manifest, self.plan, self._store)

    def _game_pieces(
        self, wanted: list[PerRow], variant: VariantIndex
    ) -> Iterator[tuple[pd.DataFrame, Any]]:
        """With only the columns that are wanted, if they are given by name."""
        are_columns = all(isinstance(each, str) and self._reader.has(each) for each in wanted)
        frames = self._reader.frames_of(
            variant, [*map(str, wanted), "block"] if are_columns else None
        )
        return ((rows, rows["block"].to_numpy()) for rows in frames)
