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
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

INK, FAINT, GRID = "#1f2933", "#6b7480", "#e4e7eb"
TEXT_SIZE = 9
WIDTH, HEIGHT = 4.3, 2.6  # of the axes, in inches
TALLEST = 8
# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000")
_MARKERS = "os^DvPX<>p"
_LETTERS_AN_INCH = 14
_MARGIN = 0.12
_MAKER = "uno-sim"  # --overwrite removes only the plots that say so
_DOTS_AN_INCH = 150
# Text stays text in an SVG, and the same results give the same file.
_SAVING = {"svg.fonttype": "none", "svg.hashsalt": "uno-sim"}


@dataclass(frozen=True)
class Chart:
    title: str  # the finding
    paint: Callable[[Axes], None]
    width: float = WIDTH
    height: float = HEIGHT
    subtitle: str = ""  # what is drawn

    def draw(self, ax: Axes, room: float = math.inf) -> Axes:
        """`room` is the most inches that a line of the title may take."""
        self.paint(_styled(ax))
        room = max(min(max(self.width, 3.4), room), 1.5)
        title = textwrap.fill(self.title, int(11.5 * room))
        subtitle = textwrap.wrap(self.subtitle, int(_LETTERS_AN_INCH * 1.1 * room))
        if subtitle:
            text = literal("\n".join(subtitle))
            note = ax.annotate(text, (0, 1), (0, 6), "axes fraction", "offset points")
            note.set(size=TEXT_SIZE, color=FAINT, va="bottom")
        pad = 9 + 11.5 * len(subtitle) + 2 * bool(subtitle)
        # A given `y` spares matplotlib a search for the title's place at every draw.
        ax.set_title(literal(title), loc="left", y=1, pad=pad, size=10.5, weight="bold", color=INK)
        return ax

    def render(self) -> tuple[bytes, bytes]:
        """The chart as PNG and as SVG, laid out once, whatever the user's own settings."""
        png, svg = io.BytesIO(), io.BytesIO()
        with matplotlib.style.context(["default", _SAVING]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            figure = Figure((self.width, self.height), _DOTS_AN_INCH)
            canvas = FigureCanvasAgg(figure)
            self._make_room(figure, self.draw(figure.add_axes((0, 0, 1, 1))))
            canvas.print_png(png, metadata={"Software": _MAKER}, pil_kwargs={"compress_level": 2})
            figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": _MAKER})
        return png.getvalue(), svg.getvalue()

    def _make_room(self, figure: Figure, ax: Axes) -> None:
        """Grows the figure round the axes until it holds their labels."""
        title = ax._left_title  # type: ignore[attr-defined]
        parts = (ax.xaxis, ax.yaxis, ax.get_legend(), *ax.child_axes, *ax.texts[-1:], title)
        boxes = [box for part in parts if part and (box := part.get_tightbbox())]
        box = ax.bbox.union([ax.bbox, *boxes]).transformed(figure.dpi_scale_trans.inverted())
        left, bottom, width, height = box.padded(_MARGIN).bounds
        figure.set_size_inches(width, height)
        ax.set_position((-left / width, -bottom / height, self.width / width, self.height / height))


def _styled(ax: Axes) -> Axes:
    for side, spine in ax.spines.items():
        spine.set(visible=side == "bottom", color=FAINT)
    ax.tick_params(which="both", length=0, labelsize=TEXT_SIZE, labelcolor=INK)
    ax.set_axisbelow(True)
    return ax


@dataclass(frozen=True)
class Panels:
    """Small multiples: a named panel for each group, all on one vertical scale."""

    names: Sequence[str]

    @property
    def columns(self) -> int:
        return len(self.names) if len(self.names) <= 3 else 2 if len(self.names) == 4 else 3

    @property
    def rows(self) -> int:
        return math.ceil(len(self.names) / self.columns)

    @property
    def height(self) -> float:
        return HEIGHT if self.rows == 1 else 1.75 * self.rows

    def within(self, ax: Axes) -> list[Axes]:
        """The panels, laid over `ax`, which keeps the labels and the key. One panel is `ax`."""
        if len(self.names) == 1:
            return [ax]
        ax.set(xticks=[], yticks=[])
        ax.spines["bottom"].set_visible(False)
        ax.xaxis.labelpad, ax.yaxis.labelpad = 17, 37
        titles = [textwrap.fill(name, 56 // self.columns) for name in self.names]
        above = (0.08 + 0.15 * max(title.count("\n") + 1 for title in titles)) / self.height
        across, down = 0.045, 0.3 / self.height  # the gaps
        width, height = (1 + across) / self.columns, (1 + down) / self.rows
        found: list[Axes] = []
        for at, title in enumerate(titles):
            row, column = divmod(at, self.columns)
            bottom = (self.rows - 1 - row) * height
            box = column * width, bottom, width - across, height - down - above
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


def looks(count: int, *, ordered: bool = False) -> list[dict[str, Any]]:
    """A colour and a marker for each series, so that colour is never the only clue."""
    colours: Sequence[Any] = _COLOURS
    if count > len(_COLOURS) or (ordered and count > 3):
        colours = [colormaps["viridis"](0.88 * at / (count - 1)) for at in range(count)]
    return [{"color": colours[at], "marker": _MARKERS[at % len(_MARKERS)]} for at in range(count)]


def label_axes(ax: Axes, x: str, y: str, *, grid: str) -> None:
    ax.set_xlabel(literal(x), size=TEXT_SIZE, color=INK)
    ax.set_ylabel(literal(y), size=TEXT_SIZE, color=INK)
    (ax.xaxis if grid == "x" else ax.yaxis).grid(True, color=GRID, linewidth=0.8)


def add_legend(ax: Axes, entries: Sequence[tuple[str, dict[str, Any]]], width: float) -> None:
    """A key under the axes: for each entry, its name and its line's style."""
    if not entries:
        return
    names = [textwrap.fill(name, int(_LETTERS_AN_INCH * width)) for name, _ in entries]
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
        borderaxespad=0,
        columnspacing=1.2,
        handletextpad=0.5,
    )
    # Set afterwards, as some releases of matplotlib drop a name that starts with an underscore.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(literal(name))
