"""Divides a stream of texts between this process and workers, and yields the results in input order.

This process repairs texts too. It therefore never waits for a worker to start, and can finish alone.
"""

import warnings
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from itertools import chain
from typing import NamedTuple

from lexmend.batch.workers import ChunkFunction, WorkerPool, get_max_worker_count

# Work is measured as a cost in characters.
_CALL_COST = 50
"""The fixed cost of one text."""
_STARTUP_COST = 60_000
"""About what this process repairs while a worker starts."""
_CHUNK_COST = 6000
_QUEUED_COST_PER_WORKER = 3 * _CHUNK_COST
"""Keeps a worker busy while this process repairs a chunk."""
_MAX_PENDING_CHUNKS_PER_PROCESS = 16
"""Bounds the read-ahead behind a slow chunk."""


class _Task[Result](NamedTuple):
    chunk: list[str]
    cost: int
    future: Future[list[Result]]


def map_texts[Result](
    function: ChunkFunction[Result],
    worker_function: ChunkFunction[Result],
    texts: Iterable[str],
    process_count: int | None,
) -> Generator[Result]:
    """Yield what `function` yields for chunks of `texts`, and raise what it raises at the same position.

    Args:
        worker_function: A picklable equivalent of `function`.
        texts: A list gets only as many workers as its size justifies.
        process_count: The maximum, this process included. None stands for the available CPUs.
    """
    iterator = iter(texts)
    if isinstance(texts, list):
        worker_count = _compute_cost(texts) // _STARTUP_COST
        worker_count = worker_count and min(worker_count, get_max_worker_count(process_count))
    else:
        yield from _map_singly(function, _take_texts(iterator, _STARTUP_COST // 2))
        if (next_text := next(iterator, None)) is None:
            return
        iterator, worker_count = chain([next_text], iterator), get_max_worker_count(process_count)
    if worker_count and (pool := _start_pool(worker_function, worker_count)):
        with closing(pool):
            while pool.is_starting() and (text := next(iterator, None)) is not None:
                yield from function([text])
            yield from _Scheduler(function, pool, iterator).stream_results()
    while isinstance(texts, list) and (chunk := list(_take_texts(iterator, _CHUNK_COST))):
        yield from function(chunk)
    yield from _map_singly(function, iterator)


def _map_singly[Result](function: ChunkFunction[Result], texts: Iterator[str]) -> Iterator[Result]:
    """Read no text ahead, since the next one of a stream may arrive late."""
    for text in texts:
        yield from function([text])


class _Scheduler[Result]:
    def __init__(
        self, function: ChunkFunction[Result], pool: WorkerPool[Result], texts: Iterator[str]
    ) -> None:
        self._function, self._pool, self._texts = function, pool, texts
        self._tasks = deque[_Task[Result]]()
        self._input_error: Exception | None = None

    def stream_results(self) -> Iterator[Result]:
        """Yield a result for each text that is read. After a worker's failure, no more texts are read."""
        while self._schedule_tasks():
            if error := self._tasks[0].future.exception():
                yield from self._recover(error)
                break
            yield from self._tasks.popleft().future.result()
        if self._input_error:
            raise self._input_error

    def _schedule_tasks(self) -> bool:
        """Fill the workers' queue, and work until the first task is done. Return whether there is a task."""
        max_task_count = _MAX_PENDING_CHUNKS_PER_PROCESS * (self._pool.worker_count + 1)
        while len(self._tasks) < max_task_count:
            is_local = self._is_queue_full()
            if (is_local and self._tasks[0].future.done()) or not (chunk := self._read_chunk()):
                break
            self._tasks.append(_Task(chunk, _compute_cost(chunk), self._start_chunk(chunk, is_local)))
        return bool(self._tasks)

    def _is_queue_full(self) -> bool:
        costs = [task.cost for task in self._tasks if not task.future.done()]
        worker_count = self._pool.worker_count
        return len(costs) >= worker_count and sum(costs) >= _QUEUED_COST_PER_WORKER * worker_count

    def _read_chunk(self) -> list[str]:
        """An error of the input is deferred until the texts before it have their results."""
        chunk = list[str]()
        if not self._input_error:
            try:
                chunk += _take_texts(self._texts, _CHUNK_COST)  # keeps the texts before an error
            except Exception as error:
                self._input_error = error
        return chunk

    def _start_chunk(self, chunk: list[str], is_local: bool) -> Future[list[Result]]:
        future = Future[list[Result]]()
        try:
            if not is_local:
                return self._pool.submit(chunk)
            future.set_result(list(self._function(chunk)))
        except Exception as error:
            future.set_exception(error)
        return future

    def _recover(self, error: BaseException) -> Iterator[Result]:
        """Redo the pending chunks here. If a text caused `error`, it is raised again at that text."""
        self._pool.close()
        for task in self._tasks:
            yield from self._function(task.chunk)
        _warn_of_fallback(error)


def _start_pool[Result](function: ChunkFunction[Result], worker_count: int) -> WorkerPool[Result] | None:
    try:
        return WorkerPool(function, worker_count)
    except Exception as error:  # such as a system without semaphores, or a limit on processes
        _warn_of_fallback(error)
        return None


def _warn_of_fallback(error: BaseException) -> None:
    message = f"repair_batch continues in one process, because a worker process failed: {error!r}"
    warnings.warn(message, RuntimeWarning, stacklevel=1)


def _take_texts(texts: Iterator[str], max_cost: int) -> Iterator[str]:
    """Yield from `texts` until their cost reaches `max_cost`."""
    cost = 0
    for text in texts:
        yield text
        if (cost := cost + _compute_cost([text])) >= max_cost:
            return


def _compute_cost(texts: list[str]) -> int:
    return sum(map(len, texts)) + _CALL_COST * len(texts)
