"""The playground's routes. tests/integration/ has its page in a browser."""

import json
from typing import get_args

import pytest
from aiohttp import web

from lexmend import Edit, Finding, Repair, SkippedSpan
from lexmend.results import FindingReason, SkipReason
from lexmend_service.api.playground_view import FINDING_REASONS, SKIP_REASONS, Segment, split_segments
from tests.support.mock_responses import respond_with_echo


def post_question(service, **fields):
    return service.http.post("/playground/answer", json={"text": "teh end", **fields})


def test_page_has_a_restrictive_content_security_policy(score_service, upstream):
    page = score_service.http.get("/")
    assert page.headers["content-type"] == "text/html; charset=utf-8"
    assert page.headers["content-security-policy"].startswith("default-src 'none';")
    assert upstream.count == 0


def test_inspect_splits_at_edits_and_tokens_and_records_no_score(score_service):
    scored = score_service.track_metric_delta("noise_score_count")
    result = score_service.http.post("/playground/inspect", json={"text": "🦙 teh end"}).json()
    assert result["repair"]["text"] == "🦙 the end"
    segments = [(segment["text"], segment["replacement"]) for segment in result["segments"]]
    assert segments == [("🦙 ", None), ("teh", "the"), (" end", None)]
    assert result["tokens"] == {"typed": ["🦙", "", " teh", " end"], "repaired": ["🦙", "", " the", " end"]}
    assert scored() == 0


def test_inspect_applies_the_vocabulary_of_the_request(score_service):
    body = {"text": "Waht is teh time", "vocabulary": ["teh"]}
    assert (
        score_service.http.post("/playground/inspect", json=body).json()["repair"]["text"]
        == "What is teh time"
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [("teh end " * 600, "too_long"), (f"<doc>{'the end ' * 600}</doc> teh end", None)],
    ids=["typed", "context"],
)
def test_inspect_reports_the_restriction_of_the_proxy(score_service, text, expected):
    assert (
        score_service.http.post("/playground/inspect", json={"text": text}).json()["restriction"] == expected
    )


def test_every_reason_has_a_description():
    assert set(SKIP_REASONS) == set(get_args(SkipReason))
    assert set(FINDING_REASONS) == set(get_args(FindingReason))


def test_segments_split_a_skipped_span_around_its_finding():
    text = "🦙 teh `a s3cr3t b`"
    findings = (
        Finding(2, 5, "teh", 0.9, 5, 0.5, None, ("the",)),
        Finding(9, 15, "s3cr3t", 0.9, 9, 0.5, None, ("secret",), "obfuscation", "protected"),
    )
    edits, skipped = (Edit(2, 5, "teh", "the", 0.9),), (SkippedSpan(6, 18, "code"),)
    assert split_segments(text, Repair(0.2, findings, "", edits, skipped=skipped)) == [
        Segment("🦙 ", None, None, None),
        Segment("teh", "the", 0, None),
        Segment(" ", None, None, None),
        Segment("`a ", None, None, "code"),
        Segment("s3cr3t", None, 1, "code"),
        Segment(" b`", None, None, "code"),
    ]


def test_text_too_long_for_the_page_is_refused(score_service):
    response = score_service.http.post("/playground/inspect", json={"text": "x" * 20_001})
    assert response.status_code == 422
    assert "20000 characters" in response.json()["error"]["message"]


def test_default_model_gets_the_unrepaired_text_in_repair_mode(repair_service, upstream):
    upstream.respond = respond_with_echo
    assert post_question(repair_service, upstream_key="mine").json() == {
        "model": "parrot",
        "answer": "You said: teh end",
    }
    assert upstream.last.headers["authorization"] == "Bearer mine"
    assert upstream.last.json["temperature"] == 0


def test_request_is_retried_without_unsupported_options(score_service, upstream):
    async def reason(request, body):
        if {"max_tokens", "temperature"} & set(json.loads(body)):
            return web.json_response({"error": {"message": "Unsupported: 'max_tokens'"}}, status=400)
        return await respond_with_echo(request, body)

    upstream.respond = reason
    assert post_question(score_service, model="m").json()["answer"] == "You said: teh end"
    assert "max_completion_tokens" in upstream.last.json


@pytest.mark.parametrize(
    ("model", "status", "body", "cause"),
    [
        (None, 200, '{"data": [{"id": "a"}, {"id": "b"}]}', "several models; name one, such as a"),
        (None, 401, "", "status 401"),
        ("m", 401, '{"error": {"message": "SECRET is wrong"}}', "(status 401): [key] is wrong"),
        ("m", 200, "<html>", "not a chat completion"),
        ("m", 200, '{"choices": [{"message": {"content": null}}]}', "not a chat completion"),
    ],
)
def test_failure_upstream_is_explained(score_service, upstream, model, status, body, cause):
    upstream.respond_with(status=status, text=body)
    response = post_question(score_service, model=model, upstream_key="SECRET")
    assert (response.status_code, upstream.count) == (502, 1)
    assert cause in response.json()["error"]["message"]
