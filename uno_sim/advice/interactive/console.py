"""Where the game is shown and the moves are typed."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator

import click

from uno_sim.report.formatting import plain
from uno_sim.runner.replays import layout
from uno_sim.runner.replays.transcript import Word

_NARROWEST = 40


class Leave(Exception):
    """The person has typed `quit` or Ctrl-C, or there is no more input."""


class Console:
    def __init__(self) -> None:
        # Click takes the colours out again where the output is no terminal.
        self.paint = layout.unpainted if os.environ.get("NO_COLOR") else layout.for_terminal

    @property
    def width(self) -> int:
        """Asked for each time, as a window can be resized in the middle of a game."""
        columns = shutil.get_terminal_size((layout.WIDTH, 0)).columns
        return min(max(columns, _NARROWEST), layout.WIDTH)

    def say(self, *lines: str) -> None:
        width = self.width
        for line in lines:
            click.echo("\n".join(_folded(line, width)) if width < layout.WIDTH else line)

    def say_as_it_is(self, *lines: str) -> None:
        """For what is to be copied."""
        click.echo("\n".join(lines))

    def say_sentences(self, *paragraphs: str) -> None:
        for each in paragraphs:
            self.say(*textwrap.wrap(each, self.width) or [""])

    def say_words(self, words: Iterable[Word]) -> None:
        """With a space between them, in as many lines as they need."""
        for number, row in enumerate(layout.wrapped(list(words), self.width - 2)):
            line = " ".join(map(self.paint, row))
            self.say(f"  {line}" if number else line)

    def read(self) -> str:
        """One line. Raises `Leave` if there is none."""
        try:
            typed = input("> ")
        except (EOFError, KeyboardInterrupt):
            click.echo()
            raise Leave from None
        if not sys.stdin.isatty() and "ipykernel" not in type(sys.stdout).__module__:
            self.say(plain(typed))  # as a terminal would have
        return typed.strip().removeprefix("\ufeff")


def _folded(line: str, width: int) -> Iterator[str]:
    """A terminal would break a long line in mid-card. The rest goes under its last column."""
    gaps = re.finditer(r"  +", click.unstyle(line)[: width - 10])
    indent = " " * max((gap.end() for gap in gaps), default=0)
    row, *words = line.split(" ")
    for word in words:
        if word and len(click.unstyle(f"{row} {word}")) > width:
            yield row.rstrip()
            row = indent + word
        else:
            row += f" {word}"
    yield row
