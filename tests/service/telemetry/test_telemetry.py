"""The contents of metrics and logs."""

import gc
import json
import logging

import pytest

from lexmend_service.telemetry import metrics
from lexmend_service.telemetry.context import RequestContext
from lexmend_service.telemetry.logs import JsonFormatter
from tests.support.mock_responses import respond_by_path
from tests.support.mock_upstream import reset_connection, respond_with_failures
from tests.support.server_process import CHAT, Service, build_chat_body, wait_until


def test_one_request_updates_every_metric_family_and_is_logged(repair_service, caplog):
    names = (
        "noise_score_count",
        "added_latency_seconds_count",
        "upstream_latency_seconds_count",
        "edits_total",
    )
    delta_getters = [repair_service.track_metric_delta(name, route="openai_chat") for name in names]
    get_noise_sum = repair_service.track_metric_delta("noise_score_sum")
    caplog.set_level(logging.INFO, "lexmend")

    response = repair_service.chat("teh end", headers={"x-request-id": "abc-1"})

    assert [get_delta() for get_delta in delta_getters] == [1] * len(names)
    assert round(get_noise_sum(), 6) == 0.5
    assert response.headers["x-lexmend-request-id"] == "abc-1"
    [record] = wait_until(lambda: [record for record in caplog.records if record.msg == "request"])
    expected = {"route": "openai_chat", "outcome": "ok", "http_status": 200, "status": "repaired", "edits": 1}
    expected |= {"level": "info", "logger": "lexmend", "request_id": "abc-1"}
    assert expected.items() <= json.loads(JsonFormatter().format(record)).items()


def test_added_latency_covers_gateways_and_refusals_but_no_unread_request(repair_service, upstream):
    get_count = repair_service.track_metric_delta("added_latency_seconds_count")
    repair_service.http.get("/v1/models")
    assert get_count() == 0
    call = {"input_type": "request", "texts": ["teh"]}
    assert repair_service.http.post("/beta/litellm_basic_guardrail_api", json=call).is_success
    assert repair_service.chat("CRASH", thinking={"type": "enabled"}).status_code == 503
    assert get_count() == 2


def test_fingerprint_differs_only_for_settings_that_affect_repair(start_service):
    def get_fingerprint(**settings):
        metrics.BUILD.clear()
        [sample] = [
            sample
            for sample in start_service(**settings).get_samples()
            if sample.name == "lexmend_build_info"
        ]
        return sample.labels["fingerprint"]

    assert get_fingerprint() == get_fingerprint(on_failure="reject") != get_fingerprint(mode="repair")


def test_callers_cannot_create_series(score_service):
    def count_series_after(indices):
        get_request_count = score_service.track_metric_delta("requests_total")
        for index in indices:
            score_service.http.post(f"/{index}{CHAT}", content=build_chat_body("hi", model=f"model-{index}"))
            score_service.http.get(f"/path-{index}")
        wait_until(lambda: get_request_count() == 2 * len(indices))
        return len(score_service.get_samples())

    assert count_series_after(range(2)) == count_series_after(range(2, 20))


def test_no_prompt_or_credential_reaches_logs_or_metrics(upstream):
    async def respond_invalidly(request, body):
        if b"reset" in body:
            reset_connection(request)
        if b"garbage" in body:
            request.transport.write(b"SECRET is not HTTP\r\n\r\n")
        return await respond_by_path(request, body)

    upstream.respond = respond_invalidly
    flags = ("--mode", "repair", "--log-level", "debug")
    keys = ("--api-key", "SECRET-1", "--upstream-api-key", "SECRET-2")
    headers = {
        "authorization": "Bearer SECRET-1",
        "x-api-key": "SECRET-3",
        "x-request-id": "not an id: SECRET",
    }
    bodies = [build_chat_body(f"teh SECRET {case}") for case in ("", "CRASH", "reset", "garbage")] + [
        b"{SECRET"
    ]
    with Service("--upstream", upstream.url, *flags, *keys) as service:
        statuses = [
            service.http.post(f"/SECRET{CHAT}?key=SECRET", content=body, headers=headers).status_code
            for body in bodies
        ]
        for body in (b'{"text": "SECRET CRASH"}', b'{"SECRET": 1}'):
            statuses.append(service.http.post("/guard/v1/repair", content=body, headers=headers).status_code)
        statuses.append(service.chat("SECRET", headers={"x-api-key": "SECRET-4"}).status_code)

        assert statuses == [200, 200, 502, 502, 200, 500, 422, 401]
        wait_until(lambda: sum(entry["message"] == "request" for entry in service.read_log_entries()) == 8)
        assert [entry["error"] for entry in service.read_log_entries() if "stack" in entry] == [
            "RuntimeError"
        ] * 2
        assert service.output().count("detector loaded") == 1
        assert "SECRET" not in service.output() + service.http.get("/metrics", headers=headers).text


@pytest.mark.parametrize("mode", ["score", "repair"])
def test_successful_failed_and_abandoned_requests_leave_no_state(start_service, upstream, mode):
    def has_request_context():
        gc.collect()
        return any(type(item) is RequestContext and item.id == request_id for item in gc.get_objects())

    service, upstream.respond, request_id = start_service(mode=mode), respond_with_failures, f"state-{mode}"
    for kind in ("fine", "CRASH", "reset", "abandon"):
        request = {"content": build_chat_body(f"teh {kind}"), "headers": {"x-request-id": request_id}}
        with service.http.stream("POST", CHAT, **request) as response:
            assert response.status_code == (502 if kind == "reset" else 200)
            assert kind != "abandon" or has_request_context()
    wait_until(lambda: not has_request_context())
