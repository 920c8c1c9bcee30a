"""Streamed responses, upstream failures and client disconnects."""

import asyncio
import logging
import threading

import aiohttp
import httpx
import pytest
from aiohttp import web

from tests.support.clients import (
    QUESTION,
    create_anthropic_client,
    create_ollama_client,
    create_openai_client,
)
from tests.support.mock_responses import get_events, open_stream
from tests.support.mock_upstream import PausedStream, reset_connection, wait_for_event
from tests.support.server_process import CHAT, TIMEOUT_SECONDS, build_chat_body, wait_until


@pytest.mark.parametrize("path", [CHAT, "/api/chat"])
def test_chunks_are_relayed_without_buffering(score_service, upstream, path):
    upstream.respond = paused = PausedStream()
    with score_service.http.stream("POST", path, content=build_chat_body("hi")) as response:
        chunks = response.iter_raw()
        assert next(chunks) == paused.FIRST
        assert score_service.get_metric("open_streams") == 1
        paused.resume_event.set()
        assert b"".join(chunks) == paused.LAST
    assert response.headers["x-accel-buffering"] == "no"
    wait_until(lambda: score_service.get_metric("open_streams") == 0)


OPTIONS = {"model": "m", "stream": True}
STREAMS = {
    CHAT: (create_openai_client, lambda client: client.chat.completions.create(messages=QUESTION, **OPTIONS)),
    "/v1/responses": (create_openai_client, lambda client: client.responses.create(input="hi", **OPTIONS)),
    "/v1/messages": (
        create_anthropic_client,
        lambda client: client.messages.create(max_tokens=9, messages=QUESTION, **OPTIONS),
    ),
    "/api/chat": (create_ollama_client, lambda client: client.chat(messages=QUESTION, **OPTIONS)),
}


@pytest.mark.parametrize("path", STREAMS)
def test_broken_stream_makes_each_client_raise(score_service, upstream, path):
    received_event = threading.Event()

    async def break_after_two(request, body):
        response = await open_stream(request)
        await response.write(b"".join(get_events(path)[:2]))
        await wait_for_event(received_event)
        reset_connection(request)
        return response

    upstream.respond = break_after_two
    get_count = score_service.track_metric_delta("requests_total", outcome="upstream_broken")
    create_client, request_stream = STREAMS[path]
    with create_client(score_service) as client:
        events = iter(request_stream(client))
        next(events), next(events)
        received_event.set()
        with pytest.raises(Exception, match=r"incomplete chunked read|Connection error"):
            next(events)
    wait_until(lambda: get_count() == 1)


def test_data_before_a_disconnect_is_delivered(score_service, upstream, barrier):
    async def send_chunk_and_disconnect(request, body):
        request.transport.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nwhy\r\n")
        request.transport.close()
        # The score holds the response's headers until then, so the relay starts after the disconnect.
        asyncio.get_running_loop().call_later(0.05, barrier.open)
        return web.Response()

    upstream.respond = send_chunk_and_disconnect
    with score_service.http.stream("POST", CHAT, content=build_chat_body(barrier.word)) as response:
        chunks = response.iter_raw()
        assert next(chunks) == b"why"
        with pytest.raises(httpx.RemoteProtocolError):
            next(chunks)


def test_response_with_two_framings_is_not_passed_on(score_service, upstream):
    async def frame_twice(request, body):
        head = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n"
        request.transport.write(head + b"4\r\nLima\r\n0\r\n\r\n")
        request.transport.close()
        return web.Response()

    upstream.respond = frame_twice
    response = score_service.chat("hi")
    assert response.status_code == 502
    assert "transfer-encoding" not in response.headers


@pytest.mark.parametrize("broken", [True, False])
def test_stream_that_only_its_connection_ends_is_broken_by_a_reset(score_service, upstream, broken):
    received_event = threading.Event()

    async def respond_without_framing(request, body):
        request.transport.write(b"HTTP/1.0 200 OK\r\n\r\ndata: 1\n\n")
        await wait_for_event(received_event)
        reset_connection(request) if broken else request.transport.close()
        return web.Response()

    upstream.respond = respond_without_framing
    with score_service.http.stream("POST", CHAT, content=build_chat_body("hi")) as response:
        chunks = response.iter_raw()
        assert next(chunks) == b"data: 1\n\n"
        received_event.set()
        if broken:
            with pytest.raises(httpx.RemoteProtocolError):
                list(chunks)
        else:
            assert list(chunks) == []


@pytest.mark.parametrize("phase", ["mid-stream", "before the first byte", "before the headers"])
def test_client_disconnect_cancels_the_upstream_call(repair_service, upstream, phase):
    start_event, cancel_event = threading.Event(), threading.Event()

    async def never_finish(request, body):
        if phase != "before the headers":
            response = await open_stream(request)
        if phase == "mid-stream":
            await response.write(b"data: 1\n\n")
        start_event.set()
        try:
            await asyncio.Future()
        finally:
            cancel_event.set()

    upstream.respond = never_finish
    get_count = repair_service.track_metric_delta("requests_total", outcome="cancelled")
    with repair_service.connect() as client:
        client.sendall(build_raw_post(build_chat_body("teh", stream=phase != "before the headers")))
        assert start_event.wait(TIMEOUT_SECONDS)
        if phase != "before the headers":
            assert client.recv(9999).startswith(b"HTTP/1.1 200")
        assert not cancel_event.is_set()
    assert cancel_event.wait(TIMEOUT_SECONDS)
    wait_until(lambda: get_count() == 1 and repair_service.get_metric("open_streams") == 0)


@pytest.mark.parametrize("path", [CHAT, "/v1/files"])
def test_truncated_upload_is_never_forwarded_as_complete(repair_service, upstream, path):
    get_count = repair_service.track_metric_delta("requests_total", outcome="cancelled")
    with repair_service.connect() as client:
        head = f"POST {path} HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n".encode()
        client.sendall(head + b"100000\r\n" + b"x" * 0x100000 + b"\r\n")
    wait_until(lambda: get_count() == 1)
    assert repair_service.chat("hi").is_success
    assert [request.body for request in upstream.requests] == [build_chat_body("hi")]


def build_raw_post(body):
    return f"POST {CHAT} HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


@pytest.mark.parametrize(
    "chunks",
    [[bytes([byte]) for byte in "data: 利马 🦙\n\n".encode()], [b"data: " + b"x" * 2_000_000 + b"\n\n"]],
    ids=["characters split between chunks", "one line of 2 MB"],
)
def test_bytes_are_relayed_as_they_are(score_service, upstream, chunks):
    async def send_chunks(request, body):
        response = await open_stream(request)
        for chunk in chunks:
            await response.write(chunk)
            await asyncio.sleep(0.002)
        return response

    upstream.respond = send_chunks
    assert score_service.chat("hi").content == b"".join(chunks)


def test_slow_client_applies_backpressure_to_the_upstream(score_service, upstream):
    max_megabytes, writes, stall_event = 200, [], threading.Event()

    async def send_until_stalled(request, body):
        response = await open_stream(request)
        while not stall_event.is_set() and len(writes) < max_megabytes:
            writes.append(write := asyncio.ensure_future(response.write(b"x" * 2**20)))
            if not (await asyncio.wait([write], timeout=0.3))[0]:
                stall_event.set()
            await write
        return response

    upstream.respond = send_until_stalled
    with score_service.http.stream("POST", CHAT, content=build_chat_body("hi")) as response:
        assert stall_event.wait(TIMEOUT_SECONDS)
        assert sum(map(len, response.iter_raw())) == len(writes) * 2**20


def test_read_timeout_is_between_chunks_and_not_a_total(start_service, upstream):
    resume_events = [threading.Event() for _ in range(3)]

    async def send_slowly(request, body):
        response = await open_stream(request)
        for event in resume_events:
            await response.write(b".")
            await wait_for_event(event)
        return response

    service, upstream.respond = start_service(has_manual_clock=True), send_slowly
    with service.http.stream("POST", CHAT, content=build_chat_body("hi")) as response:
        chunks = response.iter_raw()
        for event in resume_events:
            assert next(chunks) == b"."
            service.advance_clock(600)  # the official clients' timeout
            event.set()
        assert list(chunks) == []


def test_upstream_without_a_response_gives_504_and_logs_no_secret(start_service, upstream, caplog):
    caplog.set_level(logging.DEBUG, "lexmend")
    service, upstream.respond = start_service(read_timeout=0.01), lambda request, body: asyncio.Future()
    response = service.http.post(f"{CHAT}?key=SECRET", content=build_chat_body("SECRET"))
    assert (response.status_code, response.json()["error"]["code"]) == (504, "upstream_timeout")
    wait_until(lambda: "request" in caplog.messages)
    assert "SECRET" not in str([vars(record) for record in caplog.records])


def test_stalled_stream_breaks_after_the_read_timeout(start_service, upstream):
    service, upstream.respond = start_service(has_manual_clock=True), PausedStream()
    with service.http.stream("POST", CHAT, content=build_chat_body("hi")) as response:
        chunks = response.iter_raw()
        assert next(chunks) == PausedStream.FIRST
        service.advance_clock(service.settings.read_timeout)
        with pytest.raises(httpx.RemoteProtocolError):
            next(chunks)


def test_150_streams_reach_the_upstream_before_any_ends(score_service, upstream):
    upstream.respond = paused = PausedStream()

    async def read_all():
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
            posts = (session.post(score_service.url + CHAT, data=build_chat_body("hi")) for _ in range(150))
            responses = await asyncio.wait_for(asyncio.gather(*posts), TIMEOUT_SECONDS / 2)
            paused.resume_event.set()
            return [await response.read() for response in responses]

    assert asyncio.run(read_all()) == [paused.FIRST + paused.LAST] * 150
