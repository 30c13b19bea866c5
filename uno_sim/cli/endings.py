"""How a command ends: with a message and an exit status, and promptly at Ctrl-C."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import click

from uno_sim.errors import InputError, UnoSimError

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_GRACE_SECONDS = 1.25


@contextmanager
def plain_endings() -> Iterator[None]:
    """Turns what users can mend into a message and an exit status. A bug keeps its traceback."""
    try:
        yield
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        _stop(f"\nInterrupted. {interrupt}".rstrip(), INTERRUPTED)
    except BrokenPipeError:
        # The reader has all it wants, as with `| head`; Python must not flush again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(0)
    except InputError as error:
        _stop(f"Error: {error}", BAD_INPUT)
    except (UnoSimError, OSError) as error:
        _stop(f"Error: {error}", FAILED)
    except MemoryError:
        _stop("Error: out of memory. Try fewer --jobs.", FAILED)


def _stop(message: str, status: int) -> NoReturn:
    click.echo(message, err=True)
    sys.exit(status)


@contextmanager
def ending_promptly(advice: str | None) -> Iterator[None]:
    """Ends the process if the block outlasts a Ctrl-C. What a run writes is safe from that.

    Python runs no signal handler while the compiler works, so a thread listens for the signal.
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
