import threading

import pytest

from lexmend_eval.backends.base import Completion, Request, RequestFailure
from lexmend_eval.backends.openai_api import OpenAIBackend
from tests.evaluation.support.chat_server import build_response


def generate_completions(server, count=1, **options):
    backend = OpenAIBackend("mock", base_url=server.url, **options)
    return [reply for _, reply in backend.generate([Request(f"question {n}", 5) for n in range(count)])]


@pytest.mark.parametrize(
    ("options", "sent"),
    [
        ({}, {"temperature": 0}),
        ({"max_tokens": 7}, {"temperature": 0, "max_tokens": 7}),
        ({"reasoning_effort": "none"}, {"temperature": 0, "reasoning_effort": "none"}),
        ({"reasoning_effort": "high"}, {"reasoning_effort": "high"}),
    ],
)
def test_request_body_has_expected_options(options, sent, chat_server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    assert generate_completions(chat_server, **options) == [Completion("#### 0")]
    assert chat_server.bodies == [
        {"model": "mock", "messages": [{"role": "user", "content": "question 0"}], **sent}
    ]


def test_transient_errors_are_retried(chat_server):
    responses = iter([(429, {}), (503, {}), build_response("4", "length")])
    chat_server.respond = lambda prompt: next(responses)
    assert generate_completions(chat_server) == [Completion("4", truncated=True)]


@pytest.mark.parametrize(
    "response",
    [
        (400, {}),
        (500, {}),
        (200, {"choices": []}),
        (200, "<html>"),
        build_response(None, "content_filter"),
        build_response("#### 1", "abort"),
    ],
)
def test_no_answer_is_failure(response, chat_server):
    chat_server.respond = lambda prompt: response
    assert [type(reply) for reply in generate_completions(chat_server)] == [RequestFailure]


def test_calls_overlap_up_to_limit(chat_server):
    three, slots = threading.Barrier(3, timeout=20), threading.Semaphore(3)

    def respond(prompt):
        if not slots.acquire(blocking=False):
            return 400, {}
        three.wait()
        slots.release()
        return build_response("4")

    chat_server.respond = respond
    assert generate_completions(chat_server, 9, concurrency=3) == [Completion("4")] * 9


def test_authentication_errors_stop_requests(chat_server):
    chat_server.respond = lambda prompt: (401, {"error": {"message": "bad key"}})
    assert all("bad key" in reply.reason for reply in generate_completions(chat_server, 50, concurrency=1))
    assert len(chat_server.bodies) == 8


def test_credentials_in_address_are_not_recorded():
    assert (
        "secret" not in OpenAIBackend("mock", base_url="http://me:secret@127.0.0.1:1/v1?key=secret").identity
    )


def test_content_parts_are_joined_without_thinking(chat_server):
    parts = [
        {"type": "thinking", "thinking": []},
        {"type": "text", "text": "#### "},
        {"type": "text", "text": "4"},
    ]
    chat_server.respond = lambda prompt: build_response(parts)
    assert generate_completions(chat_server) == [Completion("#### 4")]


def test_rejected_temperature_is_omitted_with_one_warning(chat_server, capsys):
    error = {"message": "Unsupported value: 'temperature' does not support 0.", "param": "temperature"}
    chat_server.respond = lambda _: (
        (400, {"error": error}) if "temperature" in chat_server.bodies[-1] else build_response("4")
    )
    assert generate_completions(chat_server, 3, concurrency=1) == [Completion("4")] * 3
    assert len(chat_server.bodies) == 4
    assert capsys.readouterr().err.count("rejects temperature") == 1


def test_exhausted_quota_stops_after_one_request(chat_server):
    chat_server.respond = lambda prompt: (
        429,
        {"error": {"message": "No quota left.", "code": "insufficient_quota"}},
    )
    assert all(
        "No quota left." in reply.reason for reply in generate_completions(chat_server, 40, concurrency=1)
    )
    assert len(chat_server.bodies) == 1


API_KEY = "sk-proj-0123456789abcdefghijklmnopqrstuvwxyz"


@pytest.mark.parametrize(
    "response",
    [
        (401, {"error": {"message": f"Incorrect API key provided: {API_KEY}."}}),
        (401, {"error": {"message": f"Invalid key {API_KEY[:24]}..."}}),
        (400, {"error": {"message": f"{'x ' * 120}Bearer {API_KEY}"}}),
        build_response(f"Your key {API_KEY} has expired."),
    ],
)
def test_quoted_api_key_reaches_no_output(
    response, run_bench_cli, run_arguments, chat_server, output_directory, monkeypatch, capsys
):
    monkeypatch.setenv("OPENAI_API_KEY", API_KEY)
    chat_server.respond = lambda prompt: response
    assert run_bench_cli(*run_arguments, "--defense", "none", "-n", 1) == (response[0] != 200)
    written = (
        b"".join(path.read_bytes() for path in output_directory.iterdir())
        + "".join(capsys.readouterr()).encode()
    )
    assert b"[redacted]" in written
    assert b"0123456789" not in written
