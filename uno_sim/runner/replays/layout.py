"""The lines of a transcript in columns, and words painted for a terminal."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

import click

from uno_sim.runner.replays.transcript import Line, Word

WIDTH = 100
_MOVE, _LONGEST_NAME = 32, 16
# By side and colour, with the wilds last. Where purple is a colour, the wilds have none.
_ANSI = (("red", "yellow", "green", "bright_blue", "magenta"), (205, "cyan", 208, 135, None))

Paint = Callable[[Word], str]


def unpainted(word: Word) -> str:
    return word.text


def for_terminal(word: Word) -> str:
    if word.colour is None:
        return word.text
    return click.style(word.text, fg=_ANSI[word.dark][word.colour])


def in_columns(
    lines: Sequence[Line], names: Sequence[str], paint: Paint, *, after: int | None = None
) -> Iterator[str]:
    """`names` are the players', by seat.

    To go on from lines that have been shown, give the last one's turn as `after`. There is then no
    header.
    """
    seats = [f"{seat} {_cut(name)}" for seat, name in enumerate(names)]
    room, turn = max(len("seat"), *map(len, seats)), after or 0
    header = f"turn  {'seat':{room}}  {'move':{_MOVE}} cards  "
    if after is None:
        yield f"{header}hand"
    for line in lines:
        who = "" if line.seat is None else seats[line.seat]
        start = f"{line.turn if line.turn != turn else '':>4}  {who:{room}}  "
        size = "" if line.hand_size is None else line.hand_size
        moves = wrapped(line.words, WIDTH - len(start) if line.hand_size is None else _MOVE)
        held = [Word("backs:"), *line.backs] if line.backs else line.hand
        hands = wrapped(held, WIDTH - len(header))
        for words, cards in zip_longest(moves, hands, fillvalue=()):
            gap = " " * (_MOVE - len(" ".join(word.text for word in words)))
            move, hand = " ".join(map(paint, words)), " ".join(map(paint, cards))
            yield f"{paint(Word(start))}{move}{gap} {size:>5}  {hand}".rstrip()
            start, size = " " * len(start), ""
        turn = line.turn


def _cut(name: str) -> str:
    """From the middle, as long names tend to differ at their ends."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 9]}...{name[-6:]}"


def wrapped(words: Sequence[Word], width: int) -> list[list[Word]]:
    rows: list[list[Word]] = [[]]
    for word in words:
        if rows[-1] and sum(len(each.text) + 1 for each in rows[-1]) + len(word.text) > width:
            rows.append([])
        rows[-1].append(word)
    return rows
