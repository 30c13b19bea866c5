"""What all charts share: their look, their labels, and how one becomes a PNG and an SVG."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib.style
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

INK, FAINT, GRID = "#1f2933", "#6b7480", "#e4e7eb"
TEXT_SIZE = 9
WIDTH, HEIGHT = 4.3, 2.6  # of the axes, in inches
# People with any common colour blindness can tell the colours of each set apart. Okabe and Ito's
# are for variants, and Paul Tol's for anything else, so that a player is not taken for a variant.
_BASELINE = "#555555"
_OF_VARIANTS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_OF_OTHERS = ("#332288", "#cc6677", "#117733", "#999933", "#882255", "#44aa99", "#88ccee")
_MARKERS = "os^DvPX<>p"
_LETTERS_AN_INCH = 14
# Text stays text in an SVG, and the same results give the same file.
_SAVING = {"svg.fonttype": "none", "svg.hashsalt": "uno-sim"}

Style = dict[str, Any]  # of a line and its marks

MAKER = "uno-sim"  # marks our plots in a folder that has lost its record of files


@dataclass(frozen=True)
class Chart:
    title: str  # the finding
    paint: Callable[[Axes], None]
    width: float = WIDTH
    height: float = HEIGHT
    subtitle: str = ""  # what is drawn
    margin: float = 1.0  # beside the axes, for their labels

    def draw(self, ax: Axes | None = None, *, title: bool = True) -> Axes:
        """Draws on `ax`, or on a new figure of pyplot's."""
        if ax is None:
            from matplotlib import pyplot

            return self._fill(pyplot.figure(), title)
        self.paint(_styled(ax))
        if title:  # a layout may yet narrow the axes, to make room for their labels
            self._add_title(ax, min(self.width, 0.85 * ax.bbox.width / ax.figure.dpi))
        return ax

    def render(self) -> tuple[bytes, bytes]:
        """The chart as PNG and as SVG, whatever the user's own settings."""
        png, svg = io.BytesIO(), io.BytesIO()
        with matplotlib.style.context(["default", _SAVING]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure = Figure(dpi=150)
            canvas = FigureCanvasAgg(figure)
            self._fill(figure, title=True)
            ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.1).execute(figure)
            figure.set_layout_engine(None)  # or each file would lay it out and draw it once more
            canvas.print_png(png, metadata={"Software": MAKER}, pil_kwargs={"compress_level": 2})
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": MAKER})
        return png.getvalue(), svg.getvalue()

    def _fill(self, figure: Figure, title: bool) -> Axes:
        """Draws on an empty figure, and gives that a size at which the text fits round the axes."""
        figure.set_layout_engine("constrained")
        self.paint(ax := _styled(figure.add_subplot()))
        text = 0.7 + (self._add_title(ax, self.width) if title else 0)
        if key := ax.get_legend():
            text += key.get_window_extent().height / figure.dpi
        figure.set_size_inches(self.width + self.margin, self.height + text)
        return ax

    def _add_title(self, ax: Axes, width: float) -> float:
        """Returns about how many inches high it is."""
        title = textwrap.wrap(self.title, int(11 * max(width, 1.5)))
        subtitle = textwrap.wrap(self.subtitle, int(_LETTERS_AN_INCH * max(width, 1.5)))
        if subtitle:
            text = literal("\n".join(subtitle))
            note = ax.annotate(text, (0, 1), (0, 6), "axes fraction", "offset points")
            note.set(size=TEXT_SIZE, color=FAINT, va="bottom")
        style: dict[str, Any] = {"size": 10.5, "weight": "bold", "color": INK}
        # A given `y` spares matplotlib a search for the title's place at every draw.
        pad = 10 + 11.5 * len(subtitle)
        ax.set_title(literal("\n".join(title)), loc="left", y=1, pad=pad, **style)
        return 0.18 * len(title) + pad / 72


def _styled(ax: Axes) -> Axes:
    for side, spine in ax.spines.items():
        spine.set(visible=side == "bottom", color=FAINT)
    ax.tick_params(which="both", length=0, labelsize=TEXT_SIZE, labelcolor=INK)
    ax.set_axisbelow(True)
    return ax


def panel_grid(count: int) -> tuple[int, int, float]:
    """The rows and columns of so many panels, and how many inches high they are together."""
    rows = math.ceil(count / 3)
    return rows, math.ceil(count / rows), HEIGHT if rows == 1 else 1.75 * rows


def panels(ax: Axes, names: Sequence[str]) -> list[Axes]:
    """Named panels on one vertical scale, laid over `ax`, which keeps the labels and the key."""
    if len(names) == 1:
        return [ax]
    rows, columns, tall = panel_grid(len(names))
    ax.set(xticks=[], yticks=[])
    ax.spines["bottom"].set_visible(False)
    ax.xaxis.labelpad, ax.yaxis.labelpad = 17, 37
    titles = [textwrap.fill(name, 56 // columns) for name in names]
    above = (0.08 + 0.15 * max(title.count("\n") + 1 for title in titles)) / tall
    across, down = 0.045, 0.3 / tall  # the gaps
    width, height = (1 + across) / columns, (1 + down) / rows
    found: list[Axes] = []
    for at, title in enumerate(titles):
        row, column = divmod(at, columns)
        box = column * width, (rows - 1 - row) * height, width - across, height - down - above
        panel = _styled(ax.inset_axes(box, sharey=found[0] if found else None))
        panel.set_title(literal(title), loc="left", y=1, pad=4, size=TEXT_SIZE, color=INK)
        panel.tick_params(labelleft=column == 0)
        panel.yaxis.grid(True, color=GRID, linewidth=0.8)
        found.append(panel)
    return found


def literal(text: str) -> str:
    """Text that matplotlib will not take for mathematics."""
    return text.replace("$", r"\$")


def inches(labels: Sequence[str]) -> float:
    """About how wide the longest line of these labels is."""
    return max(len(line) for label in labels for line in label.split("\n")) / _LETTERS_AN_INCH


def looks(count: int) -> list[Style]:
    """A colour and a marker for each series, so that colour is never the only clue."""
    colours: Sequence[Any] = _OF_OTHERS
    if count > len(_OF_OTHERS):
        colours = [colormaps["plasma"](0.85 * at / (count - 1)) for at in range(count)]
    return [{"color": colours[at], "marker": _MARKERS[at % len(_MARKERS)]} for at in range(count)]


def variant_look(number: int, count: int) -> Style:
    """The colour and marker of one of a run's variants, in every plot. The first is grey."""
    colour: Any = _BASELINE if count > 1 else _OF_VARIANTS[0]
    if number and count > len(_OF_VARIANTS) + 1:
        colour = colormaps["viridis"](0.8 * number / (count - 1))
    elif number:
        colour = _OF_VARIANTS[number - 1]
    return {"color": colour, "marker": _MARKERS[number % len(_MARKERS)]}


def label_axes(ax: Axes, x: str, y: str, *, grid: str) -> None:
    ax.set_xlabel(literal(x), size=TEXT_SIZE, color=INK)
    ax.set_ylabel(literal(y), size=TEXT_SIZE, color=INK)
    (ax.xaxis if grid == "x" else ax.yaxis).grid(True, color=GRID, linewidth=0.8)


def add_legend(ax: Axes, entries: Sequence[tuple[str, Style]], width: float) -> None:
    """A key under the axes: for each entry, its name and its line's style."""
    if not entries:
        return
    names = [textwrap.fill(name, int(_LETTERS_AN_INCH * (width - 0.7))) for name, _ in entries]
    figure: Any = ax.figure
    legend = ax.legend(
        [Line2D([], [], markersize=4.5, **style) for _, style in entries],
        ["name"] * len(entries),
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=offset_copy(ax.transAxes, figure, y=-0.5),
        ncols=max(1, int(width / (inches(names) + 0.45))),
        frameon=False,
        fontsize=TEXT_SIZE,
        labelcolor=INK,
        borderpad=0,
        columnspacing=1.2,
    )
    # Set afterwards, as some releases of matplotlib drop a name that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(literal(name))
