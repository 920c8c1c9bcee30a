"""Relays the upstream's response chunk by chunk, and leaves it unfinished if the upstream's is."""

import aiohttp
from aiohttp.http_exceptions import HttpProcessingError

from lexmend_service.proxy.compat import read_buffered_bytes
from lexmend_service.proxy.connection import ClientConnection
from lexmend_service.proxy.headers import filter_forwarded_headers
from lexmend_service.proxy.upstream import UpstreamResponse
from lexmend_service.telemetry import metrics
from lexmend_service.telemetry.context import Outcome


async def relay_response(response: UpstreamResponse, connection: ClientConnection) -> None:
    is_stream = "Content-Length" not in response.headers
    headers = filter_forwarded_headers(response.raw_headers)
    if is_stream:
        if "X-Accel-Buffering" not in response.headers:
            headers.append((b"x-accel-buffering", b"no"))  # or nginx in front would buffer the chunks
        metrics.OPEN_STREAMS.inc()
    try:
        await connection.start_response(response.status, headers)
        if not await _relay_body(response, connection):
            # The server drops the connection of an unfinished response, so the client sees a break.
            connection.context.outcome = Outcome.UPSTREAM_BROKEN
        elif not response.ok:
            connection.context.outcome = (
                Outcome.UPSTREAM_4XX if response.status < 500 else Outcome.UPSTREAM_5XX
            )
    finally:
        if is_stream:
            metrics.OPEN_STREAMS.dec()


async def _relay_body(response: UpstreamResponse, connection: ClientConnection) -> bool:
    """Return whether the body was complete."""
    content = response.content
    while True:
        try:
            chunk = await content.readany()
        except TimeoutError, aiohttp.ClientError, HttpProcessingError:
            await connection.send_chunk(read_buffered_bytes(content), more_body=True)  # it may say why
            return False
        has_ended = content.at_eof()
        is_complete = has_ended and not response.was_ended_by_reset()
        await connection.send_chunk(chunk, more_body=not is_complete)
        if has_ended:
            return is_complete
