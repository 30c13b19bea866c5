"""One whole sentence for each kind of finding. Nothing here decides what is true."""

from collections.abc import Sequence
from functools import singledispatchmethod
from typing import NamedTuple

from uno_sim.report import findings as kinds
from uno_sim.report.findings import Finding
from uno_sim.report.formatting import (
    capitalised,
    counted,
    listing,
    number,
    plain,
    rounded_up,
    shorten,
)
from uno_sim.report.judging import judge
from uno_sim.report.model import Effect, Measure, ReportData
from uno_sim.report.variants import LONGEST_NAME, Row, Variant


class Opening(NamedTuple):
    """What the terminal, a notebook cell and the page all start with."""

    title: str
    size: str
    question: str
    notes: list[str]
    verdict: list[str]
    further: list[str]


def opening(data: ReportData) -> Opening:
    size = counted(data.total("games"), "game")
    if data.matches:
        size = f"{counted(data.total('matches'), 'match')} ({size})"
    if len(data.variants) > 1:
        size = f"{size} over {len(data.variants):,} variants"
    question = plain(" ".join(str(data.experiment.get("description") or "").split()))
    return Opening(
        shorten(data.experiment["name"], LONGEST_NAME),
        f"{size}, seed {data.experiment['seed']}",
        question,
        *(tell(data.pooled, part) for part in judge(data)),
    )


def tell(data: ReportData, findings: Sequence[Finding]) -> list[str]:
    teller = _Teller(data)
    return [f"{teller.tell(each)}." for each in findings]


def title(data: ReportData, finding: Finding) -> str:
    """A finding's sentence with no full stop, to go over a plot."""
    return _Teller(data).tell(finding)


class _Words(NamedTuple):
    """How to speak of a figure."""

    what: str
    less: str
    more: str
    verb: str  # what goes before an amount
    unit: str = ""  # and after it


def _words(measure: Measure) -> _Words:
    who, noun = name_of(measure.player), measure.noun
    match measure.key:
        case "win_rate":
            what = noun if measure.player else "any player's win rate"
            return _Words(what, f"{who} wins less often", f"{who} wins more often", f"{who} wins")
        case "last_rate":
            what, last = noun if measure.player else "who comes last", f"{who} comes last"
            return _Words(what, f"{last} less often", f"{last} more often", f"{noun} is")
        case "place":
            what, ends = noun if measure.player else "any player's mean place", f"{who} finishes"
            return _Words(what, f"{ends} higher", f"{ends} lower", f"{noun} is")
    if measure.rate:
        what = f"the share of {noun}"
        return _Words(what, f"{what} is lower", f"{what} is higher", f"{what} is")
    one = "a match" if measure.group == "match" else "a game"
    if measure.counter in ("turns", "minutes"):
        what = f"the length of {one}"
        return _Words(what, f"{one} is shorter", f"{one} is longer", f"{one} takes", f" {noun}")
    what = f"the number of {noun}"
    return _Words(
        what, f"{one} has fewer {noun}", f"{one} has more {noun}", f"{one} has", f" {noun}"
    )


def name_of(player: str | None) -> str:
    return shorten(player, LONGEST_NAME)


def _amounts(measure: Measure, *pairs: tuple[float, float]) -> list[tuple[str, str]]:
    """Pairs of figures, as roughly as still shows the gap within each pair."""
    scaled = [(measure.scale * one, measure.scale * other) for one, other in pairs]
    least = min(abs(each) for pair in scaled for each in pair)
    decimals = 0 if least >= 10 else 1
    # A point is a large share of the gap between two rates, so they take a decimal sooner.
    units = 2 if measure.rate else 0.9
    while decimals < 3 and any(0 < abs(a - b) * 10**decimals < units for a, b in scaled):
        decimals += 1
    sign = "%" if measure.rate else ""
    return [(number(a, decimals) + sign, number(b, decimals) + sign) for a, b in scaled]


def _rates(one: float, other: float) -> tuple[str, str]:
    """Two rates that may be level, so that more decimals would only show noise."""
    decimals = 0 if abs(one - other) >= 0.02 and min(one, other) >= 0.1 else 1
    return f"{number(100 * one, decimals)}%", f"{number(100 * other, decimals)}%"


class _Teller:
    """Tells findings in turn, and says "there" where one is of the same place as the last."""

    def __init__(self, data: ReportData) -> None:
        self.data = data
        self._last_place = self._place = ""
        self._said_averaged = False

    def tell(self, finding: Finding) -> str:
        self._last_place, self._place = self._place, ""
        return self._sentence(finding)

    def _where(self, labels: Row, *more: str) -> str:
        """`at 4 seats with 1 deck`. Empty where the run has only one such place."""
        data = self.data
        labels = {key: value for key, value in labels.items() if len(data.values(key)) > 1}
        seats = f"at {data.label('seats', labels.pop('seats'))}" if "seats" in labels else ""
        others = listing([*(data.label(*pair) for pair in labels.items()), *more])
        return " ".join(filter(None, [seats, others and f"with {others}"]))

    def _in(self, variant: Variant) -> str:
        """Its setting, and what sets it apart there."""
        if len(variant.vary) == 1:
            return self._where(variant.labels)
        if variant.changed:
            return self._where(variant.across, self.data.change_name(variant))
        if self.data.changes:
            return self._where(variant.across, "nothing changed")
        return self._where(variant.across)

    def _placed(self, place: str, clause: str, *, name_first: bool = False) -> str:
        """A clause as a sentence about one place. A player's name keeps its own case."""
        self._place = place
        if not place:
            return clause if name_first else capitalised(clause)
        return f"{'There' if place == self._last_place else capitalised(place)}, {clause}"

    @singledispatchmethod
    def _sentence(self, finding: Finding) -> str:
        raise NotImplementedError(f"{type(finding).__name__} has no sentence")

    @_sentence.register
    def _level(self, found: kinds.Level) -> str:
        words = _words(found.measure)
        ((amount, _),) = _amounts(found.measure, (found.value, found.value))
        clause = f"{words.verb} {amount}{words.unit} on average"
        return self._placed(self._in(found.variant), clause)

    @_sentence.register
    def _range(self, found: kinds.Range) -> str:
        measure, ends = found.least.measure, (found.least, found.most)
        ((least, most),) = _amounts(measure, (found.least.value, found.most.value))
        here, there = (self._in(end.variant) for end in ends)
        if measure.player:
            worst, best = (f"{100 * self.data.fair_share(end.variant):.3g}%" for end in ends)
            return (
                f"{name_of(measure.player)} does best {there} ({most}, where a fair share is "
                f"{best}), and worst {here} ({least}, where it is {worst})"
            )
        words = _words(measure)
        return f"{capitalised(words.verb)} from {least}{words.unit} {here} to {most} {there}"

    @_sentence.register
    def _moved(self, found: kinds.Moved) -> str:
        first, data = found.effects[0], self.data
        words, player = _words(first.measure), first.measure.player
        way = words.more if first.change.value > 0 else words.less
        clause = f"{way} with {self._changes(found.effects)}"
        if data.averaged and not self._said_averaged:
            clause, self._said_averaged = f"{clause}, averaged over the other factors", True
        if found.doubtful:
            others = listing((data.change_name(v, player) for v in found.doubtful), last="or")
            clause = f"{clause}, but not clearly with {others}"
        return self._placed(self._where(first.variant.across), clause, name_first=bool(player))

    def _changes(self, effects: Sequence[Effect]) -> str:
        """`jump-ins (37 turns in place of 42) and with stacking (41)`."""
        measure, data = effects[0].measure, self.data
        amounts = _amounts(measure, *((each.after, each.baseline) for each in effects))
        unit = _words(measure).unit if measure.counter in ("turns", "minutes") else ""
        first, (after, before) = effects[0].variant, amounts[0]
        parts = [f"{data.change_name(first, measure.player)} ({after}{unit} in place of {before})"]
        for effect, (after, own) in zip(effects[1:], amounts[1:], strict=True):
            name = f"with {data.change_name(effect.variant, measure.player)}"
            if data.brief_heading:  # the first has named the factor
                name = f'"{data.brief_name(effect.variant)}"'
            size = after if own == before else f"{after} in place of {own}"
            parts.append(f"{name} ({size})")
        return listing(parts)

    @_sentence.register
    def _varies(self, found: kinds.Varies) -> str:
        usual, other = found.usual, found.other
        words, player = _words(usual.measure), usual.measure.player
        change = self.data.change_name(usual.variant, player)
        where = self._where(dict(other.variant.across.items() - usual.variant.across.items()))
        if not other.clear:
            return f"{capitalised(where)}, there is no clear effect of {change} on {words.what}"
        ratio = other.size.value / usual.size.value
        how = "larger" if ratio > 1 else "smaller" if ratio > 0 else "reversed"
        ((after, before),) = _amounts(usual.measure, (other.after, other.baseline))
        there = f"{words.verb} {after}{words.unit} in place of {before}"
        return f"The effect of {change} is {how} {where}, where {there}"

    @_sentence.register
    def _holds(self, found: kinds.Holds) -> str:
        measure, settings = found.effect.measure, len(self.data.settings)
        words, change = _words(measure), self.data.change_name(found.effect.variant, measure.player)
        way = words.more if found.effect.change.value > 0 else words.less
        return f"With {change}, {way} in each of the {settings} settings"

    @_sentence.register
    def _steady(self, found: kinds.Steady) -> str:
        data, what = self.data, _words(found.measure).what
        alike = [own[0] for own in data.changes if not any(map(data.changes_fair_share, own))]
        if found.measure.group == "outcome" and len(alike) < len(data.changes):
            subject = "Partners aside, no change"
        else:
            subject = "No change"
        if not found.bound:
            return f"{subject} made any difference to {what}"
        unit = " percentage points" if found.measure.rate else "%"
        bound = f"{rounded_up(found.bound)}{unit}"
        if len(data.changes) == 1:
            return f"With {data.change_name(data.changes[0][0])}, {what} moves by {bound} at most"
        return f"{subject} moves {what} by more than {bound}"

    @_sentence.register
    def _leader(self, found: kinds.Leader) -> str:
        first, second = name_of(found.first.name), name_of(found.second.name)
        place, units = self._in(found.variant), self.data.units
        verb = "comes last" if found.key == "last_rate" else "wins"
        rate, other = _rates(found.first.rate, found.second.rate)
        if not found.clear:
            close = f"{first} has {rate} and {second} {other}"
            return self._placed(place, f"it is too close to say who {verb} most often: {close}")
        if found.key == "last_rate":
            clause = f"{first} comes last most often, in {rate} of games"
        elif found.key == "game_win_rate":
            clause = f"{first} wins the most single games ({rate}), but matches go by points"
        else:
            fair = self.data.fair_share(found.variant)
            rate, _ = _rates(found.first.rate, fair)
            clause = (
                f"{first} wins the most {units}: {rate}, where a fair share is {100 * fair:.3g}%"
            )
        return self._placed(place, clause, name_first=True)

    @_sentence.register
    def _breaks_even(self, found: kinds.BreaksEven) -> str:
        (factor,) = self.data.vary
        above, below = (
            self.data.label(factor, each.vary[factor], found.player)
            for each in (found.above, found.below)
        )
        who = name_of(found.player)
        clause = f"{who} wins over a fair share with {above}, and under it with {below}"
        return self._placed(self._where(found.above.across), clause, name_first=True)

    @_sentence.register
    def _seat_edge(self, found: kinds.SeatEdge) -> str:
        dealer = "the first dealer" if self.data.matches else "the dealer"
        who = dealer if found.dealer else f"the seat after {dealer}"
        fair = self.data.fair_share(found.variant)
        rate, _ = _rates(found.rate, fair)
        clause = f"{who} has an edge, and wins {rate} where a fair share is {100 * fair:.3g}%"
        return self._placed(self._in(found.variant), clause)

    @_sentence.register
    def _strongest(self, found: kinds.Strongest) -> str:
        first, second = name_of(found.first.name), name_of(found.second.name)
        place, fair = self._in(found.variants[0]), self.data.fair_share(found.variants[0])
        rate, other = _rates(found.first.rate, found.second.rate)
        wins = f"{rate} of its {self.data.units}"
        if not found.clear:
            close = f"{first} wins {wins} and {second} {other}"
            return self._placed(place, f"the first place is too close to call: {close}")
        record = f"{wins}, where {second} wins {other} and a fair share is {100 * fair:.3g}%"
        if len(found.variants) > 1:
            return f"{first} is the strongest in every variant: {place} it wins {record}"
        return self._placed(place, f"{first} is the strongest: it wins {record}", name_first=True)

    @_sentence.register
    def _reordered(self, found: kinds.Reordered) -> str:
        if not found.overtakings:
            return "No change clearly alters the order of any two entrants"
        variant = found.overtakings[0][0]
        swaps = (
            f"{name_of(a)} overtakes {name_of(b)}" for v, a, b in found.overtakings if v is variant
        )
        return self._placed(self._in(variant), listing(swaps, 3), name_first=True)

    @_sentence.register
    def _cycle(self, found: kinds.Cycle) -> str:
        names = list(map(name_of, found.entrants))
        steps = (f"{a} beats {b}" for a, b in zip(names, [*names[1:], names[0]], strict=True))
        return self._placed(self._in(found.variant), f"the ratings hide a cycle: {listing(steps)}")

    @_sentence.register
    def _too_few_games(self, found: kinds.TooFewGames) -> str:
        data = self.data
        start = f"There are too few {data.units} to tell"
        needed = f"{found.needed:,} {'a variant' if len(data.variants) > 1 else data.units}"
        if found.players:
            first, second = map(name_of, found.players)
            return f"{start} {first} from {second}: that takes about {needed}"
        if found.measures:
            figures = listing(
                (
                    "who wins" if each.key == "win_rate" else _words(each).what
                    for each in found.measures
                ),
                last="or",
            )
            change = (
                data.change_name(data.changes[0][0]) if len(data.changes) == 1 else "any change"
            )
            return f"{start} the effect of {change} on {figures}: that takes about {needed}"
        return f"{start} anything: play at least {needed}"

    @_sentence.register
    def _nobody_won(self, _: kinds.NobodyWon) -> str:
        return f"Nobody won: every {self.data.unit} stopped unfinished"

    @_sentence.register
    def _stopped_early(self, _: kinds.StoppedEarly) -> str:
        return "This run is not finished: these figures are from the games played so far"

    @_sentence.register
    def _precision_missed(self, found: kinds.PrecisionMissed) -> str:
        figures, units = listing(map(plain, found.figures)), self.data.units
        missed = f"The run reached its limit of {units} before the precision asked for in {figures}"
        if found.needed is None:
            return missed
        return f"{missed}: about {found.needed:,} a variant would do"

    @_sentence.register
    def _idle_rule(self, found: kinds.IdleRule) -> str:
        idle = f"The house rule {plain(found.name)} never acted"
        if not found.where:
            return f"{idle}, so it changed no game"
        first = self._where(found.where[0])
        if len(found.where) == 1:
            return f"{idle} {first}, so it changed no game there"
        return f"{idle} in {len(found.where)} variants, such as that {first}"

    @_sentence.register
    def _unfinished_games(self, found: kinds.UnfinishedGames) -> str:
        share = f"{100 * found.worst.summary['unfinished'] / found.worst.summary['games']:.3g}%"
        if len(self.data.variants) > 1:
            share = f"{share} {self._in(found.worst)}"
        return (
            f"{counted(found.count, 'game')} hit max_turns ({share}); such a game is nobody's win, "
            "and makes the mean length too short"
        )

    @_sentence.register
    def _unfinished_matches(self, found: kinds.UnfinishedMatches) -> str:
        return f"{counted(found.count, 'match')} stopped unfinished, as nobody's win"
