"""The tables of a run or a tournament."""

from dataclasses import dataclass, field, fields
from typing import Any

import pandas as pd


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
