"""Tables into a results folder, and out of it again. Reading runs no code and unpickles nothing."""

import csv
from pathlib import Path

import pandas as pd

from uno_sim.errors import InputError
from uno_sim.running.disk import write_whole
from uno_sim.running.manifest import Manifest, outline, write_manifest
from uno_sim.running.runner import Totals
from uno_sim.running.sheets import column_kinds, from_csv, to_csv
from uno_sim.running.store import FolderStore
from uno_sim.running.tables import TABLE_NAMES, Tables
from uno_sim.running.tabulating import build_tables


def tables_of(totals: Totals, manifest: Manifest) -> Tables:
    experiment = totals.experiment
    tallies = [totals.tallies.get(index, {}) for index in range(len(experiment.settings))]
    tables = build_tables(experiment, tallies, manifest | {"blocks": totals.blocks()})
    if experiment.tournament:
        timed = sorted((name, *spent) for name, spent in totals.timings.items() if spent[0])
        rows = [(name, count, 1e6 * seconds / count) for name, count, seconds in timed]
        tables.timings = pd.DataFrame(rows, columns=["player", "decisions", "microseconds"])
    return tables


def write_tables(folder: Path, tables: Tables) -> None:
    """The manifest comes last, so a folder that says it is complete has all its tables."""
    frames = tables.frames()
    for name, table in frames.items():
        write_whole(folder / f"{name}.csv", to_csv(table))
    tables.manifest["tables"] = {name: column_kinds(table) for name, table in frames.items()}
    write_manifest(folder, tables.manifest)


def read_tables(folder: Path, manifest: Manifest) -> Tables:
    """A finished folder's CSV files; for an unfinished one, the tables of the chunks so far."""
    try:
        return (_finished if manifest["complete"] else _so_far)(folder, manifest)
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{folder / 'manifest.json'} is damaged: {error!r}.") from error


def _finished(folder: Path, manifest: Manifest) -> Tables:
    variants = [variant for each in outline(manifest).settings for variant in each.variants]
    labels = {name: [each.labels[name] for each in variants] for name in variants[0].labels}
    tables = Tables(manifest)
    for name in (name for name in TABLE_NAMES if name in manifest["tables"]):
        path = folder / f"{name}.csv"
        try:
            setattr(tables, name, from_csv(path.read_bytes(), manifest["tables"][name], labels))
        except (OSError, ValueError, TypeError, csv.Error) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"Cannot read {path}: {reason}. Running the experiment again writes it anew,"
                " and plays no game twice."
            ) from error
    return tables


def _so_far(folder: Path, manifest: Manifest) -> Tables:
    totals = Totals(outline(manifest))
    for played in FolderStore(folder, manifest["key"]).sound_chunks(check_rows=False):
        totals.add(played)
    return tables_of(totals, manifest)
