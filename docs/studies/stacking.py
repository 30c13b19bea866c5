"""What stacking and jump-ins do, and whom stacking helps."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from studies.shared import GAME_LENGTH, Play, Tables, panels, study
from uno_sim import plots
from uno_sim.report.charts.canvas import INK
from uno_sim.report.model import ReportData
from uno_sim.report.tables.layouts import by_figure


@study
def stacking(play: Play) -> Tables:
    results = play("stacking")
    with panels("stacking", 3, 3.7) as axes:
        for ax, figure in zip(axes, ("turns", "cards_played", "win_rate"), strict=True):
            plots.effects(results, figure, where={"decks": 1}, ax=ax)
        as_headline(axes)
    found = ReportData(results)
    measures = [*GAME_LENGTH, found.win_rate("heuristic")]
    return {"stacking": by_figure(found, measures, found.variants, ["decks"])}


@study
def stacking_players(play: Play) -> Tables:
    found = ReportData(play("stacking_players"))
    measures = [*GAME_LENGTH, found.win_rate("heuristic")]
    return {"stacking-players": by_figure(found, measures)}


@study
def stacking_strong(play: Play) -> Tables:
    found = ReportData(play("stacking_strong"))
    alike = [each for each in found.variants if each.across["table"] == "all strong"]
    mixed = [each for each in found.variants if each not in alike]
    return {
        "strong-length": by_figure(found, GAME_LENGTH, alike),
        "strong-wins": by_figure(found, [found.win_rate("learned")], mixed),
    }


def as_headline(axes: Sequence[Axes]) -> None:
    """Words for somebody who has read nothing else, and one key for the three panels."""
    titles = (
        "Jump-ins save turns at big tables",
        "They save far fewer cards",
        "A good player's wins hardly move",
    )
    units = ("turns (%)", "cards played (%)", "win rate (percentage points)")
    key = axes[-1].get_legend()
    assert key is not None
    for ax, title, unit in zip(axes, titles, units, strict=True):
        for subtitle in ax.texts:
            subtitle.remove()
        ax.set_title(title, loc="left", size=10.5, weight="bold", color=INK)
        ax.xaxis.label.set_text("players at the table")
        ax.yaxis.label.set_text(f"change in {unit}")
        ax.legend_ = None
    names = [text.get_text() for text in key.get_texts()]
    marks = filter(None, key.legend_handles)
    axes[0].legend(
        list(marks), names, loc="lower left", framealpha=1, edgecolor="white", fontsize=9
    )
    axes[1].set_ylim(axes[0].get_ylim())
