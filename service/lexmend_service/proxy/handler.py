"""Forwards a request, scored or repaired if its endpoint is known, and relays the response as it arrives.

This is the hot path, so it is bare ASGI.
"""

import asyncio
from collections.abc import AsyncIterator
from time import perf_counter

from yarl import URL

from lexmend_service.errors import RequestError, UpstreamNotConfiguredError
from lexmend_service.protocols.body import RequestBody
from lexmend_service.protocols.definitions import ApiEndpoint, find_endpoint, infer_error_format
from lexmend_service.protocols.option_headers import is_declared_query, parse_vocabulary
from lexmend_service.protocols.prompt import ProxiedRequest
from lexmend_service.proxy import credentials
from lexmend_service.proxy.connection import ClientConnection
from lexmend_service.proxy.headers import (
    BODY_FRAMING_HEADERS,
    PER_HOP_REQUEST_HEADERS,
    RawHeaders,
    filter_forwarded_headers,
)
from lexmend_service.proxy.relay import relay_response
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.scoring.memory import MAX_UNCOUNTED_BYTES
from lexmend_service.scoring.mode import Mode, choose_mode
from lexmend_service.scoring.pipeline import PipelineOutput, ScoringPipeline
from lexmend_service.scoring.result import ScoringResult, ScoringStatus
from lexmend_service.settings import ServeSettings

_UPLOAD_CHUNK_BYTES = 256 * 1024


class ProxyHandler:
    def __init__(
        self, upstream: UpstreamClient | None, pipeline: ScoringPipeline, settings: ServeSettings
    ) -> None:
        self._upstream, self._pipeline, self._settings = upstream, pipeline, settings

    def find_endpoint(self, method: str, path: str) -> ApiEndpoint | None:
        """Match the path as the upstream will get it, since a part of it may be in the upstream's URL."""
        if method != "POST":
            return None
        return find_endpoint(self._upstream.join_path(path) if self._upstream else path)

    async def forward(self, connection: ClientConnection, endpoint: ApiEndpoint | None) -> None:
        scope, context = connection.scope, connection.context
        connection.error_format = (
            endpoint.error_format if endpoint else infer_error_format(scope["path"], connection.headers)
        )
        upstream = self._validate_request(connection)
        url, headers = self._build_target(connection, upstream)
        body, output = await self._process_body(connection, endpoint)
        if output.error:
            raise output.error.detach()
        if output.body is not None:
            headers = [(name, value) for name, value in headers if name not in BODY_FRAMING_HEADERS]
        content = _prepare_upload(connection, body, output.body, headers)
        background_task = output.background_task
        del body, output  # the upstream may take minutes to respond

        started = perf_counter()
        response = await upstream.send(scope["method"], url, headers, content)
        del content
        try:
            responded = perf_counter()
            context.observe_upstream_latency(responded - started)
            if background_task and not background_task.done():
                await asyncio.wait([background_task], timeout=self._settings.score_wait)
                context.add_latency(perf_counter() - responded)
            await relay_response(response, connection)
        finally:
            response.release()  # closes the connection unless the response was read to its end

    def _validate_request(self, connection: ClientConnection) -> UpstreamClient:
        scope, headers = connection.scope, connection.headers
        if not _is_cors_preflight(connection):
            credentials.require_api_key(self._settings.api_key, headers, scope["query_string"].decode())
        if self._upstream is None:
            raise UpstreamNotConfiguredError
        if scope["method"] in ("CONNECT", "TRACE"):  # TRACE would echo the upstream's key
            raise RequestError(405, "method_not_allowed", "lexmend does not forward CONNECT or TRACE.")
        if headers.get("upgrade", "").lower() == "websocket":
            # Codex falls back to HTTP on this status, and exits on any other.
            raise RequestError(426, "unsupported", "lexmend does not relay WebSockets; use HTTP.")
        return self._upstream

    def _build_target(self, connection: ClientConnection, upstream: UpstreamClient) -> tuple[URL, RawHeaders]:
        scope, api_key, upstream_key = (
            connection.scope,
            self._settings.api_key,
            self._settings.upstream_api_key,
        )
        headers = filter_forwarded_headers(scope["headers"], PER_HOP_REQUEST_HEADERS)
        query = scope["query_string"].decode()
        if api_key:
            headers = credentials.remove_credential_headers(headers, None if upstream_key else api_key)
            query = credentials.remove_key_parameter(query, api_key)
        if upstream_key and not _is_cors_preflight(connection):
            headers += credentials.build_key_headers(
                upstream_key, connection.headers, scope["path"], connection.error_format
            )
        return upstream.build_url(scope["raw_path"].decode(), query), headers

    async def _process_body(
        self, connection: ClientConnection, endpoint: ApiEndpoint | None
    ) -> tuple[RequestBody, PipelineOutput]:
        headers = connection.headers
        decision = choose_mode(self._settings, headers)
        if endpoint is None or decision.mode is Mode.OFF:
            output = _skip_scoring(
                connection, ScoringStatus.OFF if decision.mode is Mode.OFF else ScoringStatus.NO_TEXT
            )
            return await connection.read_body(MAX_UNCOUNTED_BYTES), output
        vocabulary, is_query = parse_vocabulary(headers), is_declared_query(headers)
        body = await connection.read_body(self._settings.max_body_bytes)
        request = ProxiedRequest(body, endpoint, is_query)
        if request.has_only_documents():
            return body, _skip_scoring(connection, ScoringStatus.NO_TEXT)
        return body, await self._pipeline.process(request, decision, vocabulary, connection.context)


def _skip_scoring(connection: ClientConnection, status: ScoringStatus) -> PipelineOutput:
    result = ScoringResult(status=status)
    connection.context.set_result(result)
    return PipelineOutput(result)


def _is_cors_preflight(connection: ClientConnection) -> bool:
    """A browser sends it without credentials and without a body."""
    headers = connection.headers
    return (
        connection.scope["method"] == "OPTIONS"
        and "origin" in headers
        and "access-control-request-method" in headers
        and headers.get("content-length", "0") == "0"
        and "transfer-encoding" not in headers
    )


def _prepare_upload(
    connection: ClientConnection, body: RequestBody, rewritten: bytes | None, headers: RawHeaders
) -> bytes | AsyncIterator[bytes]:
    """Return the content to send, and add its length to `headers` if aiohttp could not know it."""
    content = body.content if rewritten is None else rewritten
    if len(content) <= MAX_UNCOUNTED_BYTES and not body.read_error:
        return content
    if not body.read_error and all(name != b"content-length" for name, _ in headers):
        headers.append((b"content-length", b"%d" % len(content)))
    connection.reservation.resize(len(content), force=True)
    return _stream_upload(content, connection)


async def _stream_upload(content: bytes, connection: ClientConnection) -> AsyncIterator[bytes]:
    """Frees `content` once it is sent, whereas aiohttp would keep it until the upstream responds."""
    for start in range(0, len(content), _UPLOAD_CHUNK_BYTES):
        yield content[start : start + _UPLOAD_CHUNK_BYTES]
    del content
    connection.reservation.resize(0)
    async for chunk in connection.stream_remaining_body():
        yield chunk
