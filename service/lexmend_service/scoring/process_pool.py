"""Runs guard calls on very long texts in a second process, which exists only while they occur.

Selection and protection scan a whole text, and a regular expression holds the GIL until it returns. On a
thread, each of the event loop's reads and writes would wait for one such scan.
"""

import itertools
import logging.config
import os
import threading
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import Any

from lexmend import Guard
from lexmend_service.errors import ScoringError
from lexmend_service.processes import create_guard_pool, get_process_guard, trim_heap
from lexmend_service.scoring.guard_calls import GuardCall
from lexmend_service.scoring.steps import merge_steps
from lexmend_service.telemetry.logs import build_log_config, log

IDLE_TIMEOUT_SECONDS = 60
_NICENESS = 5  # beside a worker on the same core, it gets a quarter of the CPU time
_ATTEMPT_COUNT = 2

_open_calls: dict[int, Generator[None, None, Any]] = {}
"""In the second process: the calls that have started and not ended, by id."""


class LongTextWorker:
    def __init__(
        self, create_guard: Callable[[], Guard], log_level: str, idle_timeout: float = IDLE_TIMEOUT_SECONDS
    ) -> None:
        self._create_guard, self._log_level, self._idle_timeout = create_guard, log_level, idle_timeout
        self._pool: ProcessPoolExecutor | None = None
        self._idle_timer: threading.Timer | None = None
        self._call_ids = itertools.count()
        self._open_call_count = 0
        self._is_closed = False
        self._lock = threading.RLock()

    def run_stepwise[Result](self, call: GuardCall[Result]) -> Generator[None, None, Result]:
        """Each step blocks while the second process advances `call`."""
        for _ in range(_ATTEMPT_COUNT):  # the process may have been killed since the last call
            pool, call_id = self._acquire_pool(), next(self._call_ids)
            try:
                results = pool.submit(_advance_call, call_id, call).result()
                while results is None:
                    yield
                    results = pool.submit(_advance_call, call_id, None).result()
            except BrokenExecutor:
                self._stop_pool(pool)
                continue
            finally:
                self._release_pool(pool, call_id)
            if not results:
                break
            result: Result = results[0]
            return result
        raise ScoringError

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if self._pool:
                self._stop_pool(self._pool)

    def _acquire_pool(self) -> ProcessPoolExecutor:
        with self._lock:
            if self._is_closed:
                raise ScoringError
            if self._idle_timer:
                self._idle_timer.cancel()
            if self._pool is None:
                self._pool = create_guard_pool(self._create_guard, 1)
                self._pool.submit(_configure_process, self._log_level)
            self._open_call_count += 1
            return self._pool

    def _release_pool(self, pool: ProcessPoolExecutor, call_id: int) -> None:
        with self._lock:
            self._open_call_count -= 1
            with suppress(RuntimeError):  # the pool is broken or shut down
                pool.submit(_discard_call, call_id)
            if self._pool and not self._open_call_count:
                self._idle_timer = threading.Timer(self._idle_timeout, self._stop_idle_pool)
                self._idle_timer.daemon = True
                self._idle_timer.start()

    def _stop_idle_pool(self) -> None:
        with self._lock:
            if self._pool and not self._open_call_count:
                self._stop_pool(self._pool)

    def _stop_pool(self, pool: ProcessPoolExecutor) -> None:
        with self._lock:
            if pool is self._pool:
                self._pool = None
                pool.kill_workers()


def _configure_process(log_level: str) -> None:
    os.nice(_NICENESS)
    logging.config.dictConfig(build_log_config(log_level))


def _advance_call(call_id: int, call: GuardCall[Any] | None) -> tuple[Any, ...] | None:
    """Return None if the call has more steps, `(result,)` if it has ended, and `()` if it has failed."""
    try:
        if call:
            _open_calls[call_id] = merge_steps(call(get_process_guard()))
        next(_open_calls[call_id])
    except StopIteration as stop:
        return (stop.value,)
    except Exception:
        log.exception("scoring a long text failed")  # here, since a pickled error loses its traceback
        return ()
    return None


def _discard_call(call_id: int) -> None:
    _open_calls.pop(call_id, None)
    trim_heap()
