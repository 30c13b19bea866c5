"""What `coach` found, read from the run that measured it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import pandas as pd

from uno_sim.advice.coaching.table import FACTOR
from uno_sim.players.api.strategy import Strategy
from uno_sim.report.assumptions import fixed_rules
from uno_sim.report.console import screen, table_lines, wrapped
from uno_sim.report.formatting import counted, listing, number, percent, plain
from uno_sim.report.model import Interval, ReportData, estimate
from uno_sim.report.tables.layouts import interval
from uno_sim.report.tables.table import TextTable
from uno_sim.runner.results import Results
from uno_sim.strategies._habits.following import methods_of
from uno_sim.strategies._habits.habit import Habit

BEFORE, CHAMPION = "no tips", "champion"
_MOST_GAMES_DEALT = 50_000  # that are played again to see who was dealt what


def with_tips(tips: int) -> str:
    """The label of a variant."""
    return counted(tips, "tip") if tips else BEFORE


def gains_in(results: Results, player: str, tips: int) -> list[Interval]:
    """What each tip adds to those that were picked before it."""
    steps = pairwise(map(with_tips, range(tips + 1)))
    return [_gain(results, player, after, before) for before, after in steps]


def _gain(results: Results, player: str, variant: str, baseline: str) -> Interval:
    table = results.contrast({FACTOR: variant}, {FACTOR: baseline})
    (row,) = table[(table["player"] == player) & (table["figure"] == "win_rate")].to_dict("records")
    return estimate(row, "estimate")


@dataclass(frozen=True, repr=False)
class Coaching:
    """What `coach` found. Every gain is in win probability, with a 95% interval.

    `tips` has a row for each, best first: the `tip`, and the `gain` from `low` to `high` that it
    adds to those `picked` before it. Where two disagree, the lower `precedence` counts. `habit`
    names its class. `strategy` is the player with the tips followed.

    `win_rate` is the player's without them, `gain` what they add together, and `edge` what
    `champion` gains in its seat. `dealt` has the `gain` in a game from being dealt one card of each
    `rank`, and not none. `results` is the run that measured all this, on deals that the search
    never saw.
    """

    player: str
    tips: pd.DataFrame
    strategy: Strategy
    win_rate: float
    gain: Interval
    edge: Interval
    dealt: pd.DataFrame
    results: Results
    _notes: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        results: Results,
        player: str,
        strategy: Strategy,
        picked: Sequence[tuple[Habit, int]],
        own: Sequence[Habit],
    ) -> Self:
        """`picked` has each habit with its precedence, and `own` those that the user brought."""
        gains, last = gains_in(results, player, len(picked)), with_tips(len(picked))
        rows = [
            (habit.tip, *gain, type(habit).__name__, turn, precedence)
            for turn, ((habit, precedence), gain) in enumerate(zip(picked, gains, strict=True), 1)
        ]
        columns = ["tip", "gain", "low", "high", "habit", "picked", "precedence"]
        tips = pd.DataFrame(rows, columns=columns).sort_values("gain", ascending=False)
        players = results.players
        before = players[(players["player"] == player) & (players[FACTOR] == BEFORE)]
        return cls(
            player,
            tips.reset_index(drop=True),
            strategy,
            before["win_rate"].item(),
            _gain(results, player, last, BEFORE),
            _gain(results, player, CHAMPION, BEFORE),
            _dealt(results, player, last),
            results,
            _notes([picked[each][0] for each in tips.index], list(tips["precedence"]), own),
        )

    @property
    def recovered(self) -> float:
        """The tips' gain as a share of the edge; NaN if `champion` has no clear edge."""
        return self.gain.value / self.edge.value if self.edge.low > 0 else math.nan

    def __repr__(self) -> str:
        plan, folder = self.results.plan, self.results.folder
        count = counted(plan.count, "match" if plan.matches else "game")
        rules = fixed_rules(ReportData(self.results))
        tips = [
            line
            for place, (tip, *gain) in enumerate(self.tips.iloc[:, :4].itertuples(index=False), 1)
            for line in wrapped(f"{plain(tip)} ({points_of(Interval(*gain))})", f"{place}. ")
        ]
        method = f"Gains are percentage points, with 95% intervals, from {count} on fresh deals."
        return screen(
            wrapped(f"Tips for {plain(self.player)} at {plan.settings[0].seats} seats. {rules}"),
            tips or wrapped(f"No habit clearly helps. More {plan.unit} may find a small gain."),
            wrapped(" ".join([*self._summary(), *self._notes])),
            table_lines(self._dealt_table()),
            wrapped(method) + ([f"Files: {plain(folder)}"] if folder else []),
        )

    def _summary(self) -> list[str]:
        name, unit = plain(self.player), self.results.plan.unit
        before, after = percent(self.win_rate), percent(self.win_rate + self.gain.value)
        champion = f"In its seat champion wins {percent(self.win_rate + self.edge.value)}"
        if self.tips.empty:
            said = [f"As it plays now, {name} wins {before} of {unit}.", f"{champion}."]
        else:
            said = [
                f"With these, {name} wins {after} of {unit}, up from {before}.",
                f"{champion}, so the tips recover {self.recovered:.0%} of champion's edge.",
            ]
        if math.isnan(self.recovered):
            said[1] = "In its seat, champion does not clearly do better without tips."
        if unfinished := int(self.results.summary["unfinished"].sum()):
            said.append(f"{counted(unfinished, 'game')} went unfinished, and nobody won them.")
        return said

    def _dealt_table(self) -> TextTable:
        """The plain numbers share a row, as they hardly differ."""
        deck = self.results.experiment.settings[0].variants[0].rules.deck
        acting = [each.name for each in deck.types if each.swap or each.pass_ or each.shuffle]
        is_plain = self.dealt["rank"].map(lambda rank: rank.isdigit() and rank not in acting)
        rows = [
            [plain(rank), points_of(Interval(*gain))]
            for rank, *gain in self.dealt[~is_plain.astype(bool)].itertuples(index=False)
        ]
        if is_plain.any():
            mean = number(100 * self.dealt[is_plain]["gain"].mean(), signed=True)
            rows.append([f"{'another' if acting else 'a'} number, on average", mean])
        note = "? marks what could be chance." if any("?" in each for _, each in rows) else ""
        return TextTable(["being dealt one", "gain in that game"], rows, note=note)


def points_of(gain: Interval) -> str:
    is_clear = gain.low > 0 or gain.high < 0
    return interval(gain, 1, 100, signed=True) + ("" if is_clear else "?")


def _notes(tips: Sequence[Habit], precedence: Sequence[int], own: Sequence[Habit]) -> list[str]:
    notes = []
    methods = [set(methods_of(each)) for each in tips]
    rivals = [n for n, one in enumerate(methods) if sum(bool(one & each) for each in methods) > 1]
    if rivals:
        order = ", ".join(str(n + 1) for n in sorted(rivals, key=precedence.__getitem__))
        notes.append(f"Where tips disagree, follow them in the order {order}.")
    if unused := [plain(type(each).__name__) for each in own if each not in tips]:
        notes.append(f"Of your own habits, these were not picked: {listing(unused)}.")
    return notes


def _dealt(results: Results, player: str, variant: str) -> pd.DataFrame:
    """A smaller hand both wins more and holds fewer of any rank, so such hands are left out."""
    games = results.read_games(columns=["game"], variant={FACTOR: variant})
    seats = results.seat_facts(games.head(_MOST_GAMES_DEALT))
    seats = seats[seats["player"] == player]
    seats = seats[seats["dealt"] == seats["dealt"].max()]
    rows = []
    for column in seats.filter(regex="^dealt_(?!in_)"):
        table = results.measure("won", by=column, rows=seats[seats[column] <= 1])
        table = table[(table[FACTOR] == variant) & (table[column] == 1)]
        gain = table[[f"group_difference{end}" for end in ("", "_low", "_high")]].dropna()
        rows += [(column.removeprefix("dealt_").replace("_", " "), *each) for each in gain.values]
    table = pd.DataFrame(rows, columns=["rank", "gain", "low", "high"])
    return table.sort_values("gain", ascending=False, ignore_index=True)
