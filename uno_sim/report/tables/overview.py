"""Picks the table that shows most of an experiment in the room that there is."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from uno_sim.report.formatting import shorten
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.tables.layouts import (
    WIDTH,
    by_change,
    by_figure,
    by_measure,
    by_player,
    by_variant,
    differing,
)
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import Variant, grouped

LEAST_LINES = 20  # a table may take these, however much else there is to say
_MOST_VARIANTS = 200  # no layout fits more on a screen
_LEAST_CHANGES = 3  # shown in each setting, if need be of fewer settings
_SPARE_LINES = 3  # better a few lines over than variants left out


def overview(data: ReportData, lines: int, width: int = WIDTH) -> list[TextTable]:
    """The leading figures of every variant. If there is no room: of each factor, or of a part."""
    if len(data.variants) == 1:
        players = [by_player(data, data.variants[0])] if data.players else []
        own = [each for each in _columns(data) if each.player is None]
        means = (
            [replace(_narrowed(data, width, partial(by_variant, data), own), note="")]
            if own
            else []
        )
        return [*means, *players]
    if data.pooled.averaged and len(data.variants) + _SPARE_LINES > lines:
        data = data.pooled  # which the sentences speak of
    lines = max(lines, LEAST_LINES)
    for shown, variants, part in _slices(data):
        if len(variants) > _MOST_VARIANTS:
            continue
        tables = [table for table in _layouts(shown, variants, width) if table.width() <= width]
        for room in (lines, lines + _SPARE_LINES):
            for table in tables:
                if _height(table := replace(table, note=table.note + part)) <= room:
                    return [table]
    return [_selection(data.pooled, lines - 3, width)]


def _leading(data: ReportData) -> list[Measure]:
    return [measure for each in data.leading for measure in data.of_players(each)]


def _columns(data: ReportData) -> list[Measure]:
    """The leading figures and, unless the file chose those, the other measures of length."""
    leading = _leading(data)
    if data.experiment.get("headline"):
        return leading
    at = max(at for at, each in enumerate(leading) if each.player is None) + 1
    return [*leading[:at], *(each for each in data.lengths if each not in leading), *leading[at:]]


def _essential(data: ReportData, measures: Sequence[Measure], own: int = 3) -> list[Measure]:
    """The first few of the table's own figures, and those of the player who matters most."""
    first = [each for each in measures if each.player is None][:own]
    player = data.players[0].player if data.players else ""
    return [each for each in measures if each in first or each.player == player]


def _noting_players(data: ReportData, table: TextTable, shown: Sequence[Measure]) -> TextTable:
    """A player who is left out for want of room must not seem to have been forgotten."""
    missing = any(each.player and each not in shown for each in _leading(data))
    return replace(table, note=table.note + " Not every player's figures fit here." * missing)


def _height(table: TextTable) -> int:
    return len(table.lines()) + math.ceil(len(table.note) / WIDTH)


def _slices(data: ReportData) -> Iterator[tuple[ReportData, list[Variant], str]]:
    """All the variants, then ever fewer, with words for which they are.

    A large grid is pooled. Then one `across` factor after another is held at its first value, and
    then changes are dropped.
    """
    yield data, data.variants, ""
    held: dict[str, object] = {}
    parts: list[str] = []
    if data.pooled is not data:
        data, parts = data.pooled, ["one change at a time"] * (not data.pooled.averaged)
        yield data, data.variants, _shown(parts) if parts else ""
    variants = data.variants
    factors = differing(variants, data.across)
    for factor in sorted(factors, key=lambda name: (name == "seats", len(data.values(name))))[:-1]:
        held[factor] = data.values(factor)[0]
        variants = grouped(variants, [factor])[0]
        yield data, variants, _shown([data.named(held), *parts])
    parts = [data.named(held)] * bool(held) + parts
    if any(len(each.changed) > 1 for each in variants):
        variants = [each for each in variants if len(each.changed) <= 1]
        yield data, variants, _shown(parts := [*parts, "one change at a time"])
    sweeps = [name for name in data.vary if data.is_sweep(name)]
    for step in (2, 5, 10, 20, 50) if sweeps else ():
        kept = {name: [*data.values(name)[::step], data.values(name)[-1]] for name in sweeps}
        some = [each for each in variants if all(each.vary[name] in kept[name] for name in sweeps)]
        yield data, some, _shown([*parts, f"one value in {step}"])


def _shown(parts: list[str]) -> str:
    return f" This shows {', '.join(parts)}; the tables have the rest."


def _layouts(data: ReportData, variants: Sequence[Variant], width: int) -> Iterator[TextTable]:
    """The easiest to read first."""
    columns = _columns(data)
    rows = partial(by_variant, data, variants=variants)
    yield rows(columns)
    if (data.changes or len(data.settings) == 1) and variants == data.variants:
        yield by_figure(data, columns)
    yield _narrowed(data, width, rows, columns)
    factors = differing(variants, data.across)
    if not (data.changes and factors):
        return
    narrowest = min(reversed(factors), key=lambda name: len(data.values(name)))
    for measures in (_leading(data), _essential(data, _leading(data))):
        for beside in [[], [narrowest]][: len(factors)]:
            table = _noting_players(data, by_measure(data, measures, variants, beside), measures)
            if len({len(row) for row in table.rows}) == 2:  # a run cut short may lack some settings
                yield from (table, table.tightened())
    changes = partial(by_change, data, variants=variants)
    yield _narrowed(data, width, changes, columns)
    # Every change in one figure of length says more than a few changes in three.
    yield _narrowed(data, width, changes, columns, own=1)


def _narrowed(
    data: ReportData,
    width: int,
    layout: Callable[[list[Measure]], TextTable],
    columns: Sequence[Measure],
    own: int = 3,
) -> TextTable:
    """Drops the table's lesser figures, then further players, then cuts names, until it fits."""
    measures, essential = list(columns), _essential(data, columns, own)
    spare = sorted((m for m in measures if m not in essential), key=lambda m: m.player is None)
    while (table := layout(measures)).width() > width:
        if not spare:
            table = _cut(table.tightened(), width)
            break
        measures.remove(spare.pop())
    return _noting_players(data, table, measures)


def _cut(table: TextTable, width: int) -> TextTable:
    def cut(row: list[str], most: int) -> list[str]:
        names = row[: table.names]
        return [*(shorten(name, most if row[1:] else width) for name in names), *row[table.names :]]

    for most in range(60, 11, -4):
        narrower = replace(
            table, header=cut(table.header, most), rows=[cut(row, most) for row in table.rows]
        )
        if narrower.width() <= width:
            break
    return narrower


def _selection(data: ReportData, most_rows: int, width: int) -> TextTable:
    """The changes that do most. They are the same in each setting, or a gap would read as nil."""
    strength = dict.fromkeys(data.variants, 0.0)
    for effects in map(data.effects, _essential(data, _leading(data))):
        largest = max((abs(each.change.value) for each in effects if each.clear), default=math.inf)
        for each in effects:
            strength[each.variant] += each.clear * abs(each.change.value) / largest
    ranked = sorted(data.changes, key=lambda change: -sum(strength[each] for each in change))
    fixed = 1 + (bool(data.changes) and len(data.settings) > 1)  # a baseline, and its heading
    settings = data.settings[: most_rows // (fixed + min(len(ranked), _LEAST_CHANGES))]
    changes = ranked[: most_rows // len(settings) - fixed]
    kept = {each for change in [data.baselines, *changes] for each in change}
    chosen = [each for setting in settings for each in setting if each in kept]
    table = _narrowed(data, width, partial(by_variant, data, variants=chosen), _columns(data))
    which = "that do most" if any(strength.values()) else "that come first"
    parts = [f"the {len(changes)} changes {which}"] * (len(changes) < len(ranked))
    parts += [f"the first {len(settings)} settings"] * (len(settings) < len(data.settings))
    return replace(table, note=table.note + _shown(parts) * bool(parts))
