"""One request and its response over bare ASGI: the body, timeouts, disconnects and error responses."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable

from starlette.types import Message, Receive, Scope, Send

from lexmend_service.errors import InternalError, OverloadedError, PayloadTooLargeError, RequestError
from lexmend_service.protocols.body import RequestBody
from lexmend_service.protocols.error_formats import ErrorFormat, build_error_body
from lexmend_service.protocols.option_headers import VOCABULARY_HEADER, requests_edit_list
from lexmend_service.proxy.credentials import CREDENTIAL_HEADERS
from lexmend_service.scoring.memory import Reservation
from lexmend_service.telemetry.context import Outcome, RequestContext
from lexmend_service.telemetry.logs import log_exception

MIN_UPLOAD_BYTES_PER_SECOND = 1000
_CLIENT_HEADERS = (*CREDENTIAL_HEADERS, "x-forwarded-for")
_ERROR_HEADERS = {
    401: [(b"www-authenticate", b"Bearer")],
    408: [(b"connection", b"close")],
    503: [(b"retry-after", b"1"), (b"x-should-retry", b"true")],
}


class ClientConnection:
    def __init__(
        self,
        scope: Scope,
        receive: Receive,
        send: Send,
        *,
        route: str,
        reservation: Reservation,
        request_timeout: float,
    ) -> None:
        self.scope = scope
        self.headers = _decode_headers(scope)
        address = (scope.get("client") or ("",))[0]
        client = hash((address, *map(self.headers.get, _CLIENT_HEADERS)))
        self.context = RequestContext(route, self.headers.get("x-request-id", ""), client)
        self.error_format = ErrorFormat.OPENAI
        self.reservation = reservation
        """For the request's body. It is released when the request ends."""
        self._receive, self._send = receive, send
        self._request_timeout = self._remaining_timeout = request_timeout
        self._handler: asyncio.Task[object] | None = None
        """Set while `run` may be interrupted."""
        self._interruption: Outcome | RequestError | None = None
        self._disconnect_watcher: asyncio.Task[None] | None = None
        self._has_body_ended = False

    async def run(self, handle: Callable[[ClientConnection], Awaitable[None]]) -> None:
        """Run `handle`, which may raise a `RequestError` and is cancelled if the client disconnects."""
        handler = self._handler = asyncio.current_task()
        try:
            try:
                with self.reservation:
                    await handle(self)
            finally:
                self._handler = None
                if self._disconnect_watcher:
                    self._disconnect_watcher.cancel()
                    self._disconnect_watcher = None  # its traceback refers to `self`
        except asyncio.CancelledError:
            self.context.outcome = Outcome.CANCELLED
            if not (self._interruption and handler and handler.uncancel() == 0):
                raise
            if isinstance(self._interruption, RequestError):
                await self._send_error(self._interruption)
        except RequestError as error:
            await self._send_error(error.with_traceback(None))
        except Exception:
            log_exception("request failed", self.context.id)
            await self._send_error(InternalError())
        finally:
            self.context.finish()

    async def read_body(self, max_bytes: int) -> RequestBody:
        """Read until the body ends, or exceeds `max_bytes` or the memory budget."""
        chunks, size, error = [], 0, None
        declared_size = int(self.headers.get("content-length", 0))
        try:
            while not self._has_body_ended and max(size, declared_size) <= max_bytes:
                chunks.append(await self._receive_chunk())
                size += len(chunks[-1])
                self.reservation.resize(size)
        except OverloadedError as overload:
            error = overload.detach()
        if max(size, declared_size) > max_bytes:
            error = PayloadTooLargeError(f"a body over the limit of {max_bytes:,} bytes")
        encoding = self.headers.get("content-encoding", "").strip().lower()
        return RequestBody(b"".join(chunks), encoding, max_bytes, error)

    async def stream_remaining_body(self) -> AsyncIterator[bytes]:
        """Yield what `read_body` has left unread."""
        while not self._has_body_ended:
            yield await self._receive_chunk()

    def send(self, message: Message) -> Awaitable[None]:
        """An ASGI `send` that adds lexmend's response headers. It waits while the client's buffer is full."""
        if message["type"] == "http.response.start":
            context = self.context
            context.http_status = message["status"]
            context.observe_added_latency()  # now, since a stream may end minutes later
            headers = [*message["headers"], (b"x-lexmend-request-id", context.id.encode())]
            if context.result:
                headers += context.result.build_headers(include_edit_list=requests_edit_list(self.headers))
            message["headers"] = headers
        return self._send(message)

    def start_response(self, status: int, headers: list[tuple[bytes, bytes]]) -> Awaitable[None]:
        return self.send({"type": "http.response.start", "status": status, "headers": headers})

    def send_chunk(self, chunk: bytes, *, more_body: bool) -> Awaitable[None]:
        return self._send({"type": "http.response.body", "body": chunk, "more_body": more_body})

    async def _send_error(self, error: RequestError) -> None:
        self.context.record_error(error)
        if self.context.http_status is None:  # else the response stays unfinished, so the client sees a break
            content = json.dumps(build_error_body(self.error_format, error, self.context.id)).encode()
            framing = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(content))]
            await self.start_response(error.status, framing + build_error_headers(error))
            await self.send_chunk(content, more_body=False)

    async def _receive_chunk(self) -> bytes:
        """Never raises for a missing chunk: aiohttp's writer would report that as the upstream's fault."""
        loop = asyncio.get_running_loop()
        started, timer = loop.time(), loop.call_later(self._remaining_timeout, self._handle_timeout)
        try:
            message = await self._receive()
        finally:
            timer.cancel()
        if message["type"] == "http.disconnect":
            self._interrupt(Outcome.CANCELLED)
            await asyncio.Future()
        chunk: bytes = message.get("body", b"")
        # Each byte extends the timeout, so an upload below MIN_UPLOAD_BYTES_PER_SECOND expires.
        extension_seconds = len(chunk) / MIN_UPLOAD_BYTES_PER_SECOND - (loop.time() - started)
        self._remaining_timeout = min(self._remaining_timeout + extension_seconds, self._request_timeout)
        if not message.get("more_body"):
            self._has_body_ended = True
            if self._handler:
                self._disconnect_watcher = asyncio.create_task(self._watch_for_disconnect())
        return chunk

    async def _watch_for_disconnect(self) -> None:
        while (await self._receive())["type"] != "http.disconnect":
            pass
        self._interrupt(Outcome.CANCELLED)

    def _handle_timeout(self) -> None:
        message = f"The request body did not arrive within request_timeout, {self._request_timeout:g} s."
        self._interrupt(RequestError(408, "request_timeout", message))

    def _interrupt(self, cause: Outcome | RequestError) -> None:
        if self._handler and not self._interruption:
            self._interruption = cause
            self._handler.cancel()


def build_error_headers(error: RequestError) -> list[tuple[bytes, bytes]]:
    return list(_ERROR_HEADERS.get(error.status, ()))


def _decode_headers(scope: Scope) -> dict[str, str]:
    """Of a repeated header the last counts, except that the vocabulary's lists are joined."""
    headers: dict[str, str] = {}
    for raw_name, raw_value in scope["headers"]:
        name, value = raw_name.decode("latin-1"), raw_value.decode("latin-1")
        headers[name] = f"{headers[name]},{value}" if name == VOCABULARY_HEADER and name in headers else value
    return headers
