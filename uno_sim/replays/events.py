"""The events of some games as a DataFrame, for counting what the tables don't."""

import numbers
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.cards import ALL_CARDS
from uno_sim.editions import COLOUR_NAMES, COLOURS
from uno_sim.engine.enums import NOBODY, Decision, Event
from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, specs_of
from uno_sim.parse import shown
from uno_sim.replays.rerun import Archive, Rerun
from uno_sim.replays.selections import selections

_HIDDEN = (Event.DEALING, Event.ASKED, Event.CHOSE, Event.SLIPPING, Event.HOLDS)
_QUESTIONS = {Decision.LAY: "turn_began", Decision.ANSWER_DRAW: "faced_draw"}
NAMES = ["dealt", *_QUESTIONS.values(), *(e.name.lower() for e in Event if e not in _HIDDEN)]
_CODE_OF = np.array([-1 if e in _HIDDEN else NAMES.index(e.name.lower()) for e in Event], np.int8)
_WITH_CARD = [*range(Event.OPENED + 1), Event.RECEIVED]
_WITH_VALUE = [
    *(Event.DREW, Event.TOOK, Event.CAUGHT, Event.SLIPPED, Event.RESHUFFLED),
    *(Event.CHALLENGED, Event.SWAPPED, Event.FORGOT_UNO, Event.ASKED),
]
_CARD_NAMES = list(map(repr, ALL_CARDS))
_COLUMNS = ["game", "turn", "seat", "player", "event", "card", "value", "colour", "hand_size"]


def events_of(archive: Archive, games: Any) -> pd.DataFrame:
    changes: dict[str, None] = {}
    pieces, unlike = [], []
    for selection in selections(archive.experiment, game_numbers(games)):
        rerun = archive.play_again(selection)
        pieces.append(event_rows(archive.experiment, rerun))
        changes |= dict.fromkeys(archive.changes(selection))
        unlike += rerun.unlike_stored()
    if changes or unlike:
        warnings.warn(warning_about(list(changes), unlike), stacklevel=3)
    if not pieces:
        return pd.DataFrame(columns=_COLUMNS)
    return pd.concat(pieces).sort_values("game", kind="stable", ignore_index=True)


def game_numbers(games: Any) -> list[int]:
    """From one number, several, or rows of `Results.games`."""
    if isinstance(games, pd.DataFrame):
        if "game" not in games:
            raise InputError("These rows have no `game` column to say which games they are.")
        games = games["game"]
    listed = list(games) if isinstance(games, Iterable) and not isinstance(games, str) else [games]
    for each in listed:
        if isinstance(each, bool) or not isinstance(each, numbers.Integral):
            raise InputError(f"A game is given by its whole number, not by {shown(each)}.")
    return sorted(set(map(int, listed)))


def warning_about(changes: Sequence[str], unlike: Sequence[int]) -> str:
    others = f" and {len(unlike) - 1:,} more" if len(unlike) > 1 else ""
    outcome = f"Game {min(unlike)}{others} came out unlike what the run stored." if unlike else ""
    if changes:
        return f"Since the run, {' and '.join(changes)}. {outcome or 'Its games may differ.'}"
    return f"{outcome} Does a strategy use anything but its view, its memory and its stream?"


def event_rows(experiment: Experiment, rerun: Rerun) -> pd.DataFrame:
    codes = event_codes(rerun.entries)
    shown_ones = codes >= 0
    entries, codes, games = rerun.entries[shown_ones], codes[shown_ones], rerun.game_of[shown_ones]
    event, seat, dealt = entries["event"], entries["seat"], codes == NAMES.index("dealt")
    value = np.where(event == Event.ASKED, entries["playable"], entries["value"])
    coloured = ~dealt & (entries["colour"] < len(COLOURS))
    columns = (
        games,
        entries["turn"],
        pd.arrays.IntegerArray(seat.copy(), seat == NOBODY),
        _players(experiment, rerun, entries),
        pd.Categorical.from_codes(codes, NAMES),
        _coded(entries["value"], np.isin(event, _WITH_CARD), _CARD_NAMES),
        pd.arrays.IntegerArray(value, ~np.isin(event, _WITH_VALUE)),
        _coded(entries["colour"], coloured, COLOUR_NAMES[: len(COLOURS)]),
        pd.arrays.IntegerArray(entries["hand_size"].copy(), seat == NOBODY),
    )
    own = dict(zip(_COLUMNS, columns, strict=True))
    labels = {
        f"{name}_label" if name in own else name: _labels(experiment, name, label, len(games))
        for name, label in rerun.selection.variant.labels.items()
    }
    return pd.DataFrame(labels | own)


def event_codes(entries: NDArray[Any]) -> NDArray[np.int8]:
    """Each entry's place in `NAMES`, or -1 for one that is no part of the game's story."""
    event, codes = entries["event"], _CODE_OF[entries["event"]]
    for decision, name in _QUESTIONS.items():
        codes[(event == Event.ASKED) & (entries["value"] == decision)] = NAMES.index(name)
    # Each deal runs up to the next one, and stands only if it ends with an opening card.
    marks = np.flatnonzero((event == Event.DEALING) | (event == Event.OPENED))
    stops = [*marks[1:], len(event)]
    for start, stop in zip(marks, stops, strict=True):
        if event[start] == Event.DEALING:
            stands = stop == len(event) or event[stop] == Event.OPENED
            codes[start + 1 : stop] = NAMES.index("dealt") if stands else -1
    return codes


def _players(experiment: Experiment, rerun: Rerun, entries: NDArray[Any]) -> pd.Categorical:
    names = list(dict.fromkeys(spec.name for spec in specs_of(*experiment.settings)))
    places = np.array([names.index(spec.name) for spec in rerun.selection.variant.players])
    seated = rerun.selection.schedule.seating[entries["episode"], entries["seat"]]
    return _coded(places[seated], entries["seat"] != NOBODY, names)


def _labels(experiment: Experiment, name: str, label: Any, count: int) -> Any:
    """As in `Results.games`: text, unless all of a factor's labels are numbers or all are flags."""
    every = [each.labels[name] for setting in experiment.settings for each in setting.variants]
    if (kinds := set(map(type, every))) <= {int, float} or kinds == {bool}:
        return np.full(count, label, np.array(every).dtype)
    texts = list(dict.fromkeys(map(str, every)))
    return pd.Categorical.from_codes(np.full(count, texts.index(str(label))), texts)


def _coded(codes: NDArray[Any], present: NDArray[np.bool_], names: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(np.where(present, codes.astype(np.int32), -1), names)
