"""Worker processes that apply one function to chunks of texts.

loky starts them, because multiprocessing either forks, which onnxruntime's threads do not survive, or
imports `__main__` again, which runs a script without an `if __name__ == "__main__"` guard a second time.
loky and psutil are imported on first use, since that takes longer than a small batch.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from lexmend.interrupts import block_interrupts

type ChunkFunction[Result] = Callable[[list[str]], Iterable[Result]]
"""Yields a result for each text."""

_worker_function: ChunkFunction[Any]


def get_max_worker_count(process_count: int | None) -> int:
    """Return how many workers may run beside this process. None stands for the CPUs that it may use."""
    import loky

    # A daemonic process may not have children. `datasets` uses multiprocess, a fork of multiprocessing.
    modules = filter(None, map(sys.modules.get, ("multiprocessing", "multiprocess")))
    if any(module.current_process().daemon for module in modules):
        return 0
    return (process_count or loky.cpu_count()) - 1  # it reads the affinity mask and the cgroup quota


class WorkerPool[Result]:
    def __init__(self, function: ChunkFunction[Result], worker_count: int) -> None:
        """Start the workers without waiting for them. `function` is pickled once for each."""
        import loky

        self.worker_count = worker_count
        self._executor = loky.ProcessPoolExecutor(
            worker_count, initializer=_initialize_worker, initargs=(function, os.getpid())
        )
        try:
            with block_interrupts():  # the first task starts every worker
                self._warm_up = [self.submit([""]) for _ in range(worker_count)]  # loads the models
        except BaseException:
            self.close()
            raise

    def is_starting(self) -> bool:
        return not any(future.done() for future in self._warm_up)

    def submit(self, chunk: list[str]) -> Future[list[Result]]:
        future: Future[list[Result]] = self._executor.submit(_process_chunk, chunk)
        return future

    def close(self) -> None:
        """Kill the workers, so that the caller waits for neither a model load nor a discarded chunk."""
        self._executor.shutdown(kill_workers=True)


def _initialize_worker(function: ChunkFunction[Any], parent_pid: int) -> None:
    global _worker_function
    _worker_function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent gets Ctrl-C too, and closes the pool
    threading.Thread(target=_exit_on_parent_death, args=(parent_pid,), daemon=True).start()


def _exit_on_parent_death(parent_pid: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent_pid).wait()
    os._exit(1)


def _process_chunk(chunk: list[str]) -> list[Any]:
    return list(_worker_function(chunk))
