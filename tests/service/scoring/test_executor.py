import asyncio
from contextlib import closing

import pytest

from lexmend_service.errors import RequestError
from lexmend_service.protocols.body import RequestBody
from lexmend_service.scoring.executor import MAX_INLINE_BYTES, ScoringExecutor
from lexmend_service.scoring.process_pool import LongTextWorker
from lexmend_service.scoring.scheduler import Priority, SchedulingOptions
from lexmend_service.settings import ServeSettings
from tests.support.fake_guard import FakeGuard
from tests.support.in_process import wait_until

pytestmark = pytest.mark.anyio


async def test_body_job_may_end_but_not_start_after_its_timeout(barrier, monkeypatch):
    monkeypatch.setattr("lexmend_service.scoring.executor.monotonic", lambda: clock_seconds)
    clock_seconds = 0
    body = RequestBody(b" " * (MAX_INLINE_BYTES + 1), "", max_bytes=10**6)
    options = SchedulingOptions(Priority.BLOCKING, "client", max_wait=1000, timeout=0.001, request_id="id")
    with closing(
        ScoringExecutor(FakeGuard(), LongTextWorker(FakeGuard, "error"), ServeSettings())
    ) as executor:
        started, late = (
            asyncio.create_task(executor.run_body_function(body, function, options), eager_start=True)
            for function in (barrier.wait, list)
        )
        await wait_until(barrier.is_reached)
        await asyncio.sleep(2 * options.timeout)
        clock_seconds = 2 * options.timeout
        barrier.open()

        assert await started is None
        with pytest.raises(RequestError, match="capacity"):
            await late
