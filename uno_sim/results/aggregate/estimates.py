"""Figures and their differences, with standard errors, read from a setting's sums."""

import math
from collections.abc import Mapping

from uno_sim.experiment.figures import scaled_variant
from uno_sim.experiment.model import Plan, SettingPlan
from uno_sim.experiment.seating import block_size, winning_seats
from uno_sim.results.aggregate.ratios import EPISODES, Figure, product_name, ratios_of
from uno_sim.results.aggregate.sums import Sums
from uno_sim.results.stats.exact import standard_deviation
from uno_sim.results.stats.intervals import Estimate, estimate_ratios
from uno_sim.rules.metrics import BY_KEY

_Term = tuple[int, str, int]  # a variant, one of its series, and what that is multiplied by


class Estimates:
    """Answers questions from one setting's sums. Variants go by their index in the setting.

    Figures in minutes are multiplied by `minutes_scale`: see the function of that name.
    """

    def __init__(
        self, plan: Plan, setting: SettingPlan, sums: Sums, minutes_scale: float = 1.0
    ) -> None:
        self.plan, self.setting, self.sums = plan, setting, sums
        self.blocks, self.counts = sums["blocks"], sums["variants"]
        self.ratios = ratios_of(plan, setting)
        self._size, self._minutes_scale = block_size(plan, setting), minutes_scale

    def total(self, variant: int, series: str) -> int:
        if series == EPISODES:
            return int(self.blocks * self._size)
        return int(self.counts[variant]["totals"][series])

    def scale(self, figure: Figure) -> float:
        """What a figure's ratio is multiplied by."""
        return self._minutes_scale if BY_KEY[figure.name].unit == "minutes" else 1.0

    def mean(self, variant: int, figure: Figure) -> Estimate:
        return self.combine({variant: 1}, figure)

    def combine(self, weights: Mapping[int, int], figure: Figure) -> Estimate:
        """A weighted sum of one figure over variants that `effects` compares, paired by block."""
        found = self._weigh([(weight, variant, figure) for variant, weight in weights.items()])
        return found.times(self.scale(figure))

    def lead(self, variant: int) -> Estimate:
        """Where there are two players, the first's win rate minus the second's."""
        first, second = self.setting.variants[variant].names
        rates = Figure("win_rate", first), Figure("win_rate", second)
        return self._weigh([(1, variant, rates[0]), (-1, variant, rates[1])])

    def spread(self, variant: int, figure: Figure) -> float:
        """The standard deviation of single games or matches, or NaN for a figure with none."""
        squares = self.counts[variant]["squares"].get(figure.name)
        if squares is None:
            return math.nan
        numerator, denominator, divisor = self.ratios[variant][figure]
        count, total = self.total(variant, denominator), self.total(variant, numerator)
        return standard_deviation(count, total, squares) / divisor * self.scale(figure)

    def with_interval(self, variant: int, figure: Figure) -> tuple[float, float, float]:
        """A figure, and the bounds of its interval: Wilson's for a player's or a seat's rate."""
        metric, estimate = BY_KEY[figure.name], self.mean(variant, figure)
        if metric.group != "outcome" or not metric.rate:
            return estimate.value, *estimate.interval
        numerator, denominator, held = self.ratios[variant][figure]
        trials, (least, most) = self.total(variant, denominator), self._range(variant, figure)
        if least == most:  # it has nobody to lose to
            known = math.nan if math.isnan(estimate.se) else estimate.value
            return estimate.value, known, known
        # Wilson's interval is for a value from 0 to 1, so all the seats held are taken together.
        span = most - least
        share = (self.total(variant, numerator) - least * trials) / (span * trials or math.nan)
        low, high = Estimate(share, estimate.se * held / span, estimate.df).rate_interval(trials)
        return estimate.value, (least + low * span) / held, (least + high * span) / held

    def _range(self, variant: int, figure: Figure) -> tuple[int, int]:
        """The fewest and the most of an owner's seats that a rate can count in one trial."""
        if figure.player is None or self.plan.tournament:
            return 0, 1
        if figure.name == "last_rate":
            return int(self.ratios[variant][figure].divisor == self.setting.seats), 1
        least, most = winning_seats(self.setting, self.setting.variants[variant], figure.player)
        per_episode = BY_KEY[figure.name].per == "episode"
        nobody_won = self.counts[variant]["unfinished_episodes" if per_episode else "unfinished"]
        return 0 if nobody_won else least, most

    def _weigh(self, figures: list[tuple[int, int, Figure]]) -> Estimate:
        """The sum of terms (weight, variant, figure)."""
        terms = []
        for weight, variant, figure in figures:
            numerator, denominator, divisor = self.ratios[variant][figure]
            owner = 0 if denominator == EPISODES else variant  # one series, so fewer products
            terms.append((weight, (variant, numerator, 1), (owner, denominator, divisor)))
        return estimate_ratios(terms, self.blocks, self._total, self._product)

    def _total(self, term: _Term) -> int:
        variant, series, times = term
        return times * self.total(variant, series)

    def _product(self, a: _Term, b: _Term) -> int:
        (i, x, a_times), (j, y, b_times) = (a, b) if a <= b else (b, a)
        if x == EPISODES:
            product = self._size * self.total(j, y)
        elif y == EPISODES:
            product = self._size * self.total(i, x)
        else:
            product = self.sums["products"][f"{i},{j}"][product_name(x, y)]
        return a_times * b_times * product


def minutes_scale(plan: Plan, sums: Mapping[int, Sums]) -> float:
    """What makes a mean game last `seconds.scale_to_minutes`, given the sums by setting.

    It is 1 without that key, and NaN while the variant that it refers to has no games.
    """
    seconds = plan.seconds
    if not seconds or not seconds.scale_to_minutes:
        return 1.0
    setting, variant = scaled_variant(plan, seconds)
    if not sums.get(setting):
        return math.nan
    found = Estimates(plan, plan.settings[setting], sums[setting])
    return seconds.scale_to_minutes / (found.mean(variant, Figure("minutes")).value or math.nan)
