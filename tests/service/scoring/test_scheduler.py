"""The order, admission, sharing and dropping of jobs. One thread is blocked while a test fills the queue."""

import asyncio
import threading

import pytest

from lexmend_service.errors import OverloadedError, ScoringError
from lexmend_service.scoring.scheduler import Job, Priority, Scheduler, SchedulingOptions
from tests.support.in_process import wait_until
from tests.support.server_process import TIMEOUT_SECONDS

pytestmark = pytest.mark.anyio

OPTIONS = SchedulingOptions(Priority.BLOCKING, "client", max_wait=1000, timeout=None, request_id="id")
STEP_SECONDS = 0.005
"""The scheduler's estimate before any step has ended."""


class BlockedScheduler:
    def __init__(self, time_slice):
        self.scheduler = Scheduler("test", thread_count=1, max_batch_count=20, time_slice=time_slice)
        self.executed_steps = []
        self.is_blocked, self.resume_event = threading.Event(), threading.Event()

    def create_job(self, name, step_count=1, key=None):
        def run_steps():
            for _ in range(step_count - 1):
                self.executed_steps.append(name)
                yield
            self.executed_steps.append(name)
            return name

        return Job(run_steps(), step_count, key)

    def create_blocking_job(self):
        def block():
            self.is_blocked.set()
            self.resume_event.wait(TIMEOUT_SECONDS)
            yield

        return Job(block())

    def submit(self, *jobs, **options):
        """The jobs are queued, or shed, when this returns."""
        return asyncio.create_task(self.scheduler.run(jobs, OPTIONS._replace(**options)), eager_start=True)

    async def resume(self, *tasks):
        self.resume_event.set()
        return await asyncio.gather(*tasks)


@pytest.fixture
def time_slice():
    return 0


@pytest.fixture
async def blocked(time_slice):
    blocked = BlockedScheduler(time_slice)
    task = blocked.submit(blocked.create_blocking_job())
    await wait_until(blocked.is_blocked.is_set)
    task.cancel()
    await asyncio.wait([task])
    yield blocked
    blocked.resume_event.set()
    blocked.scheduler.close()


async def test_jobs_run_in_order_of_priority(blocked):
    tasks = [
        blocked.submit(blocked.create_job(priority, 2), priority=priority) for priority in reversed(Priority)
    ]
    await blocked.resume(*tasks)
    assert blocked.executed_steps == sorted([*Priority] * 2)


async def test_clients_alternate_however_many_requests_each_has(blocked):
    tasks = [blocked.submit(blocked.create_job(client), client=client) for client in "aaabb"]
    await blocked.resume(*tasks)
    assert "".join(blocked.executed_steps) == "ababa"


async def test_long_job_alternates_with_the_other_requests_of_its_client(blocked):
    long = blocked.submit(blocked.create_job("L", 3))
    assert await blocked.resume(long, blocked.submit(*map(blocked.create_job, "ab"))) == [["L"], ["a", "b"]]
    assert "".join(blocked.executed_steps) == "LaLbL"


@pytest.mark.parametrize("time_slice", [TIMEOUT_SECONDS])
async def test_short_jobs_of_a_batch_share_a_turn_and_a_long_job_does_not_keep_it(blocked):
    long = blocked.submit(blocked.create_job("L", 3))
    await blocked.resume(long, blocked.submit(*map(blocked.create_job, "abc")))
    assert "".join(blocked.executed_steps) == "LabcLL"


async def test_admission_sheds_the_client_with_the_backlog_and_no_other(blocked):
    tasks = [
        blocked.submit(blocked.create_job(client), client=client, max_wait=2.5 * STEP_SECONDS)
        for client in "aaaab"
    ]
    assert [task.done() for task in tasks] == [False, False, False, True, False]
    assert isinstance((await blocked.resume(*tasks))[3][0], OverloadedError)


async def test_long_job_in_the_queue_does_not_shed_a_short_one(blocked):
    long = blocked.submit(blocked.create_job("long", 1000))
    short = blocked.submit(blocked.create_job("short"), max_wait=1.5 * STEP_SECONDS)
    assert await blocked.resume(long, short) == [["long"], ["short"]]


async def test_background_work_is_shed_by_the_backlog_of_blocking_work(blocked):
    blocking = blocked.submit(blocked.create_job("blocking", 10), client="other")
    background = blocked.submit(
        blocked.create_job("x"), priority=Priority.BACKGROUND, max_wait=5 * STEP_SECONDS
    )
    assert isinstance((await background)[0], OverloadedError)
    await blocked.resume(blocking)


async def test_full_background_queue_does_not_shed_blocking_work(blocked):
    tasks = [blocked.submit(blocked.create_job("x"), priority=Priority.BACKGROUND) for _ in range(21)]
    assert isinstance((await tasks.pop())[0], OverloadedError)
    assert (await blocked.resume(blocked.submit(blocked.create_job("blocking")), *tasks))[0] == ["blocking"]


async def test_cancelled_and_timed_out_jobs_never_run(blocked):
    blocked.submit(blocked.create_job("cancelled", key=1)).cancel()
    [outcome] = await blocked.submit(blocked.create_job("timed out", key=2), timeout=0.001)
    assert isinstance(outcome, OverloadedError)
    await blocked.resume(blocked.submit(blocked.create_job("a", key=1), blocked.create_job("b", key=2)))
    assert blocked.executed_steps == ["a", "b"]


async def test_shared_job_runs_once_at_the_higher_priority_and_survives_a_cancellation(blocked):
    other = blocked.submit(blocked.create_job("other"), priority=Priority.BACKGROUND)
    first = blocked.submit(blocked.create_job("shared", 2, key=1), priority=Priority.BACKGROUND)
    cancelled, last = (blocked.submit(blocked.create_job("duplicate", key=1)) for _ in range(2))
    cancelled.cancel()
    await asyncio.wait([cancelled])
    assert await blocked.resume(first, last, other) == [["shared"], ["shared"], ["other"]]
    assert blocked.executed_steps == ["shared", "shared", "other"]


async def test_failed_job_does_not_affect_the_others_of_its_batch(blocked):
    failing = Job(1 / divisor for divisor in [0])
    [[error, result]] = await blocked.resume(blocked.submit(failing, blocked.create_job("ok")))
    assert isinstance(error, ScoringError)
    assert result == "ok"
