"""A test gets a service of its own in this process, unless it needs gunicorn."""

from contextlib import AsyncExitStack, ExitStack

import pytest

from lexmend import Guard
from tests.support.fake_guard import FileBarrier
from tests.support.in_process import start_in_process
from tests.support.mock_upstream import MockUpstream
from tests.support.threaded_service import ThreadedService


@pytest.fixture(scope="package")
def shared_upstream():
    with MockUpstream() as upstream:
        yield upstream


@pytest.fixture
def upstream(shared_upstream):
    shared_upstream.reset()
    return shared_upstream


@pytest.fixture
def start_service(upstream):
    """Returns a function that starts a `ThreadedService` before `upstream`, with the given settings."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(ThreadedService(**{"upstream": upstream.url} | options))


@pytest.fixture
def score_service(start_service):
    return start_service()


@pytest.fixture
def repair_service(start_service):
    return start_service(mode="repair")


@pytest.fixture
def low_limit_service(start_service):
    """Repair mode with limits that a test reaches quickly."""
    return start_service(mode="repair", max_body_bytes=200_000, max_text_chars=20_000, max_queue=2)


@pytest.fixture
def real_guard_service(start_service, guard):
    return start_service(create_guard=lambda: guard, allow_repair_header=True)


@pytest.fixture(scope="package")
def guard_cache():
    return {}


@pytest.fixture
def shared_guards(guard_cache, monkeypatch):
    """Makes `lexmend.Guard` load the models once for each set of options."""

    def get_guard(**options):
        key = repr(options)
        if key not in guard_cache:
            guard_cache[key] = Guard(**options)
        return guard_cache[key]

    monkeypatch.setattr("lexmend.Guard", get_guard)


@pytest.fixture
def barrier(tmp_path):
    barrier = FileBarrier(tmp_path)
    yield barrier
    barrier.open()


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
async def create_service():
    """Returns a coroutine function that starts an `InProcessService` with the given settings."""
    async with AsyncExitStack() as stack:
        yield lambda **settings: stack.enter_async_context(start_in_process(**settings))
