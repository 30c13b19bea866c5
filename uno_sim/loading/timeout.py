"""Stops a strategy that hangs before it has played: as its file is run, or in `prepare`."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from uno_sim.errors import InputError

_LEAST_SECONDS = 10.0  # imports may take far longer than any decision


class Hung(InputError):
    """The block took too long."""


class _TooSlow(BaseException):
    """No `Exception`, so that the strategy's own handlers let it through."""


@contextmanager
def load_timeout(time_limit: float) -> Iterator[None]:
    """Raises `Hung` at the next line of Python once the block has taken too long."""
    seconds = max(time_limit, _LEAST_SECONDS)
    arguments = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(_TooSlow)
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, arguments)
    timer.daemon = True
    try:
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
    except _TooSlow:
        raise Hung(
            f"it hung: it took more than {seconds:g} seconds to load."
            " If it is only slow, raise `time_limit`."
        ) from None
