"""The two layouts of a run's figures, and the main table, which takes one of them.

In both, a baseline shows its means and every other variant its change from them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from uno_sim.report.formatting import NO_VALUE, capitalised, decimals_for, number, plus_minus
from uno_sim.report.model import FEW_CHANGES, Interval, Measure, ReportData
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import VariantRow, grouped

INTERVALS = "± is a 95% interval"
NOT_ALL = "The page has the variants that are not here."
MOST_ROWS, MOST_BESIDE = 30, 4  # in the main table: rows, and settings side by side
ROOMY = 100  # columns of a terminal, in which two settings fit side by side

_Some = Sequence[VariantRow] | None  # by default, all


class _Head(NamedTuple):
    """Of a row or a column."""

    group: str  # the heading that it shares with its neighbours, if any
    name: str
    key: object  # tells it from another whose name was cut to the same


def main_table(data: ReportData, width: int) -> TextTable:
    """The leading figures, with every player's.

    A few changes go across the table, and many go down it. Of too many settings it shows the most
    usual, and of too many changes an even spread.
    """
    data = data.pooled
    measures = list(dict.fromkeys(own for each in data.leading for own in data.of_players(each)))
    if len(data.changes) > FEW_CHANGES or data.averaged:
        step = math.ceil(len(data.changes) / MOST_ROWS)
        kept = {each for change in [data.baselines, *data.changes[::-step]] for each in change}
        side_by_side = len(data.across) == 1 and len(data.settings) > 1
        count = MOST_BESIDE if side_by_side else MOST_ROWS // (len(data.changes) + 2)
        shown = [each for each in _usual_settings(data, count) if each in kept]
        table = by_variant(data, measures, shown, beside=side_by_side)
    elif len(data.settings) > 1 and not data.changes:
        table = by_variant(data, measures, shown := _usual_settings(data, MOST_ROWS))
    else:
        paired = len(data.across) > 1 and len(data.values(data.across[-1])) == 2
        beside = data.across[-1:] if paired and width >= ROOMY else []
        shown = _usual_settings(data, MOST_ROWS // len(measures) - 1, beside)
        table = by_figure(data, measures, shown, beside)
    if table.spans:
        tight = [[row[0], *(cell.replace(" ±", "±") for cell in row[1:])] for row in table.rows]
        table = replace(table, rows=tight)
    if len(shown) < len(data.variants):
        return replace(table, note=f"{table.note} {NOT_ALL}")
    return table


def _usual_settings(data: ReportData, count: int, beside: Sequence[str] = ()) -> list[VariantRow]:
    """The variants of so many settings, and of any other that has a player whom those lack."""
    lines = grouped(data.variants, [name for name in data.across if name not in beside])
    kept: set[VariantRow] = set()
    seated: set[str] = set()
    for at, line in enumerate(sorted(lines, key=lambda each: data.unusualness(each[0]))):
        names = {row["player"] for each in line for row in data.rows("players", each)}
        if at < max(count, 1) or names.intersection(data.roster) - seated:
            kept.update(line)
            seated |= names
    return [each for each in data.variants if each in kept]


def by_variant(
    data: ReportData, measures: Sequence[Measure], variants: _Some = None, *, beside: bool = False
) -> TextTable:
    """A row for each variant and a column for each figure.

    The settings follow each other under their names, or with `beside` go side by side.
    """
    cells = {}
    for measure in measures:
        cell = _cells(data, measure)
        for each in variants or data.variants:
            setting, change = data.setting_name(each), data.brief_name(each)
            row, column = _Head(setting, change, each), _Head("", measure.heading, measure)
            if beside:
                row = _Head("", change, each.number)
                column = _Head(measure.heading, setting, (measure, *each.across.values()))
            elif not data.changes:
                row = _Head("", setting or "mean", each)
            cells[row, column] = cell(each)
    return _table(data, cells)


def by_figure(
    data: ReportData,
    measures: Sequence[Measure],
    variants: _Some = None,
    beside: Sequence[str] = (),
) -> TextTable:
    """A row for each figure in each setting, and a column for each change.

    The values of the `across` factors in `beside` go side by side.
    """
    down = [key for key in data.across if key not in beside and data.values(key)[1:]]
    cells = {}
    for measure in measures:
        cell = _cells(data, measure, bare=bool(down))
        heading = measure.heading if measure.player else capitalised(measure.heading)
        for each in variants or data.variants:
            line, side = ({key: each.across[key] for key in keys} for keys in (down, beside))
            row = _Head("", measure.heading, measure)
            if down:
                row = _Head(heading, data.named(line), (measure, *line.values()))
            if (text := cell(each)) != NO_VALUE:
                cells[row, _Head(data.named(side), _column_name(data, each), each.number)] = text
    return _table(data, cells)


def _table(data: ReportData, cells: dict[tuple[_Head, _Head], str]) -> TextTable:
    """Rows and columns come in the order in which they first appear."""
    lines, columns = (list(dict.fromkeys(each)) for each in zip(*cells, strict=True))
    rows = []
    for group, own in groupby(lines, lambda line: line.group):
        rows += [[group]] if group else []
        for line in own:
            name = f"  {line.name}" if group else line.name
            rows.append([name, *(cells.get((line, column), NO_VALUE) for column in columns)])
    spans = [(group, len(list(own))) for group, own in groupby(columns, lambda each: each.group)]
    header = [data.brief_heading, *(each.name for each in columns)]
    return TextTable(header, rows, 1, [("", 1), *spans] if spans[0][0] else [], _note(data, rows))


def _column_name(data: ReportData, variant: VariantRow) -> str:
    if len(data.vary) == 2 and len(data.changes) == 3 and len(variant.changed) != 1:
        added = all(data.label(*pair).startswith("no ") for pair in data.variants[0].vary.items())
        return "both" if variant.changed else "neither" if added else "baseline"
    return data.brief_name(variant) if data.changes else "mean"


def interval(found: Interval, decimals: int, scale: int = 1, *, signed: bool = False) -> str:
    value = number(scale * found.value, decimals, signed=signed)
    return value + plus_minus(scale * found.margin, decimals)


def _cells(
    data: ReportData, measure: Measure, *, bare: bool = False
) -> Callable[[VariantRow], str]:
    """What stands for a figure in each variant. With `bare`, a baseline has no interval."""
    changes = [effect.change for effect in data.effects(measure)]
    levels = [level for each in data.baselines if (level := data.level(each, measure))]
    decimals = decimals_for(measure.scale * each.margin for each in changes or levels)
    # A main effect starts from an average over the grid, which no row shows.
    in_per_cent = data.averaged and not measure.rate and measure.unit != "place"

    def cell(variant: VariantRow) -> str:
        if effect := data.effect(variant, measure):
            text = interval(effect.change, decimals, measure.scale, signed=True)
            if in_per_cent and effect.baseline:
                size = effect.size
                text = f"{number(size.value, signed=True)}%{plus_minus(size.margin, 1)}"
            return f"{text}?" if effect.doubtful else text
        if not (level := data.level(variant, measure)):
            return NO_VALUE
        return interval(Interval(level.value) if bare else level, decimals, measure.scale)

    return cell


def _note(data: ReportData, rows: Sequence[Sequence[str]]) -> str:
    notes = [f"{INTERVALS}."]
    if any(cell.endswith("?") for row in rows for cell in row[1:]):
        notes = [f"{INTERVALS}, and ? could be chance."]
    if data.changes:
        baseline = data.named(data.variants[0].vary)
        how = ", each averaged over the other factors" if data.averaged else ""
        notes.insert(0, f"Changes are from the baseline ({baseline}){how}.")
    if len({bool(each.summary["jump_ins_mean"]) for each in data.variants}) > 1:
        notes.append("A jump-in is not a turn.")
    if data.roster and any(map(data.changes_fair_share, data.variants)):
        notes.append("Partners double a fair share of the wins.")
    if data.roster and (data.tables.players["seats_held"] > 1).any():
        notes.append("A player's wins are for each seat that it holds.")
    return " ".join(notes)
