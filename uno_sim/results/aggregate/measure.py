"""A figure of one's own: its mean in each variant and each group, with intervals for differences.

Rows are read in pieces, and only their totals by block are kept. Every mean is a ratio of such
totals, so an interval allows for all that the rows of one block share: the deal, and with several
rows for a game, the game itself.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim import parse
from uno_sim.errors import InputError
from uno_sim.experiment import seating
from uno_sim.experiment.model import Plan
from uno_sim.experiment.variants import VariantIndex, labelled
from uno_sim.results.stats.intervals import Estimate, estimate_from_influence, holm

PerRow = str | Callable[[pd.DataFrame], Any]  # a column's name, or a function from rows to values
# One variant's rows in pieces, each with the block of every row. No block is in two pieces.
ReadPieces = Callable[[VariantIndex], Iterable[tuple[pd.DataFrame, NDArray[np.int64]]]]

MOST_GROUPS = 1000
_FEW_BLOCKS = 100  # a mean that rests on fewer takes its degrees of freedom from those alone
_FEW_EVENTS = 30  # with fewer of yes or of no, Student's interval for a share is too short
_OF_A_SEAT = ("won", "dealt", "dealer", "behind")  # how the names of `seat_facts` columns start
_COMPARISONS = {"difference": "p", "group_difference": "group_p", "interaction": "interaction_p"}


class _Mean(NamedTuple):
    """One group's mean in one variant, and how far each block that it has rows in pulls it."""

    value: float
    rows: int
    blocks: NDArray[np.int64]
    influence: NDArray[np.float64]
    is_share: bool  # every value is 0 or 1


class _ByBlock(NamedTuple):
    """One group's rows in one piece."""

    blocks: NDArray[np.int64]
    totals: NDArray[Any]
    rows: NDArray[np.int64]
    is_share: bool


_NO_ROWS = _Mean(math.nan, 0, np.zeros(0, np.int64), np.zeros(0), False)


@dataclass
class _Groups:
    """The groups met so far. They sort by value, but categories keep their own order."""

    met: dict[Hashable, None] = field(default_factory=dict)
    ranks: dict[Hashable, Any] = field(default_factory=dict)
    categories: set[tuple[Hashable, ...]] = field(default_factory=set)

    def codes(self, given: Any) -> tuple[NDArray[np.intp], list[Hashable]]:
        """Each row's index into the groups that these rows have, or -1 for none."""
        values = pd.Series(given)
        try:
            codes, found = pd.factorize(values)
        except TypeError:
            raise InputError("`by` must give a number, a flag or a text for each row.") from None
        self.met |= dict.fromkeys(groups := found.tolist())
        if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
            self._rank(tuple(values.cat.categories))
        if len(self.met) > MOST_GROUPS:
            raise InputError(
                f"`by` makes over {MOST_GROUPS:,} groups. Put its values in bands, as with "
                "`lambda rows: pd.cut(rows.turns, [0, 20, 50, 1000])`."
            )
        return codes, groups

    def _rank(self, categories: tuple[Hashable, ...]) -> None:
        self.categories.add(categories)
        if len(self.categories) > 1:
            raise InputError(
                "`by` gave other bands for other rows. It is handed the rows in pieces, so give "
                "the bands' edges, as in `pd.cut(rows.turns, [0, 20, 50, 1000])`."
            )
        self.ranks = {group: rank for rank, group in enumerate(categories)}

    def in_order(self) -> list[Hashable]:
        met: list[Any] = list(self.met)
        try:
            return sorted(met, key=lambda group: self.ranks.get(group, group))
        except TypeError:
            return sorted(self.met, key=str)


def measure(
    plan: Plan,
    read: ReadPieces,
    figure: PerRow,
    by: PerRow | None = None,
    counted: str = "games",
) -> pd.DataFrame:
    """See `Results.measure`. `counted` names the column that says how many rows each mean has."""
    groups, rows = _Groups(), []
    factors = list(plan.factors)
    name = None if by is None else _group_column(by, [*factors, counted])
    for s, setting in enumerate(plan.settings):
        variants = [
            _variant_means(read((s, v)), figure, by, groups) for v in range(len(setting.variants))
        ]
        played = max(blocks for _, blocks in variants)
        if not played:
            continue
        means = [own for own, _ in variants]
        here = {group for own in means for group in own}
        listed = [None] if by is None else [each for each in groups.in_order() if each in here]
        for variant, group, row in _setting_rows(means, listed, played):
            cells = {name: group} if name else {}
            cells[counted] = means[variant].get(group, _NO_ROWS).rows
            rows.append((setting.variants[variant].labels, cells | row))
    table = _table(rows)
    title = figure if isinstance(figure, str) else getattr(figure, "__name__", "<lambda>")
    table.attrs = {"figure": "figure" if title == "<lambda>" else title, "by": name}
    table.attrs |= {"across": list(plan.across), "vary": list(plan.vary)}
    return table


def _group_column(by: PerRow, taken: list[str]) -> str:
    own = r"mean|low|high|(group_)?difference.*|interaction.*|(group_)?p(_holm)?"
    return by if isinstance(by, str) and by not in taken and not re.fullmatch(own, by) else "group"


def rows_by_variant(plan: Plan, rows: Any) -> ReadPieces:
    """Reads a frame of the user's, which may have any number of rows for a game."""
    if not isinstance(rows, pd.DataFrame) or "game" not in rows:
        raise InputError("`rows` must be a DataFrame whose column `game` gives each row's game.")
    if not pd.api.types.is_integer_dtype(rows["game"]) or rows["game"].isna().any():
        raise InputError("The column `game` must hold a game's whole number in every row.")
    numbers = rows["game"].to_numpy(np.int64)
    setting, variant, episode, _ = seating.split_numbers(plan, numbers)
    sizes = np.array([seating.block_size(plan, each) for each in plan.settings])
    counts = np.array([seating.block_count(plan, each) for each in plan.settings])
    block = episode // sizes[setting]
    if len(beyond := numbers[(block < 0) | (block >= counts[setting])]):
        raise InputError(f"This run has no game {beyond[0]}.")
    positions: dict[Any, Any] = pd.Series(numbers).groupby([setting, variant]).indices

    def read(index: VariantIndex) -> Iterator[tuple[pd.DataFrame, NDArray[np.int64]]]:
        if (own := positions.get(index)) is not None:
            yield rows.iloc[own], block[own]

    return read


def _variant_means(
    pieces: Iterable[tuple[pd.DataFrame, NDArray[np.int64]]],
    figure: PerRow,
    by: PerRow | None,
    groups: _Groups,
) -> tuple[dict[Hashable, _Mean], int]:
    """Each group's mean, and how many blocks the rows come from."""
    totals: defaultdict[Hashable, list[_ByBlock]] = defaultdict(list)
    played = 0
    for rows, block in pieces:
        values = _numbers(_values(figure, rows, "A figure", "number"))
        blocks, place = _numbered(block)
        played += len(blocks)
        known = ~np.isnan(values)
        members: Mapping[Hashable, Any] = {None: slice(None) if known.all() else known}
        if by is not None:
            codes, found = groups.codes(_values(by, rows, "`by`", "value"))
            indices = pd.Series(codes).groupby(np.where(known, codes, -1)).indices
            members = {found[code]: own for code, own in indices.items() if code >= 0}
        for group, own in members.items():
            if len(values[own]):
                totals[group].append(_by_block(blocks, place[own], values[own]))
    return {group: _mean(parts) for group, parts in totals.items()}, played


def _numbered(block: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
    """The blocks, and each row's place among them. Stored rows are in order, so need no sort."""
    steps = np.diff(block, prepend=block[:1] - 1)
    if (steps < 0).any():
        return np.unique(block, return_inverse=True)
    return block[steps > 0], np.cumsum(steps > 0) - 1


def _by_block(blocks: NDArray[np.int64], place: Any, values: NDArray[np.float64]) -> _ByBlock:
    rows, is_share = np.bincount(place), ((values == 0) | (values == 1)).all()
    held = np.flatnonzero(rows)
    return _ByBlock(blocks[held], np.bincount(place, values)[held], rows[held], bool(is_share))


def _values(per_row: PerRow, rows: pd.DataFrame, what: str, kind: str) -> Any:
    if isinstance(per_row, str):
        if per_row not in rows:
            hint = parse.suggestion(per_row, map(str, rows.columns))
            if "winner" in rows and per_row.partition("_")[0] in _OF_A_SEAT:
                hint += " For a row for each seat, give `rows=results.seat_facts(results.games)`."
            raise InputError(f"The rows have no column {per_row!r}. {hint}")
        return rows[per_row]
    if not callable(per_row):
        raise InputError(f"{what} is a column's name or a function, not {parse.shown(per_row)}.")
    given = per_row(rows)
    if np.shape(given) != (len(rows),):
        raise InputError(f"{what} must give one {kind} for each row that it is handed.")
    return given


def _numbers(given: Any) -> NDArray[np.float64]:
    try:
        return pd.Series(given).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"A figure must give numbers: {error}.") from None


def _mean(parts: list[_ByBlock]) -> _Mean:
    *columns, are_shares = zip(*parts, strict=True)
    blocks, totals, rows = map(np.concatenate, columns)
    value = float(totals.sum() / rows.sum())
    influence = (totals - value * rows) / rows.sum()
    return _Mean(value, int(rows.sum()), blocks, influence, all(are_shares))


def _combine(terms: Sequence[tuple[int, _Mean]], played: int) -> Estimate:
    """A weighted sum of means, paired by block."""
    fewest = min(len(mean.blocks) for _, mean in terms)
    if not fewest:
        return Estimate(math.nan, math.nan, 0)
    pulls = [weight * mean.influence for weight, mean in terms]
    if all(np.array_equal(mean.blocks, terms[0][1].blocks) for _, mean in terms):
        influence = np.sum(pulls, axis=0)
    else:
        blocks = np.concatenate([mean.blocks for _, mean in terms])
        influence = np.bincount(_numbered(blocks)[1], np.concatenate(pulls))
    value = sum(weight * mean.value for weight, mean in terms)
    return estimate_from_influence(value, influence, fewest if fewest < _FEW_BLOCKS else played)


def _setting_rows(
    means: list[dict[Hashable, _Mean]], groups: Sequence[Hashable], played: int
) -> Iterator[tuple[int, Hashable, dict[str, float]]]:
    """Each variant against the baseline, and each group against the first."""
    for variant, own in enumerate(means):
        for group in groups:
            mean, base = own.get(group, _NO_ROWS), means[0].get(group, _NO_ROWS)
            first, corner = own.get(groups[0], _NO_ROWS), means[0].get(groups[0], _NO_ROWS)
            compared = {}
            if variant:
                compared["difference"] = [(1, mean), (-1, base)]
            if group != groups[0]:
                compared["group_difference"] = [(1, mean), (-1, first)]
            if len(compared) == 2:
                compared["interaction"] = [(1, mean), (-1, base), (-1, first), (1, corner)]
            row = dict(zip(("mean", "low", "high"), _with_interval(mean, played), strict=True))
            for name, terms in compared.items():
                change = _combine(terms, played)
                row[name], row[_COMPARISONS[name]] = change.value, change.p
                row[f"{name}_low"], row[f"{name}_high"] = change.interval
            yield variant, group, row


def _with_interval(mean: _Mean, played: int) -> tuple[float, float, float]:
    estimate = _combine([(1, mean)], played)
    if mean.is_share and min(mean.value, 1 - mean.value) * mean.rows < _FEW_EVENTS:
        return mean.value, *estimate.rate_interval(mean.rows)
    return mean.value, *estimate.interval


def _table(rows: list[tuple[Any, dict[str, Any]]]) -> pd.DataFrame:
    """Each kind of comparison that was made gets its columns, and is a family for Holm's method."""
    if not rows:
        return pd.DataFrame()
    found = pd.DataFrame([row for _, row in rows])
    columns = {name: found[name] for name in found.loc[:, :"high"].columns}
    for name, p in _COMPARISONS.items():
        if name in found:
            columns |= {each: found[each] for each in (name, f"{name}_low", f"{name}_high", p)}
            columns[f"{p}_holm"] = pd.Series(holm(found[p]))
    labels = pd.DataFrame([labels for labels, _ in rows])
    return pd.DataFrame(labelled({str(name): labels[name] for name in labels}, columns))
