"""The tips that `coach` gives `casual` under each preset, and what a dealt card is worth there."""

from typing import Any

import click

import uno_sim
from studies.shared import Play, Tables, study
from uno_sim.advice.coaching.result import points_of
from uno_sim.report.formatting import number
from uno_sim.report.model import Interval
from uno_sim.report.tables.table import TextTable

PRESETS = {"baratov": "Baratov", "official": "official", "no_mercy": "No Mercy", "flip": "Flip"}
MATCHES = 20_000


@study
def tips(play: Play) -> Tables:
    found = {
        preset: {f"{seats} seats": coached(rules=preset, seats=seats) for seats in (2, 4)}
        for preset in PRESETS
    }
    found["baratov"]["4 seats, in matches"] = coached(rules="baratov", seats=4, matches=MATCHES)
    tables = {f"tips-{preset.replace('_', '-')}": listed(each) for preset, each in found.items()}
    at_four = {PRESETS[preset]: each["4 seats"] for preset, each in found.items()}
    return tables | {"tips-recovered": recovered(found), "dealt-by-preset": dealt(at_four)}


def coached(**keys: Any) -> uno_sim.Coaching:
    found = uno_sim.coach(**keys, quiet=True)
    if unfinished := found.results.summary["unfinished"].sum():
        raise click.ClickException(f"{keys} has {unfinished} unfinished games: say so first.")
    return found


def listed(tables: dict[str, uno_sim.Coaching]) -> TextTable:
    rows = []
    for name, found in tables.items():
        rows.append([name])
        for tip in found.tips.to_dict("records"):
            gain = points_of(Interval(tip["gain"], tip["low"], tip["high"]))
            rows.append([tip["tip"], gain, str(tip["precedence"])])
    return TextTable(["tip", "points gained", "precedence"], rows)


def recovered(found: dict[str, dict[str, uno_sim.Coaching]]) -> TextTable:
    rows = [
        [
            f"{PRESETS[preset]}, {name}",
            f"{each.results.plan.count:,}",
            number(100 * each.win_rate),
            points_of(each.gain),
            points_of(each.edge),
            f"{each.recovered:.0%}",
        ]
        for preset, tables in found.items()
        for name, each in tables.items()
    ]
    return TextTable(["", "played", "casual wins, %", "tips", "champion", "recovered"], rows)


def dealt(found: dict[str, uno_sim.Coaching]) -> TextTable:
    """Without the numbers, but for No Mercy's 7 and 0."""
    rows = []
    for name, each in found.items():
        rows.append([name])
        for rank, *gain in each.dealt.itertuples(index=False):
            if not rank.isdigit() or (name == "No Mercy" and rank in "07"):
                rows.append([rank.title(), points_of(Interval(*gain))])
    return TextTable(["being dealt one, at four seats", "points gained"], rows)
