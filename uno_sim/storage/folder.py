"""The results folder of a run or a tournament: whether a run may go on from it, and how it does."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from os import PathLike
from pathlib import Path

from uno_sim.aggregate.tables import TABLE_NAMES, Tables
from uno_sim.errors import InputError
from uno_sim.experiment.figures import figures_of
from uno_sim.experiment.model import Experiment
from uno_sim.experiment.naming import safe_folder_name
from uno_sim.storage import manifest as manifests
from uno_sim.storage.atomic import DRAFT_SUFFIX
from uno_sim.storage.chunks import CHUNK_FILE, FolderStore
from uno_sim.storage.identity import differences, listed, still_disqualified, unverifiable
from uno_sim.storage.manifest import (
    Manifest,
    new_manifest,
    read_manifest,
    with_figures_of,
    write_manifest,
)
from uno_sim.storage.output import RESULTS, OutputFolder, remove, siblings
from uno_sim.storage.table_files import write_tables

_REPORT = "report.html"
_TABLES = tuple(f"{name}.csv" for name in TABLE_NAMES)

# Whether a folder's games come out the same again, without the entrants that were disqualified.
Repeats = Callable[[FolderStore, Mapping[str, str]], bool]


class ResultsFolder(OutputFolder):
    """`repeats` is asked only where the hashes cannot tell whether a strategy was edited.

    A run that ends a search shares the folder that the search holds, `within`. The search answers
    for that folder, so the results of any other run there are replaced.
    """

    earlier: Manifest | None = None  # of the run that this one goes on from

    def __init__(
        self,
        entered: Experiment,
        out: str | PathLike[str] | None,
        overwrite: bool,
        repeats: Repeats,
        within: OutputFolder | None = None,
    ) -> None:
        super().__init__(entered.name, out, overwrite)
        self._entered, self._wanted = entered, new_manifest(entered, {})
        self._repeats, self._within = repeats, within
        self._repeated: dict[Path, bool] = {}

    def obstacle(self, folder: Path) -> str:
        try:
            old = read_manifest(folder)
        except InputError:
            ours = _is_ours(folder)
            return "holds results that this version cannot read" if ours else "holds other files"
        found = differences(old, self._wanted, any_name=bool(self._out or self._within))
        found = found or self._edited_classes(folder, old)
        return f"holds another experiment ({listed(found)})" if found else ""

    def _edited_classes(self, folder: Path, old: Manifest) -> list[str]:
        if not (names := unverifiable(old, self._wanted)):
            return []
        if left_out := sorted(names & old["disqualified"].keys()):  # no stored game can tell
            return [f"{name} was disqualified, and may have been edited since" for name in left_out]
        if folder not in self._repeated:
            store = FolderStore(folder, old["key"])
            self._repeated[folder] = self._repeats(store, old["disqualified"])
        return [] if self._repeated[folder] else [f"{' or '.join(sorted(names))} plays differently"]

    def in_the_way(self, folder: Path) -> Iterable[Path]:
        return in_the_way_of_results(folder)

    def clear(self, folder: Path) -> None:
        clear_results(folder)

    @contextmanager
    def claimed(self) -> Iterator[Path]:
        with nullcontext(self._within.path) if self._within else super().claimed() as self.path:
            if self._within and self.obstacle(self.path):
                self.clear(self.path)
            found = (self.path / manifests.FILE).exists()
            self.earlier = read_manifest(self.path) if found else None
            yield self.path

    def disqualified(self) -> dict[str, str]:
        """The entrants that the earlier run left out and this one does too, with the reasons."""
        return still_disqualified(self.earlier, self._wanted) if self.earlier else {}

    def manifest(self, disqualified: Mapping[str, str]) -> Manifest:
        """For a run without these entrants. It keeps the key and figures of chunks that count."""
        manifest = new_manifest(self._entered, disqualified, self.path)
        if self.earlier and self.earlier["disqualified"].keys() == manifest["disqualified"].keys():
            manifest["key"] = self.earlier["key"]
            begun_with = figures_of(with_figures_of(self.earlier, self._entered))
            manifest["figures"] = [metric.key for metric in begun_with]
        return manifest

    def is_finished(self, manifest: Manifest, blocks: list[int]) -> bool:
        """Whether the earlier run ended with just these blocks of the same games."""
        earlier = self.earlier or {}
        return earlier.get("key") == manifest["key"] and earlier.get("blocks") == blocks

    def begin(self, manifest: Manifest) -> None:
        """Marks the folder as unfinished, and removes what follows from its chunks."""
        write_manifest(self.path, manifest)
        _remove_derived(self.path)

    def finish(self, tables: Tables) -> None:
        if self.earlier and self.earlier["experiment"] != tables.manifest["experiment"]:
            _remove_report(self.path)  # it shows the description, for one
        write_tables(self.path, tables)
        remove(self.path / f"{name}.csv" for name in TABLE_NAMES if name not in tables.frames())


def find_folder(manifest: Manifest, near: Path) -> Path:
    """The default folder that holds this experiment at any count, here or beside its file."""
    name = safe_folder_name(manifest["plan"]["name"])
    roots = dict.fromkeys([RESULTS, near / RESULTS, near.resolve().parent / RESULTS])
    others = []
    for folder in (each for root in roots for each in siblings(root / name)):
        with suppress(InputError):
            if not (found := differences(read_manifest(folder), manifest, any_count=True)):
                return folder
            others.append(f" {folder} holds another experiment ({listed(found)}).")
    hint = f"{others[0]} Give a folder's own path to open it." if others else " Run it first."
    raise InputError(f"No folder in {RESULTS} holds this experiment as it is now.{hint}")


def in_the_way_of_results(folder: Path) -> list[Path]:
    """Somebody's own files, which have the names of a run's."""
    names = [] if _is_ours(folder) else [manifests.FILE, _REPORT, *_TABLES]
    with suppress(InputError):  # a table's name may have come after the folder, and be in use
        if written := read_manifest(folder).get("tables"):
            names = [f"{name}.csv" for name in TABLE_NAMES if name not in written]
    return [folder / name for name in names if (folder / name).exists()]


def clear_results(folder: Path) -> None:
    """The manifest is marked unfinished first and goes last, in case this is cut short."""
    if not _is_ours(folder):
        return
    with suppress(InputError):
        write_manifest(folder, read_manifest(folder) | {"complete": False})
    _remove_derived(folder)
    inner = [folder / "games", folder / "chunks"]
    files = [path for each in inner for path in each.glob("*") if _is_chunk_or_draft(path.name)]
    remove([*files, folder / manifests.FILE], inner)


def _remove_derived(folder: Path) -> None:
    remove(folder / name for name in _TABLES)
    _remove_report(folder)


def _remove_report(folder: Path) -> None:
    plots = [path for path in folder.glob("plots/*") if _is_our_plot(path)]
    remove([folder / _REPORT, *plots], [folder / "plots"])


def _is_ours(folder: Path) -> bool:
    with suppress(InputError):
        return bool(read_manifest(folder))
    return any(CHUNK_FILE.fullmatch(path.name) for path in folder.glob("chunks/*"))


def _is_our_plot(path: Path) -> bool:
    if path.suffix not in (".png", ".svg") or not path.is_file():
        return False
    with path.open("rb") as file:
        return b"uno-sim" in file.read(4096)


def _is_chunk_or_draft(name: str) -> bool:
    return bool(CHUNK_FILE.fullmatch(name.removeprefix(".").removesuffix(DRAFT_SUFFIX)))
