"""A worker's memory over thousands of requests that succeed, fail or are abandoned."""

import asyncio
import random

import aiohttp
import pytest

from tests.support.mock_upstream import MockUpstream, respond_with_failures
from tests.support.server_process import CHAT, Service, build_chat_body, wait_until

pytestmark = pytest.mark.stress


async def send_requests(url, request_count):
    rng = random.Random(request_count)
    kinds = iter(rng.choices(["fine", "CRASH", "reset", "abandon"], [7, 1, 1, 1], k=request_count))

    async def run_client(session):
        for kind in kinds:
            body = build_chat_body(f"teh {kind} {rng.random()} {'x' * 3000}", image="y" * 20_000)
            async with session.post(url + CHAT, data=body) as response:
                assert response.status == (502 if kind == "reset" else 200)

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(run_client(session) for _ in range(8)))


def test_memory_is_stable_over_successful_failed_and_abandoned_requests():
    with (
        MockUpstream(record=False) as upstream,
        Service("--upstream", upstream.url, "--mode", "repair") as service,
    ):
        upstream.respond = respond_with_failures
        [worker] = service.children()
        asyncio.run(send_requests(service.url, 500))
        initial_bytes = worker.memory_info().rss
        asyncio.run(send_requests(service.url, 5000))
        assert worker.memory_info().rss < initial_bytes * 1.1
        wait_until(lambda: service.get_metric("requests_total") == 5500)
