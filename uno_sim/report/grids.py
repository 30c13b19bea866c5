"""The layouts of the tables that people read."""

from collections.abc import Callable, Sequence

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
MOST_FACTOR_COLUMNS = 3
INTERVALS = "± is a 95% interval"


def interval(found: Estimate, decimals: int, scale: int = 1, *, signed: bool = False) -> str:
    value = number(scale * found.value, decimals, signed=signed)
    return value + plus_minus(scale * found.margin, decimals)


def _decimals(study: Study, measure: Measure) -> int:
    changes = [effect.change for effect in study.effects(measure)]
    levels = [level for each in study.baselines if (level := study.level(each, measure))]
    return decimals_for(measure.scale * each.margin for each in changes or levels)


def _cells(study: Study, measure: Measure) -> Callable[[Variant], str]:
    """What stands for a measure in a table: its change from the baseline, or else its mean."""
    decimals = _decimals(study, measure)

    def cell(variant: Variant) -> str:
        if effect := study.effect(variant, measure):
            doubt = "" if effect.clear or effect.change.margin == 0 else "?"
            return interval(effect.change, decimals, measure.scale, signed=True) + doubt
        level = study.level(variant, measure)
        return interval(level, decimals, measure.scale) if level else NO_VALUE

    return cell


def _bare(cell: str) -> str:
    """A cell without its interval."""
    return cell.split()[0].rstrip("?") + "?" * cell.endswith("?")


def _note(study: Study, rows: Sequence[Sequence[str]]) -> str:
    if not study.changes:
        return f"{INTERVALS}."
    doubt = "; ? could be chance" if any(cell.endswith("?") for row in rows for cell in row) else ""
    baseline = study.named(study.variants[0].vary)
    return f"Signed figures are changes from the baseline ({baseline}). {INTERVALS}{doubt}."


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


def by_measure(
    study: Study, measures: Sequence[Measure], variants: Sequence[Variant], beside: Sequence[str]
) -> Grid:
    """For each measure, a row for each setting and a column for each change.

    The `across` factors in `beside` go side by side.
    """
    down = [name for name in differing(variants, study.across) if name not in beside]
    lines = grouped(variants, down)
    rows = []
    for measure in measures:
        cell = _cells(study, measure)
        rows.append([capitalised(measure.heading) if measure.player is None else measure.heading])
        for line in lines:
            cells = (cell(each) if each.changed else _bare(cell(each)) for each in line)
            rows.append([f"  {_setting(study, line[0], down)}", *cells])
    names = [_column_name(study, each) for each in lines[0]]
    spans = [(_setting(study, group[0], beside), len(group)) for group in grouped(lines[0], beside)]
    corner = shorten(study.vary[0]) if len(study.vary) == 1 and not study.switches else ""
    return Grid([corner, *names], rows, 1, [("", 1), *spans] if beside else [], _note(study, rows))


def by_change(study: Study, measures: Sequence[Measure], variants: Sequence[Variant]) -> Grid:
    """A row for each change, and for each measure a column for each setting.

    Only the widest interval of each column is given.
    """
    factors, settings = differing(variants, study.across), grouped(variants, study.across)
    columns = []
    for measure in measures:
        cell, decimals = _cells(study, measure), _decimals(study, measure)
        for setting in settings:
            margins = [
                measure.scale * each.change.margin for each in study.effects(measure, setting)
            ]
            widest = plus_minus(max(margins, default=0), decimals).removeprefix(" ±")
            columns.append([*(_bare(cell(each)) for each in setting), widest or NO_VALUE])
    names = [*(study.brief_name(each) for each in settings[0]), "± at most"]
    rows = [list(row) for row in zip(names, *columns, strict=True)]
    labels = [", ".join(shorten(own[0].across[name]) for name in factors) for own in settings]
    header = [", ".join(map(shorten, factors)), *labels * len(measures)]
    spans = [("", 1), *((measure.heading, len(settings)) for measure in measures)]
    return Grid(header, rows, 1, spans, _note(study, rows))


def differing(variants: Sequence[Variant], factors: Sequence[str]) -> list[str]:
    return [name for name in factors if len(grouped(variants, [name])) > 1]


def _setting(study: Study, variant: Variant, factors: Sequence[str]) -> str:
    return study.named({factor: variant.across[factor] for factor in factors})


def _column_name(study: Study, variant: Variant) -> str:
    if len(study.vary) == 1 and not study.switches:
        return shorten(*variant.vary.values())
    if len(study.vary) == 2 and len(study.changes) == 3 and len(variant.changed) != 1:
        return "both" if variant.changed else "neither"
    return study.change_name(variant)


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
