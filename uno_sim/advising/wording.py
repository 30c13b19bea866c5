"""Advice as text. It repeats the position, so that a slip in describing it shows."""

import os
from typing import Any

import pandas as pd

from uno_sim.cards import WILDS
from uno_sim.editions import COLOUR_NAMES, NO_COLOUR
from uno_sim.position.position import Position
from uno_sim.report.formatting import counted, listing, plain
from uno_sim.report.tables.table import TextTable
from uno_sim.rules import PRESETS, Rules


def lines_for(position: Position, moves: pd.DataFrame, strategy: Any, games: int) -> list[str]:
    header = ["move", "wins", "95% interval", "points behind", "verdict"]
    rows = [_row(move, is_best=move.Index == 0) for move in moves.itertuples()]
    notes = [
        _verdict(moves),
        f"Each move was played out {games:,} times, with {_players(strategy)}.",
    ]
    if len(moves) > 1:
        notes.append("The verdicts compare the moves deal by deal, which intervals cannot.")
    if unfinished := moves.unfinished.max():
        notes.append(
            f"Up to {unfinished:.2%} of a move's games were unfinished, and count as lost."
        )
    view = position.view
    if view.can_challenge and view.could_hold(-1, view.colour_before):
        notes.append(
            f"Seat {view.chair(-1)} is taken to bluff whenever it can. If it never does, "
            f"say that it lacks {COLOUR_NAMES[view.colour_before]}."
        )
    return [*_described(position), "", *TextTable(header, rows).lines(), "", *notes]


def _row(move: Any, is_best: bool) -> list[str]:
    chance = [move.move, f"{move.win_rate:.1%}", f"{100 * move.low:.1f}–{100 * move.high:.1f}"]
    if is_best:
        return [*chance, "", "best"]
    return [*chance, f"{100 * move.behind:.1f}", "worse" if move.worse else "too close to call"]


def _verdict(moves: pd.DataFrame) -> str:
    best, *as_good = moves.move[~moves.worse]
    if len(moves) == 1:
        return f"The only move: {best}."
    rivals = listing((f'"{move}"' for move in as_good), most=4, last="or")
    return f"Best: {best}." + (f" These games do not tell it from {rivals}." if as_good else "")


def _described(position: Position) -> list[str]:
    view = position.view
    top = f"On top: {view.top}"
    if view.top in WILDS and view.colour != NO_COLOUR and position.decision != "name_colour":
        top += f", with {COLOUR_NAMES[view.colour]} named"
    hand = ", ".join(repr(card) for card in view.hand for _ in range(view.count(card)))
    sizes = ", ".join(map(str, view.hand_sizes[1:]))
    return [
        f"{top}. {counted(view.owed, 'card') if view.owed else 'Nothing'} to be drawn.",
        f"Your hand: {hand}.",
        f"Cards in the other hands, in the order of play: {sizes}.",
        f"Rules: {_rules(position.rules)}.",
    ]


def _rules(rules: Rules) -> str:
    """The nearest preset, and what differs from it."""
    changes = {
        name: [
            f"{key} {plain(own)}" for key, own in vars(rules).items() if own != vars(preset)[key]
        ]
        for name, preset in PRESETS.items()
    }
    name = min(changes, key=lambda each: len(changes[each]))
    return f"{name}, with {listing(changes[name])}" if changes[name] else name


def _players(strategy: Any) -> str:
    given = strategy if isinstance(strategy, list | tuple) else [strategy]
    names = [
        plain(each if isinstance(each, str | os.PathLike) else getattr(each, "__name__", each))
        for each in given
    ]
    if len(names) == 1:
        return f"{names[0]} in every seat"
    return f"{listing(names)} in the order of the seats"
