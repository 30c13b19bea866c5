"""A position's game in a pickle. It goes by the names of fields, as the engine reorders them."""

from typing import Any

import numpy as np

from uno_sim.engine.enums import Decision, Step
from uno_sim.engine.state import Game
from uno_sim.engine.steps.deal import clear_table
from uno_sim.position.raw import as_array
from uno_sim.position.setting import Setting

Stored = tuple[np.ndarray, list[str]]  # one record, and the names of the pending effects

# The first release pickled its game as plain bytes. These are its fields, by today's names.
_HAND_1 = [
    *[("counts", "u1", 54), ("size", "<i2"), ("kinds_low", "<i8"), ("received", "<i4")],
    *[("ruled_out", "<i4", 5), ("watchers", "<i2"), ("dealt_to", "<i2"), ("_gap", "u1", 4)],
]
_SEAT_1 = [
    *[("hand", _HAND_1), ("last_laid", "i1"), ("last_named", "i1"), ("_gap", "u1", 2)],
    *[("laid", "<i4", 5), ("drew_on", "<i4", 5), ("_rest", "u1", 116)],
]
_FIELDS_1: dict[str, tuple[Any, int]] = {
    "legal_low": ("<i8", 0),
    **{name: ("u1", 16 + at) for at, name in enumerate(("decision", "asked", "choice", "top"))},
    **{name: ("i1", 20 + at) for at, name in enumerate(("colour", "mover", "direction"))},
    "colour_before": ("u1", 23),
    "pending_effects": ("<i2", 32),
    "pile_size": ("<i2", 34),
    "counters": ([("turns", "<i4"), ("cards_drawn", "<i4"), ("laid_by", "<i4", 5)], 36),
    "events": ("<i4", 64),
    "owed": ("<i4", 68),
    "challengeable": ("?", 72),
    "honest": ("?", 73),
    "winner": ("i1", 74),
    "dealer": ("i1", 75),
    "racers": ("<i2", 184),
    "in_time": ("<i2", 186),
    "number": ("<i4", 188),
    "discards": (("u1", 64), 192),
    "pile": (("u1", 864), 256),
    "totals": (("<i4", 10), 1136),
    "seats": ((_SEAT_1, 10), 1216),
    "history": (([("event", "u1"), ("seat", "i1"), ("value", "<i2")], 256), 3776),
    "shown": (("u1", (10, 10, 54)), 4800),
}
_EFFECTS_1 = (
    *("OFFER_MORE", "ADD_TO_STACK", "GO_OUT", "CALL_UNO", "ASK_COLOUR", "REVERSE", "ASK_SWAP"),
    *("PASS_HANDS", "OPEN_RACE", "SKIP", "FACE_DRAW", "NEXT_TURN"),
)
_NO_DECISION_1 = 7


def by_field(game: Game) -> Stored:
    pending = [step.name for step in Step if game.pending_effects >> step & 1]
    return as_array(game, np.dtype(Game)).copy(), pending


def game_from(stored: Stored | Game, setting: Setting) -> Game:
    """A `Game` has the first release's bytes. Its random streams are left to be seeded."""
    game = Game()
    clear_table(setting.book, game)
    record, pending = _from_format_1(stored, game, setting) if isinstance(stored, Game) else stored
    _copy_fields(as_array(game, np.dtype(Game)), record)
    game.pending_effects = sum(1 << Step[name] for name in pending)
    return game


def _from_format_1(stored: Game, game: Game, setting: Setting) -> Stored:
    """Also gives `game` the fields that have been added since."""
    record = np.frombuffer(bytes(stored), np.dtype(_FIELDS_1), count=1).copy()  # type: ignore[call-overload]
    old, laid_by = record[0], record[0]["counters"]["laid_by"].tolist()
    faces_a_draw = old["decision"] == Decision.ANSWER_DRAW
    game.layer = int(old["mover"] - old["direction"] * faces_a_draw) % setting.seats
    game.draw_card, game.over = int(old["top"]), bool(old["winner"] >= 0)
    game.counters.cards_played = sum(laid_by)
    game.counters.stacks = laid_by[Decision.ANSWER_DRAW]
    game.counters.jump_ins = laid_by[Decision.JUMP_IN]
    if old["decision"] == _NO_DECISION_1:
        old["decision"] = game.decision
    return record, [name for at, name in enumerate(_EFFECTS_1) if old["pending_effects"] >> at & 1]


def _copy_fields(target: np.ndarray, source: np.ndarray) -> None:
    """Those that both have. An array may have grown."""
    if source.dtype.names is None:
        target[tuple(map(slice, source.shape))] = source
        return
    for name in set(source.dtype.names) & set(target.dtype.names or ()):
        if not name.startswith("_"):
            _copy_fields(target[name], source[name])
