"""What a training returns, and its learning curve as a table and a chart."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from uno_sim.optimise.training.config import TrainConfig
from uno_sim.report.formatting import counted, listing, percent, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from uno_sim.report.charts.canvas import Chart

MOST_CURVES = 9


@dataclass(frozen=True, repr=False)
class Training:
    """What `train` made.

    `policy` is the file, which can be named wherever a strategy can. `curve` has a row for each
    table at each twentieth of the training: the games or matches that it was `trained_on` at all
    tables, and its `win_rate` with `low` and `high`, as `measured_on` so many others, of which
    some may be `unfinished`. Those count as a fair share of a win. In a league, `attacks` has the
    same for each `attacker`, against the policy as it stood `after` so many games.
    """

    policy: Path
    curve: pd.DataFrame
    attacks: pd.DataFrame
    _config: TrainConfig

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draws the learning curve."""
        return curve_chart(self._config, self.curve).draw(ax)

    def __repr__(self) -> str:
        config = self._config
        unit = config.unit
        last = self.curve.tail(len(config.tables))
        rates = [
            f"  {percent(row.win_rate)} ({percent(row.low)} to {percent(row.high)})  {name}"
            for name, row in zip(_table_names(config), last.itertuples(), strict=True)
        ]
        if unfinished := int(last.unfinished.sum()):
            rates.append(f"{counted(unfinished, unit)} went unfinished, and count as ties.")
        if len(self.attacks):
            first = self.attacks[:: len(config.tables)]
            rates.append(
                f"At the first table, its attackers won {listing(map(percent, first.win_rate))}"
                " against it as it then stood."
            )
        fewest = counted(int(last.measured_on.min()), unit)
        how = {0.0: "", 1.0: " of self-play"}.get(config.self_play, ", partly of self-play")
        measured = f"at least {fewest}" if len(config.experiments) > 1 else fewest
        return "\n".join(
            [
                f"Trained on {counted(config.games, unit)}{how}. Its win rate, with a 95% interval,"
                f" in {measured} that it never trained on:",
                *rates,
                f"Policy: {plain(self.policy)}",
            ]
        )


def curve_table(config: TrainConfig, points: Sequence[dict[str, Any]]) -> pd.DataFrame:
    labels = [config.labels_of(table) for table in config.tables]
    blank = {key: "" for each in labels for key in each}
    rows = [{**blank, **labels[at % len(labels)], **point} for at, point in enumerate(points)]
    return pd.DataFrame(rows)


def curve_chart(config: TrainConfig, curve: pd.DataFrame) -> "Chart":
    from matplotlib.ticker import EngFormatter, PercentFormatter

    from uno_sim.report.charts.canvas import WIDTH, Chart, add_legend, label_axes, looks

    lines = _lines(config, curve)
    styles = looks(len(lines))

    def paint(ax: "Axes") -> None:
        for line, style in zip(lines.values(), styles, strict=True):
            ax.plot(line.trained_on, line.win_rate, markersize=3, linewidth=1.2, **style)
            if "low" in line:
                band = {"color": style["color"], "alpha": 0.18, "linewidth": 0}
                ax.fill_between(line.trained_on, line.low, line.high, **band)
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        label_axes(ax, f"{config.units.capitalize()} trained on", "Win rate", grid="y")
        add_legend(ax, list(zip(lines, styles, strict=True)), WIDTH)

    return Chart("How the policy learned", paint)


def _lines(config: TrainConfig, curve: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A line for each table, or where those are too many, the mean for each size of table."""
    tables = len(config.tables)
    if tables <= MOST_CURVES:
        return {name: curve[at::tables] for at, name in enumerate(_table_names(config))}
    seats = [table.setting.seats for table in config.tables] * (len(curve) // tables)
    return {
        f"{size} seats, mean of tables": rows.groupby("trained_on", as_index=False).win_rate.mean()
        for size, rows in curve.groupby(pd.Series(seats))
    }


def _table_names(config: TrainConfig) -> list[str]:
    names = []
    for table in config.tables:
        _, setting, variant = table
        others = listing(plain(spec.name) for spec in variant.players[1:])
        labels = [
            f"{plain(key)} {plain(label)}"
            for key, label in config.labels_of(table).items()
            if key not in ("seats", "players")
        ]
        names.append(", ".join([f"against {others} at {setting.seats} seats", *labels]))
    return names
