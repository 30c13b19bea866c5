"""The games that a report links: a typical one and the longest.

Nobody asked for them, so they must cost little and do no harm. They are played again only from
stored choices and by compiled built-ins. A game that would need a user's strategy, or much
searching, is left out, and the longest of the run's first games stands in for the longest of all.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import pandas as pd

from uno_sim.errors import RunError
from uno_sim.experiment.model import Experiment, PlayerSpec, house_rules_of
from uno_sim.experiment.resolved import entries_in
from uno_sim.results.aggregate.sums import Chunk, ChunkResult
from uno_sim.results.storage.chunks import Store
from uno_sim.results.storage.manifest import Manifest
from uno_sim.runner.chunking import missing_chunks, total_games
from uno_sim.runner.players import is_declared_compiled
from uno_sim.runner.replays.archive import Archive
from uno_sim.runner.replays.replay import Replay
from uno_sim.workers.loading.installed import built_in_names
from uno_sim.workers.loading.references import named_in

MOST_TURNS_SHOWN = 25_000  # a page of a few megabytes
# The turns that may be played to find a game, where a run kept no rows.
TURNS_TO_SEARCH, TURNS_UNDER_HOUSE_RULES = 3_000_000, 100_000


def example_pages(
    manifest: Manifest,
    store: Store,
    folder: Path | None,
    played: Experiment | None,
    lengths: pd.DataFrame,
) -> dict[str, str]:
    """By the paths in the report's `EXAMPLES`. `played` is the experiment, if that is at hand."""
    if not played and _takes_code_to_load(manifest):
        return {}

    def archive() -> _SparingArchive:
        return _SparingArchive(manifest, store, folder, played, lengths)

    typical = _page("typical", archive, _SparingArchive.typical_game)
    longest = _page("longest", archive, lambda each: each.longest_game(lengths))
    return typical | (longest or _page("long", archive, _SparingArchive.long_game))


def _page(
    name: str, opened: Callable[[], "_SparingArchive"], pick: Callable[["_SparingArchive"], int]
) -> dict[str, str]:
    with suppress(Exception):  # whatever keeps a game from being shown, the run has succeeded
        archive = opened()
        (selection,) = archive.selections([pick(archive)])
        return {f"replays/{name}.html": Replay(archive, archive.play_again(selection), None).html()}
    return {}


def _takes_code_to_load(manifest: Manifest) -> bool:
    """A house rule does, and a built-in that names a user's strategy as a parameter."""
    entries = list(entries_in(manifest["experiment"]))
    built_ins = [each for each in entries if each["strategy"] in built_in_names()]
    texts = [v for each in built_ins for v in each["params"].values() if isinstance(v, str | dict)]
    has_house_rules = any("slips" not in each for each in entries)
    return has_house_rules or any(str(each) not in built_in_names() for each in texts)


class _SparingArchive(Archive):
    """Raises RunError where another would ask a user's strategy, or play for long."""

    def __init__(
        self,
        manifest: Manifest,
        store: Store,
        folder: Path | None,
        played: Experiment | None,
        lengths: pd.DataFrame,
    ) -> None:
        super().__init__(manifest, store, folder, played)
        has_house_rules = any(house_rules_of(*self.experiment.settings))
        turns = TURNS_UNDER_HOUSE_RULES if has_house_rules else TURNS_TO_SEARCH
        mean_turns = (lengths["turns"] * lengths["games"]).sum() / lengths["games"].sum()
        self._games_left = turns / max(mean_turns, 1)

    def typical_game(self) -> int:
        """The one of the first games whose length is nearest to the median of theirs."""
        turns = self._first_games
        return int((turns - turns.median()).abs().idxmin())

    def long_game(self) -> int:
        return int(self._first_games.idxmax())

    def longest_game(self, lengths: pd.DataFrame) -> int:
        if lengths["turns"].max() > MOST_TURNS_SHOWN:
            raise RunError("The longest game would make too large a page.")
        return super().longest_game(lengths)

    @cached_property
    def _first_games(self) -> "pd.Series[int]":
        """Turns by game, in the first chunk of the baseline nearest to four seats."""
        sizes = [abs(each.seats - 4) for each in self.experiment.settings]
        chunks = self._chunks or missing_chunks(self.experiment)
        chunk = next(each for each in chunks if each.setting == sizes.index(min(sizes)))
        if (rows := self._stored_rows(chunk, 0, ["game", "turns"])) is None:
            rows = self._rows_played_again(chunk, 0, ["game", "turns"])
        turns = rows.set_index("game")["turns"]
        return turns[turns <= MOST_TURNS_SHOWN]

    def _played_again(self, chunk: Chunk) -> ChunkResult:
        if not (self._latest and self._latest.chunk == chunk and self._latest.games):
            self._games_left -= total_games(self.experiment, [chunk])
            if self._games_left < 0:
                raise RunError("It would take too long to find that game.")
        return super()._played_again(chunk)

    def _playing(self, asked: list[PlayerSpec], games: int) -> Experiment:
        """Every game played again comes through here. It tries and compiles nobody's code."""
        for each in asked:
            reference = each.source.reference
            is_ours = reference in built_in_names() or reference.lower().endswith(".npz")
            if not is_ours or not is_declared_compiled(each) or any(named_in(each.params)):
                raise RunError(f"{each.name} would have to be asked again.")
        return self.experiment
