"""Reviews as text: what mattered first, and then the rest."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import pandas as pd

from uno_sim.advice.records.record import Record
from uno_sim.advice.reviewing.costs import Verdict
from uno_sim.advice.reviewing.reasons import STAGES
from uno_sim.advice.reviewing.tables import ALL, compared_in, is_mistake, matters
from uno_sim.advice.wording import players_in_words, span, wrapped
from uno_sim.engine.enums import Event
from uno_sim.report.formatting import capitalised, counted, listing, number, plain, plus_minus
from uno_sim.report.tables.table import TextTable
from uno_sim.rules.options import Rules

_MISTAKES_TOLD, _EXAMPLES = 3, 3
_NO_MISTAKE = "Few tables would sit through it, so laying a card counts as no mistake."


def remark_on(verdict: Verdict, names: Sequence[str] = ()) -> str:
    """For a mistake. With `names`, seats are called by those."""
    reason = verdict.reason or "no one thing explains it, but it wins less often"
    text = (
        f'"{capitalised(verdict.move)}" cost {_points(verdict.cost.value, "percentage ")}:'
        f" {reason}. Better: {verdict.best}."
    )
    return plain(_named(text, names))


def on_the_mistakes(record: Record, mistakes: Collection[Verdict], choices: int) -> Iterator[str]:
    """How many there were, and then a paragraph for each of the dearest."""
    found = counted(len(mistakes), "mistake") if mistakes else "no clear mistake"
    name = plain(record.names[record.seat])
    yield f"Review for {name}: {found} in {counted(choices, 'choice')}."
    for each in sorted(mistakes, key=lambda each: -each.cost.value)[:_MISTAKES_TOLD]:
        yield f"Turn {each.turn}. {_situation(each)} {remark_on(each, record.names)}"


def on_drawing_in_a_game(choices: Sequence[Verdict]) -> Iterator[str]:
    if better := [each for each in choices if matters(each.drawing, len(choices))]:
        turns = listing((str(each.turn) for each in better), most=6)
        most = max(each.drawing.value for each in better)
        yield (
            "These rules let you draw when you could lay. That beat every card on"
            f" {'turns' if better[1:] else 'turn'} {turns}, by up to {_points(most)}. {_NO_MISTAKE}"
        )


def on_luck(record: Record, verdicts: Sequence[Verdict]) -> Iterator[str]:
    """The way from an equal share to the result, in three parts that add up.

    `verdicts` are of all the seat's moves, the forced ones too.
    """
    if not verdicts:
        return
    sides = record.rules.sides(len(record.names))
    fair = 1 / 2 if record.rules.play_on else 1 / len(set(sides))
    dealt = verdicts[0].chance + max(0, verdicts[0].cost.value)
    cost = max(0, sum(each.cost.value for each in verdicts))
    if record.winner is None or record.rules.play_on:
        result, ending = verdicts[-1].chance, f"up to your last move, at {verdicts[-1].chance:.0%}"
    else:
        result = sides[record.winner] == sides[record.seat]
        ending = f"and you {'won' if result else 'lost'}"
    yield (
        f"Luck: an equal share is {fair:.0%}, and at your first move you stood at {dealt:.0%}, so"
        f" the deal {_gave(dealt - fair)}. Your choices cost {_points(cost)} in all."
        f" The draws and the others' play {_gave(result - dealt + cost)}, {ending}."
    )


def on_missed_calls(record: Record) -> Iterator[str]:
    """Calling UNO is no decision of the engine's, so a missed call has no verdict."""
    entries = record.entries
    caught = entries[(entries["event"] == Event.CAUGHT) & (entries["seat"] == record.seat)]
    if turns := caught["turn"].tolist():
        yield (
            f"Not all of that was luck: you took {counted(int(caught['value'].sum()), 'card')} for"
            f" not calling UNO, on {'turns' if turns[1:] else 'turn'} {listing(map(str, turns))}."
        )


def table_of_choices(
    decisions: pd.DataFrame, names: Sequence[str], lines: Sequence[int]
) -> list[str]:
    """`lines` has each choice's line in the record, or 0 if that is no file."""
    rows = []
    for each, line in zip(decisions.to_dict("records"), lines, strict=True):
        move, best = (plain(_named(each[key], names)) for key in ("move", "best"))
        cost, low, high = (f"{100 * each[key]:.0f}" for key in ("cost", "low", "high"))
        against = [best, cost, f"{low}–{high}"] if each["cost"] >= 0.005 else ["none", "", ""]
        verdict = "mistake" if each["mistake"] else ""
        rows.append([str(line), str(each["turn"]), move, *against, verdict])
    header = ["line", "turn", "your move", "better move", "cost", "interval", ""]
    first = 0 if any(lines) else 1
    table = TextTable(header[first:], [row[first:] for row in rows], names=4 - first)
    return table.lines() if rows else []


def on_the_method(strategy: Any, rules: Rules, in_match: bool, rivals: bool = False) -> str:
    what = "the share of the other seats beaten" if rules.play_on else "the chance of winning"
    who = players_in_words(strategy)
    if rivals:
        who += " but those of built-in rivals, who play their own"
    aim = " It is the game that counts here, and not the match." if in_match else ""
    return (
        f"Costs are in percentage points of {what}. Moves were played out on deals that fit what"
        f" the seat had seen, with {who}.{aim}"
    )


def table_of_costs(costs: pd.DataFrame) -> list[str]:
    rows = []
    for kind, own in costs.groupby("kind", sort=False):
        *by_stage, whole = own.to_dict("records")
        cells = [number(100 * each["cost"]) if each["choices"] else "" for each in by_stage]
        total = number(100 * whole["cost"]) + plus_minus(100 * (whole["high"] - whole["cost"]), 1)
        rows.append([str(kind), f"{whole['choices']:,}", *cells, total])
    spans = [("", 2), ("points lost in a game", len(STAGES) + 1)]
    return TextTable(["decision", "choices", *STAGES, ALL], rows, spans=spans).lines()


def examples(by_game: dict[int, Sequence[Verdict]], costs: pd.DataFrame) -> list[str]:
    """Of each of the dearest kinds, the worst that stands out among all the run's choices."""
    every = [(game, each) for game, own in by_game.items() for each in own]
    family = compared_in([each for _, each in every])
    clear = [(game, each) for game, each in every if is_mistake(each, family)]
    clear.sort(key=lambda pair: pair[1].cost.value)
    worst = {each.kind: (game, each) for game, each in clear}
    shown = [worst[kind] for kind in costs.kind.unique() if kind in worst][:_EXAMPLES]
    return [
        f"Game {game}, turn {each.turn}, in seat {each.seat}. {_situation(each)} {remark_on(each)}"
        for game, each in shown
    ]


def on_drawing_in_a_run(gain: float) -> str:
    if gain < 0.005:
        return ""
    points = number(100 * gain)
    return f"Apart from this, drawing by choice would gain {points} points a game. {_NO_MISTAKE}"


def rate_in_words(rate: float, low: float, high: float) -> str:
    interval = "" if math.isnan(low) else f" (95% interval {span(low, high)})"
    return f"{rate:.1%}{interval}"


def text_of(*parts: str | list[str]) -> str:
    """A part is a paragraph, or the lines of a table."""
    lines = (wrapped([part]) if isinstance(part, str) else part for part in parts if part)
    return "\n\n".join(map("\n".join, lines))


def _situation(verdict: Verdict) -> str:
    others = f"Cards in the other hands: {verdict.others}."
    return f"On top: {verdict.top}. Your hand: {verdict.hand}. {others}"


def _named(text: str, names: Sequence[str]) -> str:
    return re.sub(r"\bseat (\d)", lambda found: names[int(found[1])], text) if names else text


def _points(share: float, kind: str = "") -> str:
    return counted(round(100 * abs(share)), f"{kind}point")


def _gave(share: float) -> str:
    return f"{'gave' if share >= 0 else 'cost'} you {_points(share)}"
