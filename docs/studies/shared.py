"""What the studies have in common."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from uno_sim import Results
from uno_sim.report.model import Measure, ReportData
from uno_sim.report.tables.layouts import by_figure
from uno_sim.report.tables.table import TextTable
from uno_sim.report.variants import VariantRow
from uno_sim.rules.metrics import in_group

FIGURES = Path(__file__).absolute().parents[1] / "figures"
GAME_LENGTH = [Measure.of("turns"), Measure.of("cards_played")]
FUN = [Measure.of(each.key) for each in in_group("fun")]
MINUTES = [Measure.of("minutes"), Measure.of("minutes_per_match")]

Play = Callable[..., Results]  # runs experiments/NAME.yaml, with any keys changed
Tables = dict[str, TextTable]  # by the name in their markers
STUDIES: dict[str, Callable[[Play], Tables]] = {}


def study(function: Callable[[Play], Tables]) -> Callable[[Play], Tables]:
    STUDIES[function.__name__] = function
    return function


def among(found: ReportData, *labels: str) -> list[VariantRow]:
    return [each for each in found.variants if set(each.vary.values()) <= set(labels)]


def by_setting(found: ReportData, measure: Measure) -> TextTable:
    """One figure, with a row for each change and a column for each setting."""
    turned = by_figure(found, [measure])
    (heading,), *settings = turned.rows
    header, *rows = map(list, zip([heading, *turned.header[1:]], *settings, strict=True))
    return TextTable(header, rows)


@contextmanager
def panels(name: str, count: int, height: float) -> Iterator[list[Axes]]:
    figure = Figure((2.6 + 3.2 * count, height), layout=ConstrainedLayoutEngine(wspace=0.06))
    axes = list(figure.subplots(1, count, squeeze=False)[0])
    yield axes
    FIGURES.mkdir(exist_ok=True)
    figure.savefig(FIGURES / f"{name}.png", dpi=130, metadata={"Software": None})
