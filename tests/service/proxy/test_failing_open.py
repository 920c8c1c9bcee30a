"""Scoring that is slow, crashes, is overloaded or is given too much."""

import gc
import gzip
import json
import tracemalloc
from compression import zstd
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.mock_upstream import PausedStream
from tests.support.server_process import CHAT, build_chat_body, wait_until

SIGNED = {"role": "assistant", "content": [{"type": "thinking", "thinking": "hm", "signature": "c2ln"}]}
ZSTD = {"content-encoding": "zstd"}


def compress_with_large_window(body):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 24})
    return compressor.compress(body) + compressor.flush()


UNSCORABLE = {
    "crash": ("error", build_chat_body("teh CRASH"), {}),
    "bad JSON": ("unreadable", build_chat_body("teh")[:-1], {}),
    "not an object": ("unreadable", b'["teh"]', {}),
    "bad gzip": ("unreadable", gzip.compress(build_chat_body("teh"))[:-4], {"content-encoding": "gzip"}),
    "short zstd": ("unreadable", zstd.compress(build_chat_body("teh"))[:-4], ZSTD),
    "not zstd": ("unreadable", build_chat_body("teh"), ZSTD),
    "two zstd frames": ("unreadable", zstd.compress(build_chat_body("teh")) * 2, ZSTD),
    "wide zstd window": ("unreadable", compress_with_large_window(build_chat_body("teh")), ZSTD),
    "zstd bomb": ("too_large", zstd.compress(build_chat_body("teh", a=" " * 10**7)), ZSTD),
    "unknown encoding": ("unreadable", b"teh", {"content-encoding": "br"}),
    "large body": ("too_large", build_chat_body("teh", image="x" * 900_000), {}),
    "much text": ("too_large", build_chat_body("teh " + "x " * 10_000), {}),
    "deep": ("too_large", build_chat_body("teh")[:-1] + b', "a": ' + b"[" * 9999 + b"]" * 9999 + b"}", {}),
    "gzip bomb": (
        "too_large",
        gzip.compress(build_chat_body("teh", a=" " * 10**7)),
        {"content-encoding": "gzip"},
    ),
}


def post_signed_thinking(service, *texts, headers=None):
    messages = [
        {"role": "user", "content": texts[0]},
        SIGNED,
        *({"role": "user", "content": t} for t in texts[1:]),
    ]
    return service.http.post("/v1/messages", json={"messages": messages}, headers=headers)


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("status", "body", "headers"), UNSCORABLE.values(), ids=UNSCORABLE)
def test_unscorable_request_fails_open_with_its_status(
    low_limit_service, upstream, status, body, headers, chunked
):
    get_count = low_limit_service.track_metric_delta("fail_open_total", reason=status)
    response = low_limit_service.http.post(CHAT, content=iter([body]) if chunked else body, headers=headers)
    assert (response.status_code, response.headers["x-lexmend-status"]) == (200, status)
    assert "x-lexmend-score" not in response.headers
    assert upstream.last.body == body
    assert get_count() == 1


@pytest.mark.parametrize(("case", "error"), [("crash", 503), ("bad JSON", 400), ("deep", 413)])
def test_on_failure_reject_refuses_an_unscorable_request(start_service, upstream, case, error):
    service = start_service(on_failure="reject")
    get_fail_open_count = service.track_metric_delta("fail_open_total")
    response = service.http.post(CHAT, content=UNSCORABLE[case][1])
    assert (response.status_code, response.json()["error"]["code"]) == (error, UNSCORABLE[case][0])
    assert upstream.count == get_fail_open_count() == 0
    assert service.chat("teh").headers["x-lexmend-status"] == "scored"


def test_full_queue_fails_open_except_for_signed_thinking(start_service, upstream, barrier):
    service = start_service(mode="repair", max_queue=2, score_wait=0)
    service.chat("teh cached")
    with ThreadPoolExecutor() as pool:
        futures = [pool.submit(service.chat, f"teh {number} {barrier.word}") for number in range(2)]
        wait_until(lambda: service.get_metric("scoring_queue") == 2)

        assert service.chat("teh new").headers["x-lexmend-status"] == "overloaded"
        assert upstream.last.texts == ["teh new"]
        assert service.chat("teh cached").headers["x-lexmend-status"] == "repaired"
        assert service.http.post("/guard/v1/score", json={"text": "teh"}).status_code == 503

        forwarded_count = upstream.count
        refused = post_signed_thinking(service, "teh new")
        assert (refused.status_code, refused.json()["type"], upstream.count) == (
            503,
            "error",
            forwarded_count,
        )
        assert (refused.headers["x-should-retry"], refused.headers["retry-after"]) == ("true", "1")
        assert post_signed_thinking(service, "teh new", headers={"x-lexmend-mode": "score"}).is_success

        barrier.open()
        assert [future.result().headers["x-lexmend-status"] for future in futures] == ["repaired"] * 2
    assert post_signed_thinking(service, "teh new").headers["x-lexmend-status"] == "repaired"


def test_signed_thinking_is_never_forwarded_with_another_history(low_limit_service, upstream):
    assert post_signed_thinking(low_limit_service, "teh CRASH").status_code == 503
    assert low_limit_service.chat("teh CRASH", thinking={"type": "enabled"}).status_code == 503
    assert post_signed_thinking(low_limit_service, *["teh " * 1000] * 6).status_code == 413
    too_deep = json.loads("[" * 300 + "]" * 300)
    assert (
        low_limit_service.http.post("/v1/messages", json={"messages": [SIGNED], "a": too_deep}).status_code
        == 413
    )
    compressed = gzip.compress(json.dumps({"messages": [SIGNED], "a": too_deep}).encode())
    assert low_limit_service.http.post(
        "/v1/messages", content=compressed, headers={"content-encoding": "gzip"}
    ).is_error
    assert upstream.count == 0

    assert post_signed_thinking(low_limit_service, "teh first", "pasted " * 9000).is_success
    assert upstream.last.texts[0] == "the first"


def test_request_is_held_no_longer_than_the_repair_timeout(start_service, upstream, barrier):
    service = start_service(mode="repair", repair_timeout=1, has_manual_clock=True)
    get_prompt_count, get_edit_count = map(service.track_metric_delta, ("prompts_total", "edits_total"))
    text = f"teh {barrier.word}"
    with ThreadPoolExecutor() as pool:
        future = pool.submit(service.chat, text)
        wait_until(barrier.is_reached)
        service.advance_clock(0.75)
        assert service.get_metric("scoring_queue") == 1
        service.advance_clock(0.25)
        assert future.result().headers["x-lexmend-status"] == "overloaded"
    assert upstream.last.texts == [text]
    barrier.open()
    assert (get_prompt_count(), get_edit_count()) == (1, 0)
    assert service.chat(text).headers["x-lexmend-status"] == "repaired"


def test_in_score_mode_scoring_runs_beside_the_upstream_call(start_service, barrier):
    service = start_service(score_wait=0.01)
    get_score_count = service.track_metric_delta("noise_score_count")
    response = service.chat(f"teh {barrier.word}")
    assert (response.status_code, response.headers["x-lexmend-status"]) == (200, "pending")
    assert get_score_count() == 0
    barrier.open()
    wait_until(lambda: get_score_count() == 1)


def test_pasted_text_does_not_delay_a_repaired_request(start_service, upstream, barrier):
    service = start_service(mode="repair", score_wait=0.01)
    response = service.chat(f"{barrier.word} {'pasted ' * 999}", "teh question")
    assert (response.headers["x-lexmend-status"], response.headers["x-lexmend-edits"]) == ("pending", "1")
    assert upstream.last.texts[1] == "the question"
    barrier.open()
    wait_until(lambda: service.get_metric("scoring_queue") == 0)


def test_failure_on_pasted_text_is_reported_and_keeps_the_edits(repair_service, upstream):
    get_failure_count, get_edit_count = (
        repair_service.track_metric_delta("fail_open_total", reason="error"),
        repair_service.track_metric_delta("edits_total"),
    )
    headers = repair_service.chat("teh", "CRASH " + "pasted " * 700).headers
    assert (headers["x-lexmend-status"], headers["x-lexmend-edits"]) == ("error", "1")
    assert "x-lexmend-score" not in headers
    assert (upstream.last.texts[0], get_failure_count(), get_edit_count()) == ("the", 1, 1)


@pytest.mark.parametrize("mode", ["score", "repair"])
def test_background_scoring_retains_only_the_text(start_service, upstream, barrier, mode):
    service, request_count, image = start_service(mode=mode, score_wait=0), 10, "x" * 2**20
    assert service.chat("teh").is_success  # afterwards a repair needs none of the blocked threads
    wait_until(lambda: service.get_metric("scoring_queue") == 0)
    tracemalloc.start()
    try:
        for index in range(request_count):
            service.chat("teh", f"{barrier.word} {index} {'pasted ' * 999}", image=image)
            upstream.requests.clear()
        wait_until(lambda: service.get_metric("scoring_queue") == request_count)
        gc.collect()  # httpx keeps each request in a reference cycle
        retained_bytes, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert retained_bytes < request_count * len(image) / 2


def test_blocked_scoring_stops_neither_health_nor_an_open_stream(repair_service, upstream, barrier):
    upstream.respond = paused = PausedStream()
    with (
        repair_service.http.stream("POST", CHAT, content=build_chat_body("hi")) as stream,
        ThreadPoolExecutor() as pool,
    ):
        blocked = pool.submit(repair_service.chat, barrier.word)
        wait_until(barrier.is_reached)
        assert repair_service.http.get("/healthz").is_success
        paused.resume_event.set()
        assert stream.read() == paused.FIRST + paused.LAST
        assert not blocked.done()
        barrier.open()
