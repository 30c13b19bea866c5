"""Makes Ctrl-C prompt even where Python runs no signal handler, as while the compiler works."""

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
def ending_promptly(advice: str | None) -> Iterator[None]:
    """Ends the process if the block outlasts a Ctrl-C. What a run writes is safe from that.

    With no `advice`, Ctrl-C is an ordinary way to leave: nothing is said, and the status is 0.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    receiver, sender = socket.socketpair()  # Windows wakes only a socket
    sender.setblocking(False)
    over = threading.Event()
    before = signal.set_wakeup_fd(sender.fileno())
    threading.Thread(target=_listen, args=(receiver, over, advice), daemon=True).start()
    try:
        yield
    finally:
        over.set()
        signal.set_wakeup_fd(before)
        sender.close()


def _listen(receiver: socket.socket, over: threading.Event, advice: str | None) -> None:
    with receiver:
        while signals := receiver.recv(64):
            if signal.SIGINT in signals and not over.wait(_GRACE_SECONDS):
                if advice is None:
                    os._exit(0)
                print(f"\nInterrupted. {advice}", file=sys.stderr, flush=True)
                os._exit(INTERRUPTED)
