"""The one place that knows how earlier releases stored things."""

from pathlib import Path
from typing import Any

from uno_sim.aggregate.tables import TABLE_NAMES
from uno_sim.files import checksum, read_record, write_record

# The plots that the releases drew, as globs without a suffix.
_PLOTS = (
    "ratings",
    "head-to-head",
    "head-to-head-[0-9]",
    "effect-*",
    "lengths",
    "mean-*",
    "players",
    "seats",
    "skill",
    "unfinished",
    "trade_off",
)


def record_files(folder: Path, manifest: dict[str, Any]) -> None:
    """Gives a results folder the record of its files, which the releases did not keep.

    Only tables of format 2 have checksums. Any other file may have been edited, so it is recorded
    with no checksum, and is set aside when it is out of date.
    """
    if "manifest.json" in (record := read_record(folder)):
        return
    plots = (path for name in _PLOTS for path in folder.glob(f"plots/{name}.[ps][nv]g"))
    drawn = [f"plots/{path.name}" for path in plots if b"uno-sim" in path.read_bytes()[:4096]]
    found: dict[str, list[str]] = {name: [] for name in ("report.html", *drawn)}
    for name in manifest.get("tables", TABLE_NAMES):
        found[f"{name}.csv"] = list(filter(None, [manifest.get("checksums", {}).get(name)]))
    found["manifest.json"] = [checksum((folder / "manifest.json").read_bytes())]
    write_record(folder, {k: v for k, v in found.items() if (folder / k).exists()} | record)
