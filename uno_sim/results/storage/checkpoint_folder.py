"""A folder whose work goes on from one checkpoint file, as that of a search or a training does."""

from abc import abstractmethod
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from uno_sim.errors import InputError
from uno_sim.results.storage import manifest as manifests
from uno_sim.results.storage.identity import differences, listed
from uno_sim.results.storage.manifest import Manifest
from uno_sim.results.storage.output import OutputFolder
from uno_sim.results.storage.upgrade import record_checkpoint, upgraded


class CheckpointFolder(OutputFolder):
    """The checkpoint holds the work's progress, and a manifest that says which work it is."""

    checkpoint: ClassVar[str]  # the file's name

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
            progress = self.read(self.path)[1]
        except InputError:  # only --overwrite gets this far, and the file is then set aside
            return None
        record_checkpoint(self.path / self.checkpoint)
        return None if self.overwrite else progress

    def obstacle(self, folder: Path) -> str:
        if not self.is_begun(folder):
            return "holds a run" if (folder / manifests.FILE).exists() else "holds other files"
        try:
            found = differences(self.read(folder)[0], self.manifest)
        except InputError as error:
            return str(error)
        return f"holds another {self.work} ({listed(found)})" if found else ""
