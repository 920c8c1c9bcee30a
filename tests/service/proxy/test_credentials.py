"""Which key a caller needs, and which the upstream gets."""

import pytest

from tests.support.server_process import CHAT

pytestmark = pytest.mark.anyio

KEY, UPSTREAM_KEY = "lexmend-key", "upstream-key"
BEARER, UPSTREAM_BEARER = {"authorization": f"Bearer {KEY}"}, {"authorization": f"Bearer {UPSTREAM_KEY}"}
GEMINI = "/v1beta/models/m:generateContent"
PREFLIGHT = {"origin": "https://app.invalid", "access-control-request-method": "POST"}


def get_credentials(request):
    return {name: value for name, value in request.headers.items() if "key" in value.lower()}


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("POST", CHAT),
        ("DELETE", "/api/delete"),
        ("GET", "/v1/models"),
        ("OPTIONS", CHAT),
        ("GET", "/metrics"),
    ],
)
async def test_api_key_alone_closes_every_route(create_service, method, path):
    service = await create_service(api_key=KEY)
    assert (await service.http.request(method, path, headers=UPSTREAM_BEARER)).status_code == 401
    assert service.upstream.requests == []


async def test_health_checks_need_no_key(create_service):
    service = await create_service(api_key=KEY)
    assert [(await service.http.get(path)).status_code for path in ("/healthz", "/readyz")] == [200, 200]


@pytest.mark.parametrize("header_name", ["x-lexmend-api-key", "x-api-key", "api-key", "x-goog-api-key"])
async def test_callers_upstream_key_passes_through_and_lexmends_does_not(create_service, header_name):
    service = await create_service(api_key=KEY)
    await service.chat("hi", headers={header_name: KEY} | UPSTREAM_BEARER)
    assert get_credentials(service.upstream.last) == UPSTREAM_BEARER


@pytest.mark.parametrize(
    ("path", "headers", "expected"),
    [
        (CHAT, {"x-lexmend-api-key": KEY, "authorization": "Bearer other-key"}, UPSTREAM_BEARER),
        ("/v1/messages", BEARER, {"x-api-key": UPSTREAM_KEY}),
        ("/openai/v1/responses", {"api-key": KEY} | BEARER, {"api-key": UPSTREAM_KEY}),
        ("/openai/deployments/d/chat/completions", BEARER, {"api-key": UPSTREAM_KEY}),
        (GEMINI, {"x-goog-api-key": KEY}, {"x-goog-api-key": UPSTREAM_KEY}),
        (GEMINI, BEARER, UPSTREAM_BEARER),
        ("/v1/models/m:rawPredict", BEARER, UPSTREAM_BEARER),
        ("/model/m/converse", BEARER, UPSTREAM_BEARER),
    ],
)
async def test_key_is_swapped_in_the_protocols_header(create_service, path, headers, expected):
    service = await create_service(api_key=KEY, upstream_api_key=UPSTREAM_KEY)
    await service.http.post(path, json={}, headers=headers)
    assert get_credentials(service.upstream.last) == expected


@pytest.mark.parametrize("upstream_api_key", [None, UPSTREAM_KEY])
async def test_key_in_the_query_is_accepted_and_removed(create_service, upstream_api_key):
    service = await create_service(api_key=KEY, upstream_api_key=upstream_api_key)
    await service.http.post(f"{GEMINI}?key={KEY}&alt=sse", json={})
    assert service.upstream.last.target == f"{GEMINI}?alt=sse"
    assert service.upstream.last.headers.get("x-goog-api-key") == upstream_api_key


async def test_cors_preflight_is_forwarded_without_any_key_or_body(create_service):
    service = await create_service(api_key=KEY, upstream_api_key=UPSTREAM_KEY)
    assert (await service.http.options(CHAT, headers=PREFLIGHT)).status_code == 200
    assert get_credentials(service.upstream.last) == {}
    assert (await service.http.request("OPTIONS", CHAT, headers=PREFLIGHT, content=b"{}")).status_code == 401
    assert (await service.http.post(CHAT, headers=PREFLIGHT)).status_code == 401
