"""The tables that people read, each in the layout that suits the experiment and the room."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from uno_sim.report.grid import Grid
from uno_sim.report.measures import Measure
from uno_sim.report.study import Estimate, Study, Variant, estimate, grouped
from uno_sim.report.words import (
    NO_VALUE,
    capitalised,
    decimals_for,
    number,
    plus_minus,
    shorten,
)

WIDTH = 100
LEAST_ROWS = 24  # a whole table may take these, however much else there is to say
MOST_FACTOR_COLUMNS = 3
INTERVALS = "± is a 95% interval"


def interval(found: Estimate, decimals: int, scale: int = 1, *, signed: bool = False) -> str:
    value = number(scale * found.value, decimals, signed=signed)
    return value + plus_minus(scale * found.margin, decimals)


def _cells(study: Study, measure: Measure) -> Callable[[Variant], str]:
    """What stands for a measure in a table: its change from the baseline, or else its mean."""
    changes = [effect.change for effect in study.effects(measure)]
    levels = [level for each in study.baselines if (level := study.level(each, measure))]
    decimals = decimals_for(measure.scale * each.margin for each in changes or levels)

    def cell(variant: Variant) -> str:
        if effect := study.effect(variant, measure):
            doubt = "" if effect.clear or effect.change.margin == 0 else "?"
            return interval(effect.change, decimals, measure.scale, signed=True) + doubt
        level = study.level(variant, measure)
        return interval(level, decimals, measure.scale) if level else NO_VALUE

    return cell


def _note(study: Study, rows: Sequence[Sequence[str]]) -> str:
    if not study.changes:
        return f"{INTERVALS}."
    doubt = "; ? could be chance" if any(cell.endswith("?") for row in rows for cell in row) else ""
    baseline = study.named(study.variants[0].vary)
    return f"Changes from the baseline ({baseline}). {INTERVALS}{doubt}."


def by_variant(
    study: Study, measures: Sequence[Measure], variants: Sequence[Variant] | None = None
) -> Grid:
    """A row for each variant and a column for each measure."""
    cells = [_cells(study, measure) for measure in measures]
    factors = [] if study.switches or len(study.vary) > MOST_FACTOR_COLUMNS else study.vary
    rows = []
    for setting in study.settings:
        shown = [each for each in setting if variants is None or each in variants]
        headed = bool(shown and study.changes and study.setting_name(setting[0]))
        rows += [[study.setting_name(setting[0])]] * headed
        for variant in shown:
            name = study.change_name(variant) if study.changes else study.setting_name(variant)
            first, *rest = [shorten(variant.vary[each]) for each in factors] or [name or "mean"]
            rows.append(["  " * headed + first, *rest, *(cell(variant) for cell in cells)])
    names = [shorten(factor) for factor in factors] or [""]
    header = [*names, *(each.heading for each in measures)]
    return Grid(header, rows, len(names), note=_note(study, rows))


def by_measure(study: Study, measures: Sequence[Measure], folded: int) -> Grid:
    """A block of settings for each measure, with the last `folded` of `across` side by side."""
    down = study.across[: len(study.across) - folded]
    lines = grouped(study.variants, down)
    rows = []
    for measure in measures:
        cell = _cells(study, measure)
        rows.append([capitalised(measure.heading) if measure.player is None else measure.heading])
        for line in lines:
            name = study.named({factor: line[0].across[factor] for factor in down})
            cells = (cell(each) if each.changed else cell(each).split()[0] for each in line)
            rows.append([f"  {name}", *cells])
    names = [_column_name(study, each) for each in lines[0]]
    beside = study.across[len(down) :]
    spans = [
        (study.named({factor: group[0].across[factor] for factor in beside}), len(group))
        for group in grouped(lines[0], beside)
    ]
    corner = shorten(study.vary[0]) if len(study.vary) == 1 and not study.switches else ""
    return Grid([corner, *names], rows, 1, [("", 1), *spans] if folded else [], _note(study, rows))


def _column_name(study: Study, variant: Variant) -> str:
    if len(study.vary) == 1 and not study.switches:
        return shorten(*variant.vary.values())
    both = len(study.vary) == len(variant.changed) == 2 and len(study.changes) == 3
    return "both" if both else study.change_name(variant)


def by_player(study: Study, variant: Variant) -> Grid:
    """One variant's players."""
    players = study.rows("players", variant)
    decimals = decimals_for(100 * estimate(row, "win_rate").margin for row in players)
    per_game = ["games won, %"] * study.matches
    header = ["", "seats", f"{'matches' if study.matches else 'games'} won, %", *per_game]
    rows = [
        [
            shorten(row["player"], 40),
            str(row["seats_held"]),
            interval(estimate(row, "win_rate"), decimals, 100),
            *(number(100 * row["game_win_rate"], decimals) for _ in per_game),
            number(row["points_mean"]),
        ]
        for row in players
    ]
    note = f"Wins and points are for each seat held. {INTERVALS}."
    return Grid([*header, "points left in hand"], rows, note=note)


def overview(study: Study, most_rows: int) -> list[Grid]:
    """The main figures of an experiment, within the width of a screen and about so many rows."""
    if len(study.variants) == 1:
        players = [by_player(study, study.variants[0])] if study.players else []
        return [replace(by_variant(study, study.lengths), note=""), *players]
    measures = [*study.lengths, *study.players[:1]]
    whole = [_narrowed(study, study.variants)]
    if study.changes and study.across and len(set(map(len, study.settings))) == 1:
        for folded in range(min(2, len(study.across))):
            wide = by_measure(study, measures, folded)
            if len({len(row) for row in wide.rows}) == 2 and wide.width() <= WIDTH:
                whole.append(wide)
    for rows in (most_rows, LEAST_ROWS):
        if fitting := [grid for grid in whole if len(grid.rows) <= rows]:
            return fitting[:1]
    return [_selection(study, max(most_rows, LEAST_ROWS // 2))]


def _narrowed(study: Study, variants: Sequence[Variant]) -> Grid:
    """Drops further players, then the lesser measures of length, then cuts names, until it fits."""
    players, lengths = study.players[: 1 if len(study.players) == 2 else 5], list(study.lengths)
    while (grid := by_variant(study, [*lengths, *players], variants)).width() > WIDTH:
        if len(players) > 1:
            players.pop()
        elif len(lengths) > 3:
            lengths.pop()
        else:
            longest = max(len(row[0]) for row in grid.rows if len(row) > 1)
            room = max(12, longest - grid.width() + WIDTH)
            rows = [[shorten(row[0], room if row[1:] else WIDTH), *row[1:]] for row in grid.rows]
            return replace(grid, rows=rows)
    return grid


def _selection(study: Study, most_rows: int) -> Grid:
    """As many variants as fit, with their baselines: those that change most."""
    measures = [*study.lengths[:1], *study.players[:1]]
    strength = dict.fromkeys(study.variants, 0.0)
    for effects in map(study.effects, measures):
        largest = max((abs(each.size) for each in effects if each.clear), default=math.inf)
        for each in effects:
            strength[each.variant] += each.clear * abs(each.size) / largest
    baselines = {each: setting[0] for setting in study.settings for each in setting}
    headed = bool(study.changes) and len(study.settings) > 1
    chosen: set[Variant] = set()
    for variant in sorted(strength, key=lambda each: -strength[each]):
        more = chosen | {variant, baselines[variant]}
        if len(more) + headed * sum(not each.changed for each in more) > most_rows:
            break
        chosen = more
    grid = _narrowed(study, list(chosen))
    which = "that change most" if any(strength.values()) else "that come first"
    shown = f"These are the {len(chosen)} variants {which}; the tables have all {len(strength)}."
    return replace(grid, note=f"{grid.note} {shown}")
