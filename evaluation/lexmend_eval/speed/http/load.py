"""Clients that send calls and time their answers."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import Self

import aiohttp
import uvloop

from lexmend_eval.errors import BenchError
from lexmend_eval.speed.metrics import Timings

TIMEOUT_SECONDS = 600
"""Seconds for one answer."""

_UNSCORED_STATUSES = frozenset({"overloaded", "too_large", "unreadable", "error", "no_text"})


@dataclass(frozen=True)
class Call:
    path: str
    body: bytes
    headers: Mapping[str, str] = field(default_factory=dict)

    def with_headers(self, headers: Mapping[str, str]) -> Self:
        return replace(self, headers={**self.headers, **headers})


@dataclass(frozen=True)
class TimedResponse:
    ms: float
    outcome: int | str
    """The HTTP status, "cut" for a body without its end, or the name of the client's error."""
    status: str | None = None
    """lexmend's own."""


def create_session(timeout: float = TIMEOUT_SECONDS) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(timeout),
        headers={"content-type": "application/json"},
    )


async def send(client: aiohttp.ClientSession, url: str, call: Call) -> TimedResponse:
    started = perf_counter()
    outcome: int | str
    try:
        async with client.post(url + call.path, data=call.body, headers=call.headers) as response:
            whole = (await response.read()).endswith((b"[DONE]\n\n", b"}"))
            outcome, status = response.status if whole else "cut", response.headers.get("x-lexmend-status")
    except (TimeoutError, aiohttp.ClientError) as error:
        outcome, status = type(error).__name__, None
    return TimedResponse(1000 * (perf_counter() - started), outcome, status)


def run_load(
    url: str,
    calls: Iterable[Call],
    *,
    clients: int = 1,
    timeout: float = TIMEOUT_SECONDS,
    after_each: Callable[[int], object] = lambda done: None,
) -> list[TimedResponse]:
    """Send every call once. A client takes the next when it has its answer."""
    responses: list[TimedResponse] = []
    pending_calls = iter(calls)

    async def run_client(client: aiohttp.ClientSession) -> None:
        for call in pending_calls:
            responses.append(await send(client, url, call))
            after_each(len(responses))

    async def run() -> None:
        async with create_session(timeout) as client:
            await asyncio.gather(*(run_client(client) for _ in range(clients)))

    uvloop.run(run())
    return responses


def run_interleaved(sides: Sequence[tuple[str, Sequence[Call]]]) -> list[Timings]:
    """One call at a time, to each side's address in turn, so that a temporary slowdown affects all."""
    responses: list[list[TimedResponse]] = [[] for _ in sides]

    async def run() -> None:
        async with create_session() as client:
            for calls in zip(*(calls for _, calls in sides), strict=True):
                for (url, _), call, own in zip(sides, calls, responses, strict=True):
                    own.append(await send(client, url, call))

    uvloop.run(run())
    return list(map(require_success, responses))


def require_success(responses: Sequence[TimedResponse]) -> Timings:
    """An error, or a request whose text was not read, returns quickly and would bias the timings."""
    failures = Counter(
        (response.outcome, response.status)
        for response in responses
        if response.outcome != 200 or response.status in _UNSCORED_STATUSES
    )
    if failures:
        raise BenchError(f"requests failed, by HTTP status and lexmend's: {dict(failures)}")
    return Timings([response.ms for response in responses])
