"""A run's figures, players and effects, from which every sentence, table and chart is made."""

import copy
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from uno_sim.report.formatting import shorten
from uno_sim.report.variants import LONGEST_NAME, Row, VariantRow, Variants
from uno_sim.results.aggregate.tables import Tables
from uno_sim.results.stats.intervals import ALPHA, holm
from uno_sim.rules.metrics import BY_KEY, METRICS, Metric

FEW_CHANGES = 4  # with more, the factors of a grid are told by their main effects
# A player's figure: its columns in the players' table, its heading, and its name in a sentence.
_OWNED = {
    "win_rate": (("win_rate", "low", "high"), "wins", "win rate"),
    "place": (("place_mean", "place_low", "place_high"), "mean place", "mean place"),
    "last_rate": (("last_rate", "last_rate_low", "last_rate_high"), "last", "share of last places"),
}


@dataclass(frozen=True)
class Measure(Metric):
    """A figure of the whole table, or of one player."""

    player: str | None = None

    @classmethod
    def of(cls, key: str) -> "Measure":
        return cls(**vars(BY_KEY[key]))


class Interval(NamedTuple):
    value: float
    low: float = math.nan
    high: float = math.nan

    @property
    def margin(self) -> float:
        """Half the interval; the longer half where it is lopsided."""
        return max(self.value - self.low, self.high - self.value)

    def plus(self, amount: float) -> "Interval":
        return Interval(self.value + amount, self.low + amount, self.high + amount)

    def times(self, scale: float) -> "Interval":
        return Interval(scale * self.value, scale * self.low, scale * self.high)


class Effect(NamedTuple):
    """A change in a measure from the baseline, in the measure's own unit."""

    variant: VariantRow
    measure: Measure
    change: Interval
    baseline: float
    p: float = math.nan
    clear: bool = False  # after Holm's correction over this measure's effects in all variants

    @property
    def doubtful(self) -> bool:
        """Whether it could be chance. Games that came out exactly alike leave no doubt.

        But in a few deals, a rate can move by the same amount in each by luck.
        """
        lucky = self.measure.rate and self.change.value != 0
        return not self.clear and (self.change.margin != 0 or lucky)

    @property
    def after(self) -> float:
        return self.baseline + self.change.value

    @property
    def size(self) -> Interval:
        """In percentage points, or for a count in per cent. NaN for a count that starts from 0."""
        if self.measure.rate:
            return self.change.times(100)
        return self.change.times(100 / self.baseline if self.baseline else math.nan)


class ReportData(Variants):
    def __init__(self, tables: Tables) -> None:
        super().__init__(tables)
        self.matches, self.tournament = tables.plan.matches, tables.plan.tournament
        self.unit = "match" if self.matches else "game"
        self.units = "matches" if self.matches else "games"
        self.averaged = False  # whether the effects are main effects: see `pooled`
        self.figures = [Measure.of(m.key) for m in METRICS if f"{m.key}_mean" in tables.summary]
        self.lengths = self.in_group("length", "match")
        self.fun = self.in_group("fun")
        self.has_jump_ins = any(each.summary["jump_ins_mean"] for each in self.variants)
        self.nobody_won = not any(tables.seats.get("win_rate", ()))
        # The players' names as listed. There are none if one player holds every seat.
        rivals = [rows for each in self.variants if len(rows := self.rows("players", each)) > 1]
        self.roster = list(dict.fromkeys(row["player"] for rows in rivals for row in rows))
        self.keep_their_seats = bool(self.roster) and self.tables.plan.seating == "fixed"
        # The figures that each player has.
        self.outcomes = [key for key, own in _OWNED.items() if own[0][0] in tables.players]
        self.headline = self._headline()
        varied = [key for each in self.variants for key in self.keys_changed(each)]
        self.varies_only_players = all(key == "players" or self.owner(key) for key in varied)
        # The players whom `headline` names, and then those whose traits `vary` changes.
        named = [*(each.player for each in self.headline), *map(self.owner, dict.fromkeys(varied))]
        self.singled_out = [name for name in named if name and name in self.roster]

    def baseline_of(self, variant: VariantRow) -> VariantRow:
        return next((each for each in self.baselines if each.across == variant.across), variant)

    def fair_share(self, variant: VariantRow) -> float:
        """What each of equal players would win: twice as much with partners."""
        return self.rows("skill", variant)[0]["fair_share"]

    def changes_fair_share(self, variant: VariantRow) -> bool:
        """Partners double everybody's win rate, which is no gain for anybody."""
        return self.fair_share(variant) != self.fair_share(self.baseline_of(variant))

    def shares(self, variant: VariantRow, key: str) -> dict[str, Interval]:
        """Each side's `win_rate`, `game_win_rate` or `last_rate`."""
        if key == "last_rate":
            levels = ((name, self.level(variant, self.owned(key, name))) for name in self.roster)
            return {name: each for name, each in levels if each}
        unit, pairs = self.unit if key == "win_rate" else "game", self._pairs(variant)
        return {
            pairs.get(row["player"]) or row["player"]: estimate(row, "edge").plus(row["fair_share"])
            for row in self.rows("skill", variant)
            if row["unit"] == unit
        }

    def _pairs(self, variant: VariantRow) -> dict[str, str]:
        """`Ann + Cy` for each of two players who sit opposite, and so always win together."""
        rows, half = self.rows("players", variant), self.seats(variant) // 2
        if self.fair_share(variant) * half < 0.75 or len(rows) != 2 * half or self.tournament:
            return {}
        pairs = [
            (a, b)
            for a, b in zip(rows, rows[half:], strict=False)
            if a["win_rate"] == b["win_rate"]
        ]
        return {row["player"]: f"{a['player']} + {b['player']}" for a, b in pairs for row in (a, b)}

    def total(self, column: str) -> int:
        return sum(int(each.summary[column]) for each in self._all_variants)

    @property
    def played(self) -> int:
        """The games or matches of a variant: the fewest, where they differ."""
        return min(int(each.summary[self.units]) for each in self._all_variants)

    @property
    def blocks(self) -> int:
        """The deals of a variant, on which its intervals rest: the fewest, where they differ."""
        if self.tables.plan.seating == "fixed" and not self.tournament:
            return self.played
        return min(int(each.summary[self.units]) // self.seats(each) for each in self.baselines)

    def in_group(self, *groups: str) -> list[Measure]:
        """Those of the run's figures that are in these groups of `metrics`."""
        return [each for group in groups for each in self.figures if each.group == group]

    @cached_property
    def pooled(self) -> "ReportData":
        """For a large grid, the run as if each factor had been changed alone. Otherwise itself.

        Its effects are the main effects, which are averaged over the other factors. A folder that
        has none keeps those of the variants that differ from the baseline in one factor.
        """
        if len(self.vary) < 2 or len(self.changes) <= FEW_CHANGES:
            return self
        return self.by_factor()

    def by_factor(self) -> "ReportData":
        """As `pooled`, however small the grid is."""
        view = copy.copy(self)
        for cached in ("_effects", "players", "leading"):
            vars(view).pop(cached, None)
        view._arrange([each for each in self.variants if len(each.changed) <= 1])
        view.averaged, view.pooled = not self.tables.main_effects.empty, view
        return view

    @cached_property
    def players(self) -> list[Measure]:
        """The win rates. First come those that the file singles out, then those that move most."""
        names = list(self.roster)
        if len(names) > 2:
            names.sort(key=lambda name: -round(self.pooled._movement(self.win_rate(name)), 9))
        return [self.win_rate(name) for name in dict.fromkeys([*self.singled_out, *names])]

    def _movement(self, rate: Measure) -> float:
        return sum(abs(each.change.value) for each in self.effects(rate) if each.clear)

    def win_rate(self, player: str) -> Measure:
        return self.owned("win_rate", player)

    def owned(self, key: str, player: str) -> Measure:
        """A player's `win_rate`, `place` or `last_rate`."""
        name, noun = _OWNED[key][1:]
        if self.matches and key == "win_rate":
            name, noun = f"match {name}", f"match {noun}"
        noun = f"the {noun} of {shorten(player, LONGEST_NAME)}"
        return replace(Measure.of(key), name=f"{shorten(player)} {name}", noun=noun, player=player)

    def _headline(self) -> list[Measure]:
        known = {*(self.outcomes if self.roster else ()), *(each.key for each in self.figures)}
        found = []
        for entry in self.tables.plan.headline:
            player, _, key = entry.removesuffix("_mean").rpartition(".")
            if key in known and player in ("", *self.roster):
                found.append(self.owned(key, player) if player else Measure.of(key))
        return found

    @cached_property
    def leading(self) -> list[Measure]:
        """The figures that the report opens with, in order. Wins are always among them.

        A player's figure with no `player` stands for every player's.
        """
        wins = Measure.of("win_rate")
        if self.headline:
            given = any(each.key == wins.key for each in self.headline)
            return self.headline if given else [*self.headline, wins]
        keys = ["minutes", "turns", "cards_played"]
        if self.matches:
            keys = ["minutes_per_match", "turns_per_match", "turns"]
        table = [each for key in keys for each in self.figures if each.key == key][:2]
        table += [each for each in self.figures if each.key == "knock_outs"]
        outcomes = [Measure.of(key) for key in self.outcomes if key != "place"]
        one_table = len(self.settings) == 1 and len(self.roster) > 2
        wins_first = self.roster and (one_table or self.varies_only_players)
        return [*outcomes, *table] if wins_first else [*table, *outcomes]

    def of_players(self, measure: Measure) -> list[Measure]:
        """A leading figure, for each player that it stands for."""
        if measure.group != "outcome" or measure.player:
            return [measure]
        return [self.owned(measure.key, name) for name in self.roster]

    def level(self, variant: VariantRow, measure: Measure) -> Interval | None:
        """A measure's mean in a variant, unless the variant lacks the figure or the player."""
        if measure.player is None:
            rows = [variant.summary]
            columns = tuple(f"{measure.key}_{end}" for end in ("mean", "low", "high"))
        else:
            rows = [row for row in self.rows("players", variant) if row["player"] == measure.player]
            columns = _OWNED[measure.key][0]
        found = (Interval(*(row[column] for column in columns)) for row in rows)
        return next((each for each in found if not math.isnan(each.value)), None)

    def effect(self, variant: VariantRow, measure: Measure) -> Effect | None:
        if not (row := self._effects.get((measure.key, measure.player), {}).get(variant)):
            return None
        change = estimate(row, "estimate")
        return Effect(variant, measure, change, row["baseline"], row["p"], row["clear"])

    def effects(
        self, measure: Measure, variants: Sequence[VariantRow] | None = None
    ) -> list[Effect]:
        among = self.variants if variants is None else variants
        return [effect for each in among if (effect := self.effect(each, measure))]

    @cached_property
    def _effects(self) -> dict[tuple[str, str | None], dict[VariantRow, Row]]:
        """The rows of each question: what the changes do to one figure, or to one player's.

        `p_holm` also counts every other player and seat, about which the question does not ask.
        """
        questions: dict[tuple[str, str | None], dict[VariantRow, Row]] = defaultdict(dict)
        pairs = ((each, row) for each in self.variants for row in self.rows("effects", each))
        for variant, row in self._main_effects() if self.averaged else pairs:
            is_difference = row.get("kind", "difference") == "difference"
            if is_difference and pd.isna(row["seat"]) and not math.isnan(row["estimate"]):
                player = row["player"] if isinstance(row["player"], str) else None
                questions[row["figure"], player][variant] = row
        for rows in questions.values():
            corrected = holm([row["p"] for row in rows.values()])
            for (variant, row), p in zip(list(rows.items()), corrected, strict=True):
                rows[variant] = {**row, "clear": bool(p < ALPHA)}
        return questions

    def _main_effects(self) -> list[tuple[VariantRow, Row]]:
        """Each row, with the variant that differs from the baseline in that level alone."""
        variants = {
            (*each.across.values(), name, self.values(name).index(each.vary[name])): each
            for each in self.variants
            for name in each.changed
        }
        levels: dict[str, dict[str, int]] = defaultdict(dict)  # the table has them as text
        found = []
        for row in self.records("main_effects"):
            own = levels[row["factor"]]
            level = own.setdefault(row["level"], len(own) + 1)
            setting = list(row.values())[: len(self.across)]
            found.append((variants[*setting, row["factor"], level], row))
        return found


def estimate(row: Row, column: str) -> Interval:
    return Interval(row[column], row["low"], row["high"])
