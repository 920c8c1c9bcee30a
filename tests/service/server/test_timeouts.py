"""Clients that stall before or during a request."""

import select
import socket
from itertools import chain

import pytest

from lexmend_service.proxy.connection import MIN_UPLOAD_BYTES_PER_SECOND
from tests.support.mock_upstream import PausedStream
from tests.support.server_process import CHAT, TIMEOUT_SECONDS, Service, build_chat_body

REQUEST_TIMEOUT, KEEP_ALIVE_TIMEOUT = 30, 620
HEAD = b"POST %b HTTP/1.1\r\nHost: a\r\n%bContent-Length: 100000\r\n\r\n"
HTTP2_OFFER = b"Connection: Upgrade\r\nUpgrade: h2c\r\n"


@pytest.fixture
def service(start_service, upstream):
    """The upstream's URL has an address, since a name would be resolved on a thread, in real time."""
    return start_service(has_manual_clock=True, upstream=f"http://127.0.0.1:{upstream.port}")


def check_health(client):
    client.sendall(b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n")
    response = b""
    while not response.endswith(b"}"):
        response += client.recv(65536)


def read_after_timeout(service, client, timeout):
    """Assert that nothing arrives before `timeout`, and return what arrives until the connection closes."""
    service.advance_clock(timeout - 1)
    assert select.select([client], [], [], 0)[0] == []
    service.advance_clock(1)
    return b"".join(iter(lambda: client.recv(65536), b""))


@pytest.mark.parametrize("sent", [b"", b"POST / HTTP/1.1\r\nHo", b"POST / HTTP/1.1\r\n" + HTTP2_OFFER])
def test_connection_without_complete_headers_is_closed(service, sent):
    with service.connect() as client:
        client.sendall(sent)
        assert read_after_timeout(service, client, REQUEST_TIMEOUT) == b""


def test_incomplete_headers_of_a_later_request_time_out(service):
    with service.connect() as client:
        check_health(client)
        client.sendall(b"GET /heal")
        assert read_after_timeout(service, client, REQUEST_TIMEOUT) == b""


@pytest.mark.parametrize("path", [CHAT.encode(), b"/v1/files", b"/guard/v1/score"])
@pytest.mark.parametrize("headers", [b"", HTTP2_OFFER], ids=["httptools", "h11"])
def test_incomplete_body_gets_408(service, upstream, path, headers):
    with service.connect() as client:
        client.sendall(HEAD % (path, headers) + b"{")
        assert read_after_timeout(service, client, REQUEST_TIMEOUT).startswith(b"HTTP/1.1 408")
    assert upstream.count == 0


@pytest.mark.parametrize(
    ("bytes_per_second", "is_timed_out"), [(1, True), (MIN_UPLOAD_BYTES_PER_SECOND, False)]
)
def test_slow_upload_times_out_only_below_the_minimum_rate(service, bytes_per_second, is_timed_out):
    interval = REQUEST_TIMEOUT * 2 // 3
    with service.connect() as client:
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.sendall(HEAD % (CHAT.encode(), b""))
        for _ in range(2):
            client.sendall(b" " * bytes_per_second * interval)
            service.advance_clock(interval)
        assert bool(select.select([client], [], [], 0)[0]) is is_timed_out


def test_slow_response_is_not_subject_to_the_request_timeout(service, upstream):
    upstream.respond = stream = PausedStream()
    with service.http.stream("POST", CHAT, content=build_chat_body("hi")) as response:
        service.advance_clock(2 * REQUEST_TIMEOUT)
        stream.resume_event.set()
        assert response.read() == stream.FIRST + stream.LAST


def test_idle_connection_is_closed_after_the_keep_alive_timeout(service):
    with service.connect() as client:
        check_health(client)
        assert read_after_timeout(service, client, KEEP_ALIVE_TIMEOUT) == b""


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--request-timeout", "--keep-alive-timeout"])
def test_worker_applies_the_timeout_setting(flag):
    """The other timeout is longer than the socket's."""
    flags = {"--request-timeout": 10 * TIMEOUT_SECONDS, "--keep-alive-timeout": 10 * TIMEOUT_SECONDS, flag: 1}
    with Service(*chain(*flags.items())) as service, service.connect() as client:
        if flag == "--keep-alive-timeout":
            check_health(client)
        assert client.recv(1) == b""
