"""The tables of a run or a tournament."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd

from uno_sim.aggregate.estimates import Estimates
from uno_sim.aggregate.measures import EPISODES, Figure, games_series
from uno_sim.aggregate.ratings import TOURNAMENT_COLUMNS, tournament_rows
from uno_sim.aggregate.sums import Sums
from uno_sim.experiment.model import Experiment
from uno_sim.stats.estimates import Estimate, holm
from uno_sim.stats.factorial import effects
from uno_sim.stats.sequential import confidence_sequence
from uno_sim.stats.spread import quantile, standard_deviation

Row = dict[str, Any]


@dataclass(repr=False, eq=False)
class Tables:
    """A manifest and its tables. A table that a run does not have has no columns.

    Each table but `timings` and `disqualified` starts with one column for each `across` and `vary`
    entry, and runs in the order of the variants, each setting's baseline first. `low` and `high`
    bound a 95% interval and are NaN under two blocks. Rates are fractions.

    summary: a variant. `games`, `unfinished`; `_mean`, `_low`, `_high`, `_sd` of each figure;
        `turns_median`, `turns_p95`. The figures are `turns`, `cards_played`, `cards_drawn`,
        `jump_ins` and `stacks`; with `fun_figures` also `lead_changes`, `comeback`, `largest_draw`,
        `longest_wait` and `choice_share` (whose `_sd` is NaN); with matches also `games_per_match`,
        `turns_per_match` and `cards_played_per_match`, and the counts `matches` and
        `unfinished_matches`.
    players: a variant's player. `player`, `seats_held`, `win_rate`, `low`, `high`, `points_mean`;
        with matches, `win_rate` is per match and `game_win_rate` stands after `high`.
    seats: a variant's seat. `seat`, then as `players` from `win_rate` on.
    effects: a figure of a variant against its baseline. `kind` (`difference` or `interaction`),
        `figure` (one of the summary's, `win_rate` or `points`), `player` and `seat` (missing unless
        the figure is theirs), `baseline`, `estimate`, `low`, `high`, `se`, `p`, `p_holm`.
    lengths: a length that a variant's games had. `turns`, `games`, `share`.
    skill: a variant's player in a `unit` (`game`, and `match` where they are played). `player`,
        `unit`, `fair_share`, `win_rate`, `edge` (the second less the first), its `low` and `high`.

    Tournaments add:

    ratings: an entrant, best first. `player`, `rating` (Elo scale, averaging 0), `low`, `high`,
        `win_rate`, `games` (the games or matches it sat in), `rank` (from 1), `p_next` (of the gap
        to the next in rank, Holm-adjusted), `clear_of_next` (False where the two cannot be told
        apart, and for the last); under `vary`, `rating_change` and `rank_change` (places gained)
        from the baseline.
    head_to_head: an ordered pair who met. `player`, `opponent`, `games` (shared), `share` (the
        player's, of the games that either won), `low`, `high`, `p_holm` (against a half).
    cycles: a step of a ring in which each entrant clearly beats the next. `cycle` (from 1),
        `player`, `beats`, `share`.
    lead: a variant of just two entrants. `player`, `opponent`, `lead` (the difference in their win
        rates), and `low` and `high` of a confidence sequence, which holds wherever the run stopped.
    timings: an entrant. `player`, `decisions`, `microseconds` (for each). It does not repeat.
    disqualified: an entrant left out. `player`, `reason`.
    """

    manifest: dict[str, Any]
    summary: pd.DataFrame = field(default_factory=pd.DataFrame)
    players: pd.DataFrame = field(default_factory=pd.DataFrame)
    seats: pd.DataFrame = field(default_factory=pd.DataFrame)
    effects: pd.DataFrame = field(default_factory=pd.DataFrame)
    lengths: pd.DataFrame = field(default_factory=pd.DataFrame)
    skill: pd.DataFrame = field(default_factory=pd.DataFrame)
    ratings: pd.DataFrame = field(default_factory=pd.DataFrame)
    head_to_head: pd.DataFrame = field(default_factory=pd.DataFrame)
    cycles: pd.DataFrame = field(default_factory=pd.DataFrame)
    lead: pd.DataFrame = field(default_factory=pd.DataFrame)
    timings: pd.DataFrame = field(default_factory=pd.DataFrame)
    disqualified: pd.DataFrame = field(default_factory=pd.DataFrame)

    def frames(self) -> dict[str, pd.DataFrame]:
        """The tables that this run has, by name."""
        tables = {name: getattr(self, name) for name in TABLE_NAMES}
        return {name: table for name, table in tables.items() if len(table.columns)}


TABLE_NAMES = tuple(each.name for each in fields(Tables) if each.name != "manifest")


EFFECT_COLUMNS = ["kind", "figure", "player", "seat", "baseline"]
EFFECT_COLUMNS += ["estimate", "low", "high", "se", "p"]


def build_tables(
    experiment: Experiment, tallies: Sequence[Sums], manifest: dict[str, Any]
) -> Tables:
    """The tables from one tally for each setting. Settings with an empty tally are left out."""
    pairs = zip(experiment.settings, tallies, strict=True)
    settings = [Estimates(experiment, setting, tally) for setting, tally in pairs if tally]
    labels = [*experiment.across, *experiment.vary]

    def table(rows_of: Callable[[Estimates, int], Iterable[Row]]) -> pd.DataFrame:
        rows = [
            {**variant.labels, **row}
            for each in settings
            for index, variant in enumerate(each.setting.variants)
            for row in rows_of(each, index)
        ]
        return pd.DataFrame(rows)

    tables = Tables(
        manifest,
        summary=table(_summary),
        players=table(_players),
        seats=table(_seats),
        effects=effects_table([row for each in settings for row in _effects(each)], labels),
        lengths=table(_lengths),
        skill=table(_skill),
    )
    if experiment.tournament:
        found = [tournament_rows(each) for each in settings]
        for name, columns in TOURNAMENT_COLUMNS.items():
            rows = [row for each in found for row in each[name]]
            setattr(tables, name, pd.DataFrame(rows, columns=None if rows else labels + columns))
        tables.lead = table(_lead)
        reasons = list(experiment.unloadable.items())
        tables.disqualified = pd.DataFrame(reasons, columns=["player", "reason"])
    return tables


def effect_row(kind: str, figure: Figure, baseline: float, change: Estimate) -> Row:
    values = (kind, *figure, baseline, change.value, *change.interval, change.se, change.p)
    return dict(zip(EFFECT_COLUMNS, values, strict=True))


def effects_table(rows: list[Row], labels: Sequence[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*labels, *EFFECT_COLUMNS]).astype({"seat": "Int64"})
    table["p_holm"] = table["p"].astype(float).groupby(table["figure"]).transform(holm)
    return table


def _summary(found: Estimates, variant: int) -> Iterator[Row]:
    counts = found.counts[variant]
    row: Row = {"games": found.total(variant, games_series(found.experiment))}
    row["unfinished"] = counts["unfinished"]
    if found.experiment.matches:
        row["matches"] = found.total(variant, EPISODES)
        row["unfinished_matches"] = counts["unfinished_sittings"]
    for figure in found.measures[variant]:
        if figure == Figure(figure.name):
            row |= _describe(found, variant, figure)
    lengths = _length_counts(found, variant)
    yield row | {"turns_median": quantile(lengths, 0.5), "turns_p95": quantile(lengths, 0.95)}


def _describe(found: Estimates, variant: int, figure: Figure) -> Row:
    mean, ratio = found.mean(variant, figure), found.measures[variant][figure]
    count, total = found.total(variant, ratio.bottom), found.total(variant, ratio.top)
    squares = found.counts[variant]["squares"].get(figure.name)
    sd = math.nan if squares is None else standard_deviation(count, total, squares)
    parts = zip(("mean", "low", "high", "sd"), (mean.value, *mean.interval, sd), strict=True)
    return {f"{figure.name}_{part}": value for part, value in parts}


def _players(found: Estimates, variant: int) -> Iterator[Row]:
    for player in found.setting.variants[variant].players:
        held = found.measures[variant][Figure("win_rate", player.name)].seats
        yield {"player": player.name, "seats_held": held} | _record(found, variant, player.name)


def _seats(found: Estimates, variant: int) -> Iterator[Row]:
    for seat in range(found.setting.seats):
        yield {"seat": seat} | _record(found, variant, None, seat)


def _record(found: Estimates, variant: int, player: str | None, seat: int | None = None) -> Row:
    rate, low, high = found.rate(variant, Figure("win_rate", player, seat))
    row = {"win_rate": rate, "low": low, "high": high}
    if found.experiment.matches:
        row["game_win_rate"] = found.mean(variant, Figure("game_win_rate", player, seat)).value
    return row | {"points_mean": found.mean(variant, Figure("points", player, seat)).value}


def _effects(found: Estimates) -> Iterator[Row]:
    variants = found.setting.variants
    figures = [figure for figure in found.measures[0] if figure.name != "game_win_rate"]
    baselines = {figure: found.mean(0, figure).value for figure in figures}
    for kind, variant, weights in effects([each.levels for each in variants]):
        for figure, baseline in baselines.items():
            if all(figure in found.measures[each] for each in weights):
                row = effect_row(kind, figure, baseline, found.combine(weights, figure))
                yield {**variants[variant].labels, **row}


def _lengths(found: Estimates, variant: int) -> Iterator[Row]:
    played = found.total(variant, games_series(found.experiment))
    for turns, games in sorted(_length_counts(found, variant).items()):
        yield {"turns": turns, "games": games, "share": games / played}


def _length_counts(found: Estimates, variant: int) -> dict[int, int]:
    return {int(turns): games for turns, games in found.counts[variant]["lengths"].items()}


def _skill(found: Estimates, variant: int) -> Iterator[Row]:
    matches, fair = found.experiment.matches, 1 / found.setting.seats
    units = {"game": "game_win_rate", "match": "win_rate"} if matches else {"game": "win_rate"}
    for player in found.setting.variants[variant].players:
        for unit, name in units.items():
            rate, low, high = found.rate(variant, Figure(name, player.name))
            row: Row = {"player": player.name, "unit": unit, "fair_share": fair, "win_rate": rate}
            yield row | {"edge": rate - fair, "low": low - fair, "high": high - fair}


def _lead(found: Estimates, variant: int) -> Iterator[Row]:
    names = [player.name for player in found.setting.variants[variant].players]
    if len(names) == 2:
        lead = found.lead(variant)
        low, high = confidence_sequence(lead)
        yield {
            "player": names[0],
            "opponent": names[1],
            "lead": lead.value,
            "low": low,
            "high": high,
        }
