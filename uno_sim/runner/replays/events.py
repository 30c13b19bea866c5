"""The events of some games as a DataFrame, for counting what the tables don't.

A hundred thousand games have some fourteen million, so nothing here loops over games or events.
Each batch's log is at once cut down to a few small columns, and the games are put in order last.
"""

import numbers
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uno_sim.cards.deck import CATALOGUE, CLASSIC_KINDS, CODES
from uno_sim.cards.editions import COLOURS, colour_name
from uno_sim.engine.enums import CARD_EVENTS, NOBODY, Decision, Event
from uno_sim.errors import InputError
from uno_sim.experiment.model import Experiment, house_rules_of, specs_of
from uno_sim.experiment.variants import labelled, levels_of, once_per_plan
from uno_sim.parse import shown
from uno_sim.rules.options import Rules
from uno_sim.runner.replays.archive import Archive, Rerun

Columns = dict[str, NDArray[Any]]

_HIDDEN = (Event.DEALING, Event.ASKED, Event.CHOSE, Event.SLIPPING, Event.HOLDS, Event.BACK)
_QUESTIONS = {Decision.LAY: "turn_began", Decision.ANSWER_DRAW: "faced_draw"}
_PLAIN = {event: event.name.lower() for event in Event if event not in _HIDDEN}
NAMES = ["dealt", *_QUESTIONS.values(), *_PLAIN.values(), "redealt"]
_CODE_OF = np.array([NAMES.index(_PLAIN[e]) if e in _PLAIN else -1 for e in Event], np.int8)

_WITH_CARD = {
    "dealt",
    "received",
    "redealt",
    "barred",
    "allowed",
    "turned_to",
    *(_PLAIN[each] for each in CARD_EVENTS),
}
_WITH_VALUE = {
    *("drew", "took", "caught", "slipped", "reshuffled", "challenged", "swapped", "forgot_uno"),
    *("shuffled_hands", "went_out", "knocked_out", "ordered_skip", "flipped", *_QUESTIONS.values()),
    *("targeted", "gave", "ordered_draw"),
}
_BEFORE_A_COLOUR = {"dealt", "turned_past"}


def _a_card_has(effect: str) -> Callable[[Rules], Any]:
    return lambda rules: rules.deck.bits_where(lambda card: getattr(card, effect))


# Events that the classic game lacks. They are among the categories only where they can happen.
_ONLY_IF: dict[str, Callable[[Rules], Any]] = {
    "added_to_set": lambda rules: rules.sets,
    "shed": _a_card_has("shed"),
    "turned_past": lambda rules: rules.opening == "first_number",
    "revealed": _a_card_has("roulette"),
    **dict.fromkeys(("shuffled_hands", "redealt"), _a_card_has("shuffle")),
    "went_again": lambda rules: rules.house_rules or _a_card_has("again")(rules),
    "targeted": _a_card_has("targeted"),
    "went_out": lambda rules: rules.play_on,
    "knocked_out": lambda rules: rules.mercy,
    **dict.fromkeys(("flipped", "turned_to", "came_up"), lambda rules: rules.is_flip),
    **dict.fromkeys(
        ("reversed", "barred", "allowed", "gave", "ordered_skip", "ordered_again", "ordered_draw"),
        lambda rules: rules.house_rules,
    ),
}
_ORDER = ("turn", "seat", "player", "event", "card", "value", "colour", "hand_size", "house_rule")
_NUMBERS = {"turn": np.int32, "seat": np.int8, "value": np.int16, "hand_size": np.int16}


def events_of(archive: Archive, games: Any) -> pd.DataFrame:
    return table_of_reruns(archive, games, event_table)


def table_of_reruns(
    archive: Archive, games: Any, make: Callable[[Experiment, Iterable[Rerun]], pd.DataFrame]
) -> pd.DataFrame:
    """Plays the games again for `make`, and warns if their code has changed since the run."""
    changes: dict[str, None] = {}

    def reruns() -> Iterator[Rerun]:
        for selection in archive.selections(game_numbers(games)):
            rerun = archive.play_again(selection)
            changes.update(dict.fromkeys(rerun.changes))
            yield rerun

    table = make(archive.experiment, reruns())
    if changes:
        warnings.warn(warning_about(list(changes)), stacklevel=4)
    return table


def game_numbers(games: Any) -> list[int]:
    """In rising order, from one number, several, or rows of `Results.games`."""
    if isinstance(games, pd.DataFrame):
        if "game" not in games:
            raise InputError("These rows have no `game` column to say which games they are.")
        games = games["game"]
    listed = list(games) if isinstance(games, Iterable) and not isinstance(games, str) else [games]
    for each in dict(zip(map(type, listed), listed, strict=True)).values():
        if isinstance(each, bool) or not isinstance(each, numbers.Integral):
            raise InputError(f"A game is given by its whole number, not by {shown(each)}.")
    return sorted(set(map(int, listed)))


def warning_about(changes: Sequence[str]) -> str:
    return f"Since the run, {' and '.join(changes)}. Its games may differ."


def event_table(experiment: Experiment, reruns: Iterable[Rerun]) -> pd.DataFrame:
    """The events of games that have been played again, in the order of their numbers."""
    categories = _categories(experiment)
    types = _types(categories)
    buffers = {name: bytearray() for name in types}  # these grow without being copied
    variants, numbered, sized = [], [np.zeros(0, np.int64)], [np.zeros(0, np.intp)]
    for rerun in reruns:
        own_sizes, own_columns = _columns_of(rerun, categories, types)
        for name, kind in types.items():
            buffers[name] += own_columns[name].astype(kind, copy=False).data
        variants.append(rerun.selection.variant)
        numbered.append(rerun.selection.wanted)
        sized.append(own_sizes)
    games, sizes = np.concatenate(numbered), np.concatenate(sized)
    columns = {name: np.frombuffer(buffers.pop(name), kind) for name, kind in types.items()}
    counts, order = list(map(len, numbered[1:])), games.argsort()
    if (np.diff(order) != 1).any():
        _reorder(columns, _ranges((sizes.cumsum() - sizes)[order], sizes[order]))

    def by_row(by_game: NDArray[Any]) -> NDArray[Any]:
        return by_game[order].repeat(sizes[order])

    labels = {
        name: label_column(every, [each.labels[name] for each in variants], counts, by_row)
        for name, every in levels_of(experiment).items()
    }
    own = {name: _for_pandas(name, column, categories) for name, column in columns.items()}
    return pd.DataFrame(labelled(labels, {"game": by_row(games), **own}), copy=False)


def event_codes(entries: NDArray[Any]) -> NDArray[np.int8]:
    """Each entry's place in `NAMES`, or -1 for one that the table leaves out."""
    event, value = entries["event"].copy(), entries["value"]
    codes = _CODE_OF.take(event)
    asked = np.flatnonzero(event == Event.ASKED)
    question = np.array([NAMES.index(_QUESTIONS[d]) if d in _QUESTIONS else -1 for d in Decision])
    codes[asked] = question[value[asked]]

    # Each deal runs up to the next one, and stands only if it ends with an opening card.
    marks = np.flatnonzero((event == Event.DEALING) | (event == Event.OPENED))
    deals = np.flatnonzero(event[marks] == Event.DEALING)
    sizes, stands = marks[deals + 1] - marks[deals], event[marks[deals + 1]] == Event.OPENED
    dealt = _ranges(marks[deals], sizes)
    codes[dealt[event[dealt] == Event.RECEIVED]] = NAMES.index("dealt")
    codes[_ranges(marks[deals][~stands], sizes[~stands])] = -1

    if len(shuffles := np.flatnonzero(event == Event.SHUFFLED_HANDS)):
        received = np.flatnonzero(event == Event.RECEIVED)
        redealt = _ranges(received.searchsorted(shuffles), value[shuffles].astype(np.intp))
        codes[received[redealt]] = NAMES.index("redealt")
    return codes


def _columns_of(
    rerun: Rerun, categories: dict[str, list[str]], types: dict[str, Any]
) -> tuple[NDArray[np.intp], Columns]:
    """Each game's number of rows, and the columns, which have -1 where they are missing."""
    selection, entries = rerun.selection, rerun.entries
    variant, all_codes = selection.variant, event_codes(entries)
    listed = all_codes >= 0
    codes = all_codes[listed]
    sizes = np.add.reduceat(listed, rerun.sizes.cumsum() - rerun.sizes, dtype=np.intp)

    def field(name: str) -> NDArray[Any]:
        return entries[name].copy()[listed]  # a plain array is the quicker to pick from

    def where(events: set[str], values: NDArray[Any]) -> NDArray[Any]:
        """Without a branch, which the processor would not guess."""
        return values | np.array([(name in events) - 1 for name in NAMES], np.int8).take(codes)

    def coded(column: str, names: Iterable[str | None]) -> NDArray[Any]:
        place = {name: code for code, name in enumerate(categories[column])}
        return np.array([place.get(name or "", -1) for name in names], types[column])

    kinds, seat, value = variant.rules.deck.kinds, field("seat"), field("value")
    cards = coded("card", [kinds[code].name if code in kinds else None for code in range(CODES)])
    asked = np.flatnonzero(field("event") == Event.ASKED)
    value[asked] = field("playable")[asked]
    nobody = -(seat == NOBODY).view(np.int8)
    seated = coded("player", (each.name for each in variant.players))[selection.schedule.seating]
    episodes = entries["episode"][rerun.sizes.cumsum() - 1].astype(np.intp)
    colours = _colours(field("colour"))
    if variant.rules.is_flip:
        colours += (colours >= 0) * field("side").view(np.int8) * len(COLOURS)
    columns = {
        "turn": field("turn"),
        "seat": seat,
        "player": seated.take((episodes * seated.shape[1]).repeat(sizes) + seat) | nobody,
        "event": coded("event", NAMES).take(codes),
        "card": where(_WITH_CARD, cards.take(value, mode="clip")),
        "value": where(_WITH_VALUE, value),
        "colour": where({*NAMES} - _BEFORE_A_COLOUR, colours),
        "hand_size": field("hand_size") | nobody,
    }
    if "house_rule" in categories:
        rules = coded("house_rule", [None, *(each.name for each in variant.rules.house_rules)])
        columns["house_rule"] = rules.take(field("house_rule"))
    return sizes, columns


def _reorder(columns: Columns, rows: NDArray[np.intp]) -> None:
    """One at a time, so that only one is ever held twice."""
    for name in columns:
        columns[name] = columns[name].take(rows)


def _colours(colours: NDArray[np.uint8]) -> NDArray[np.int8]:
    """A wild that opens the game, or that comes up in a flip, has none until it is named."""
    return colours.view(np.int8) | -(colours >= len(COLOURS)).view(np.int8)


@once_per_plan
def _categories(experiment: Experiment) -> dict[str, list[str]]:
    """For each column of names, all that the experiment has, whichever games are asked for."""
    settings = experiment.settings
    rules = [variant.rules for setting in settings for variant in setting.variants]
    kinds = [CATALOGUE.kinds[code] for code in range(CLASSIC_KINDS)]
    kinds += [kind for deck in dict.fromkeys(r.deck for r in rules) for kind in deck.kinds.values()]
    sides = sorted({False, *(each.is_flip for each in rules)})
    found = {
        "player": [spec.name for spec in specs_of(*settings)],
        "event": [
            name for name in NAMES if name not in _ONLY_IF or any(map(_ONLY_IF[name], rules))
        ],
        "card": [kind.name for kind in kinds],
        "colour": [colour_name(colour, dark) for dark in sides for colour in COLOURS],
        "house_rule": [rule.name for rule in house_rules_of(*settings)],
    }
    return {column: list(dict.fromkeys(names)) for column, names in found.items() if names}


def _types(categories: dict[str, list[str]]) -> dict[str, Any]:
    """A column of names has the type that pandas gives their codes, which it then need not copy."""
    coded = {name: pd.Categorical([], each).codes.dtype for name, each in categories.items()}
    return {name: kind for name in _ORDER if (kind := (_NUMBERS | coded).get(name)) is not None}


def _for_pandas(name: str, column: NDArray[Any], categories: dict[str, list[str]]) -> Any:
    if name in categories:
        return pd.Categorical.from_codes(column, categories[name], validate=False)
    return column if name == "turn" else pd.arrays.IntegerArray(column, column < 0)


def label_column(
    every: Any, labels: list[Any], counts: list[int], by_row: Callable[[Any], Any]
) -> Any:
    """As in `Results.games`: text, unless all of a factor's labels are numbers or all are flags."""
    if (kinds := set(map(type, every))) <= {int, float} or kinds == {bool}:
        return by_row(np.array(labels, np.array(list(every)).dtype).repeat(counts))
    texts = pd.Categorical(list(map(str, labels)), list(dict.fromkeys(map(str, every))))
    return pd.Categorical.from_codes(by_row(texts.codes.repeat(counts)), texts.categories)


def _ranges(starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """So many numbers from each start, end to end."""
    ranges = (starts - (sizes.cumsum() - sizes)).repeat(sizes)
    ranges += np.arange(len(ranges), dtype=np.min_scalar_type(-len(ranges)))
    return ranges
