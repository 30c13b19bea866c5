"""Names a strategy that stops its whole worker: by a crash, or by never letting go of the GIL.

The watchdog is Python, so neither leaves it a chance to speak. `faulthandler` is not: it writes
where each thread stood into a note, which the parent reads once the worker has died.
"""

import faulthandler
import json
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from uno_sim.errors import StrategyError
from uno_sim.playing.schedule import Player

Signal = Callable[[], None]

_GRACE_SECONDS = 2  # the watchdog comes first if it can, as it knows the game too
_note: Path | None = None  # only a worker process has one


def enlist(parent: int) -> None:
    """Makes this process one that may be ended to stop a strategy."""
    global _note
    _note = Path(tempfile.gettempdir(), f"uno-sim-{parent}-{os.getpid()}.note")


def withdraw() -> None:
    if _note is not None:
        with suppress(OSError):
            _note.unlink()


@contextmanager
def guarding(players: Sequence[Player], time_limit: float) -> Iterator[Signal]:
    """Ends a worker in which the yielded function goes uncalled for longer than the limit."""
    if _note is None:
        yield lambda: None
        return
    with _note.open("x", encoding="ascii") as note:

        def still_awake() -> None:
            faulthandler.dump_traceback_later(time_limit + _GRACE_SECONDS, file=note, exit=True)

        try:
            print(json.dumps([time_limit, [_places(p) for p in players]]), file=note, flush=True)
            faulthandler.enable(note)
            still_awake()
            yield still_awake
        finally:
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()
            note.close()
            withdraw()


def culprits() -> list[StrategyError]:
    """Reads and removes the notes that this process's dead workers left."""
    found = []
    for note in Path(tempfile.gettempdir()).glob(f"uno-sim-{os.getpid()}-*.note"):
        with suppress(OSError, ValueError):
            heading, _, dump = note.read_text(encoding="ascii", errors="replace").partition("\n")
            note.unlink()
            time_limit, players = json.loads(heading)
            found += _blame(time_limit, players, dump)
    return sorted(found, key=lambda error: error.player)


def too_slow(name: str, time_limit: float) -> str:
    return (
        f"{name} hung: it took more than {time_limit:g} seconds over one decision."
        " If it is only slow, raise `time_limit`."
    )


def _places(player: Player) -> tuple[str, list[str]]:
    """The player's name, and each line of its methods as `faulthandler` would write it."""
    classes = [c for c in type(player.strategy).__mro__ if ".contract." not in c.__module__]
    codes = [m.__code__ for c in classes for m in vars(c).values() if hasattr(m, "__code__")]
    lines = {(code.co_filename, line) for code in codes for *_, line in code.co_lines()}
    places = (f'"{file}", line {line} in' for file, line in lines)
    return player.name, [place.encode("ascii", "backslashreplace").decode() for place in places]


def _blame(
    time_limit: float, players: list[tuple[str, list[str]]], dump: str
) -> list[StrategyError]:
    names = [name for name, places in players if any(place in dump for place in places)]
    if dump.startswith("Timeout"):
        return [StrategyError(too_slow(name, time_limit), name) for name in names[:1]]
    return [StrategyError(f"{name} crashed the Python process.", name) for name in names[:1]]
