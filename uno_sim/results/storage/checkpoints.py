"""A folder whose work goes on from one checkpoint file, as that of a search or a training does.

A search follows from its seed and from what its rounds measured. So the checkpoint holds only those
measurements: to go on, the search starts again, and is told the stored ones in place of playing.
When it ends, the same folder becomes the results folder of its final run.
"""

import json
from abc import abstractmethod
from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment
from uno_sim.files import remove_files, write_files
from uno_sim.results.storage import manifest as manifests
from uno_sim.results.storage.folder import clear_results, in_the_way_of_results, set_results_aside
from uno_sim.results.storage.identity import differences, listed
from uno_sim.results.storage.manifest import Manifest, as_json, new_manifest
from uno_sim.results.storage.output import OutputFolder
from uno_sim.results.storage.upgrade import record_checkpoint, upgraded

CHECKPOINT = "search.checkpoint"


class CheckpointFolder(OutputFolder):
    """The checkpoint holds the work's progress, and a manifest that says which work it is."""

    checkpoint: ClassVar[str]  # the file's name
    afresh: ClassVar[str] = "Start again with another --out."  # where it cannot go on
    earlier: Manifest | None = None  # of the checkpoint that `progress` went on from

    def __init__(
        self, manifest: Manifest, out: str | PathLike[str] | None, overwrite: bool
    ) -> None:
        super().__init__(manifest["plan"]["name"], out, overwrite)
        self.manifest = manifest

    @abstractmethod
    def decode(self, content: bytes) -> tuple[Manifest, Any]:
        """A checkpoint's manifest and progress. It may raise anything if the file is damaged."""

    def is_begun(self, folder: Path) -> bool:
        return (folder / self.checkpoint).exists()

    def read(self, folder: Path) -> tuple[Manifest, Any]:
        """Raises `InputError`, with words that follow the folder's name."""
        content = (folder / self.checkpoint).read_bytes()
        try:
            manifest, progress = self.decode(content)
            if manifest["format"] <= manifests.FORMAT:
                return upgraded(manifest), progress
        except Exception:  # each decompressor has errors of its own
            pass
        raise InputError("holds a checkpoint that is damaged, or from a later version")

    def progress(self) -> Any:
        """What to go on from, or None, once the folder is claimed."""
        if not self.is_begun(self.path):
            return None
        try:
            manifest, progress = self.read(self.path)
        except InputError:  # only --overwrite gets this far, and the file is then set aside
            return None
        record_checkpoint(self.path / self.checkpoint)
        if self.overwrite:
            return None
        self.earlier = manifest
        return progress

    def obstacle(self, folder: Path) -> str:
        if not self.is_begun(folder):
            return "holds a run" if (folder / manifests.FILE).exists() else "holds other files"
        try:
            found = differences(self.read(folder)[0], self.manifest)
        except InputError as error:
            return str(error)
        return f"holds another {self.work} ({listed(found)})" if found else ""


class Rounds:
    """What each round of a search asked, and what it measured. Both are as JSON holds them."""

    def __init__(
        self,
        stored: Sequence[Any] = (),
        save: Callable[[list[Any]], None] = lambda _: None,
        before_adding: Callable[[], None] = lambda: None,
    ) -> None:
        self._goes_on, self._before_adding = bool(stored), before_adding
        self._stored, self._save, self._done = list(stored), save, 0

    def __len__(self) -> int:
        return len(self._stored)

    def next(self, question: Any, play: Callable[[], Any]) -> Any:
        """The next round's measurements: the stored ones if it asked the same, or else `play()`."""
        question, at = as_json(question), self._done
        if at == len(self._stored) or self._stored[at][0] != question:
            if self._goes_on:
                self._before_adding()
            self._stored[at:] = [[question, as_json(play())]]
            self._save(self._stored)
        self._done += 1
        return self._stored[at][1]


class SearchFolder(CheckpointFolder):
    """`described` is the experiment that is searched, with the search's settings in `resolved`.

    `files` are those that the command writes beside the final run.
    """

    work, saved, checkpoint = "search", "rounds", CHECKPOINT

    def __init__(
        self,
        described: Experiment,
        out: str | PathLike[str] | None,
        overwrite: bool,
        files: Sequence[str] = (),
    ) -> None:
        super().__init__(new_manifest(described, {}), out, overwrite)
        self._files = files

    def decode(self, content: bytes) -> tuple[Manifest, list[Any]]:
        stored = json.loads(content)
        return stored["manifest"], [[asked, found] for asked, found in stored["rounds"]]

    def in_the_way(self, folder: Path) -> list[Path]:
        own = () if self.is_begun(folder) else self._files
        present = (folder / name for name in own if (folder / name).exists())
        return [*in_the_way_of_results(folder), *present]

    def clear(self, folder: Path) -> None:
        clear_results(folder)
        remove_files(folder, [*self._files, CHECKPOINT])

    def rounds(self, before_adding: Callable[[], None] = lambda: None) -> Rounds:
        """Those played so far, once the folder is claimed. Each new one is saved as it ends.

        `before_adding` may refuse to let new rounds join stored ones.
        """
        if (stored := self.progress()) is None:
            self._save(stored := [])
        return Rounds(stored, self._save, before_adding)

    def _save(self, rounds: list[Any]) -> None:
        if (self.path / manifests.FILE).exists():  # a longer search may end elsewhere
            set_results_aside(self.path)
            remove_files(self.path, self._files)
        text = json.dumps({"manifest": self.manifest, "rounds": rounds})
        write_files(self.path, {CHECKPOINT: text.encode()}, durably=True)
