"""Measures the time that counts against a strategy: computing or blocked, but not held up.

On a busy machine a process spends most of the clock's time waiting for a core, which is not the
strategy's doing. So at each look the stopwatch asks what the process is doing. If it could run, it
is charged the processor time that it has used since the last look. If all its threads are asleep,
as in `time.sleep` or on a lock, it is charged the time by the clock. A process that is suspended
uses no processor time and is not asleep, so it is charged nothing.
"""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

LOOK_EVERY = 0.1  # seconds

_LONGEST_SLEEP = 2 * LOOK_EVERY  # after a longer gap, the watcher itself was held up
_IDLE_SHARE = 0.02  # of a core: about what the watcher uses


class Stopwatch:
    """For another process, or by default for the other threads of this one."""

    def __init__(self, pid: int | None = None) -> None:
        self._pid = pid
        self.reset()

    def reset(self) -> None:
        self._seconds = 0.0
        self._last: tuple[float, float] | None = None

    def pause(self) -> None:
        """The time until the next look does not count."""
        self._last = None

    def look(self) -> float:
        """The seconds charged since the first look. Call it about every `LOOK_EVERY` seconds."""
        now, used = time.monotonic(), self._processor_time()
        if self._last:
            passed, computed = now - self._last[0], max(used - self._last[1], 0)
            asleep = _is_asleep(self._pid)
            if asleep is None:
                asleep = computed < _IDLE_SHARE * passed and not self._is_suspended()
            self._seconds += max(min(computed, passed), min(passed, _LONGEST_SLEEP) * asleep)
        self._last = now, used
        return self._seconds

    def _processor_time(self) -> float:
        if self._pid is None:
            return time.process_time()
        import psutil

        with suppress(psutil.Error):
            return float(sum(psutil.Process(self._pid).cpu_times()[:2]))
        return 0.0

    def _is_suspended(self) -> bool:
        import psutil

        with suppress(psutil.Error):
            return bool(psutil.Process(self._pid).status() == psutil.STATUS_STOPPED)
        return False


def _is_asleep(pid: int | None) -> bool | None:
    """Whether no thread but the caller could run. None where the system does not say."""
    states = []
    with suppress(OSError):
        for thread in Path(f"/proc/{pid or os.getpid()}/task").iterdir():
            if thread.name != str(threading.get_native_id()):
                with suppress(OSError, IndexError):  # it has just ended
                    states.append((thread / "stat").read_bytes().rpartition(b")")[2].split()[0])
    return not {b"R", b"T", b"t"}.intersection(states) if states else None
