"""A whole run: from an experiment to its tables, in memory or in a results folder."""

import errno
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from uno_sim.errors import RunError, StrategyError
from uno_sim.experiment.model import Experiment
from uno_sim.running.folder import remove_derived
from uno_sim.running.manifest import Manifest, new_manifest, write_manifest
from uno_sim.running.players import disqualify
from uno_sim.running.progress import announce, say
from uno_sim.running.rehearsal import rehearse
from uno_sim.running.runner import Totals, Until, play_missing
from uno_sim.running.saving import tables_of, write_tables
from uno_sim.running.store import FolderStore, MemoryStore, Store
from uno_sim.running.tables import Tables
from uno_sim.running.workers import Workers


@dataclass
class Run:
    entered: Experiment
    workers: Workers
    quiet: bool = False
    until: Until | None = None  # asked after each chunk of a lone setting: is that enough?
    folder: Path | None = None
    earlier: Manifest | None = None  # of the same experiment, in that folder

    def conduct(self) -> tuple[Tables, Store, Experiment]:
        """The tables, the games, and the experiment without those who were disqualified."""
        reasons = dict(self.earlier["disqualified"]) if self.earlier else {}
        while True:
            try:
                return self._attempt(reasons)
            except StrategyError as error:
                self.workers.restart()
                if self.entered.on_error != "disqualify" or not self._is_playing(error, reasons):
                    raise self._with_advice(error) from error.__cause__
                reasons[error.player] = str(error)
                if not self.quiet:
                    say(f"Disqualified {error.player}. Starting again without it.")

    def _attempt(self, reasons: dict[str, str]) -> tuple[Tables, Store, Experiment]:
        manifest = new_manifest(self.entered, reasons)
        totals = Totals(disqualify(self.entered, reasons))
        store = self._reopen(self.folder, manifest, totals) if self.folder else None
        store = store or MemoryStore(totals.experiment)
        if not self._is_enough(totals):
            if self.entered.on_error == "disqualify":  # any other run has rehearsed already
                rehearse(totals.experiment)
            play_missing(totals, store, self.workers, quiet=self.quiet, until=self.until)
        tables = tables_of(totals, manifest | {"complete": True})
        if self.folder:
            write_tables(self.folder, tables)
        return tables, store, totals.experiment

    def _reopen(self, folder: Path, manifest: Manifest, totals: Totals) -> Store:
        """Takes up the sound chunks of an earlier run, and drops all else that it left."""
        store = FolderStore(folder, manifest["key"])
        for played in store.sound_chunks(check_rows=True):
            if self.until and (played.chunk.start != totals.blocks()[0] or self._is_enough(totals)):
                break
            totals.add(played)
        if not self._is_unchanged(manifest, totals):
            write_manifest(folder, manifest)
            remove_derived(folder)
        store.keep_only(totals.chunks)
        if not self.quiet and not self.until:
            announce(totals.experiment, folder, totals.sittings)
        return store

    def _is_unchanged(self, manifest: Manifest, totals: Totals) -> bool:
        """Whether the earlier run finished, and left nothing to do."""
        earlier = self.earlier or {}
        same = all(earlier.get(key) == manifest[key] for key in ("key", "plan"))
        return same and not self.until and earlier.get("blocks") == totals.blocks()

    def _is_enough(self, totals: Totals) -> bool:
        return bool(self.until and totals.tallies and self.until(totals.tallies[0]))

    def _is_playing(self, error: StrategyError, reasons: dict[str, str]) -> bool:
        variants = (v for setting in self.entered.settings for v in setting.variants)
        entered = any(player.name == error.player for v in variants for player in v.players)
        return entered and error.player not in reasons

    def _with_advice(self, error: StrategyError) -> StrategyError:
        if error.game is None:
            return error
        how = "play this again into a folder, with --out DIR or `uno_sim.run`."
        if self.folder:
            how = f"uno-sim replay {_as_typed(self.folder)} {error.game} --debug"
        error.args = (f"{error}\n\nTo replay that game in a debugger: {how}",)
        return error


@contextmanager
def explaining_stops(folder: Path, overwrite: bool) -> Iterator[None]:
    """Adds to an interruption, or to a failure of the disk, how to go on."""
    command = "the same command without --overwrite" if overwrite else "the same command"
    go_on = f"{command} goes on from the games saved in {folder}."
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"Nothing is lost: {go_on}") from None
    except OSError as error:
        remedy = "Make room" if error.errno in (errno.ENOSPC, errno.EFBIG) else "Mend that"
        reason = error.strerror or error
        raise RunError(f"Cannot write to {folder}: {reason}. {remedy}, and {go_on}") from error


def _as_typed(path: Path) -> str:
    return subprocess.list2cmdline([path]) if os.name == "nt" else shlex.quote(str(path))
