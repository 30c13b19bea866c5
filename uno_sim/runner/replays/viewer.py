"""A game or a match as one page to step through, which needs no network and no server.

The page holds its scenes as JSON, and `report/templates/viewer.js` draws them. The script knows no
rule, and gets nothing that the page's seat could not see.
"""

import os
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import lru_cache
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from uno_sim.cards.card_names import short_name
from uno_sim.cards.deck import Kind
from uno_sim.cards.editions import COLOURS, NO_COLOUR, colour_name
from uno_sim.errors import InputError, RunError
from uno_sim.files import write_files
from uno_sim.report.formatting import plain
from uno_sim.report.rendering import render
from uno_sim.rules.options import Rules
from uno_sim.runner.replays.scenes import Hand, Scene, scenes_of
from uno_sim.runner.replays.transcript import Word

Json = dict[str, Any]

# The short names of ranks that need a word, or a place to break, to fit on a small card.
_ON_A_CARD = {
    "": "wild",
    "skipall": "skip all",
    "rev+4": "rev +4",
    "discard": "dis\N{SOFT HYPHEN}card",
    "roulette": "rou\N{SOFT HYPHEN}lette",
    "shuffle": "shuf\N{SOFT HYPHEN}fle",
    "colour": "+col\N{SOFT HYPHEN}our",
}


class Remark(NamedTuple):
    at: int  # how many entries the log had when the seat was asked
    text: str
    mistake: bool = False


@dataclass(frozen=True, eq=False)
class Page:
    """Shows the `entries` of an `EventLog`: one game or a match, which may stop before its end.

    Args:
        names: the players', by seat.
        seat: the one whose view it keeps to, or None to show every hand.
        title: on one seat's page, this must not say how to deal the game again.
        summary: paragraphs to stand beside the table.
        chances: the seat's winning chances after a decision, by that decision's `Remark.at`.
        typed: the other seats' cards are stand-ins until they are laid, so none is shown.
        game: the one of a match at which the page opens, from 0.
    """

    rules: Rules
    names: Sequence[str]
    entries: NDArray[Any] = field(repr=False)
    _: KW_ONLY
    seat: int | None = None
    title: str = "A game"
    summary: Sequence[str] = ()
    chances: Mapping[int, float] = field(default_factory=dict)
    remarks: Sequence[Remark] = ()
    typed: bool = False
    game: int = 0

    def html(self) -> str:
        sides = (False, True) if self.rules.is_flip else (False,)
        return render(
            "viewer.html",
            title=plain(self.title),
            summary=[plain(" ".join(each.split())) for each in self.summary],
            colours=[colour_name(colour, dark) for dark in sides for colour in COLOURS],
            data=self._data(),
        )

    def write(self, path: str | os.PathLike[str]) -> Path:
        """A file of the user's that is in the way is set aside, as `files.py` describes."""
        path = Path(path).expanduser()
        if path.is_dir():
            raise InputError(f"{path} is a folder. Name a file, such as {path / 'game.html'}.")
        try:
            write_files(path.parent, {path.name: self.html().encode()})
        except OSError as error:
            raise RunError(f"cannot write {plain(path)}: {error.strerror}") from error
        return path

    def _repr_html_(self) -> str:
        return render("viewer_cell.html", title=plain(self.title), page=self.html())

    def _data(self) -> Json:
        names = _told_apart([plain(name) for name in self.names])
        scenes = scenes_of(self.rules, names, self.entries, self.seat, self.typed)
        steps, starts = list(_changes(scenes)), [scene.start for scene in scenes]

        def step_at(at: int) -> Json:
            return steps[max(bisect_left(starts, at) - 1, 0)]

        for at, chance in sorted(self.chances.items()):
            step_at(at)["chance"] = round(float(chance), 3)
        for at, text, mistake in self.remarks:
            remark = {"text": plain(text), "mistake": bool(mistake)}
            step_at(at).setdefault("remarks", []).append(remark)
        return {
            "names": names,
            "seat": self.seat,
            "sides": self.rules.sides(len(names)) if self.rules.partners else None,
            "flip": self.rules.is_flip,
            "game": self.game,
            "cards": {int(code): _card(kind) for code, kind in self.rules.deck.kinds.items()},
            "steps": steps,
        }


def _told_apart(names: list[str]) -> list[str]:
    """A name that several seats share gets the seat's number."""
    return [f"{name} #{seat}" if names.count(name) > 1 else name for seat, name in enumerate(names)]


def _changes(scenes: Sequence[Scene]) -> Iterator[Json]:
    """Each scene's lines, and what differs from the scene before. That keeps a long game small."""
    table: Json = {}
    hands = [Hand(-1)] * len(scenes[0].hands)
    for scene in scenes:
        table_before, table = table, _table(scene)
        pairs, hands = enumerate(zip(hands, scene.hands, strict=True)), scene.hands
        yield {
            "lines": [[line.seat, *map(_word, line.words)] for line in scene.lines],
            "table": dict(item for item in table.items() if item not in table_before.items()),
            "hands": {seat: _hand(old, new) for seat, (old, new) in pairs if old != new},
        }


def _hand(old: Hand, new: Hand) -> list[Any]:
    return [new.size, _splice(old.fronts, new.fronts), _splice(old.backs, new.backs), new.status]


def _splice(old: tuple[int, ...], new: tuple[int, ...]) -> list[int]:
    """As JavaScript's `splice` takes it: where the change starts, how many go, and what comes."""
    start = _alike(old, new)
    end = _alike(old[start:][::-1], new[start:][::-1])
    return [start, len(old) - start - end, *new[start : len(new) - end]]


def _alike(first: tuple[int, ...], second: tuple[int, ...]) -> int:
    """How many cards they both begin with."""
    return len(list(takewhile(bool, map(eq, first, second))))


def _table(scene: Scene) -> Json:
    same = ("game", "seat", "top", "dark", "clockwise", "owed", "pile", "totals")
    return {
        "turn": scene.lines[-1].turn,
        "colour": scene.colour and scene.colour.text,
        **{name: getattr(scene, name) for name in same},
    }


def _card(kind: Kind) -> Json:
    rank = plain(short_name(kind)[1:]).replace("_", " ")
    return {
        "name": plain(kind.name),
        "rank": _ON_A_CARD.get(rank, rank),
        "colour": _colour(kind.colour, kind.type.is_dark),
    }


@lru_cache(1024)
def _word(word: Word) -> str | list[str]:
    text = plain(word.text)
    return text if word.colour is None else [text, _colour(word.colour, word.dark)]


def _colour(colour: int, dark: bool) -> str:
    return "wild" if colour == NO_COLOUR else colour_name(colour, dark)
