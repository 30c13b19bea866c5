"""The kinds of thing that a run can find. Each is a record with one whole sentence.

Nothing here decides what is true: `judging.py` makes the records. Figures are in the tables' own
units, so a rate is a fraction. A sentence has no full stop, as it may be a plot's title.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from uno_sim.report.formatting import capitalised, counted, listing, plain, rounded_up
from uno_sim.report.model import Effect, Measure, ReportData
from uno_sim.report.variants import Row, VariantRow
from uno_sim.report.wording import Speaker, amounts, name_of, rates, words_for


class Finding(Protocol):
    def sentence(self, say: Speaker) -> str: ...


def sentences(data: ReportData, findings: Iterable[Finding]) -> list[str]:
    say, found = Speaker(data), []
    for each in findings:
        say.last_place, say.place = say.place, ""
        found.append(f"{each.sentence(say)}.")
    return found


class Mean(NamedTuple):
    """A figure's mean in one variant."""

    measure: Measure
    variant: VariantRow
    value: float

    def sentence(self, say: Speaker) -> str:
        words, ((amount, _),) = words_for(self.measure), amounts(self.measure, (self.value,) * 2)
        return say.at(say.variant(self.variant), f"{words.verb} {amount}{words.unit} on average")


class Range(NamedTuple):
    """A figure clearly differs between two variants."""

    least: Mean
    most: Mean

    def sentence(self, say: Speaker) -> str:
        measure, (here, there) = self.least.measure, (say.variant(end.variant) for end in self)
        if measure.player:
            worst, best = (say.against_fair(end.value, end.variant) for end in self)
            return (
                f"{name_of(measure.player)} does best {there} ({best}) and worst {here} ({worst})"
            )
        words, ((low, high),) = words_for(measure), amounts(measure, (self[0].value, self[1].value))
        return f"{capitalised(words.verb)} from {low}{words.unit} {here} to {high} {there}"


class Moved(NamedTuple):
    """In one setting, these changes clearly move a figure the same way."""

    effects: Sequence[Effect]
    doubtful: Sequence[VariantRow] = ()  # of a few changes, those that do not clearly move it
    everywhere: bool = False  # whether each clearly goes this way in every other setting too

    def sentence(self, say: Speaker) -> str:
        data, (first, *others) = say.data, self.effects
        measure, player, words = first.measure, first.measure.player, words_for(first.measure)
        (after, before), *rest = amounts(measure, *((e.after, e.baseline) for e in self.effects))
        unit = words.unit if measure.counter in ("turns", "minutes") else ""
        parts = [
            f"with {data.change_name(first.variant, player)} ({after}{unit} in place of {before})"
        ]
        for effect, (after, own) in zip(others, rest, strict=True):
            name = f"with {data.change_name(effect.variant, player)}"
            if data.brief_heading and data.has_labels(data.vary[0]):  # the first part names it
                name = f'"{data.brief_name(effect.variant)}"'
            parts.append(f"{name} ({after if own == before else f'{after} in place of {own}'})")
        clause = f"{words.way(first.change.value)} {listing(parts, last='or')}"
        if data.averaged and not say.has_said_averaged:
            clause, say.has_said_averaged = f"{clause}, averaged over the other factors", True
        if self.everywhere:
            clause = f"{clause}, and likewise in every other setting"
        if doubtful := [data.change_name(each, player) for each in self.doubtful]:
            clause = f"{clause}, but not clearly with {listing(doubtful, last='or')}"
        return say.at(say.where(first.variant.across), clause, name_first=bool(player))


class Varies(NamedTuple):
    """A change clearly does something else in another setting."""

    usual: Effect
    other: Effect

    def sentence(self, say: Speaker) -> str:
        (usual, other), words = self, words_for(self.usual.measure)
        change = say.data.change_name(usual.variant, usual.measure.player)
        where = say.where(dict(other.variant.across.items() - usual.variant.across.items()))
        if not other.clear:
            return f"{capitalised(where)}, there is no clear effect of {change} on {words.what}"
        ratio = other.size.value / usual.size.value
        how = "larger" if ratio > 1 else "smaller" if ratio > 0 else "reversed"
        ((after, before),) = amounts(usual.measure, (other.after, other.baseline))
        there = f"{words.verb} {after}{words.unit} in place of {before}"
        return f"The effect of {change} is {how} {where}, where {there}"


class Steady(NamedTuple):
    """No change moves a figure far, in any setting."""

    measure: Measure
    bound: float  # in percentage points, or for a count in per cent. 0 if nothing moved at all
    but_partners: bool

    def sentence(self, say: Speaker) -> str:
        what, changes = words_for(self.measure).what, say.data.changes
        subject = "None of the changes"
        if self.but_partners:
            subject = "Partners aside, none of the changes"
        bound = rounded_up(self.bound) + (" percentage points" if self.measure.rate else "%")
        if not self.bound and len(changes) == 1:
            return f"With {say.data.change_name(changes[0][0])}, {what} stays exactly the same"
        if not self.bound:
            return f"{subject} made any difference to {what}"
        if len(changes) == 1:
            return f"With {say.data.change_name(changes[0][0])}, {what} moves by {bound} at most"
        return f"{subject} moves {what} by more than {bound}"


class Leader(NamedTuple):
    """Who clearly wins most in a variant, comes last most, or heads a tournament."""

    key: str  # `win_rate`, `game_win_rate`, `last_rate` or `rating`
    variant: VariantRow
    name: str  # a player's, or a pair's
    rate: float
    everywhere: bool = False  # whether it heads the tournament in every variant

    def sentence(self, say: Speaker) -> str:
        who, place = name_of(self.name), say.variant(self.variant)
        record, rate = say.against_fair(self.rate, self.variant), rates(self.rate, self.rate)[0]
        if self.everywhere:
            return f"{who} is the strongest in every variant: {place} it wins {record}"
        clause = {
            "win_rate": f"{who} wins the most {say.data.units}: {record}",
            "game_win_rate": f"{who} wins the most single games ({rate}), but matches go by points",
            "last_rate": f"{who} comes last most often, in {rate} of games",
            "rating": f"{who} is the strongest: it wins {record}",
        }[self.key]
        return say.at(place, clause, name_first=True)


class TooClose(NamedTuple):
    """Two neighbours in the order of wins can't be told apart."""

    variant: VariantRow
    names: tuple[str, str]
    rates: tuple[float, float]
    top: bool  # whether they are the first two
    needed: int | None  # the games of each variant that would tell, unless they are level

    def sentence(self, say: Speaker) -> str:
        (first, second), (one, other) = map(name_of, self.names), rates(*self.rates)
        pair = f"{first} ({one}) and {second} ({other})"
        clause = f"nobody clearly wins most: {pair} lead" if self.top else f"{pair} are close"
        if self.needed:
            clause = f"{clause}, and it takes about {say.games(self.needed)} to tell them apart"
        return say.at(say.variant(self.variant), clause, name_first=not self.top)


class BreaksEven(NamedTuple):
    """Between two values of a sweep, a player goes from above a fair share to below it."""

    player: str
    above: VariantRow
    below: VariantRow

    def sentence(self, say: Speaker) -> str:
        above, below = (say.data.label(*next(iter(v.vary.items())), self.player) for v in self[1:])
        clause = (
            f"{name_of(self.player)} wins over a fair share with {above}, and under it with {below}"
        )
        return say.at(say.where(self.above.across), clause, name_first=True)


class SeatEdge(NamedTuple):
    """The dealer, or else the seat after it, clearly wins more than a fair share."""

    variant: VariantRow
    dealer: bool
    rate: float

    def sentence(self, say: Speaker) -> str:
        dealer = "the first dealer" if say.data.matches else "the dealer"
        who = dealer if self.dealer else f"the seat after {dealer}"
        clause = f"{who} has an edge: it wins {say.against_fair(self.rate, self.variant)}"
        return say.at(say.variant(self.variant), clause)


class Reordered(NamedTuple):
    """Pairs of entrants who are clearly in one order at the baseline, and in the other here."""

    variant: VariantRow | None = None  # None if no variant has any
    pairs: Sequence[tuple[str, str]] = ()

    def sentence(self, say: Speaker) -> str:
        if not self.variant:
            return "None of the changes clearly reverses the order of any two entrants"
        swaps = listing((f"{name_of(a)} overtakes {name_of(b)}" for a, b in self.pairs), 3)
        return say.at(say.variant(self.variant), swaps, name_first=True)


class Cycle(NamedTuple):
    variant: VariantRow
    steps: Sequence[tuple[str, str]]  # each entrant, and the one that it clearly beats

    def sentence(self, say: Speaker) -> str:
        steps = listing(f"{name_of(a)} beats {name_of(b)}" for a, b in self.steps)
        return say.at(say.variant(self.variant), f"the ratings hide a cycle: {steps}")


class TooFewGames(NamedTuple):
    """The run cannot tell what the changes do to these figures. With none, it tells nothing."""

    needed: int  # games or matches of each variant
    measures: Sequence[Measure] = ()

    def sentence(self, say: Speaker) -> str:
        start, changes = f"There are too few {say.data.units} to tell", say.data.changes
        if not self.measures:
            return f"{start} anything: play at least {say.games(self.needed)}"
        what = listing((words_for(each).what for each in self.measures), last="or")
        change = "any change" if changes[1:] else say.data.change_name(changes[0][0])
        return f"{start} the effect of {change} on {what}: it takes about {say.games(self.needed)}"


class IdleRule(NamedTuple):
    """A house rule never barred a card or took an action."""

    name: str
    where: Sequence[Row]  # those variants' labels; none if it acted nowhere

    def sentence(self, say: Speaker) -> str:
        idle = f"The house rule {name_of(self.name)} never acted"
        if not self.where:
            return f"{idle}, so it changed no game"
        if len(self.where) == 1:
            return f"{idle} {say.where(self.where[0])}, so it changed no game there"
        return f"{idle} in {len(self.where)} variants, such as that {say.where(self.where[0])}"


class NobodyWon(NamedTuple):
    def sentence(self, say: Speaker) -> str:
        return f"Nobody won: every {say.data.unit} stopped unfinished"


class StoppedEarly(NamedTuple):
    def sentence(self, say: Speaker) -> str:
        return "This run is not finished: these figures are from the games played so far"


class PrecisionMissed(NamedTuple):
    figures: Sequence[str]
    needed: int | None

    def sentence(self, say: Speaker) -> str:
        figures = listing(map(plain, self.figures))
        missed = f"The run reached its limit before the precision asked for in {figures}"
        return f"{missed}: it takes about {say.games(self.needed)}" if self.needed else missed


class Unfinished(NamedTuple):
    total: int
    unit: str  # `game` or `match`

    def sentence(self, say: Speaker) -> str:
        if self.unit == "match":
            return f"{counted(self.total, 'match')} stopped unfinished, as nobody's win"
        share = f"{100 * self.total / say.data.total('games'):.3g}%"
        games = f"{counted(self.total, 'game')} ({share}) hit max_turns"
        return f"{games}; such a game is nobody's win, and makes the mean length too short"
