"""The parts that the sentences of `findings.py` are made of: figures, amounts and places."""

from typing import NamedTuple

from uno_sim.report.formatting import capitalised, listing, number, shorten
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.variants import LONGEST_NAME, Row, VariantRow


class Words(NamedTuple):
    """How to speak of a figure."""

    what: str
    less: str
    more: str
    verb: str  # what goes before an amount
    unit: str = ""  # and after it

    def way(self, change: float) -> str:
        return self.more if change > 0 else self.less


def words_for(measure: Measure) -> Words:
    who, noun = name_of(measure.player), measure.noun
    if measure.group == "outcome":
        less, more, anybody = {
            "win_rate": ("wins less often", "wins more often", "win rate"),
            "last_rate": ("comes last less often", "comes last more often", "share of last places"),
            "place": ("finishes higher", "finishes lower", "mean place"),
        }[measure.key]
        what = noun if measure.player else f"any player's {anybody}"
        verb = f"{who} wins" if measure.key == "win_rate" else f"{noun} is"
        return Words(what, f"{who} {less}", f"{who} {more}", verb)
    if measure.rate:
        what = f"the share of {noun}"
        return Words(what, f"{what} is lower", f"{what} is higher", f"{what} is")
    one, unit = "a match" if measure.group == "match" else "a game", f" {noun}"
    if measure.counter in ("turns", "minutes"):
        what = f"the length of {one}"
        return Words(what, f"{one} is shorter", f"{one} is longer", f"{one} takes", unit)
    has = f"{one} has"
    return Words(f"the number of {noun}", f"{has} fewer {noun}", f"{has} more {noun}", has, unit)


def name_of(player: str | None) -> str:
    return shorten(player, LONGEST_NAME)


def amounts(measure: Measure, *pairs: tuple[float, float]) -> list[tuple[str, str]]:
    """Pairs of figures, as roughly as still shows the gap within each pair."""
    scaled = [(measure.scale * one, measure.scale * other) for one, other in pairs]
    decimals = 0 if min(abs(each) for pair in scaled for each in pair) >= 10 else 1
    # The gap between two rates is often a point or two, which rounding would distort.
    least, most, sign = (2, 1, "%") if measure.rate else (0.9, 2, "")
    while decimals < most and any(0 < abs(a - b) * 10**decimals < least for a, b in scaled):
        decimals += 1
    return [(number(a, decimals) + sign, number(b, decimals) + sign) for a, b in scaled]


def rates(one: float, other: float) -> tuple[str, str]:
    return amounts(Measure.of("win_rate"), (one, other))[0]


class Speaker:
    """Says where each finding holds, and "there" if that is where the last one did."""

    def __init__(self, data: ReportData) -> None:
        self.data = data
        self.last_place = self.place = ""
        self.has_said_averaged = False

    def where(self, labels: Row, *more: str) -> str:
        """`at 4 seats with 1 deck`. Empty where the run has only one such place."""
        data = self.data
        labels = {key: value for key, value in labels.items() if len(data.values(key)) > 1}
        seats = f"at {data.label('seats', labels.pop('seats'))}" if "seats" in labels else ""
        others = listing([*(data.label(*pair) for pair in labels.items()), *more])
        return " ".join(filter(None, [seats, others and f"with {others}"]))

    def variant(self, variant: VariantRow) -> str:
        """Its setting, and what sets it apart there."""
        if len(variant.vary) <= 1:
            return self.where(variant.labels)
        change = self.data.change_name(variant) if variant.changed else "nothing changed"
        return self.where(variant.across, change)

    def at(self, place: str, clause: str, *, name_first: bool = False) -> str:
        """A clause as a sentence about one place. A player's name keeps its own case."""
        self.place = place
        if not place:
            return clause if name_first else capitalised(clause)
        return f"{'There' if place == self.last_place else capitalised(place)}, {clause}"

    def against_fair(self, rate: float, variant: VariantRow) -> str:
        fair = self.data.fair_share(variant)
        return f"{rates(rate, fair)[0]}, where a fair share is {100 * fair:.3g}%"

    def games(self, count: int) -> str:
        games = f"{count:,} {self.data.units}"
        return f"{games} a variant" if len(self.data.variants) > 1 else games
