"""An environment's position as text or as a picture. Both show only the observing seat's view."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from uno_sim.errors import InputError
from uno_sim.players.api.view import View

RENDER_MODES = ["ansi", "human", "rgb_array"]

_WIDTH, _HEIGHT = 640, 400  # pixels
_INKS = {"red": "#c0392b", "yellow": "#a67c00", "green": "#1e8449", "blue": "#2166ac", None: "#333"}
_INKS |= {"pink": "#c2367f", "teal": "#0b7f7f", "orange": "#c4620a", "purple": "#6c3fb5"}
_CARD_WIDTH, _CARD_HEIGHT, _GAP = 70, 54, 7
_CARDS_TO_A_ROW, _ROWS = 8, 3


def read_render_mode(mode: str | None, modes: Sequence[str] = RENDER_MODES) -> str | None:
    if mode not in (None, *modes):
        raise InputError(f"render_mode is None or one of {', '.join(modes)}, not {mode!r}.")
    return mode


def render(view: View, mode: str) -> Any:
    if mode == "rgb_array":
        return _picture(view.to_dict(history=False))
    text = str(view)
    if mode == "human":
        print(text)
    return text if mode == "ansi" else None


def _picture(data: dict[str, Any]) -> NDArray[np.uint8]:
    """The other seats, then the top card, then the hand, with the playable cards outlined."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    canvas = FigureCanvasAgg(Figure((_WIDTH / 100, _HEIGHT / 100), dpi=100, facecolor="#f4f1ea"))
    axes = canvas.figure.add_axes((0, 0, 1, 1), xlim=(0, _WIDTH), ylim=(_HEIGHT, 0))
    axes.set_axis_off()
    for seat, entry in enumerate(data["seats"][1:]):
        title = "partner" if seat + 1 == data["partner"] else f"chair {entry['chair']}"
        _tile(axes, 15 + 68 * seat, 14, f"{title}\nholds {entry['hand_size']}", "#78838c", width=62)
        backs = entry.get("backs", ())
        for place, back in enumerate(backs):  # a stripe for the colour of each
            width, ink = min(10, 62 / len(backs)), _INKS[data["deck"][back]["colour"]]
            axes.bar(15 + 68 * seat + place * width, 12, 0.8 * width, 71, align="edge", color=ink)
    _tile(axes, 15, 96, _face(data, data["top"]), _INKS[data["colour"]])
    facts = [f"turn {data['turns']}", f"{data['pile_size']} in the pile"]
    if data.get("pile_back"):
        facts.append(f"whose top shows {data['pile_back']}")
    if data["owed"]:
        facts.append(f"{data['owed']} owed")
    axes.text(100, 123, ", ".join(facts), va="center", size=11)
    asked = f": {data['decision'].replace('_', ' ')}" if data["decision"] else ""
    axes.text(15, 190, f"chair {data['seats'][0]['chair']}{asked}", size=11)

    kinds, room = list(dict.fromkeys(data["hand"])), _CARDS_TO_A_ROW * _ROWS
    for place, name in enumerate(kinds[:room]):
        row, column = divmod(place, _CARDS_TO_A_ROW)
        copies = data["hand"].count(name)
        text = f"{_face(data, name)}\n× {copies}" if copies > 1 else _face(data, name)
        ink = _INKS[data["deck"][name]["colour"]]
        if place == room - 1 and len(kinds) > room:
            text, ink, name = f"{len(kinds) - place} more\nkinds", "#78838c", ""
        x, y = 15 + column * (_CARD_WIDTH + _GAP), 204 + row * (_CARD_HEIGHT + _GAP)
        _tile(axes, x, y, text, ink, outlined=name in data["legal"])
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3].copy()


def _face(data: dict[str, Any], name: str) -> str:
    words = name.split()[bool(data["deck"][name]["colour"]) :]
    half = (len(words) + 1) // 2
    return "\n".join(" ".join(part)[:13] for part in (words[:half], words[half:]) if part)


def _tile(
    axes: Any, x: int, y: int, text: str, ink: str, outlined: bool = False, width: int = _CARD_WIDTH
) -> None:
    from matplotlib.patches import Rectangle

    edge = "#ff9f1c" if outlined else "none"
    axes.add_patch(Rectangle((x, y), width, _CARD_HEIGHT, fc=ink, ec=edge, lw=3))
    size = 16 if len(text) == 1 else 7.5
    middle = x + width / 2, y + _CARD_HEIGHT / 2
    axes.text(*middle, text, color="white", ha="center", va="center", size=size, parse_math=False)
