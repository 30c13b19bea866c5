"""House rules, the answers to a draw card, and No Mercy."""

from dataclasses import replace

from studies.shared import FUN, GAME_LENGTH, Play, Tables, by_setting, study
from uno_sim.report.model import Interval, Measure, ReportData
from uno_sim.report.tables.layouts import by_variant, interval
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import VariantRow


@study
def house_rules(play: Play) -> Tables:
    found = ReportData(play("house_rules"))
    measures = [*GAME_LENGTH, found.win_rate("heuristic"), *FUN[:3]]
    # The study of draws has more on stacking.
    others = [each for each in found.variants if not each.vary["house_rule"].startswith("stack")]
    return {"house-rules": by_variant(found, measures, others)}


@study
def draws(play: Play) -> Tables:
    found = ReportData(play("draws"))
    four = [each for each in found.variants if each.across["seats"] == 4]
    measures = [Measure.of(key) for key in ("stacks", "largest_draw", "comeback")]
    return {
        "draws-length": by_setting(found, Measure.of("turns")),
        "draws": by_variant(found, [*measures, found.win_rate("heuristic")], four),
    }


@study
def long_games(play: Play) -> Tables:
    alone, together = (minutes(ReportData(play(name))) for name in ("long_games", "longest_games"))
    return {"long-games": replace(alone, rows=alone.rows + together.rows[1:])}


def minutes(found: ReportData) -> TextTable:
    table = by_setting(found, Measure.of("minutes"))
    (four,) = (each for each in found.settings if each[0].across["seats"] == 4)
    for row, variant in zip(table.rows, four, strict=True):
        row.append(f"{variant.summary['turns_p95']:.0f}")
    table.header.append("turns that 1 game in 20 exceeds, at 4 seats")
    return table


@study
def no_mercy(play: Play) -> Tables:
    results = play("no_mercy")
    found = ReportData(results)
    outlasted = results.measure(lambda games: games.knock_outs == games.seats - 1)
    figures = [Measure.of(key) for key in ("minutes", "turns", "cards_drawn", "knock_outs")]
    wins = found.win_rate("heuristic")
    rows = []
    for variant, share in zip(found.variants, outlasted.itertuples(), strict=True):
        if variant.across["rivals"] == "casual":
            other = next(
                each
                for each in found.variants
                if each.labels == variant.labels | {"rivals": "random"}
            )
            rows.append(
                [
                    f"{found.seats(variant)} seats" * (not variant.changed),
                    variant.vary["box"],
                    *(
                        mean(found, variant, each, 2 if each.key == "knock_outs" else 1)
                        for each in figures
                    ),
                    interval(Interval(share.mean, share.low, share.high), 1, 100)
                    if variant.changed
                    else "0",
                    *(mean(found, each, wins, 1) for each in (variant, other)),
                ]
            )
    header = ["", "", *(each.heading for each in figures), "won by outlasting all, %"]
    header += [f"heuristic wins among {rivals}, %" for rivals in ("casual", "random")]
    return {"no-mercy": TextTable(header, rows, names=2)}


@study
def no_mercy_rules(play: Play) -> Tables:
    found = ReportData(play("no_mercy_rules"))
    measures = [Measure.of(key) for key in ("turns", "knock_outs", "largest_draw")]
    return {"no-mercy-rules": by_variant(found, [*measures, found.win_rate("heuristic")])}


def mean(found: ReportData, variant: VariantRow, measure: Measure, decimals: int) -> str:
    level = found.level(variant, measure)
    assert level is not None
    return interval(level, decimals, measure.scale)
