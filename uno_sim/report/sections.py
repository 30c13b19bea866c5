"""Which charts and tables a report has, and what it says over them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from uno_sim.report import charts
from uno_sim.report.canvas import Chart
from uno_sim.report.duel_chart import head_to_head
from uno_sim.report.grid import Grid
from uno_sim.report.grids import by_variant
from uno_sim.report.length_chart import lengths
from uno_sim.report.listings import length_spread, skill_edges, unfinished_games, win_rates
from uno_sim.report.measures import PLAY, TURNS, Measure
from uno_sim.report.overview import overview
from uno_sim.report.rankings import ranking
from uno_sim.report.study import Study
from uno_sim.simulator.recorders.fun import COMEBACK

MOST_MAPS = 4
OVERVIEW_ROWS, OVERVIEW_WIDTH = 24, 125
_TURNS = (
    "A turn is a seat laying a card or drawing in its own time. A jump-in is not a turn, so the "
    "cards played are the fairer measure of how much play there is."
)


@dataclass(frozen=True)
class Section:
    topic: str  # which of the further findings it opens with
    title: str
    lead: str
    charts: dict[str, Chart] = field(default_factory=dict)  # by the name of the file
    grids: dict[str, Grid] = field(default_factory=dict)  # by title


def sections(study: Study) -> Iterator[Section]:
    if not study.variants:
        return
    if study.tournament:
        yield _ratings(study)
    if study.changes:
        yield _effects(study)
    yield _length(study)
    yield _winners(study)
    if study.players:
        yield _skill(study)
    if study.fun:
        yield _fun(study)
    yield _unfinished(study)


def _ratings(study: Study) -> Section:
    lead = (
        "Of the games won by either of two entrants, one rated 100 higher takes about 64%. Bars "
        "are 95% intervals. The map shows those shares as they were played: blue where the row's "
        "entrant is ahead. A ? could be chance; in a large map, only the dotted squares could not."
    )
    drawn = {"ratings": charts.ratings(study, study.variants)}
    for number, variant in enumerate(study.variants[:MOST_MAPS], 1):
        drawn["head-to-head" + f"-{number}" * (number > 1)] = head_to_head(study, variant)
    grids = {study.variant_name(v) or "The ranking": ranking(study, v) for v in study.variants}
    return Section("ratings", "Ratings", lead, drawn, grids)


def _effect_charts(study: Study, measures: Sequence[Measure]) -> dict[str, Chart]:
    return {
        f"effect-{measure.key.replace('_', '-')}": charts.effects(study, study.variants, measure)
        for measure in measures
        if study.effects(measure)
    }


def _effects(study: Study) -> Section:
    lead = (
        f"Each variant is set against the baseline ({study.named(study.variants[0].vary)}) on the "
        f"same deals. Bars are 95% intervals, often narrower than the marks. {_TURNS}"
    )
    rates = [] if study.tournament else study.players
    grids = {
        "The main figures": overview(study, OVERVIEW_ROWS, OVERVIEW_WIDTH)[0],
        "Cards drawn, jump-ins and stacks": by_variant(study, PLAY),
    }
    if len(study.variants) + len(study.settings) > OVERVIEW_ROWS - 4:
        grids["Every variant"] = by_variant(study, [*study.lengths, *rates[:5]])
    drawn = _effect_charts(study, [*study.lengths[:4], *rates[:1]])
    return Section("effects", "What the changes do", lead, drawn, grids)


def _length(study: Study) -> Section:
    lead = "One figure shows the usual lengths, and the other how often a game drags on."
    drawn = {
        "lengths": lengths(study, study.variants),
        "length-tail": lengths(study, study.variants, tail=True),
    }
    grids = {"Lengths in turns": length_spread(study)}
    if not study.changes:
        lead += f" {_TURNS}"
        grids = {"Means": by_variant(study, [*study.lengths, *PLAY]), **grids}
        if len(study.variants) > 1:
            drawn["mean-turns"] = charts.means(study, study.variants, TURNS)
    return Section("length", "How long a game is", lead, drawn, grids)


def _winners(study: Study) -> Section:
    lead = (
        "A fair share is one win in as many as there are seats. A player's rate is for each seat "
        "that it holds. Play starts clockwise, from the dealer to seat 0."
    )
    drawn, grids = {}, {}
    if study.players and not study.tournament:
        drawn["players"] = charts.players(study, study.variants)
        grids["Win rates by player"] = win_rates(study, "players")
    drawn["seats"] = charts.seats(study, study.variants)
    grids["Win rates by seat"] = win_rates(study, "seats")
    return Section("seats", "Who wins", lead, drawn, grids)


def _skill(study: Study) -> Section:
    lead = (
        "If luck were all, nobody would get above a fair share. The best player here is the one "
        "with the highest win rate, so a small edge may itself be luck."
    )
    # In single games this chart would repeat the best line of the one before.
    drawn = {"skill": charts.skill(study, study.variants)} if study.matches else {}
    return Section(
        "skill", "Skill against luck", lead, drawn, {"The best player": skill_edges(study)}
    )


def _fun(study: Study) -> Section:
    lead = (
        "The leader is whoever alone holds the fewest cards. A comeback is a win from "
        f"{COMEBACK} or more cards behind. The longest wait is in other seats' turns and "
        "jump-ins. A turn has a real choice if two or more different cards could be laid."
    )
    grids = {"The figures": by_variant(study, study.fun)}
    return Section("fun", "Fun and interest", lead, _effect_charts(study, study.fun), grids)


def _unfinished(study: Study) -> Section:
    if not study.total("unfinished"):
        return Section("unfinished", "Unfinished games", "There are none: every game had a winner.")
    lead = "A game that reaches max_turns counts as played, as nobody's win, and as it stood."
    several = len(study.variants) > 1
    drawn = {"unfinished": charts.unfinished(study, study.variants)} if several else {}
    return Section(
        "unfinished", "Unfinished games", lead, drawn, {"The counts": unfinished_games(study)}
    )
