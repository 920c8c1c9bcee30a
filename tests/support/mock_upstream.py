"""An upstream on loopback that records each request and responds as a test configures it."""

import asyncio
import json
import socket
import struct
import threading
from dataclasses import dataclass

from aiohttp import web
from multidict import CIMultiDictProxy

from tests.support.event_loops import LoopThread
from tests.support.mock_responses import open_stream, respond_by_path
from tests.support.server_process import TIMEOUT_SECONDS, free_port


@dataclass(frozen=True)
class RecordedRequest:
    method: str
    target: str
    headers: CIMultiDictProxy
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def texts(self):
        return [message["content"] for message in self.json["messages"]]


class MockUpstream:
    """Set `respond` to an `async (request, body) -> response`. It is cancelled on a disconnect."""

    def __init__(self, *, record=True, keepalive_timeout=75):
        self.port = free_port()
        # By name, since aiohttp keeps no cookies for an IP address and so would hide a shared jar.
        self.url = f"http://localhost:{self.port}"
        self.reset()
        self._record = record
        self._keepalive_timeout = keepalive_timeout

    def reset(self):
        self.requests = []
        self.count = 0
        self.respond = respond_by_path

    def respond_with(self, **response):
        async def respond(request, body):
            return web.Response(**response)

        self.respond = respond

    @property
    def last(self):
        return self.requests[-1]

    def __enter__(self):
        self._thread = LoopThread(asyncio.new_event_loop())
        self._thread.run(self._start())
        return self

    def __exit__(self, *_):
        self._thread.run(self._runner.cleanup())
        self._thread.close()

    async def _start(self):
        server = web.Server(
            self._handle,
            handler_cancellation=True,
            auto_decompress=False,
            access_log=None,
            keepalive_timeout=self._keepalive_timeout,
        )
        self._runner = web.ServerRunner(server, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=2048).start()

    async def _handle(self, request):
        body = await request.content.read()
        self.count += 1
        if self._record:
            self.requests.append(RecordedRequest(request.method, request.raw_path, request.headers, body))
        return await self.respond(request, body)


class PausedStream:
    """A value for `respond` that sends one event, and the last once `resume_event` is set."""

    FIRST, LAST = b"data: first\n\n", b"data: last\n\n"

    def __init__(self):
        self.resume_event = threading.Event()

    async def __call__(self, request, body):
        response = await open_stream(request)
        await response.write(self.FIRST)
        await wait_for_event(self.resume_event)
        await response.write(self.LAST)
        return response


async def wait_for_event(event):
    """Wait, on the upstream's loop, for a `threading.Event` that the test sets."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not event.is_set():
            await asyncio.sleep(0.01)


def reset_connection(request):
    zero_linger = struct.pack("ii", 1, 0)
    request.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, zero_linger)
    request.transport.abort()


async def respond_with_failures(request, body):
    """Reset the connection if `body` has "reset", and never end the response if it has "abandon"."""
    if b"reset" in body:
        reset_connection(request)
    if b"abandon" in body:
        await open_stream(request)
        await asyncio.Future()
    return web.Response()
