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
from dataclasses import dataclass
from pathlib import Path

from uno_sim.errors import StrategyError
from uno_sim.simulator.schedule import Player

Signal = Callable[[], None]

_GRACE_SECONDS = 2  # the watchdog comes first if it can, as it knows the game too


@dataclass
class _Worker:
    """What this process is, if it is a local worker and so may be ended to stop a strategy."""

    parent: int = 0
    task: int = 0
    note: str = ""


worker = _Worker()


@contextmanager
def guarding(players: Sequence[Player], time_limit: float) -> Iterator[Signal]:
    """Ends a worker in which the yielded function goes uncalled for longer than the limit."""
    if not worker.parent:
        yield lambda: None
        return
    note, worker.note = tempfile.mkstemp(".note", f"uno-sim-{worker.parent}-")

    def still_awake() -> None:
        faulthandler.dump_traceback_later(time_limit + _GRACE_SECONDS, file=note, exit=True)

    try:
        heading = json.dumps([worker.task, time_limit, [_places(each) for each in players]])
        os.write(note, f"{heading}\n".encode())
        faulthandler.enable(note)
        still_awake()
        yield still_awake
    finally:
        faulthandler.cancel_dump_traceback_later()
        faulthandler.disable()
        os.close(note)
        remove_note()


def remove_note() -> None:
    with suppress(OSError):
        Path(worker.note).unlink()


def culprits() -> dict[int, StrategyError]:
    """By task, who is blamed in the notes of this process's dead workers. It removes the notes."""
    found = {}
    for note in Path(tempfile.gettempdir()).glob(f"uno-sim-{os.getpid()}-*.note"):
        with suppress(OSError, ValueError):
            heading, _, dump = note.read_text(encoding="ascii", errors="replace").partition("\n")
            note.unlink()
            task, time_limit, players = json.loads(heading)
            if names := [name for name, places in players if any(at in dump for at in places)]:
                crashed = f"{names[0]} crashed the Python process."
                why = too_slow(names[0], time_limit) if dump.startswith("Timeout") else crashed
                found[task] = StrategyError(why, names[0])
    return found


def too_slow(name: str, time_limit: float) -> str:
    return (
        f"{name} hung: it took more than {time_limit:g} seconds over one decision."
        " If it is only slow, raise `time_limit`."
    )


def _places(player: Player) -> tuple[str, list[str]]:
    """The player's name, and each line of its methods as `faulthandler` would write it."""
    classes = [c for c in type(player.strategy).__mro__ if ".strategy_api." not in c.__module__]
    codes = [m.__code__ for c in classes for m in vars(c).values() if hasattr(m, "__code__")]
    lines = {(code.co_filename, line) for code in codes for *_, line in code.co_lines()}
    places = (f'"{file}", line {line} in' for file, line in lines)
    return player.name, [place.encode("ascii", "backslashreplace").decode() for place in places]
