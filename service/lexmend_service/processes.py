"""Processes that hold a `Guard`."""

import ctypes
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache

from lexmend import Guard

_get_guard: Callable[[], Guard]


def create_guard_pool(create_guard: Callable[[], Guard], process_count: int) -> ProcessPoolExecutor:
    """Return a pool whose tasks can call `get_process_guard`. Its processes start on demand."""
    context = multiprocessing.get_context("spawn")  # onnxruntime does not survive a fork
    return ProcessPoolExecutor(process_count, context, _initialize_process, (create_guard,))


def get_process_guard() -> Guard:
    return _get_guard()


def trim_heap() -> None:
    """Return to the system the tens of megabytes that glibc keeps after a model load or a long text."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def _initialize_process(create_guard: Callable[[], Guard]) -> None:
    """The guard is created by the first task, since an initializer's error does not reach the parent."""
    global _get_guard
    _get_guard = cache(create_guard)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets Ctrl-C too, and stops its children
    threading.Thread(target=_exit_on_parent_death, daemon=True).start()


def _exit_on_parent_death() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
