"""The results folder of a run or a tournament: whether a run may go on from it, and how it does."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

from uno_sim.errors import InputError
from uno_sim.experiment.figures import figures_of
from uno_sim.experiment.model import Experiment
from uno_sim.experiment.naming import safe_folder_name
from uno_sim.files import free_name, read_record, remove_empty, remove_files, write_whole
from uno_sim.log import say
from uno_sim.results.aggregate.sums import Chunk
from uno_sim.results.aggregate.tables import TABLE_NAMES, Tables
from uno_sim.results.storage import manifest as manifests
from uno_sim.results.storage.chunks import CHUNK_FILE, CHUNK_FOLDERS, FolderStore
from uno_sim.results.storage.identity import differences, listed, still_disqualified, unverifiable
from uno_sim.results.storage.manifest import (
    Manifest,
    new_manifest,
    read_manifest,
    with_figures_of,
    write_manifest,
)
from uno_sim.results.storage.output import RESULTS, OutputFolder, siblings
from uno_sim.results.storage.table_files import write_tables
from uno_sim.results.storage.upgrade import record_files

_REPORT = ("report.html", "plots/*", "replays/*")
_TABLES = tuple(f"{name}.csv" for name in TABLE_NAMES)

# Whether a folder's games come out the same again, without the entrants that were disqualified.
Repeats = Callable[[FolderStore, Mapping[str, str]], bool]


class ResultsFolder(OutputFolder):
    """`repeats` is asked only where the hashes cannot tell whether a strategy was edited.

    A run that ends a search shares the folder that the search holds, `within`. The search answers
    for that folder, so the games of any other run there are set aside.
    """

    earlier: Manifest | None = None  # of the run that this one goes on from
    _key: str | None = None  # of the chunks that the folder holds now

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
                set_results_aside(self.path)
            self.earlier = _with_record(self.path)
            if self.earlier:
                self._key = self.earlier["key"]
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
        if self._key not in (None, manifest["key"]):  # who is disqualified has changed
            is_earlier = self.earlier and self.earlier["key"] == self._key
            (set_results_aside if is_earlier else clear_results)(self.path)
        self._key = manifest["key"]
        write_manifest(self.path, manifest)
        remove_files(self.path, [*_TABLES, *_REPORT])

    def keep_only(self, store: FolderStore, chunks: Collection[Chunk]) -> None:
        """Sets aside the other files of games, which are damaged or no part of this run."""
        _set_games_aside(self.path, store.files_other_than(chunks))

    def finish(self, tables: Tables) -> None:
        if self.earlier and self.earlier["experiment"] != tables.manifest["experiment"]:
            remove_files(self.path, _REPORT)  # it shows the description, for one
        write_tables(self.path, tables)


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


def with_stored_count(experiment: Experiment, folder: Path) -> Experiment:
    """The experiment at the folder's count, if somebody has added games to it there."""
    try:
        old = read_manifest(folder)
    except InputError:
        return experiment
    if differences(old, new_manifest(experiment, {}), any_count=True, any_name=True):
        return experiment
    count = max(experiment.count, old["plan"]["count"])
    resolved = {**experiment.resolved, experiment.unit: count}
    return replace(experiment, count=count, resolved=resolved)


def in_the_way_of_results(folder: Path) -> list[Path]:
    """Somebody's own files, which have the names of a run's."""
    names = [] if _is_ours(folder) else [manifests.FILE, "report.html", *_TABLES]
    with suppress(InputError):
        if written := read_manifest(folder).get("tables"):
            names = [f"{name}.csv" for name in TABLE_NAMES if name not in written]
    recorded = read_record(folder)
    return [folder / name for name in names if name not in recorded and (folder / name).exists()]


def clear_results(folder: Path) -> None:
    """Removes a run. Its manifest is marked unfinished and goes last, in case this is cut short."""
    manifest = _with_record(folder)
    store = FolderStore(folder, manifest["key"] if manifest else "")
    if manifest:
        write_manifest(folder, manifest | {"complete": False})
    remove_files(folder, [*_TABLES, *_REPORT])
    store.remove_sound_chunks()
    _set_games_aside(folder, store.files_other_than(()))
    remove_files(folder, [manifests.FILE])
    remove_empty(*(folder / name for name in CHUNK_FOLDERS))


def set_results_aside(folder: Path) -> None:
    """Moves a run's games into a folder of their own, which `load` opens, and clears the rest."""
    if kept := _set_games_aside(folder, FolderStore(folder, "").files_other_than(())):
        with suppress(FileNotFoundError):
            write_whole(kept / manifests.FILE, (folder / manifests.FILE).read_bytes())
    clear_results(folder)


def _set_games_aside(folder: Path, files: list[Path]) -> Path | None:
    for draft in (path for name in CHUNK_FOLDERS for path in folder.glob(f"{name}/.*.draft")):
        draft.unlink()
    if not files:
        return None
    kept = free_name(folder / "kept")
    for file in files:
        (kept / file.parent.name).mkdir(parents=True, exist_ok=True)
        file.replace(kept / file.parent.name / file.name)
    say(f"{folder} held games that are damaged or no part of this run. They are kept in {kept}.")
    return kept


def _with_record(folder: Path) -> Manifest | None:
    """The manifest, if there is one, of a folder that is about to be written into."""
    with suppress(InputError):
        record_files(folder, manifest := read_manifest(folder))
        return manifest
    return None


def _is_ours(folder: Path) -> bool:
    with suppress(InputError):
        return bool(read_manifest(folder))
    return any(CHUNK_FILE.fullmatch(path.name) for path in folder.glob("chunks/*"))
