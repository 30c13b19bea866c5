"""Which charts and tables a report has, and what it says over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from uno_sim.engine.fun import COMEBACK
from uno_sim.report.charts import estimates
from uno_sim.report.charts.canvas import Chart
from uno_sim.report.charts.head_to_head import head_to_head
from uno_sim.report.charts.lengths import lengths
from uno_sim.report.formatting import percent
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.tables.layouts import by_variant
from uno_sim.report.tables.listings import length_spread, skill_edges, unfinished_games, win_rates
from uno_sim.report.tables.rankings import ranking
from uno_sim.report.tables.table import TextTable

MOST_MAPS = 4


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    charts: dict[str, Chart] = field(default_factory=dict)  # by the name of the file
    tables: dict[str, TextTable] = field(default_factory=dict)  # by title


def sections(data: ReportData) -> Iterator[Section]:
    if not data.variants:
        return
    if data.tournament:
        yield _ratings(data)
    if wins_lead := data.leading[0].group == "outcome" and not data.tournament:
        yield _winners(data)
    if data.changes:
        yield _effects(data)
    yield _length(data)
    if not wins_lead:
        yield _winners(data)
    if data.players:
        yield _skill(data)
    if data.fun:
        yield _fun(data)
    if data.total("unfinished"):
        yield _unfinished(data)


def _ratings(data: ReportData) -> Section:
    lead = (
        "Of the games won by either of two entrants, one rated 100 higher takes about 64%. Bars "
        "are 95% intervals. The map shows those shares as they were played: blue where the row's "
        "entrant is ahead. A ? could be chance; in a large map, only the dotted squares could not."
    )
    drawn = {"ratings": estimates.ratings(data, data.variants)}
    for number, variant in enumerate(data.variants[:MOST_MAPS], 1):
        drawn[f"head-to-head-{number}" if number > 1 else "head-to-head"] = head_to_head(
            data, variant
        )
    tables = {data.variant_name(v) or "The ranking": ranking(data, v) for v in data.variants}
    return Section("Ratings", lead, drawn, tables)


def _effect_charts(data: ReportData, measures: Sequence[Measure]) -> dict[str, Chart]:
    return {
        f"effect-{measure.key.replace('_', '-')}": estimates.effects(data, data.variants, measure)
        for measure in dict.fromkeys(measures)
        if data.effects(measure)
    }


def _effects(data: ReportData) -> Section:
    pooled = data.pooled
    lead = (
        f"Each variant is set against the baseline ({data.named(data.variants[0].vary)}) on the "
        "same deals. Bars are 95% intervals, often narrower than the marks."
    )
    leading = [each for each in data.leading if each.group != "fun"]
    if data.tournament:
        leading = [each for each in leading if each.group != "outcome"]
    measures = [measure for each in leading for measure in data.of_players(each)]
    every = list(dict.fromkeys([*measures, *data.lengths]))
    tables = {"Every variant": by_variant(data, every)}
    if pooled.averaged:
        tables["Each factor, averaged over the others"] = by_variant(pooled, every)
    tables["Other counts in a game"] = by_variant(pooled, _counts(data))
    # Of the players, only the one whom the changes move most: the next section has them all.
    first = data.players[0].player if data.players else None
    drawn = _effect_charts(pooled, [m for m in measures if m.player in (None, first)])
    return Section("What the changes do", lead, drawn, tables)


def _counts(data: ReportData) -> list[Measure]:
    """Cards drawn and the like, but for what never happens at this table."""
    return [each for each in data.in_group("play") if data.tables.summary[f"{each.key}_mean"].any()]


def _length(data: ReportData) -> Section:
    lead = "One plot shows the usual lengths, and the other how often a game drags on."
    if data.has_jump_ins:
        lead = (
            f"{lead} A jump-in is not a turn, so cards played say more of how much play there is."
        )
    drawn = {
        "lengths": lengths(data, data.variants),
        "length-tail": lengths(data, data.variants, tail=True),
    }
    tables = {"Lengths in turns": length_spread(data)}
    if not data.changes:
        tables["Means"] = by_variant(data, [*data.lengths, *_counts(data)])
        if len(data.variants) > 1:
            drawn["mean-turns"] = estimates.means(data, data.variants, Measure.of("turns"))
    return Section("How long a game is", lead, drawn, tables)


def _winners(data: ReportData) -> Section:
    first = data.variants[0]
    lead = (
        f"A fair share is what each of equal players would win: {percent(data.fair_share(first))} "
        f"at {data.seats(first)} seats. A player's rate is for each seat that it holds. The last "
        "seat deals, and seat 0 is next in the order of play."
    )
    drawn, tables = {}, {}
    if data.players and not data.tournament:
        drawn["players"] = estimates.players(data, data.variants)
        tables["Win rates by player"] = win_rates(data, "players")
    for key in data.outcomes[1:] if data.roster else ():
        own = [data.owned(key, name) for name in data.roster]
        tables[f"{Measure.of(key).name.capitalize()} by player"] = by_variant(data, own)
    drawn["seats"] = estimates.seats(data, data.variants)
    tables["Win rates by seat"] = win_rates(data, "seats")
    return Section("Who wins", lead, drawn, tables)


def _skill(data: ReportData) -> Section:
    lead = (
        "If luck were all, nobody would get above a fair share. The best player here is the one "
        "with the highest win rate, so a small edge may itself be luck."
    )
    # In single games this chart would repeat the best line of the one before.
    drawn = {"skill": estimates.skill(data, data.variants)} if data.matches else {}
    return Section("Skill against luck", lead, drawn, {"The best player": skill_edges(data)})


def _fun(data: ReportData) -> Section:
    lead = (
        "The leader is whoever alone holds the fewest cards. A comeback is a win from "
        f"{COMEBACK} or more cards behind. The longest wait is in other seats' moves. "
        "A turn has a real choice if two or more different cards could be laid."
    )
    tables = {"The figures": by_variant(data.pooled, data.fun)}
    return Section("Fun and interest", lead, _effect_charts(data.pooled, data.fun), tables)


def _unfinished(data: ReportData) -> Section:
    lead = "A game that reaches max_turns counts as played, as nobody's win, and as it stood."
    several = len(data.variants) > 1
    drawn = {"unfinished": estimates.unfinished(data, data.variants)} if several else {}
    return Section("Unfinished games", lead, drawn, {"The counts": unfinished_games(data)})
