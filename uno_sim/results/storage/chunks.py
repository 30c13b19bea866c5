"""Where played chunks are kept: in memory, or in a results folder.

A chunk's file of sums also has the choices of the seats that ran as plain Python: for each variant,
the players' places in its list and the words of `Choices`, little-endian and in Base64.
"""

import hashlib
import json
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from uno_sim.errors import RunError
from uno_sim.experiment import seating
from uno_sim.experiment.model import Experiment, Plan, code_of
from uno_sim.files import write_whole
from uno_sim.players.simulator.recorders.choices import Choices
from uno_sim.results.aggregate.sums import Chunk, ChunkResult
from uno_sim.results.storage import upgrade
from uno_sim.results.storage.manifest import read_manifest
from uno_sim.workers.loading.installed import built_in_names
from uno_sim.workers.loading.references import named_in

if TYPE_CHECKING:
    import pyarrow as pa

CHUNK_FILE = re.compile(r"(\d{3,9})-(\d{12,19})-(\d{12,19})\.(?:json|parquet)", re.ASCII)
CHUNK_FOLDERS = ("chunks", "games")
_ROW_GROUPS_REMEMBERED = 20_000  # each takes about 20 kB


class MemoryStore:
    """Keeps the engine's arrays, and makes rows of them only when they are asked for."""

    def __init__(self, experiment: Experiment) -> None:
        self._experiment = experiment
        self._played: dict[Chunk, ChunkResult] = {}
        self._is_kept = experiment.keep_games or not has_only_built_ins(experiment)

    def add(self, played: ChunkResult) -> None:
        """Of the sums it keeps enough to tell whether games come out the same again."""
        if self._is_kept:
            totals = [{"totals": each["totals"]} for each in played.sums["variants"]]
            self._played[played.chunk] = replace(played, sums={"variants": totals})

    def read(self, chunk: Chunk, *, check_rows: bool) -> ChunkResult:
        return self._played[chunk]

    def chunks(self) -> list[Chunk]:
        return sorted(self._played)

    def rows(self, chunk: Chunk, variant: int, columns: Sequence[str] | None) -> "pa.Table":
        from uno_sim.results.storage.game_rows import game_rows

        setting = self._experiment.settings[chunk.setting]
        games = self._played[chunk].games[variant]
        own = seating.schedule(self._experiment, setting, setting.variants[variant], chunk.blocks)
        rows = game_rows(self._experiment, chunk.setting, variant, own, games)
        return rows if columns is None else rows.select(columns)


class FolderStore:
    """A chunk is its rows in `games/`, then its sums in `chunks/`, which vouch for both.

    The sums' checksum covers the chunk's name and the experiment's `key`, so a file from another
    place or another experiment counts as damaged.
    """

    def __init__(self, folder: Path, key: str) -> None:
        self._folder, self._key = folder.absolute(), key
        self._footers: dict[tuple[Chunk, int, int], Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_footers": {}}

    def add(self, played: ChunkResult) -> None:
        if played.parquet:
            write_whole(self._rows_file(played.chunk), played.parquet)
        rows = zlib.crc32(played.parquet) if played.parquet else None
        content: dict[str, Any] = {"rows_crc32": rows, "timings": played.timings}
        content["tally"] = played.sums
        if played.choices:
            content["choices"] = choices_as_json(played.choices)
        record = {"sha256": self._checksum(played.chunk, content), "content": content}
        write_whole(self._sums_file(played.chunk), _compact(record))

    def chunks(self) -> list[Chunk]:
        return _named_in(self._folder / "chunks", "*.json")

    def sound_chunks(self, *, check_rows: bool) -> Iterator[ChunkResult]:
        """The chunks that are undamaged, in order and without overlap."""
        last = Chunk(-1, 0, 0)
        for chunk in self.chunks():
            clear = chunk.setting > last.setting or chunk.start >= last.stop
            if clear and (played := self.read(chunk, check_rows=check_rows)):
                last = chunk
                yield played

    def files_other_than(self, chunks: Collection[Chunk]) -> list[Path]:
        """The files that are named as chunks are, but for those of these chunks."""
        own = {file for chunk in chunks for file in self._files(chunk)}
        found = (path for name in CHUNK_FOLDERS for path in self._folder.glob(f"{name}/*"))
        return [path for path in found if CHUNK_FILE.fullmatch(path.name) and path not in own]

    def remove_sound_chunks(self) -> None:
        for played in list(self.sound_chunks(check_rows=True)):
            for file in self._files(played.chunk):
                file.unlink(missing_ok=True)

    def rows(self, chunk: Chunk, variant: int, columns: Sequence[str] | None) -> "pa.Table":
        import pyarrow as pa
        import pyarrow.parquet as pq

        path = self._rows_file(chunk)
        try:
            # A footer describes every variant, so it is not parsed again for each of them.
            version = chunk, (status := path.stat()).st_mtime_ns, status.st_size
            footer = self._footers.get(version)
            with pq.ParquetFile(path, metadata=footer, page_checksum_verification=True) as file:
                if len(self._footers) * file.num_row_groups < _ROW_GROUPS_REMEMBERED:
                    self._footers[version] = file.metadata
                return file.read_row_group(variant, columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise RunError(
                f"{path} is missing or damaged. Run the experiment again to play just those games."
            ) from error

    def read(self, chunk: Chunk, *, check_rows: bool) -> ChunkResult | None:
        """Its sums, timings and choices, or None if they are damaged."""
        try:
            record = json.loads(self._sums_file(chunk).read_bytes())
            content = record["content"]
            if record["sha256"] != self._checksum(chunk, content):
                return None
            rows = content["rows_crc32"] if check_rows else None
            if rows is not None and rows != zlib.crc32(self._rows_file(chunk).read_bytes()):
                return None
            choices = choices_from_json(content.get("choices", []))
            sums = content["tally"]
            if upgrade.are_by_position(sums):
                sums = upgrade.sums_by_name(self._plan, self._plan.settings[chunk.setting], sums)
            return ChunkResult(chunk, sums, content["timings"], choices=choices)
        except (OSError, ValueError, LookupError, TypeError, RecursionError):
            return None

    @cached_property
    def _plan(self) -> Plan:
        return Plan.from_json(read_manifest(self._folder))

    def _checksum(self, chunk: Chunk, content: Any) -> str:
        return hashlib.sha256(_compact([self._key, chunk, content])).hexdigest()

    def _files(self, chunk: Chunk) -> list[Path]:
        return [self._sums_file(chunk), self._rows_file(chunk)]

    def _sums_file(self, chunk: Chunk) -> Path:
        return self._folder / "chunks" / f"{_stem(chunk)}.json"

    def _rows_file(self, chunk: Chunk) -> Path:
        return self._folder / "games" / f"{_stem(chunk)}.parquet"


Store = MemoryStore | FolderStore


def _stem(chunk: Chunk) -> str:
    return f"{chunk.setting:03}-{chunk.start:012}-{chunk.stop:012}"


def _named_in(folder: Path, pattern: str) -> list[Chunk]:
    matches = (CHUNK_FILE.fullmatch(path.name) for path in folder.glob(pattern))
    return sorted(Chunk(*map(int, match.groups())) for match in matches if match)


def _compact(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def choices_as_json(by_variant: Sequence[Choices | None]) -> list[Any]:
    return [
        each and {"players": each.players, "words": b64encode(each.words.data).decode()}
        for each in by_variant
    ]


def choices_from_json(stored: list[Any]) -> list[Choices | None]:
    return [
        each and Choices(tuple(each["players"]), np.frombuffer(b64decode(each["words"]), "<u4"))
        for each in stored
    ]


def has_only_built_ins(experiment: Experiment) -> bool:
    """If so, the seed and the version of uno-sim settle every game."""
    specs = code_of(*experiment.settings)
    references = {each.reference for s in specs for each in (s.source, *named_in(s.params))}
    return references <= set(built_in_names())
