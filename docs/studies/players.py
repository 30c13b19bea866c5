"""What quick hands and carelessness are worth."""

from collections.abc import Sequence

import numpy as np

from studies.shared import GAME_LENGTH, Play, Tables, panels, study
from uno_sim import plots
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.tables.layouts import by_figure, by_variant
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import VariantRow


@study
def reflexes(play: Play) -> Tables:
    results = play("reflexes")
    with panels("reflexes", 1, 4) as (ax,):
        plots.players(results, ax=ax)
    found = ReportData(results)
    rows = [
        [found.setting_name(setting[0]), break_even(found, setting)]
        for setting in found.settings
        if setting[0].across["skill"] == "better"
    ]
    return {
        "reflexes": by_figure(found, [found.win_rate("subject")]),
        "reflexes-break-even": TextTable(["", "reflex at which it wins a fair share"], rows),
    }


def break_even(found: ReportData, setting: Sequence[VariantRow]) -> str:
    """Where the subject's edge, and each end of its interval, crosses zero between two variants."""
    ordered = sorted(setting, key=lambda each: each.vary["subject.reflex"])
    reflex = [each.vary["subject.reflex"] for each in ordered]
    rows = [r for each in ordered for r in found.rows("skill", each) if r["player"] == "subject"]
    middle, low, high = (
        np.interp(0, [row[column] for row in rows], reflex, left=np.nan, right=np.nan)
        for column in ("edge", "high", "low")
    )
    return f"{middle:.2f} ({low:.2f} to {high:.2f})"


@study
def penalties(play: Play) -> Tables:
    found = ReportData(play("penalties"))
    alone = [each for each in found.variants if len(each.changed) <= 1]
    return {"penalties": by_variant(found, [found.win_rate("careless"), GAME_LENGTH[0]], alone)}


@study
def family(play: Play) -> Tables:
    found = ReportData(play("family"))
    rates = [found.win_rate(row["player"]) for row in found.rows("players", found.variants[0])]
    return {"family": by_figure(found, [*rates, Measure.of("minutes_per_match")])}
