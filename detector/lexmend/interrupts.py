"""Keeps Ctrl-C from a child process that is still starting. Shared with the audit; not a public API."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def block_interrupts() -> Iterator[None]:
    """Block SIGINT in this thread, and so in the processes that it starts, which inherit its signal mask.

    A child would otherwise print a traceback for a Ctrl-C that arrives before its initializer has run.
    """
    if sys.platform == "win32":  # which has no signal masks
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)
