"""The ASGI application of one worker: FastAPI for lexmend's own routes, the proxy for all others."""

import hashlib
import json
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from lexmend import Guard, __version__
from lexmend_service.api import gateways, guard, health, playground
from lexmend_service.api.dependencies import CONNECTION_KEY, SERVICES_KEY, JsonBytesResponse, Services
from lexmend_service.errors import InternalError, RequestError
from lexmend_service.processes import trim_heap
from lexmend_service.protocols.body import PARSED_SIZE_FACTOR
from lexmend_service.protocols.error_formats import ErrorFormat, build_error_body
from lexmend_service.proxy.connection import ClientConnection, build_error_headers
from lexmend_service.proxy.handler import ProxyHandler
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.scoring.executor import ScoringExecutor
from lexmend_service.scoring.memory import MemoryBudget, Reservation
from lexmend_service.scoring.pipeline import ScoringPipeline
from lexmend_service.scoring.process_pool import LongTextWorker
from lexmend_service.settings import ServeSettings, SettingRole
from lexmend_service.telemetry import metrics

_ROUTE_LABELS = guard.ROUTE_LABELS | gateways.ROUTE_LABELS | playground.ROUTE_LABELS
_ADMIN_PATHS = health.PATHS | playground.PATHS
_OLLAMA_HEARTBEAT = ("HEAD", "/")
"""Ollama's command sends this first, and exits unless it succeeds."""


class Application:
    """`create_guard` is also called in another process, so it must pickle.

    `create_upstream` is called on the event loop, at startup.
    """

    def __init__(
        self,
        settings: ServeSettings,
        create_guard: Callable[[], Guard],
        create_upstream: Callable[[], UpstreamClient] | None,
    ) -> None:
        self._settings, self._create_guard, self._create_upstream = settings, create_guard, create_upstream
        self._guard = create_guard()
        trim_heap()
        # At least what one request of the largest size needs.
        min_capacity = (1 + PARSED_SIZE_FACTOR) * settings.max_body_bytes
        self.memory = MemoryBudget(max(settings.max_buffered_bytes, min_capacity))
        self._api = FastAPI(
            title="lexmend",
            version=__version__,
            lifespan=lambda _: self.run_services(),
            openapi_url="/guard/v1/openapi.json",
            docs=None,
            redirect_slashes=False,
            exception_handlers=dict.fromkeys((HTTPException, RequestError, Exception), _handle_error),
        )
        for router in (guard.router, gateways.router, health.router, playground.router):
            self._api.include_router(router)

    @asynccontextmanager
    async def run_services(self) -> AsyncIterator[None]:
        """The application's lifespan."""
        settings = self._settings
        async with AsyncExitStack() as stack:
            upstream = self._create_upstream() if self._create_upstream else None
            if upstream:
                stack.push_async_callback(upstream.close)
            executor = ScoringExecutor(
                self._guard, LongTextWorker(self._create_guard, settings.log_level), settings
            )
            stack.callback(executor.close)
            pipeline = ScoringPipeline(executor, self.memory, settings)
            stack.push_async_callback(pipeline.close)
            self._services = Services(settings, executor, pipeline, upstream)
            self._proxy = ProxyHandler(upstream, pipeline, settings)
            metrics.BUILD.labels(__version__, _compute_fingerprint(self._guard, settings)).set(1)
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._api(scope, receive, send)
        method, path, admin_port = scope["method"], scope["path"], self._settings.admin_port
        is_admin_port = admin_port is not None and scope["server"][1] == admin_port
        is_own_route = path in _ADMIN_PATHS or path in _ROUTE_LABELS or path.startswith("/guard/")
        if admin_port and not is_admin_port and (method, path) == _OLLAMA_HEARTBEAT:
            is_own_route = False
        if not (is_own_route or is_admin_port):
            endpoint = self._proxy.find_endpoint(method, path)
            connection = self._create_connection(scope, receive, send, endpoint.name if endpoint else "other")
            return await connection.run(partial(self._proxy.forward, endpoint=endpoint))
        if admin_port and not is_admin_port and path in _ADMIN_PATHS:
            # Never forwarded: the upstream's own metrics are no more public than lexmend's.
            error = RequestError(404, "no_such_route", "This route is on lexmend's admin port.")
            return await _create_error_response(error)(scope, receive, send)

        scope[SERVICES_KEY] = self._services
        if method != "POST" or path not in _ROUTE_LABELS:
            return await self._api(scope, receive, send)
        connection = self._create_connection(scope, receive, send, _ROUTE_LABELS[path])
        api_scope = {**scope, CONNECTION_KEY: connection}  # a copy, which avoids a reference cycle
        return await connection.run(lambda _: self._api(api_scope, receive, connection.send))

    def _create_connection(self, scope: Scope, receive: Receive, send: Send, route: str) -> ClientConnection:
        reservation, timeout = Reservation(self.memory), self._settings.request_timeout
        return ClientConnection(
            scope, receive, send, route=route, reservation=reservation, request_timeout=timeout
        )


async def _handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        message = f"{error.detail}; /guard/v1/openapi.json lists the guard API."
        response = _create_error_response(RequestError(error.status_code, "no_such_route", message))
        response.headers.update(error.headers or {})
        return response
    if not isinstance(error, RequestError):  # Starlette raises it again, and `ClientConnection` logs it
        return _create_error_response(InternalError())
    if connection := request.scope.get(CONNECTION_KEY):
        connection.context.record_error(error)
    return _create_error_response(error.with_traceback(None))


def _create_error_response(error: RequestError) -> Response:
    content = json.dumps(build_error_body(ErrorFormat.OPENAI, error, ""))
    response = JsonBytesResponse(content, error.status)
    response.raw_headers += build_error_headers(error)
    return response


def _compute_fingerprint(guard: Guard, settings: ServeSettings) -> str:
    """Replicas that differ in it may repair one conversation in two ways."""
    repair_settings = settings.model_dump_json(include=settings.get_field_names(SettingRole.FINGERPRINT))
    return hashlib.sha256((guard.fingerprint + repair_settings).encode()).hexdigest()[:12]
