"""Bodies, headers, statuses and addresses that the proxy forwards."""

import asyncio
import gzip
import http.client
import threading
import zlib
from compression import zstd

import openai
import pytest
from aiohttp import web

from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.settings import ServeSettings
from tests.support.clients import QUESTION, create_openai_client
from tests.support.mock_upstream import MockUpstream, reset_connection, wait_for_event
from tests.support.server_process import CHAT, TIMEOUT_SECONDS, build_chat_body

UNUSUAL_BODY = (
    rb'{"z": 1.10, "a": 1e400, "m": 9007199254740993, "new": {"teh": ["teh"]}, "messages": [ {"x": "teh",'
    rb' "role": "user", "content": [{"type": "text", "cache_control": {"type": "ephemeral"}, "y": "teh",'
    b' "text": "\\ud83d \\u00E9 \xf0\x9f\xa6\x99\\/ WORD\\n"}]}\r\n]}'
)


@pytest.mark.parametrize(
    ("word", "expected"), [(b"captal", b"capital"), (b"cafee", rb"caf\u00e9"), (b"ok", b"ok")]
)
def test_unknown_fields_numbers_order_and_escapes_keep_their_bytes(repair_service, upstream, word, expected):
    headers = {"anthropic-beta": "new-thing"}
    response = repair_service.http.post(
        "/v1/messages", content=UNUSUAL_BODY.replace(b"WORD", word), headers=headers
    )
    assert response.is_success
    assert upstream.last.body == UNUSUAL_BODY.replace(b"WORD", expected)
    assert upstream.last.headers["content-length"] == str(len(upstream.last.body))
    assert upstream.last.headers["anthropic-beta"] == "new-thing"


def test_chunked_request_with_a_byte_order_mark_is_repaired(repair_service, upstream):
    body = b"\xef\xbb\xbf" + build_chat_body("teh captal")
    repair_service.http.post(CHAT, content=iter([body[:9], body[9:]]))
    assert upstream.last.body == b"\xef\xbb\xbf" + build_chat_body("the capital")
    assert "transfer-encoding" not in upstream.last.headers


@pytest.mark.parametrize(
    ("encoding", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", zstd.compress)]
)
def test_compressed_request_matches_its_headers_upstream(repair_service, upstream, encoding, compress):
    clean = compress(build_chat_body("the capital"))
    for body in (clean, compress(build_chat_body("teh captal"))):
        repair_service.http.post(CHAT, content=body, headers={"content-encoding": encoding})
    sent = [(request.headers.get("content-encoding"), request.body) for request in upstream.requests]
    assert sent == [(encoding, clean), (None, build_chat_body("the capital"))]


@pytest.mark.parametrize("status", [200, 404])
def test_compressed_response_stays_compressed(repair_service, upstream, status):
    compressed = gzip.compress(b"Lima" * 99)
    upstream.respond_with(status=status, body=compressed, headers={"Content-Encoding": "gzip"})
    response = repair_service.chat("teh")
    assert (response.status_code, response.content) == (status, b"Lima" * 99)
    assert response.headers["content-length"] == str(len(compressed))


def test_hop_by_hop_headers_are_not_forwarded(score_service, upstream):
    hop = {
        "Keep-Alive": "timeout=9",
        "TE": "trailers",
        "Connection": "x-a",
        "x-a": "1",
        "x-lexmend-edits": "9",
    }
    upstream.respond_with(body=b"Lima", headers=hop)
    response = score_service.chat("hi", headers=hop | {"Host": "llm.example"})
    assert not [name for name in hop if name in upstream.last.headers]
    assert [name for name in hop if name in response.headers] == ["x-lexmend-edits"]
    assert response.headers.get_list("x-lexmend-edits") == ["0"]
    assert "transfer-encoding" not in response.headers
    assert upstream.last.headers["host"] == f"localhost:{upstream.port}"


def test_repeated_and_non_ascii_headers_are_forwarded(score_service, upstream):
    headers = [("x-tag", "one"), ("x-tag", "José")]
    upstream.respond_with(headers=headers)
    response = score_service.chat("hi", headers=[(name, value.encode()) for name, value in headers])
    assert upstream.last.headers.getall("x-tag") == response.headers.get_list("x-tag") == ["one", "José"]
    assert len(response.headers.get_list("date")) == len(response.headers.get_list("server")) == 1


def test_header_that_cannot_be_forwarded_unchanged_is_refused(score_service, upstream):
    response = score_service.chat("hi", headers={"x-name": "José".encode("latin-1")})
    assert (response.status_code, upstream.count) == (400, 0)
    assert "UTF-8" in response.json()["error"]["message"]


@pytest.mark.parametrize("stream", [False, True])
def test_rate_limit_passes_through_whole(repair_service, upstream, stream):
    headers = {
        "retry-after": "3",
        "retry-after-ms": "2500",
        "x-should-retry": "false",
        "x-ratelimit-remaining-tokens": "0",
        "anthropic-ratelimit-requests-limit": "50",
        "x-request-id": "req_1",
        "request-id": "req_2",
    }
    upstream.respond_with(status=429, body=b'{"error": "slow down"}', headers=headers)
    response = repair_service.chat("teh", stream=stream)
    assert (response.status_code, response.content) == (429, b'{"error": "slow down"}')
    assert headers.items() <= dict(response.headers).items()


def test_only_the_client_retries(repair_service, upstream):
    upstream.respond_with(status=500, headers={"retry-after-ms": "1"})
    with create_openai_client(repair_service) as client, pytest.raises(openai.InternalServerError):
        client.chat.completions.create(model="m", messages=QUESTION)
    assert upstream.count == 3


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE"])
def test_dropped_connection_is_not_retried(repair_service, upstream, method):
    async def disconnect(request, body):
        reset_connection(request)

    repair_service.http.get("/v1/models")  # leaves a connection in the pool
    upstream.respond = disconnect
    assert repair_service.http.request(method, "/v1/files/1").status_code == 502
    assert upstream.count == 2


def test_call_succeeds_after_the_upstream_closes_an_idle_connection(start_service, upstream):
    async def respond_and_close(request, body):
        request.transport.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")
        await wait_for_event(response_event)
        request.transport.close()
        asyncio.get_running_loop().call_soon(close_event.set)
        return web.Response()

    response_event, close_event = threading.Event(), threading.Event()
    service, upstream.respond = start_service(has_manual_clock=True), respond_and_close
    assert service.chat("hi").is_success
    response_event.set()
    assert close_event.wait(TIMEOUT_SECONDS)
    service.advance_clock(0)
    upstream.reset()
    assert service.chat("hi").is_success


def test_call_succeeds_after_idling_past_the_read_timeout(start_service):
    service = start_service(read_timeout=1, has_manual_clock=True)
    assert service.chat("hi").is_success
    service.advance_clock(1.5)
    assert service.chat("hi").is_success


def test_cookies_go_only_to_their_owner(score_service, upstream):
    upstream.respond_with(headers={"Set-Cookie": "session=a"})
    with score_service.http.stream("POST", CHAT, content=build_chat_body("hi")) as response:
        assert response.headers["set-cookie"] == "session=a"
    score_service.http.cookies.clear()
    upstream.reset()
    score_service.chat("hi")
    score_service.chat("hi", headers={"Cookie": 'b=1; c="2 3"'})
    assert [request.headers.get("cookie") for request in upstream.requests] == [None, 'b=1; c="2 3"']


def send_target(service, target, method="GET", headers=None):
    """Unlike httpx, http.client leaves the request's target as it is given."""
    connection = http.client.HTTPConnection("127.0.0.1", service.port)
    connection.request(method, target, headers={"Host": "a"} | (headers or {}))
    status = connection.getresponse().status
    connection.close()
    return status


def test_no_redirect_path_or_header_leads_to_another_host(score_service, upstream):
    with MockUpstream() as other:
        address = f"127.0.0.1:{other.port}"
        for status in (302, 307):
            upstream.respond_with(status=status, headers={"Location": f"http://{address}/"})
            response = score_service.chat("hi")
            assert (response.status_code, response.headers["location"]) == (status, f"http://{address}/")

        upstream.reset()
        headers = {"Host": address, "X-Forwarded-Host": address, "Forwarded": f"host={address}"}
        targets = [f"//{address}/a", f"/@{address}/a", f"/\\{address}/a", f"/http://{address}/a"]
        for target in [*targets, f"http://{address}/a"]:
            assert send_target(score_service, target, headers=headers) == 200
        assert send_target(score_service, f"@{address}/a") == 400
        assert send_target(score_service, address, "CONNECT") in (400, 405)

        assert [request.target for request in upstream.requests] == [*targets, "/a"]
        assert other.count == 0


@pytest.mark.parametrize(
    "target", ["/v1/../admin", "/v1/%2e%2E/admin", "/..", "/a/..;/b", "/a%2f..%2fb", "*"]
)
def test_path_cannot_leave_the_upstreams_prefix(score_service, upstream, target):
    assert (send_target(score_service, target, "OPTIONS"), upstream.count) == (400, 0)


@pytest.mark.parametrize(
    ("base", "path", "expected"),
    [
        ("", CHAT, CHAT),
        ("/", CHAT, CHAT),
        ("/v1", CHAT, CHAT),
        ("/v1/", "/chat/completions", CHAT),
        ("/v1", "/api/chat", "/api/chat"),
        ("/team/a%20b", CHAT, f"/team/a%20b{CHAT}"),
        ("/team/v1/", CHAT, f"/team{CHAT}"),
        ("", "/v1/models/a%2Fb", "/v1/models/a%2Fb"),
    ],
)
def test_base_urls_are_joined(upstream, base, path, expected):
    query = "a=%2F+%7e&a=&b"

    async def call():
        client = UpstreamClient(upstream.url + base, ServeSettings())
        (await client.send("GET", client.build_url(path, query), [], b"")).release()
        await client.close()

    asyncio.run(call())
    assert upstream.last.target == f"{expected}?{query}"


@pytest.mark.parametrize(("method", "status"), [("HEAD", 200), ("DELETE", 204), ("GET", 304)])
def test_responses_without_a_body(score_service, upstream, method, status):
    upstream.respond_with(status=status)
    response = score_service.http.request(method, "/v1/files/1?x=1")
    assert (response.status_code, response.content) == (status, b"")
    assert (upstream.last.method, upstream.last.target) == (method, "/v1/files/1?x=1")


def test_other_routes_are_not_read(repair_service, upstream):
    upload = b"teh " * 500_000
    assert repair_service.http.post("/v1/files", content=upload).headers["x-lexmend-status"] == "no_text"
    assert upstream.last.body == upload
    assert upstream.last.headers["content-length"] == str(len(upload))
    assert "transfer-encoding" not in upstream.last.headers


def test_h2c_upgrade_request_keeps_its_body(repair_service, upstream):
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAEAAEAA"}
    connection = http.client.HTTPConnection("127.0.0.1", repair_service.port)
    for _ in range(2):
        connection.request("POST", CHAT, build_chat_body("teh"), offer)
        connection.getresponse().read()
    connection.close()
    assert [request.texts for request in upstream.requests] == [["the"], ["the"]]


def test_h2c_upgrade_on_a_reused_connection_is_refused(repair_service, upstream):
    connection = http.client.HTTPConnection("127.0.0.1", repair_service.port)
    for headers in ({}, {"Connection": "Upgrade", "Upgrade": "h2c"}):
        connection.request("POST", CHAT, build_chat_body("teh"), headers)
        response_body = connection.getresponse().read()
    connection.close()
    assert (b"without its Upgrade header" in response_body, upstream.count) == (True, 1)


def test_websockets_and_trace_are_refused_without_a_warning(score_service, upstream, caplog):
    assert (
        send_target(score_service, "/v1/realtime", headers={"Connection": "Upgrade", "Upgrade": "websocket"})
        == 426
    )
    assert send_target(score_service, "/", "TRACE") == 405
    assert upstream.count == 0
    assert caplog.messages == []


def test_without_an_upstream_the_guard_api_runs_alone(start_service):
    service = start_service(upstream=None)
    assert service.http.post("/guard/v1/repair", json={"text": "teh"}).json()["text"] == "the"
    response = service.chat("hi")
    assert response.status_code == 404
    assert "--upstream" in response.json()["error"]["message"]
