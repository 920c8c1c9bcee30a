"""What is repaired, for whom, and what the caller is told."""

import base64
import json
import stat

import pytest

from lexmend_service.scoring.mode import assign_canary_cohort
from tests.support.server_process import wait_until


@pytest.mark.parametrize(
    ("service", "requested", "mode", "status", "forwarded"),
    [
        ("score_service", "", "score", "scored", "teh end"),
        ("score_service", "repair", "score", "scored", "teh end"),
        ("score_service", "off", "off", "off", "teh end"),
        ("repair_service", "", "repair", "repaired", "the end"),
        ("repair_service", "Score", "score", "scored", "teh end"),
        ("repair_service", "off", "off", "off", "teh end"),
    ],
)
def test_mode_header_can_only_lower_the_mode(request, upstream, service, requested, mode, status, forwarded):
    headers = request.getfixturevalue(service).chat("teh end", headers={"x-lexmend-mode": requested}).headers
    assert (headers["x-lexmend-mode"], headers["x-lexmend-status"]) == (mode, status)
    assert headers.get("x-lexmend-score") == (None if mode == "off" else "0.5000")
    assert upstream.last.texts == [forwarded]


def test_unknown_mode_is_refused(score_service, upstream):
    response = score_service.chat("hi", headers={"x-lexmend-mode": "fix"})
    assert (response.status_code, upstream.count) == (400, 0)
    assert "x-lexmend-mode" in response.json()["error"]["message"]


def test_signed_body_is_only_scored(repair_service, upstream):
    assert (
        repair_service.chat("teh", headers={"Content-Digest": "sha-256=:AA==:"}).headers["x-lexmend-mode"]
        == "score"
    )
    assert upstream.last.texts == ["teh"]


def test_history_is_repaired_alike_on_every_turn_from_the_cache(repair_service, upstream):
    turns = [f"teh turn number {number}" for number in range(4)]
    get_hit_count, get_miss_count = (
        repair_service.track_metric_delta("cache_hits_total"),
        repair_service.track_metric_delta("cache_misses_total"),
    )
    for length in range(1, 5):
        repair_service.chat(*turns[:length])
        assert upstream.last.texts == [f"the turn number {number}" for number in range(length)]
    assert (get_hit_count(), get_miss_count()) == (6, 4)


def test_pasted_message_is_scored_but_not_edited(repair_service, upstream):
    typed = "teh " * 1000
    response = repair_service.chat(typed + "x", typed)
    assert upstream.last.texts == [typed + "x", "the " * 1000]
    assert response.headers["x-lexmend-edits"] == "1000"
    assert float(repair_service.chat(typed + "x").headers["x-lexmend-score"]) == pytest.approx(
        1000 / 1001, abs=1e-4
    )


def test_score_is_weighted_by_words(score_service):
    assert score_service.chat("teh", "one two" + " " * 400 + "three").headers["x-lexmend-score"] == "0.2500"


def decode_edit_list(response):
    return json.loads(base64.b64decode(response.headers["x-lexmend-edit-list"], validate=True))


def test_caller_can_request_the_edits_in_a_bounded_header(repair_service):
    show = {"x-lexmend-show-edits": "true"}
    assert "x-lexmend-edit-list" not in repair_service.chat("teh").headers
    assert decode_edit_list(repair_service.chat("fine", headers=show)) == []

    response = repair_service.chat("teh " * 500, "🦙 cafee", headers=show)
    assert len(response.headers["x-lexmend-edit-list"]) <= 2048
    assert 10 < len(decode_edit_list(response)) < int(response.headers["x-lexmend-edits"]) == 501
    assert decode_edit_list(response)[-1] == {
        "path": ["messages", 1, "content"],
        "start": 2,
        "end": 7,
        "original": "cafee",
        "replacement": "café",
        "confidence": 0.99,
    }


def test_only_tagged_text_is_edited_and_the_edit_log_has_it(start_service, upstream, tmp_path):
    log = tmp_path / "edits.jsonl"
    service = start_service(mode="repair", edit_log=log, typed_tags=["question"], context_tags=["doc"])
    prefix = f"<doc>{'teh ' * 2000}</doc> Answer teh question: <question>"
    service.chat("<question>clean</question>")
    service.chat(prefix + "Waht now?</question>", headers={"x-request-id": "r-1"})

    assert upstream.last.texts == [prefix + "What now?</question>"]
    [entry] = map(json.loads, log.read_text().splitlines())
    assert entry["request_id"] == "r-1"
    assert [(edit["start"], edit["original"]) for edit in entry["edits"]] == [(len(prefix), "Waht")]
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_canary_keeps_a_conversation_in_one_cohort(start_service, upstream):
    service = start_service(canary=0.5, canary_header="X-Conversation")
    get_canary_count = service.track_metric_delta("requests_total", cohort="canary", mode="repair")
    get_control_count = service.track_metric_delta("requests_total", cohort="control", mode="score")

    def is_repaired(*texts, headers=None):
        service.chat(*texts, headers=headers)
        return upstream.last.texts[0].startswith("the")

    by_message = [is_repaired(f"teh {number}") for number in range(20)]
    assert by_message == [is_repaired(f"teh {number}", "and more") for number in range(20)]
    by_header = [is_repaired("teh one", headers={"x-conversation": str(number)}) for number in range(20)]
    assert by_header == [
        is_repaired("teh two", headers={"x-conversation": str(number)}) for number in range(20)
    ]
    assert set(by_message) == set(by_header) == {True, False}

    canary_count = 2 * sum(by_message + by_header)
    wait_until(lambda: get_canary_count() + get_control_count() == 80)
    assert get_canary_count() == canary_count


def test_canary_is_not_decided_by_a_templates_constant_part(start_service, upstream):
    service = start_service(canary=0.5, canary_header="X-Conversation")
    messages = [[{"type": "text", "text": text} for text in ("Be brief.", f"teh {n}")] for n in range(20)]
    assert {service.chat(parts).headers["x-lexmend-mode"] for parts in messages} == {"score", "repair"}


def test_larger_canary_keeps_the_smaller_ones_conversations():
    def find_canary_members(share):
        return {number for number in range(5000) if assign_canary_cohort(str(number), share).mode == "repair"}

    assert (
        set()
        == find_canary_members(0)
        < find_canary_members(0.1)
        < find_canary_members(0.5)
        < find_canary_members(1)
        == set(range(5000))
    )
    assert len(find_canary_members(0.1)) == pytest.approx(500, abs=65)
