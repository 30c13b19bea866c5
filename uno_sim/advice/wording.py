"""Advice as text. It repeats the position, so that a slip in describing it shows."""

import os
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from uno_sim.advice.judge import CUT_OFF
from uno_sim.advice.lines import Line, cards_laid, hands_known
from uno_sim.advice.moves import Move, faces_a_colour
from uno_sim.advice.ranking import MATCH, Aim, BreakEven, best_first
from uno_sim.cards.card import Card
from uno_sim.cards.deck import CHALLENGE_CODE
from uno_sim.cards.editions import NO_COLOUR, colour_name
from uno_sim.players.api.view import View
from uno_sim.position.backs import backs_seen
from uno_sim.position.position import Position
from uno_sim.position.reading import SIDES
from uno_sim.report.formatting import counted, listing, plain
from uno_sim.report.tables.table import TextTable
from uno_sim.rules.options import PRESETS, Rules
from uno_sim.runner.replays.layout import WIDTH

_ONE_WORD = "\N{NO-BREAK SPACE}"  # a table lines a column up by the first word of each cell


@dataclass(frozen=True)
class Weighing:
    moves: pd.DataFrame  # as in `Advice`
    aim: Aim  # that they are ranked by
    strategy: Any
    by_name: dict[str, Move]
    lines: dict[Move, Line]
    matches: list[int]  # played out for each move; empty outside a match
    bluffing: BreakEven | None
    bluffs: float  # the share of the deals in which the card that the seat faces is one


def described(position: Position) -> list[str]:
    view, game, context = position.view, position._game, position._context
    owed = to_be_drawn(position) or "nothing to be drawn"
    sizes = ", ".join(map(str, view.hand_sizes[1:]))
    lines = [
        f"On top: {top_in_words(position)}. {owed.capitalize()}.",
        f"Your hand: {cards_in_words(cards_held(view))}.",
        f"Cards in the other hands, in the order of play: {sizes}.",
    ]
    for seat in hands_known(position):
        lines.append(f"Seat {seat} holds: {cards_in_words(position.hands[seat])}.")
    if context.book.flips:
        lines += _backs_known(position)
    if left := [str(chair) for chair in range(view.chairs) if view.has_left(chair)]:
        lines.append(f"No longer in the game: {'seats' if left[1:] else 'seat'} {listing(left)}.")
    if view.partner:
        lines.append(f"Your partner is seat {view.chair(view.partner)}, and you win together.")
    if view.in_match:
        totals = ", ".join(str(game.totals[chair]) for chair in range(context.seats))
        lines.append(f"Totals by seat: {totals}, in a match to {context.rules.target:,}.")
    return wrapped([*lines, f"Rules: {rules_in_words(position.rules)}."])


def top_in_words(position: Position) -> str:
    view = position.view
    if has_named_colour(position):
        return f"{plain(view.top)}, with {colour_name(view.colour, view.dark)} named"
    return plain(view.top)


def has_named_colour(position: Position) -> bool:
    """Whether a colour has been named for the top card. Until then, the view has the one before."""
    view, is_pending = position.view, position.decision in ("name_colour", "name_roulette", "swap")
    return not is_pending and view.colour not in (view.top.colour, NO_COLOUR)


def cards_held(view: View) -> list[Card]:
    return [card for card in view.hand for _ in range(view.count(card))]


def cards_in_words(cards: Iterable[Card]) -> str:
    return ", ".join(map(plain, cards)) or "no cards"


def to_be_drawn(position: Position) -> str:
    view = position.view
    if faces_a_colour(position):
        return f"cards to be drawn until one is {colour_name(view.colour, view.dark)}"
    return f"{counted(view.owed, 'card')} to be drawn" if view.owed else ""


def _backs_known(position: Position) -> Iterator[str]:
    cards, game = position._context.cards, position._game
    backs = position._backs or backs_seen(position._context, position._whole)
    yield f"The {SIDES[game.side]} side is in play."
    for seat, own in enumerate(backs.hands):
        if own:
            some = ", among others" if len(own) < game.seats[seat].hand.size else ""
            yield f"Backs of seat {seat}{some}: {', '.join(repr(cards[back]) for back in own)}."
    if backs.pile is not None:
        yield f"Back of the pile's top card: {cards[backs.pile]}."


def advised(position: Position, weighing: Weighing) -> list[str]:
    """The tables of moves, and what to make of them."""
    moves, aim = weighing.moves, weighing.aim
    tables = [_table(moves, aim)]
    notes = [_verdict(moves, aim, "Best for this game" if weighing.matches else "Best")]
    notes += _on_the_moves(position, weighing)
    times, players = f"{_range(moves.games)} times", players_in_words(weighing.strategy)
    if weighing.matches:
        for_match = best_first(moves, MATCH)
        tables.append(_table(for_match, MATCH))
        if len(moves) > 1:
            notes.append(_verdict(for_match, MATCH, "Best for the match"))
        times += f" to the end of the game and {_range(weighing.matches)} to the end of the match"
    if weighing.bluffing:
        notes += _on_bluffing(position, weighing.bluffing, weighing.bluffs)
    notes.append(f"Each move was played out {times}, with {players}.")
    if len(moves) > 1:
        notes.append("The verdicts compare the moves deal by deal, which intervals cannot.")
    if unfinished := moves.unfinished.max():
        counted_as = "are shared evenly" if aim.is_chance else "count as last"
        turns = min(CUT_OFF, position.rules.max_turns)
        notes.append(
            f"Up to {unfinished:.2%} of a move's games were unfinished after {turns:,} turns, and"
            f" {counted_as}."
        )
    if position._context.matches and not weighing.matches:
        reason = position._context.why_no_match(position._game)
        notes.append(f"There is no figure for the match: {reason}")
    notes += map(plain, position._context.cautions)
    return [*(line for table in tables for line in (*table, "")), *wrapped(notes)]


def _on_the_moves(position: Position, weighing: Weighing) -> Iterator[str]:
    """A way out, the best card to lay, and bluffs."""
    ranked, lines = [weighing.by_name[name] for name in weighing.moves.move], weighing.lines
    if (line := lines.get(ranked[0])) and line.goes_out and len(line.steps) > 1:
        how = "You go out for certain" if line.is_certain else "If nobody stops you, you go out"
        yield f"{how} with {cards_in_words(cards_laid(position, line.steps))}."
    if ranked[0].draws_by_choice:
        yield f"If you would sooner lay a card, the best move is: {plain(ranked[1].name)}."
    if bluffs := [move for move in ranked if move.is_bluff]:
        view = position.view
        yield f"A bluff loses to a challenge, as you hold {colour_name(view.colour, view.dark)}."
        if bluffs[0] in lines and lines[bluffs[0]].steps[-1].code == CHALLENGE_CODE:
            yield f"Seat {view.chair(1)} is taken to challenge, as you could otherwise go out."


def _range(counts: Iterable[int]) -> str:
    low, high = min(counts), max(counts)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _table(moves: pd.DataFrame, aim: Aim) -> list[str]:
    behind = "points behind" if aim.is_chance else "places behind"
    rows = []
    for index, move in enumerate(moves.to_dict("records")):
        value, worse = move[aim.figure], move[f"{aim.prefix}worse"]
        low, high, gap = (move[aim.prefix + each] for each in ("low", "high", "behind"))
        figures = [f"{value:.1%}", span(low, high), f"{100 * gap:.1f}" if index else ""]
        if not aim.is_chance:
            figures = [f"{value:.3f}", f"{low:.3f}–{high:.3f}", f"{gap:.3f}" if index else ""]
        verdict = "worse" if worse else "too close to call" if index else "best"
        name = f"{move['move']} (a bluff)" if move["bluff"] else move["move"]
        rows.append([plain(name), *figures, verdict.replace(" ", _ONE_WORD)])
    header = ["move", aim.heading, "95% interval", behind, "verdict"]
    lines = TextTable(header, rows).lines()
    return [line.replace(_ONE_WORD, " ") for line in lines]


def wrapped(paragraphs: list[str]) -> list[str]:
    return [line for each in paragraphs for line in textwrap.wrap(each, WIDTH)]


def span(low: float, high: float) -> str:
    """An interval of shares, in percent."""
    return f"{100 * low:.1f}–{100 * high:.1f}"


def _verdict(moves: pd.DataFrame, aim: Aim, opening: str) -> str:
    best, *as_good = map(plain, moves.move[~moves[f"{aim.prefix}worse"]])
    if len(moves) == 1:
        return f"The only move: {best}."
    if not as_good:
        return f"{opening}: {best}."
    rivals = listing((f'"{move}"' for move in as_good), most=4, last="or")
    return f"{opening}: {best}. These games do not tell it from {rivals}."


def _on_bluffing(position: Position, found: BreakEven, bluffs: float) -> list[str]:
    view, rival = position.view, f"seat {position._game.layer}"
    colour = colour_name(view.colour_before, view.dark)
    assumed = (
        f"The card is a bluff if {rival} holds {colour}. It does in {bluffs:.0%} of the deals,"
        " which fit how its strategy plays."
    )
    if found.rate > 1:
        return [assumed, "A challenge would not pay even if it bluffed whenever it could."]
    if not found.rate:
        return [assumed, "Here a challenge pays however seldom it bluffs."]
    return [
        assumed,
        f"A challenge breaks even at a bluffing rate of {found.rate:.1%}"
        f" (95% interval {span(found.low, found.high)}).",
        f"It pays if {rival} takes more of its chances to bluff than that. Such a card is then a"
        f" bluff over {found.share:.0%} of the time.",
    ]


def nearest_preset(rules: Rules) -> tuple[str, dict[str, Any]]:
    """Its name, and the keys in which the rules differ from it."""
    changes = {
        name: {key: value for key, value in vars(rules).items() if value != vars(preset)[key]}
        for name, preset in PRESETS.items()
    }
    return min(changes.items(), key=lambda each: len(each[1]))


def rules_in_words(rules: Rules) -> str:
    name, changes = nearest_preset(rules)
    if rules.house_rules:
        changes["house_rules"] = listing(each.name for each in rules.house_rules)
    words = [f"{key} {plain(value)}" for key, value in changes.items()]
    return f"{name}, with {listing(words, most=len(words))}" if words else name


def labels_in_words(labels: Mapping[str, Any]) -> str:
    """Those of a variant."""
    return listing(f"{plain(name)} = {plain(label)}" for name, label in labels.items())


def players_in_words(strategy: Any) -> str:
    given = strategy if isinstance(strategy, list | tuple) else [strategy]
    names = [
        plain(each if isinstance(each, str | os.PathLike) else getattr(each, "__name__", each))
        for each in given
    ]
    if len(names) == 1:
        return f"{names[0]} in every seat"
    return f"{listing(names)} in the order of the seats"
