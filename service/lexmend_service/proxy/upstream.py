"""The HTTP client of the upstream."""

import re
from collections.abc import AsyncIterator
from typing import cast
from urllib.parse import unquote

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from lexmend_service.errors import InvalidHeaderError, RequestError
from lexmend_service.proxy.compat import disable_retries
from lexmend_service.proxy.headers import RawHeaders
from lexmend_service.settings import RequestSettings

# Under the 5 s after which vLLM and uvicorn close an idle connection, so that none is reused as it closes.
_IDLE_TIMEOUT_SECONDS = 2
_MAX_HEADER_BYTES = 64 * 1024
_DOT_SEGMENT = re.compile(r"[/\\]\.\.?(?:[/\\;]|$)")


class UpstreamResponse(aiohttp.ClientResponse):
    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        self._socket_state = connection.protocol
        return await super().start(connection)

    def was_ended_by_reset(self) -> bool:
        """aiohttp takes any close for the end of a body that has neither a length nor chunks."""
        if "Content-Length" in self.headers or "Transfer-Encoding" in self.headers:
            return False
        state = self._socket_state
        return state is not None and isinstance(state.exception(), aiohttp.ClientOSError)


class UpstreamClient:
    def __init__(self, base_url: str, settings: RequestSettings) -> None:
        self._base = URL(base_url)
        self._prefix = self._base.raw_path.rstrip("/")
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=_IDLE_TIMEOUT_SECONDS),
            timeout=aiohttp.ClientTimeout(connect=settings.connect_timeout, sock_read=settings.read_timeout),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            response_class=UpstreamResponse,
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            max_field_size=_MAX_HEADER_BYTES,
        )
        disable_retries(self._session)

    def join_path(self, path: str) -> str:
        # A base URL as the OpenAI clients take it ends in /v1, which the other routes do not lie under.
        is_rooted = path.startswith(("/v1/", "/api/"))
        return (self._prefix.removesuffix("/v1") if is_rooted else self._prefix) + path

    def build_url(self, path: str, query: str) -> URL:
        """Built from parts, so that nothing in `path` or `query` can change the host or leave the prefix."""
        if not path.startswith("/") or _DOT_SEGMENT.search(unquote(path)):
            raise RequestError(400, "invalid_path", "The path must start with / and have no . or .. segment.")
        return URL.build(
            scheme=self._base.scheme,
            authority=self._base.raw_authority,
            path=self.join_path(path),
            query_string=query,
            encoded=True,
        )

    async def send(
        self, method: str, url: URL, headers: RawHeaders, body: bytes | AsyncIterator[bytes]
    ) -> UpstreamResponse:
        """Send the request without retries, and return once the response's headers have arrived."""
        try:
            decoded = [(name.decode(), value.decode()) for name, value in headers]
        except UnicodeDecodeError:  # aiohttp can only write UTF-8
            raise InvalidHeaderError("A header's value is neither ASCII nor UTF-8.") from None
        try:
            response = await self._session.request(
                method, url, headers=decoded, data=body or None, allow_redirects=False
            )
        except TimeoutError:
            raise RequestError(
                504,
                "upstream_timeout",
                "The upstream did not respond within connect_timeout or read_timeout.",
            ) from None
        except aiohttp.ClientError as error:
            message = f"lexmend got no response from the upstream ({type(error).__name__})."
            raise RequestError(502, "upstream_unreachable", message) from None
        return cast(UpstreamResponse, response)

    async def is_healthy(self, path: str) -> bool:
        try:
            async with self._session.get(
                self.build_url(path, ""), timeout=aiohttp.ClientTimeout(total=2), allow_redirects=False
            ) as response:
                return response.ok
        except TimeoutError, aiohttp.ClientError:
            return False

    async def close(self) -> None:
        await self._session.close()
