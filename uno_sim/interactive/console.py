"""Where the game is shown and the moves are typed."""

import os
import sys
import textwrap
from collections.abc import Iterable

import click

from uno_sim.replays import layout
from uno_sim.replays.transcript import Word
from uno_sim.report.formatting import plain


class Leave(Exception):
    """The person has typed `quit`, or there is no more input."""


class Console:
    def __init__(self) -> None:
        # Click takes the colours out again where the output is no terminal.
        self.paint = layout.unpainted if os.environ.get("NO_COLOR") else layout.for_terminal
        self._at_the_prompt = False

    def say(self, *lines: str) -> None:
        for line in lines:
            click.echo(line)

    def say_sentences(self, *paragraphs: str) -> None:
        self.say(*(textwrap.fill(each, layout.WIDTH) for each in paragraphs))

    def say_words(self, words: Iterable[Word]) -> None:
        """With a space between them, in as many lines as they need."""
        for number, row in enumerate(layout.wrapped(list(words), layout.WIDTH - 2)):
            self.say("  " * bool(number) + " ".join(map(self.paint, row)))

    def read(self) -> str:
        """One line. Raises `Leave` if there is none."""
        if sys.stdin is None:
            raise Leave
        self._at_the_prompt = True
        try:
            typed = input("> ")
        except EOFError:
            raise Leave from None
        self._at_the_prompt = False
        if not sys.stdin.isatty() and "ipykernel" not in type(sys.stdout).__module__:
            self.say(plain(typed))  # as a terminal would have
        return typed.strip().removeprefix("\ufeff")

    def end_line(self) -> None:
        if self._at_the_prompt:
            self.say("")
