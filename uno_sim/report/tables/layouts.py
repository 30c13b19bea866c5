"""The layouts of the tables that people read."""

from collections.abc import Callable, Sequence

from uno_sim.report.formatting import (
    NO_VALUE,
    capitalised,
    decimals_for,
    number,
    plus_minus,
    shorten,
)
from uno_sim.report.model import Effect, Estimate, Measure, ReportData, estimate
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import LONGEST_NAME, Variant, grouped

WIDTH = 100
MOST_FACTOR_COLUMNS = 3
INTERVALS = "± is a 95% interval"


def interval(found: Estimate, decimals: int, scale: int = 1, *, signed: bool = False) -> str:
    value = number(scale * found.value, decimals, signed=signed)
    return value + plus_minus(scale * found.margin, decimals)


def _decimals(data: ReportData, measure: Measure) -> int:
    changes = [effect.change for effect in data.effects(measure)]
    levels = [level for each in data.baselines if (level := data.level(each, measure))]
    return decimals_for(measure.scale * each.margin for each in changes or levels)


def _cells(data: ReportData, measure: Measure) -> Callable[[Variant], str]:
    """What stands for a measure in a table: its change from the baseline, or else its mean."""
    decimals = _decimals(data, measure)

    def cell(variant: Variant) -> str:
        if effect := data.effect(variant, measure):
            doubt = "?" * effect.doubtful
            if _in_per_cent(data, effect):
                change = effect.change.times(effect.per_cent)
                size, *margin = interval(change, 1, signed=True).split()
                return " ".join([f"{size}%", *margin]) + doubt
            return interval(effect.change, decimals, measure.scale, signed=True) + doubt
        level = data.level(variant, measure)
        return interval(level, decimals, measure.scale) if level else NO_VALUE

    return cell


def _in_per_cent(data: ReportData, effect: Effect) -> bool:
    """A main effect starts from an average over the grid, which no row shows."""
    counted = not effect.measure.rate and effect.measure.unit != "place"
    return data.averaged and counted and bool(effect.baseline)


def _scale(data: ReportData, effect: Effect) -> float:
    return effect.per_cent if _in_per_cent(data, effect) else effect.measure.scale


def _bare(cell: str) -> str:
    """A cell without its interval."""
    return cell.split()[0].rstrip("?") + "?" * cell.endswith("?")


def _note(data: ReportData, rows: Sequence[Sequence[str]]) -> str:
    if not data.changes:
        return f"{INTERVALS}."
    doubt = "; ? could be chance" if any(cell.endswith("?") for row in rows for cell in row) else ""
    baseline = data.named(data.variants[0].vary)
    how = "each averaged over the other factors" if data.averaged else "in each figure's own unit"
    jumping = {bool(each.summary["jump_ins_mean"]) for each in data.variants}
    turns = " A jump-in is not a turn." * (len(jumping) > 1)
    paired = bool(data.roster) and any(map(data.changes_fair_share, data.variants))
    doubled = " Partners double a fair share of the wins." * paired
    changes = f"Changes are from the baseline ({baseline}), {how}."
    return f"{changes} {INTERVALS}{doubt}.{turns}{doubled}"


def by_variant(
    data: ReportData, measures: Sequence[Measure], variants: Sequence[Variant] | None = None
) -> TextTable:
    """A row for each variant and a column for each measure."""
    cells = [_cells(data, measure) for measure in measures]
    named = data.switches or data.averaged or len(data.vary) > MOST_FACTOR_COLUMNS
    factors = [] if named else data.vary
    rows = []
    for setting in data.settings:
        shown = [each for each in setting if variants is None or each in variants]
        headed = bool(shown and data.changes and data.setting_name(setting[0]))
        rows += [[data.setting_name(setting[0])]] * headed
        for variant in shown:
            name = data.change_name(variant) if data.changes else data.setting_name(variant)
            first, *rest = [shorten(variant.vary[each], LONGEST_NAME) for each in factors] or [
                name or "mean"
            ]
            rows.append(["  " * headed + first, *rest, *(cell(variant) for cell in cells)])
    names = [shorten(factor) for factor in factors] or [""]
    header = [*names, *(each.heading for each in measures)]
    return TextTable(header, rows, len(names), note=_note(data, rows))


def by_figure(data: ReportData, measures: Sequence[Measure]) -> TextTable:
    """A row for each measure and a column for each variant, with the settings side by side."""
    rows = [[each.heading, *map(_cells(data, each), data.variants)] for each in measures]
    header = [_corner(data), *(_column_name(data, each) for each in data.variants)]
    spans = [(data.setting_name(each[0]), len(each)) for each in data.settings]
    return TextTable(header, rows, 1, [("", 1), *spans] if spans[1:] else [], _note(data, rows))


def by_measure(
    data: ReportData,
    measures: Sequence[Measure],
    variants: Sequence[Variant],
    beside: Sequence[str],
) -> TextTable:
    """For each measure, a row for each setting and a column for each change.

    The `across` factors in `beside` go side by side.
    """
    down = [name for name in differing(variants, data.across) if name not in beside]
    lines = grouped(variants, down)
    rows = []
    for measure in measures:
        cell = _cells(data, measure)
        rows.append([capitalised(measure.heading) if measure.player is None else measure.heading])
        for line in lines:
            cells = (cell(each) if each.changed else _bare(cell(each)) for each in line)
            rows.append([f"  {_setting(data, line[0], down)}", *cells])
    names = [_column_name(data, each) for each in lines[0]]
    spans = [(_setting(data, group[0], beside), len(group)) for group in grouped(lines[0], beside)]
    return TextTable(
        [_corner(data), *names], rows, 1, [("", 1), *spans] if beside else [], _note(data, rows)
    )


def by_change(
    data: ReportData, measures: Sequence[Measure], variants: Sequence[Variant]
) -> TextTable:
    """A row for each change, and for each measure a column for each setting.

    Only the widest interval of each column is given.
    """
    factors, settings = differing(variants, data.across), grouped(variants, data.across)
    columns = []
    for measure in measures:
        cell, decimals = _cells(data, measure), _decimals(data, measure)
        for setting in settings:
            margins = [_scale(data, e) * e.change.margin for e in data.effects(measure, setting)]
            widest = plus_minus(max(margins, default=0), decimals).removeprefix(" ±")
            columns.append([*(_bare(cell(each)) for each in setting), widest or NO_VALUE])
    names = [*(data.brief_name(each) for each in settings[0]), "± at most"]
    rows = [list(row) for row in zip(names, *columns, strict=True)]
    labels = [", ".join(shorten(own[0].across[name]) for name in factors) for own in settings]
    header = [", ".join(map(shorten, factors)), *labels * len(measures)]
    spans = [("", 1), *((measure.heading, len(settings)) for measure in measures)]
    return TextTable(header, rows, 1, spans, _note(data, rows))


def differing(variants: Sequence[Variant], factors: Sequence[str]) -> list[str]:
    return [name for name in factors if len(grouped(variants, [name])) > 1]


def _setting(data: ReportData, variant: Variant, factors: Sequence[str]) -> str:
    return data.named({factor: variant.across[factor] for factor in factors})


def _corner(data: ReportData) -> str:
    """The factor, where the columns are headed by its bare labels."""
    return shorten(data.vary[0]) if len(data.vary) == 1 and not data.switches else ""


def _column_name(data: ReportData, variant: Variant) -> str:
    if len(data.vary) == 1 and not data.switches:
        return shorten(*variant.vary.values())
    if len(data.vary) == 2 and len(data.changes) == 3 and len(variant.changed) != 1:
        added = all(data.label(*pair).startswith("no ") for pair in data.variants[0].vary.items())
        if variant.changed:
            return "both" if added else "both changes"
        return "neither" if added else "baseline"
    return data.change_name(variant)


def by_player(data: ReportData, variant: Variant) -> TextTable:
    """One variant's players."""
    players = data.rows("players", variant)
    decimals = decimals_for(100 * estimate(row, "win_rate").margin for row in players)
    per_game = ["games won, %"] * data.matches
    placed = {key: Measure.of(key).heading for key in data.outcomes if key != "win_rate"}
    header = ["", "seats", f"{data.units} won, %", *per_game, *placed.values()]
    rows = [
        [
            shorten(row["player"], 40),
            str(row["seats_held"]),
            interval(estimate(row, "win_rate"), decimals, 100),
            *(number(100 * row["game_win_rate"], decimals) for _ in per_game),
            *(_cells(data, data.owned(key, row["player"]))(variant) for key in placed),
            number(row["points_mean"]),
        ]
        for row in players
    ]
    note = f"Wins and points are for each seat held. {INTERVALS}."
    return TextTable([*header, "points left in hand"], rows, note=note)
