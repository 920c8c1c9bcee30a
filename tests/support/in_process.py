"""The application in the test's own process, with a `FakeGuard` and a fake upstream client."""

import asyncio
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass
from types import SimpleNamespace

import httpx
from multidict import CIMultiDict
from prometheus_client import REGISTRY

from lexmend_service.app import Application
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.settings import ServeSettings
from tests.support.fake_guard import FakeGuard
from tests.support.mock_upstream import RecordedRequest
from tests.support.server_process import CHAT, TIMEOUT_SECONDS, build_chat_body, sum_samples

_RESPONSE_BODY = json.dumps({}).encode()


class FakeUpstreamClient(UpstreamClient):
    """Records each request, and responds with 200 while `may_respond` is set."""

    def __init__(self, base_url, settings):
        super().__init__(base_url, settings)
        self.requests = []
        self.may_respond = asyncio.Event()
        self.may_respond.set()

    @property
    def last(self):
        return self.requests[-1]

    async def send(self, method, url, headers, body):
        content = body if isinstance(body, bytes) else b"".join([chunk async for chunk in body])
        decoded_headers = CIMultiDict((name.decode(), value.decode()) for name, value in headers)
        self.requests.append(RecordedRequest(method, url.raw_path_qs, decoded_headers, content))
        await self.may_respond.wait()
        return SimpleNamespace(
            status=200,
            ok=True,
            headers={"Content-Length": str(len(_RESPONSE_BODY))},
            raw_headers=[],
            content=SimpleNamespace(readany=lambda: asyncio.sleep(0, _RESPONSE_BODY), at_eof=lambda: True),
            was_ended_by_reset=lambda: False,
            release=lambda: None,
        )


@dataclass
class InProcessService:
    application: Application
    guard: FakeGuard
    upstream: FakeUpstreamClient
    http: httpx.AsyncClient

    def chat(self, *texts, headers=None, **fields):
        return self.http.post(CHAT, content=build_chat_body(*texts, **fields), headers=headers)

    def start_chat(self, *texts, **options):
        return asyncio.create_task(self.chat(*texts, **options))


def create_settings(**values):
    """Unless `values` set them, no wait of the service expires."""
    return ServeSettings(**{"repair_timeout": TIMEOUT_SECONDS, "score_wait": TIMEOUT_SECONDS} | values)


@asynccontextmanager
async def start_in_process(**values):
    settings = create_settings(**{"upstream": "http://upstream.invalid"} | values)
    guard, upstream = FakeGuard(), FakeUpstreamClient(settings.upstream, settings)
    application = Application(settings, _GuardFactory(guard), lambda: upstream)
    transport = httpx.ASGITransport(application)
    async with (
        application.run_services(),
        httpx.AsyncClient(transport=transport, base_url="http://test") as http,
    ):
        yield InProcessService(application, guard, upstream, http)


@dataclass
class _GuardFactory:
    """Unlike a lambda, it pickles."""

    guard: FakeGuard

    def __call__(self):
        return self.guard


def collect_samples():
    return [sample for family in REGISTRY.collect() for sample in family.samples]


def get_metric(name, **labels):
    return sum_samples(collect_samples(), name, labels)


def track_metric_delta(name, **labels):
    initial_value = get_metric(name, **labels)
    return lambda: get_metric(name, **labels) - initial_value


async def wait_until(condition):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not condition():
            await asyncio.sleep(0.005)
