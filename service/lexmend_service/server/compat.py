"""Fixes to uvicorn's HTTP protocols through their private API. pyproject.toml caps uvicorn for them."""

import asyncio
import re
from typing import Any, cast

from uvicorn.protocols.http.h11_impl import H11Protocol
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

REQUEST_TIMEOUT_KEY = "request_timeout"
"""In uvicorn's application state."""
_OFFERS_HTTP2 = re.compile(rb"(?:[^\r\n]++\r\n)+?upgrade: *h2c", re.IGNORECASE)


class _RequestTimeout(asyncio.Protocol):
    """Closes a connection that does not complete a request's headers in time.

    uvicorn's only timer runs from the end of a response to the next byte. `ClientConnection` times the body.
    """

    app_state: dict[str, Any]
    transport: asyncio.Transport
    cycle: Any
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._start_timer()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle and not self.cycle.response_complete:
            self._cancel_timer()
        elif not self._timer:
            self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_timer()
        super().connection_lost(exc)

    def _start_timer(self) -> None:
        timeout = self.app_state[REQUEST_TIMEOUT_KEY]
        self._timer = asyncio.get_running_loop().call_later(timeout, self.transport.close)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


class _SilentUpgrade:
    def _unsupported_upgrade_warning(self) -> None:
        """uvicorn would log advice to install a WebSocket library, for each request with `Upgrade`."""


class _TimedH11Protocol(_SilentUpgrade, _RequestTimeout, H11Protocol):
    pass


class HttpProtocol(_SilentUpgrade, _RequestTimeout, HttpToolsProtocol):
    _error_message: str | None = None

    def data_received(self, data: bytes | memoryview) -> None:
        if self.scope is None and _OFFERS_HTTP2.match(data):
            self._switch_to_h11(bytes(data))
        else:
            super().data_received(cast(bytes, data))

    def on_headers_complete(self) -> None:
        if self.parser and self.parser.should_upgrade() and any(map(_announces_body, self.headers)):
            # Too late to switch protocols, and httptools would drop the body.
            self._error_message = (
                "Send this request again without its Upgrade header, or on a new connection."
            )
            raise ValueError(self._error_message)
        super().on_headers_complete()

    def send_400_response(self, msg: str) -> None:
        super().send_400_response(self._error_message or msg)

    def _switch_to_h11(self, data: bytes) -> None:
        """Java's HTTP client offers HTTP/2 by default, and httptools drops the body of such a request."""
        self._cancel_timer()
        self.connections.discard(self)
        protocol = _TimedH11Protocol(self.config, self.server_state, self.app_state)
        protocol.connection_made(self.transport)
        self.transport.set_protocol(protocol)
        protocol.data_received(data)


def _announces_body(header: tuple[bytes, bytes]) -> bool:
    name, value = header
    return name == b"transfer-encoding" or (name == b"content-length" and value != b"0")
