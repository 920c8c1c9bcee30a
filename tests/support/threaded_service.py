"""The application on a loopback socket, served by a thread of the test's own process."""

import asyncio
from contextlib import AsyncExitStack
from functools import partial

import uvloop
from uvicorn import Config
from uvicorn.server import ServerState

from lexmend_service.app import Application
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.server.compat import REQUEST_TIMEOUT_KEY, HttpProtocol
from lexmend_service.server.worker import Worker
from tests.support.event_loops import LoopThread, ManualClockLoop
from tests.support.fake_guard import FakeGuard
from tests.support.in_process import collect_samples, create_settings
from tests.support.server_process import ServiceClient, create_http_client


class ThreadedService(ServiceClient):
    """It has a worker's HTTP protocol and upstream client. Its metrics are those of the whole process."""

    get_samples = staticmethod(collect_samples)

    def __init__(self, *, create_guard=FakeGuard, has_manual_clock=False, **values):
        settings = self.settings = create_settings(**values)
        create_upstream = partial(UpstreamClient, settings.upstream, settings) if settings.upstream else None
        self._application = Application(settings, create_guard, create_upstream)
        self._has_manual_clock = has_manual_clock
        self._state, self._stack = ServerState(), AsyncExitStack()

    def __enter__(self):
        self._thread = LoopThread(ManualClockLoop() if self._has_manual_clock else uvloop.new_event_loop())
        self.port = self._thread.run(self._start())
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = create_http_client(self.url)
        return self

    def __exit__(self, *_):
        self.http.close()
        self._thread.run(self._stop())
        self._thread.close()

    def advance_clock(self, seconds):
        self._thread.run(self._thread.loop.advance_clock(seconds))

    async def _start(self):
        await self._stack.enter_async_context(self._application.run_services())
        config = Config(
            self._application,
            log_config=None,
            timeout_keep_alive=self.settings.keep_alive_timeout,
            **Worker.CONFIG_KWARGS,
        )
        app_state = {REQUEST_TIMEOUT_KEY: self.settings.request_timeout}
        create_protocol = partial(HttpProtocol, config, self._state, app_state)
        self._server = await self._thread.loop.create_server(create_protocol, "127.0.0.1", 0, backlog=2048)
        return self._server.sockets[0].getsockname()[1]

    async def _stop(self):
        self._server.close()
        for connection in list(self._state.connections):
            connection.transport.abort()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._stack.aclose()
        await self._server.wait_closed()
