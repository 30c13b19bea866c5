"""Where the game is shown and the moves are typed."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence

import click

from uno_sim.report.formatting import plain
from uno_sim.runner.replays import layout
from uno_sim.runner.replays.transcript import Word

_NARROWEST = 40


class Leave(Exception):
    """The person has typed `quit` or Ctrl-C, or there is no more input."""


def paint(word: Word) -> str:
    """Click takes the colours out again where the output is no terminal."""
    return word.text if os.environ.get("NO_COLOR") else layout.for_terminal(word)


def width() -> int:
    columns = shutil.get_terminal_size((layout.WIDTH, 0)).columns
    return min(max(columns, _NARROWEST), layout.WIDTH)


def say(*lines: str) -> None:
    room = width()
    for line in lines:
        click.echo("\n".join(_folded(line, room)) if room < layout.WIDTH else line)


def say_sentences(*paragraphs: str) -> None:
    for each in paragraphs:
        say(*textwrap.wrap(each, width()) or [""])


def say_words(words: Sequence[Word]) -> None:
    """With a space between them, in as many lines as they need."""
    for number, row in enumerate(layout.wrapped(words, width() - 2)):
        line = " ".join(map(paint, row))
        say(f"  {line}" if number else line)


def read() -> str:
    """One line. Raises `Leave` if there is none."""
    try:
        typed = input("> ")
    except (EOFError, KeyboardInterrupt):
        click.echo()
        raise Leave from None
    if not sys.stdin.isatty() and "ipykernel" not in type(sys.stdout).__module__:
        say(plain(typed))  # as a terminal would have
    return typed.strip().removeprefix("\ufeff")


def _folded(line: str, room: int) -> Iterator[str]:
    """A terminal would break a long line in mid-card. The rest goes under its last column."""
    gaps = re.finditer(r"  +", click.unstyle(line)[: room - 10])
    indent = " " * max((gap.end() for gap in gaps), default=0)
    row, *words = line.split(" ")
    for word in words:
        if word and len(click.unstyle(f"{row} {word}")) > room:
            yield row.rstrip()
            row = indent + word
        else:
            row += f" {word}"
    yield row
