"""The obfuscation header and metric, and `max_obfuscation`."""

import pytest

from tests.support.fake_guard import DISGUISED_WORD
from tests.support.server_process import CHAT, build_chat_body

HEADER = "x-lexmend-obfuscation"
LITELLM_PATH = "/beta/litellm_basic_guardrail_api"
DISGUISED = f"a {DISGUISED_WORD}"
MESSAGES = [{"role": "user", "content": DISGUISED}]


@pytest.fixture
def limit_service(start_service):
    return start_service(max_obfuscation=0.25, max_body_bytes=20_000, allow_repair_header=True)


def call_guardrail(service, text, **fields):
    messages = [{"role": "user", "content": text}]
    body = {"input_type": "request", "texts": [text], "structured_messages": messages}
    return service.http.post(LITELLM_PATH, json=body | fields)


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["plain words"], 0),
        ([DISGUISED, "a longer turn in plain words"], 0.5),
        ([f"<doc> {DISGUISED_WORD} </doc> why"], 0.25),
        ([f"<doc> text </doc> {DISGUISED_WORD}"], 0.25),
        ([f"<doc> {DISGUISED} </doc>"], 0.25),
        ([f"{DISGUISED} " * 500], 0.5),
    ],
    ids=["plain", "history", "context", "beside context", "only context", "too long"],
)
def test_header_and_histogram_have_the_maximum_over_user_turns(repair_service, texts, expected):
    get_delta = repair_service.track_metric_delta("obfuscation_score_sum")
    response = repair_service.chat(*texts)
    assert (response.status_code, float(response.headers[HEADER])) == (200, expected)
    assert get_delta() == pytest.approx(expected)


def test_guard_api_reports_and_does_not_refuse(limit_service):
    response = limit_service.http.post("/guard/v1/score", json={"text": DISGUISED})
    assert response.json()["obfuscation"] == float(response.headers[HEADER]) == 0.5
    schemas = limit_service.http.get("/guard/v1/openapi.json").json()["components"]["schemas"]
    assert schemas["Report"]["properties"]["obfuscation"]["type"] == "number"


@pytest.mark.parametrize("mode", ["off", "score", "repair"])
def test_request_above_the_limit_is_refused_in_every_mode(limit_service, upstream, mode):
    get_delta = limit_service.track_metric_delta("prompts_total", status="obfuscated")
    response = limit_service.chat(DISGUISED, headers={"x-lexmend-mode": mode})
    assert (response.status_code, response.json()["error"]["code"]) == (400, "obfuscated")
    assert (response.headers["x-lexmend-status"], response.headers[HEADER]) == ("obfuscated", "0.5000")
    assert (upstream.count, get_delta()) == (0, 1)


@pytest.mark.parametrize(
    ("path", "body", "expected_error_type"),
    [
        ("/v1/messages", {"messages": MESSAGES}, dict),
        ("/v1/responses", {"input": DISGUISED}, dict),
        ("/v1/completions", {"prompt": DISGUISED, "echo": True}, dict),
        ("/v1/completions", {"prompt": "a", "suffix": DISGUISED}, dict),
        ("/api/chat", {"messages": MESSAGES}, str),
        ("/api/generate", {"prompt": DISGUISED, "raw": True}, str),
        ("/playground/answer", {"text": DISGUISED}, dict),
    ],
)
def test_limit_applies_to_every_protocol(limit_service, upstream, path, body, expected_error_type):
    response = limit_service.http.post(path, json=body)
    assert (response.status_code, upstream.count) == (400, 0)
    assert isinstance(response.json()["error"], expected_error_type)
    assert "max_obfuscation" in response.text


def test_request_at_the_limit_is_forwarded_unchanged(limit_service, upstream):
    body = build_chat_body(f"teh plain {DISGUISED}")
    assert limit_service.http.post(CHAT, content=body).headers[HEADER] == "0.2500"
    assert upstream.last.body == body


@pytest.mark.parametrize(
    ("body", "expected_status"),
    [
        (build_chat_body("FAIL_SCAN"), 503),
        (build_chat_body("a")[:-1], 400),
        (build_chat_body("a", image="x" * 30_000), 413),
    ],
    ids=["error", "unreadable", "too large"],
)
def test_request_that_cannot_be_measured_is_refused(limit_service, upstream, body, expected_status):
    assert (limit_service.http.post(CHAT, content=body).status_code, upstream.count) == (expected_status, 0)


def test_failure_of_the_typo_model_still_fails_open(limit_service, upstream):
    response = limit_service.chat("CRASH", headers={"x-lexmend-mode": "repair"})
    assert (response.status_code, response.headers["x-lexmend-status"], upstream.count) == (200, "error", 1)


@pytest.mark.parametrize(
    ("text", "fields", "expected_action"),
    [
        ("plain words", {}, "NONE"),
        (DISGUISED, {}, "BLOCKED"),
        (DISGUISED, {"texts": ["not aligned"]}, "BLOCKED"),
        (DISGUISED, {"request_headers": {"x-lexmend-mode": "invalid"}}, "BLOCKED"),
        ("FAIL_SCAN", {}, "BLOCKED"),
    ],
)
def test_litellm_call_is_blocked_unless_within_the_limit(limit_service, text, fields, expected_action):
    response = call_guardrail(limit_service, text, **fields)
    assert (response.status_code, response.json()["action"]) == (200, expected_action)
