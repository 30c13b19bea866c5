"""Which charts and tables a page has, and what it says over them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from uno_sim.engine.fun import COMEBACK
from uno_sim.report.charts import estimates
from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.head_to_head import head_to_head
from uno_sim.report.charts.lengths import lengths
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.tables.layouts import by_variant
from uno_sim.report.tables.listings import length_spread, rankings, win_rates
from uno_sim.report.tables.table import TextTable

MOST_MAPS = 4


class Section(NamedTuple):
    title: str
    lead: str
    charts: dict[str, Chart]  # by the name of the file
    tables: dict[str, TextTable]  # by title


def sections(data: ReportData) -> Iterator[Section]:
    if not data.variants:
        return
    if data.tournament:
        yield _ratings(data)
    if data.changes:
        yield _effects(data)
    wins_first = data.leading[0].group == "outcome"
    yield from (each(data) for each in ((_winners, _length) if wins_first else (_length, _winners)))
    if data.fun:
        yield _fun(data)


def _ratings(data: ReportData) -> Section:
    lead = (
        "Of the games won by either of two entrants, one rated 100 higher takes about 64%. Bars "
        "are 95% intervals. The map shows those shares as they were played: blue where the row's "
        "entrant is ahead. A ? could be chance; in a large map, only the dotted squares could not."
    )
    drawn = {"ratings": estimates.ratings(data, data.variants)}
    for number, each in enumerate(data.variants[:MOST_MAPS], 1):
        drawn[f"head-to-head-{number}" if number > 1 else "head-to-head"] = head_to_head(data, each)
    several = data.variants if len(data.variants) > 1 else []
    return Section(
        "Ratings", lead, drawn, {data.variant_name(v): rankings(data, [v]) for v in several}
    )


def _effect_charts(data: ReportData, measures: Sequence[Measure]) -> dict[str, Chart]:
    return {
        f"effect-{measure.key.replace('_', '-')}": estimates.effects(data, data.variants, measure)
        for measure in measures
        if data.effects(measure)
    }


def _effects(data: ReportData) -> Section:
    lead = (
        f"Each variant is set against the baseline ({data.named(data.variants[0].vary)}) on the "
        "same deals. Bars are 95% intervals, often narrower than the marks."
    )
    left_out = ("fun", "outcome") if data.tournament else ("fun",)
    measures = [
        m for each in data.leading for m in data.of_players(each) if m.group not in left_out
    ]
    tables = {"Every variant": by_variant(data, list(dict.fromkeys([*measures, *data.lengths])))}
    # Of the players, only the one whom the changes move most: "Who wins" has them all.
    first = data.players[0].player if data.players else None
    drawn = _effect_charts(data.pooled, [m for m in measures if m.player in (None, first)])
    return Section("What the changes do", lead, drawn, tables)


def _length(data: ReportData) -> Section:
    lead = "One plot shows the usual lengths, and the other how often a game drags on."
    if data.has_jump_ins:
        lead = f"{lead} A jump-in is not a turn, so cards played say more of how much is played."
    variants = data.variants
    drawn = {"lengths": lengths(data, variants), "length-tail": lengths(data, variants, tail=True)}
    if variants[1:] and not data.changes:
        drawn["mean-turns"] = estimates.means(data, variants, Measure.of("turns"))
    if variants[1:] and data.total("unfinished"):
        drawn["unfinished"] = estimates.unfinished(data, variants)
    counts = [m for m in data.in_group("play") if data.tables.summary[f"{m.key}_mean"].any()]
    means = by_variant(data.pooled, [*data.lengths, *counts])
    tables = {"Lengths in turns": length_spread(data), "What happens in a game": means}
    return Section("How long a game is", lead, drawn, tables)


def _winners(data: ReportData) -> Section:
    lead = (
        "A fair share is what each of equal players would win. A player's rate is for each seat "
        "that it holds. The last seat deals, and seat 0 is next in the order of play."
    )
    drawn, tables = {}, {}
    if data.players and not data.tournament:
        drawn["players"] = estimates.players(data, data.variants)
        tables["Win rates by player"] = win_rates(data, "player")
    if data.players and data.matches:  # in single games it would repeat the line of the best
        drawn["skill"] = estimates.skill(data, data.variants)
    for each in map(Measure.of, data.outcomes[1:] if data.roster else ()):
        tables[f"{each.name.capitalize()} by player"] = by_variant(data, data.of_players(each))
    drawn["seats"] = estimates.seats(data, data.variants)
    return Section("Who wins", lead, drawn, tables | {"Win rates by seat": win_rates(data, "seat")})


def _fun(data: ReportData) -> Section:
    lead = (
        "The leader is whoever alone holds the fewest cards. A comeback is a win from "
        f"{COMEBACK} or more cards behind. The longest wait is in other seats' moves. A turn has "
        "a real choice if two or more different cards could be laid."
    )
    tables = {"The figures": by_variant(data.pooled, data.fun)}
    return Section("Fun and interest", lead, _effect_charts(data.pooled, data.fun), tables)
