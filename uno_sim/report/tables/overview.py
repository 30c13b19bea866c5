"""Picks the table that shows most of an experiment in the room that there is."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from uno_sim.report.formatting import shorten
from uno_sim.report.measures import Measure
from uno_sim.report.model import ReportData, Variant, grouped
from uno_sim.report.tables.layouts import (
    WIDTH,
    by_change,
    by_measure,
    by_player,
    by_variant,
    differing,
)
from uno_sim.report.tables.table import TextTable

LEAST_LINES = 20  # a table may take these, however much else there is to say
_MOST_VARIANTS = 200  # no layout fits more on a screen
_SPARE_LINES = 3  # better a few lines over than variants left out


def overview(data: ReportData, lines: int, width: int = WIDTH) -> list[TextTable]:
    """The main figures: of every variant, or of some whole settings, or of those that move most."""
    if len(data.variants) == 1:
        players = [by_player(data, data.variants[0])] if data.players else []
        return [replace(by_variant(data, data.lengths), note=""), *players]
    lines = max(lines, LEAST_LINES)
    for variants, part in _slices(data):
        if len(variants) > _MOST_VARIANTS:
            continue
        grids = [grid for grid in _layouts(data, variants, width) if grid.width() <= width]
        for room in (lines, lines + _SPARE_LINES):
            for grid in grids:
                if _height(grid := replace(grid, note=grid.note + part)) <= room:
                    return [grid]
    return [_selection(data, lines - 3, width)]


def _height(grid: TextTable) -> int:
    return len(grid.lines()) + math.ceil(len(grid.note) / WIDTH)


def _slices(data: ReportData) -> Iterator[tuple[list[Variant], str]]:
    """All the variants, then ever fewer, with words for which they are.

    One `across` factor after another is held at its first value, and then changes are dropped.
    """
    variants, held, parts = data.variants, {}, []
    yield variants, ""
    factors = differing(variants, data.across)
    for factor in sorted(factors, key=lambda name: (name == "seats", len(data.values(name))))[:-1]:
        held[factor] = data.values(factor)[0]
        variants, parts = grouped(variants, [factor])[0], [data.named(held)]
        yield variants, _shown(parts)
    if len(data.vary) > 1:
        variants = [each for each in variants if len(each.changed) <= 1]
        yield variants, _shown(parts := [*parts, "one change at a time"])
    sweeps = [name for name in data.vary if all(type(v) in (int, float) for v in data.values(name))]
    for step in (2, 5, 10, 20, 50) if sweeps else ():
        kept = {name: [*data.values(name)[::step], data.values(name)[-1]] for name in sweeps}
        some = [each for each in variants if all(each.vary[name] in kept[name] for name in sweeps)]
        yield some, _shown([*parts, f"one value in {step}"])


def _shown(parts: list[str]) -> str:
    return f" This shows {', '.join(parts)}; the tables have the rest."


def _layouts(data: ReportData, variants: Sequence[Variant], width: int) -> Iterator[TextTable]:
    """The easiest to read first."""
    yield _narrowed(data, width, partial(by_variant, data, variants=variants))
    factors = differing(variants, data.across)
    if not (data.changes and factors):
        return
    measures = [*data.lengths[:3], *data.players[:1]]
    narrowest = min(reversed(factors), key=lambda name: len(data.values(name)))
    for beside in [[], [narrowest]][: len(factors)]:
        grid = by_measure(data, measures, variants, beside)
        if len({len(row) for row in grid.rows}) == 2:  # a run cut short may lack some settings
            yield from (grid, grid.tightened())
    yield _narrowed(data, width, partial(by_change, data, variants=variants))


def _narrowed(
    data: ReportData, width: int, layout: Callable[[list[Measure]], TextTable]
) -> TextTable:
    """Drops further players, then the lesser measures of length, then cuts names, until it fits."""
    players, lengths = data.players[: 1 if len(data.players) == 2 else 5], list(data.lengths)
    while (grid := layout([*lengths, *players])).width() > width:
        if len(players) > 1:
            players.pop()
        elif len(lengths) > 3:
            lengths.pop()
        else:
            return _cut(grid.tightened(), width)
    return grid


def _cut(grid: TextTable, width: int) -> TextTable:
    def cut(row: list[str], most: int) -> list[str]:
        names = row[: grid.names]
        return [*(shorten(name, most if row[1:] else width) for name in names), *row[grid.names :]]

    for most in range(60, 11, -4):
        narrower = replace(
            grid, header=cut(grid.header, most), rows=[cut(row, most) for row in grid.rows]
        )
        if narrower.width() <= width:
            break
    return narrower


def _selection(data: ReportData, most_rows: int, width: int) -> TextTable:
    """As many variants as fit, with their baselines: those that change most."""
    measures = [*data.lengths[:1], *data.players[:1]]
    strength = dict.fromkeys(data.variants, 0.0)
    for effects in map(data.effects, measures):
        largest = max((abs(each.size) for each in effects if each.clear), default=math.inf)
        for each in effects:
            strength[each.variant] += each.clear * abs(each.size) / largest
    baselines = {each: setting[0] for setting in data.settings for each in setting}
    headed = bool(data.changes) and len(data.settings) > 1
    chosen: set[Variant] = set()
    for variant in sorted(strength, key=lambda each: -strength[each]):
        more = chosen | {variant, baselines[variant]}
        if len(more) + headed * sum(not each.changed for each in more) > most_rows:
            break
        chosen = more
    grid = _narrowed(data, width, partial(by_variant, data, variants=list(chosen)))
    which = "that change most" if any(strength.values()) else "that come first"
    shown = f"These are the {len(chosen)} variants {which}; the tables have all {len(strength)}."
    return replace(grid, note=f"{grid.note} {shown}")
