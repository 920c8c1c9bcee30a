"""Runs jobs step by step on threads, by priority and with round-robin between clients."""

import asyncio
import threading
from collections import OrderedDict
from collections.abc import Generator, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import IntEnum
from time import perf_counter
from typing import Any, NamedTuple

from lexmend_service.errors import OverloadedError, RequestError, ScoringError
from lexmend_service.telemetry import metrics
from lexmend_service.telemetry.logs import log_exception

TIME_SLICE_SECONDS = 0.005
_INITIAL_STEP_SECONDS = 0.005
_MAX_SAMPLE_SECONDS = 1
_SMOOTHING_FACTOR = 0.05


class Priority(IntEnum):
    COMPLETING = 0
    """The last work of a request, which frees its memory."""
    BLOCKING = 1
    """A request waits for the result."""
    BACKGROUND = 2
    """Only metrics and response headers get the result."""


class SchedulingOptions(NamedTuple):
    priority: Priority
    client: Hashable
    max_wait: float
    """The jobs are shed if other work is expected to delay them by more seconds."""
    timeout: float | None
    """Seconds after which unfinished jobs are dropped."""
    request_id: str


class Job[Result](NamedTuple):
    steps: Generator[None, None, Result]
    """Not yet started. Successive steps may run on different threads."""
    step_count: int = 1
    """An estimate, for admission."""
    key: Hashable = None
    """Jobs in flight that have the same key run once. None is never shared."""


@dataclass(eq=False, slots=True)
class _Task:
    job: Job[Any]
    request_id: str
    batches: set[_Batch] = field(default_factory=set)
    is_running: bool = False
    is_done: bool = False
    outcome: Any = None


@dataclass(eq=False, slots=True)
class _Batch:
    """The jobs of one call to `Scheduler.run`."""

    options: SchedulingOptions
    step_count: int
    wakeup: asyncio.Future[None]
    pending_tasks: OrderedDict[_Task, None] = field(default_factory=OrderedDict)

    def claim_task(self) -> _Task | None:
        for task in self.pending_tasks:
            if not task.is_running:
                task.is_running = True
                self.step_count = max(self.step_count - 1, 1)
                return task
        return None

    def wake_caller(self) -> None:
        if not self.wakeup.done():
            self.wakeup.set_result(None)


class _FairQueue:
    """Round-robin between clients, and between the batches of each client."""

    def __init__(self) -> None:
        self._clients: OrderedDict[Hashable, OrderedDict[_Batch, None]] = OrderedDict()
        self.batch_count = 0

    def add(self, batch: _Batch) -> None:
        self._clients.setdefault(batch.options.client, OrderedDict())[batch] = None
        self.batch_count += 1

    def discard(self, batch: _Batch) -> None:
        client = batch.options.client
        if batch in self._clients.get(client, ()):
            del self._clients[client][batch]
            self.batch_count -= 1
            if not self._clients[client]:
                del self._clients[client]

    def claim_task(self) -> tuple[_Batch, _Task] | None:
        """Start the turn of the next batch that has a task to run."""
        for client, batches in self._clients.items():
            for batch in batches:
                if task := batch.claim_task():
                    batches.move_to_end(batch)
                    self._clients.move_to_end(client)
                    return batch, task
        return None

    def count_steps(self) -> int:
        return sum(self._count_steps_by_client().values())

    def count_steps_ahead(self, client: Hashable, step_count: int) -> int:
        """Return how many queued steps would run before a new batch of `client` has had `step_count`."""
        own_count = sum(min(batch.step_count, step_count) for batch in self._clients.get(client, ()))
        turn_count = own_count + step_count
        other_counts = self._count_steps_by_client().items() if len(self._clients) > (own_count > 0) else ()
        return own_count + sum(min(count, turn_count) for other, count in other_counts if other != client)

    def _count_steps_by_client(self) -> dict[Hashable, int]:
        return {
            client: sum(batch.step_count for batch in batches) for client, batches in self._clients.items()
        }


class Scheduler:
    """Admits a batch of jobs only if its expected wait is short enough, and drops what nobody waits for."""

    def __init__(
        self, name: str, thread_count: int, max_batch_count: int, time_slice: float = TIME_SLICE_SECONDS
    ) -> None:
        """`max_batch_count` applies to each priority.

        A batch's turn is one step of a longer job, or as many whole jobs as start in `time_slice` seconds.
        """
        self._time_slice = time_slice
        self._thread_count, self._max_batch_count = thread_count, max_batch_count
        self._queues = [_FairQueue() for _ in Priority]
        self._shared_tasks: dict[Hashable, _Task] = {}
        self._step_seconds = _INITIAL_STEP_SECONDS
        self._lock = threading.Lock()
        self._condition = threading.Condition(self._lock)
        self._is_closed = False
        for _ in range(thread_count):
            threading.Thread(target=self._run_thread, name=name, daemon=True).start()

    async def run[Result](
        self, jobs: Sequence[Job[Result]], options: SchedulingOptions
    ) -> list[Result | RequestError]:
        """Return each job's result or error. One that was shed or timed out has an `OverloadedError`."""
        loop = asyncio.get_running_loop()
        with self._lock:
            step_count = sum(job.step_count for job in jobs if job.key not in self._shared_tasks)
            if not jobs or not self._can_admit(step_count, options):
                return [OverloadedError()] * len(jobs)
            batch = _Batch(options, step_count, loop.create_future())
            tasks = [self._attach_task(job, batch) for job in jobs]
            self._queues[options.priority].add(batch)
            self._condition.notify(len(jobs))

        timer = loop.call_later(options.timeout, batch.wake_caller) if options.timeout else None
        metrics.QUEUED.inc()
        try:
            await batch.wakeup
        finally:
            metrics.QUEUED.dec()
            if timer:
                timer.cancel()
            with self._lock:
                self._withdraw_batch(batch)
        return [task.outcome if task.is_done else OverloadedError() for task in tasks]

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._condition.notify_all()

    def _can_admit(self, step_count: int, options: SchedulingOptions) -> bool:
        queue = self._queues[options.priority]
        if queue.batch_count >= self._max_batch_count:
            return False
        steps_ahead = queue.count_steps_ahead(options.client, step_count) if queue.batch_count else 0
        for higher_queue in self._queues[: options.priority]:
            steps_ahead += higher_queue.count_steps() if higher_queue.batch_count else 0
        return steps_ahead * self._step_seconds / self._thread_count <= options.max_wait

    def _attach_task(self, job: Job[Any], batch: _Batch) -> _Task:
        task = self._shared_tasks.get(job.key) or _Task(job, batch.options.request_id)
        if job.key is not None:
            self._shared_tasks[job.key] = task
        task.batches.add(batch)
        batch.pending_tasks[task] = None
        return task

    def _withdraw_batch(self, batch: _Batch) -> None:
        self._queues[batch.options.priority].discard(batch)
        for task in batch.pending_tasks:
            task.batches.remove(batch)
            if not task.batches and not task.is_running:
                self._shared_tasks.pop(task.job.key, None)
        batch.pending_tasks.clear()

    def _run_thread(self) -> None:
        while turn := self._wait_for_turn():
            self._run_turn(*turn)
            del turn  # its result may be large, and the next wait long

    def _wait_for_turn(self) -> tuple[_Batch, _Task] | None:
        with self._lock:
            while not self._is_closed:
                for queue in self._queues:
                    if queue.batch_count and (turn := queue.claim_task()):
                        return turn
                self._condition.wait()
        return None

    def _run_turn(self, batch: _Batch, task: _Task | None) -> None:
        started = perf_counter()
        deadline = started + self._time_slice
        while task:
            is_done = _run_step(task)
            ended = perf_counter()
            with self._lock:
                seconds = min(ended - started, _MAX_SAMPLE_SECONDS)
                self._step_seconds += _SMOOTHING_FACTOR * (seconds - self._step_seconds)
                task.is_running, task.is_done = False, is_done
                if is_done or not task.batches:
                    self._shared_tasks.pop(task.job.key, None)
                finished_batches = list(self._detach_task(task)) if is_done else []
                task = batch.claim_task() if is_done and ended < deadline else None
            started = ended
            for finished_batch in finished_batches:
                with suppress(RuntimeError):  # the event loop has been closed
                    finished_batch.wakeup.get_loop().call_soon_threadsafe(finished_batch.wake_caller)

    def _detach_task(self, task: _Task) -> Iterator[_Batch]:
        """Yield the batches that the finished `task` completes."""
        while task.batches:
            batch = task.batches.pop()
            del batch.pending_tasks[task]
            if not batch.pending_tasks:
                self._queues[batch.options.priority].discard(batch)
                yield batch


def _run_step(task: _Task) -> bool:
    """Return whether the task has ended, in which case its `outcome` is set."""
    try:
        next(task.job.steps)
    except StopIteration as stop:
        task.outcome = stop.value
    except RequestError as error:
        task.outcome = error.detach()
    except Exception:
        log_exception("scoring failed", task.request_id)
        task.outcome = ScoringError()
    else:
        return False
    return True
