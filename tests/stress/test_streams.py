"""Many streams open at once through one worker."""

import asyncio
import json
import resource
import threading

import aiohttp
import pytest

from tests.support.load import generate_prompts
from tests.support.mock_responses import open_stream
from tests.support.mock_upstream import MockUpstream
from tests.support.server_process import (
    CHAT,
    REAL_COMMAND,
    TIMEOUT_SECONDS,
    Service,
    build_chat_body,
    wait_until,
)

pytestmark = pytest.mark.stress

STREAM_COUNT = 1000
EVENT_COUNT = 50


def build_events(stream_index):
    return [f"data: stream {stream_index}, event {index} 🦙\n\n".encode() for index in range(EVENT_COUNT)]


def test_every_stream_arrives_complete_and_in_order():
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft_limit, 4 * STREAM_COUNT), hard_limit))
    resume_event = threading.Event()

    async def respond(request, body):
        first_event, *later_events = build_events(json.loads(body)["seed"])
        response = await open_stream(request)
        await response.write(first_event)
        while not resume_event.is_set():
            await asyncio.sleep(0.5)
        for event in later_events:
            await response.write(event)
            await asyncio.sleep(0.02)
        return response

    async def read_streams():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            posts = (
                session.post(service.url + CHAT, data=build_chat_body(text, stream=True, seed=index))
                for index, text in enumerate(generate_prompts(STREAM_COUNT))
            )
            responses = await asyncio.wait_for(asyncio.gather(*posts), 5 * TIMEOUT_SECONDS)
            assert await asyncio.to_thread(service.get_metric, "open_streams") == STREAM_COUNT
            resume_event.set()
            return await asyncio.gather(*(response.read() for response in responses))

    with (
        MockUpstream(record=False) as upstream,
        Service("--upstream", upstream.url, "--mode", "repair", command=REAL_COMMAND) as service,
    ):
        upstream.respond = respond
        assert asyncio.run(read_streams()) == [b"".join(build_events(index)) for index in range(STREAM_COUNT)]
        wait_until(lambda: service.get_metric("open_streams") == 0)
        assert service.get_metric("requests_total", outcome="ok") == STREAM_COUNT
