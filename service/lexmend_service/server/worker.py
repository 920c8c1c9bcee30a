"""A gunicorn worker that loses no request when it stops.

It overrides `UvicornWorker._serve` and drives uvicorn's connections. pyproject.toml caps both packages.
"""

import asyncio
import gc
import os
import selectors
import signal
import socket
import sys
import time
from collections.abc import Callable
from typing import Any

from gunicorn.arbiter import Arbiter
from uvicorn import Config, Server
from uvicorn_worker import UvicornWorker

from lexmend_service.server.compat import REQUEST_TIMEOUT_KEY, HttpProtocol
from lexmend_service.settings import ServeSettings

_DRAIN_TIMEOUT_SECONDS = 1
_GIL_SWITCH_SECONDS = 0.001


class Worker(UvicornWorker):  # type: ignore[misc]
    CONFIG_KWARGS: dict[str, Any] = {  # noqa: RUF012  (the base class's own way to be configured)
        "http": HttpProtocol,
        "ws": "none",
        "lifespan": "on",
        "access_log": False,  # it would contain query strings
        "proxy_headers": False,
        "server_header": False,  # the upstream's pass through
        "date_header": False,
        "timeout_notify": 1,
    }

    async def _serve(self) -> None:
        # The event loop waits this long for a scoring thread each time that it wakes; 5 ms by default.
        sys.setswitchinterval(_GIL_SWITCH_SECONDS)
        gc.freeze()  # the models' objects are never freed, so collections need not traverse them
        # gunicorn sends SIGQUIT for an immediate exit, and uvicorn does not handle it.
        asyncio.get_running_loop().add_signal_handler(signal.SIGQUIT, os._exit, 0)
        self.config.app = self.wsgi
        self._server = _DrainingServer(self.config, self.app.settings, self.notify)
        # Unwrapped, or uvloop and gunicorn's wrapper would each close the descriptor.
        await self._server.serve(sockets=[listener.sock for listener in self.sockets])
        if not self._server.started:
            sys.exit(Arbiter.WORKER_BOOT_ERROR)

    async def callback_notify(self) -> None:
        self.notify()
        if os.getppid() != self.ppid:  # the master was killed; release its port
            self._server.should_exit = True


class _DrainingServer(Server):
    """Drains the public port first, while the admin port keeps serving.

    uvicorn alone drops connections whose request has not arrived yet, and no balancer may retry a POST.
    """

    def __init__(self, config: Config, settings: ServeSettings, heartbeat: Callable[[], None]) -> None:
        super().__init__(config)
        self._settings = settings
        self._heartbeat = heartbeat

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self.lifespan.state[REQUEST_TIMEOUT_KEY] = self._settings.request_timeout
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.lifespan.state["stopping"] = True
        # The master binds the public port first.
        await _drain_accept_queue((sockets or [])[:1])
        self.servers[0].close()
        await asyncio.sleep(0.01)  # the connections accepted last are still being set up

        for connection in self._get_public_connections():
            connection.retire(within=_DRAIN_TIMEOUT_SECONDS)  # its next response has Connection: close
        await self._wait_while(_DRAIN_TIMEOUT_SECONDS, self._get_public_connections)
        for connection in self._get_public_connections():
            connection.shutdown()  # closes it now if it is idle, else after its response
        await self._wait_while(self._settings.shutdown_grace, self._get_public_connections)
        await self._wait_while(self._settings.scrape_grace, lambda: True)
        await super().shutdown(sockets)

    def _get_public_connections(self) -> list[Any]:
        connections: set[Any] = self.server_state.connections
        return [connection for connection in connections if connection.server[1] == self._settings.port]

    async def _wait_while(self, seconds: float, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + seconds
        while condition() and time.monotonic() < deadline and not self.force_exit:
            self._heartbeat()
            await asyncio.sleep(0.05)


async def _drain_accept_queue(listeners: list[socket.socket]) -> None:
    """Closing a listener resets the connections in its backlog."""
    deadline = time.monotonic() + _DRAIN_TIMEOUT_SECONDS
    with selectors.PollSelector() as selector:
        for listener in listeners:
            selector.register(listener, selectors.EVENT_READ)
        while selector.select(timeout=0) and time.monotonic() < deadline:
            await asyncio.sleep(0)
