"""Makes Ctrl-C prompt even where Python cannot hear it, as while the compiler works."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from uno_sim.cli import INTERRUPTED

_GRACE_SECONDS = 1.25


@contextmanager
def ending_promptly(advice: str) -> Iterator[None]:
    """Ends the process if the block outlasts a Ctrl-C. What a run writes is safe from that."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    ear, mouth = socket.socketpair()  # Windows wakes only a socket
    mouth.setblocking(False)
    over = threading.Event()
    before = signal.set_wakeup_fd(mouth.fileno())
    threading.Thread(target=_listen, args=(ear, over, advice), daemon=True).start()
    try:
        yield
    finally:
        over.set()
        signal.set_wakeup_fd(before)
        mouth.close()


def _listen(ear: socket.socket, over: threading.Event, advice: str) -> None:
    with ear:
        while signals := ear.recv(64):
            if signal.SIGINT in signals and not over.wait(_GRACE_SECONDS):
                print(f"\nInterrupted. {advice}", file=sys.stderr, flush=True)
                os._exit(INTERRUPTED)
