"""Overload, caching, memory, tenants, shadow mode and the canary, in process."""

import asyncio
import gzip
import json
from contextlib import asynccontextmanager

import pytest

from lexmend_service.protocols import json_splice
from tests.support.in_process import get_metric, track_metric_delta, wait_until
from tests.support.server_process import CHAT, build_chat_body

pytestmark = pytest.mark.anyio

STATUS = "x-lexmend-status"
SCORE_MODE = {"x-lexmend-mode": "score"}
GZIP = {"content-encoding": "gzip"}


@asynccontextmanager
async def block_scoring_threads(service, barrier):
    texts = [f"{index} {barrier.word}" for index in range(2)]
    tasks = [asyncio.create_task(service.http.post("/guard/v1/score", json={"text": text})) for text in texts]
    await wait_until(lambda: set(texts) <= set(service.guard.repaired_texts))
    yield
    barrier.open()
    await asyncio.gather(*tasks)


async def test_timed_out_request_gets_its_cached_edits_and_its_work_is_dropped(create_service, barrier):
    service = await create_service(mode="repair", repair_timeout=0.05)
    await service.chat("teh first", headers=SCORE_MODE)
    async with block_scoring_threads(service, barrier):
        response = await service.chat("teh first", "teh second")
    assert response.headers[STATUS] == "overloaded"
    assert response.headers["x-lexmend-edits"] == "1"
    assert service.upstream.last.texts == ["the first", "teh second"]
    await service.chat("third", headers=SCORE_MODE)
    assert "teh second" not in service.guard.repaired_texts


@pytest.mark.parametrize(
    ("second_turn", "expected_status"),
    [("teh CRASH", "error"), ("teh " * 5001, "too_large")],
    ids=["crash", "paste"],
)
async def test_failure_of_a_later_turn_keeps_the_earlier_edits(create_service, second_turn, expected_status):
    service = await create_service(mode="repair", max_text_chars=20_000)
    response = await service.chat("teh first", second_turn)
    assert response.headers[STATUS] == expected_status
    assert service.upstream.last.texts == ["the first", second_turn]


async def test_signed_thinking_waits_past_the_repair_timeout(create_service, barrier):
    service = await create_service(mode="repair", repair_timeout=0.01)
    async with block_scoring_threads(service, barrier):
        signed = service.start_chat("teh signed", thinking={"type": "a_future_type"})
        await wait_until(lambda: get_metric("scoring_queue") == 3)
        assert (await service.chat("teh unsigned")).headers[STATUS] == "overloaded"
    assert (await signed).headers[STATUS] == "repaired"


async def test_signed_thinking_is_refused_after_the_reject_timeout(create_service):
    service = await create_service(mode="repair", repair_timeout=0.01, reject_timeout=0.05)
    response = await service.chat("teh", "ENDLESS", thinking={"type": "enabled"})
    assert response.status_code == 503
    assert response.headers["x-lexmend-edits"] == "0"
    assert service.upstream.requests == []


async def test_score_only_pastes_do_not_shed_another_clients_history(monkeypatch, create_service):
    monkeypatch.setattr("lexmend_service.scoring.pipeline.SHUTDOWN_TIMEOUT_SECONDS", 0)
    service = await create_service(mode="repair", score_wait=0, max_text_chars=20_000, max_queue=4)
    for index in range(5):
        await service.chat(f"ENDLESS {index} ".ljust(19_000, "x"))
    history = [f"teh {index} ".ljust(300, "x") for index in range(30)]
    assert (await service.chat(*history, headers={"x-api-key": "other"})).headers[STATUS] == "repaired"


@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize("paste_length", [200_000, 1_900_000])
async def test_parsing_of_a_paste_does_not_delay_a_smaller_body(
    create_service, barrier, monkeypatch, paste_length, is_compressed
):
    def parse_blocking_on_paste(body, parse_json=json_splice.parse_json):
        if len(body) > paste_length:
            barrier.wait()
        return parse_json(body)

    def post_chat(body):
        content, headers = (gzip.compress(body), GZIP) if is_compressed else (body, {})
        return asyncio.create_task(service.http.post(CHAT, content=content, headers=headers))

    monkeypatch.setattr(json_splice, "parse_json", parse_blocking_on_paste)
    service = await create_service(mode="repair")
    paste = post_chat(build_chat_body("hi", image="x" * paste_length))
    await wait_until(barrier.is_reached)
    history = post_chat(build_chat_body(*(f"teh {index} ".ljust(300, "x") for index in range(30))))
    assert (await history).headers["x-lexmend-edits"] == "30"
    assert not paste.done()
    barrier.open()
    await paste


async def test_question_with_a_long_code_block_needs_no_second_process(create_service):
    service = await create_service(mode="repair")
    text = f"```\n{'x = 1\n' * 16_000}```\nteh question"
    assert (await service.chat(text)).headers[STATUS] == "repaired"
    assert list(service.guard.repaired_texts) == [text]


async def test_equal_texts_in_flight_at_the_guard_api_are_scored_once(create_service, barrier):
    service = await create_service()
    text = f"teh {barrier.word}"
    posts = [service.http.post("/guard/v1/repair", json={"texts": [text, text]}) for _ in range(4)]
    responses = asyncio.gather(*posts)
    await wait_until(lambda: get_metric("scoring_queue") == 4)
    barrier.open()
    assert [response.headers["x-lexmend-edits"] for response in await responses] == ["2"] * 4
    assert list(service.guard.repaired_texts) == [text]


async def test_equal_texts_in_flight_are_scored_once(create_service, barrier):
    service = await create_service(mode="repair", cache_size=0)
    text = f"teh {barrier.word}"
    tasks = [service.start_chat(text, text) for _ in range(4)]
    await wait_until(lambda: get_metric("scoring_queue") == 4)
    barrier.open()
    assert [response.headers["x-lexmend-edits"] for response in await asyncio.gather(*tasks)] == ["2"] * 4
    assert list(service.guard.repaired_texts) == [text]


async def test_guard_api_builds_the_vocabulary_once(create_service):
    service = await create_service()
    texts = [f"teh captal {index}" for index in range(50)]
    response = await service.http.post("/guard/v1/repair", json={"texts": texts, "vocabulary": ["teh"]})
    assert response.json()["results"][-1]["text"] == "teh capital 49"
    assert service.guard.vocabularies == [("teh",)]


async def test_vocabularies_of_many_tenants_are_each_built_once(create_service):
    service = await create_service(mode="repair")
    for text in ("first", "second"):
        for index in range(50):
            await service.chat(text, headers={"x-lexmend-vocabulary": f"tenant{index}"})
    assert len(service.guard.vocabularies) == 50


async def test_memory_budget_counts_the_decompressed_size(create_service, barrier):
    service = await create_service(mode="repair", max_body_bytes=10**6, max_buffered_bytes=1)
    first, second = (
        gzip.compress(build_chat_body(text, image="x" * 900_000)) for text in (f"teh {barrier.word}", "teh")
    )
    task = asyncio.create_task(service.http.post(CHAT, content=first, headers=GZIP))
    await wait_until(barrier.is_reached)

    assert (await service.http.post(CHAT, content=second, headers=GZIP)).headers[STATUS] == "overloaded"
    assert service.upstream.last.body == second
    assert (await service.chat("teh small")).headers[STATUS] == "repaired"
    barrier.open()
    assert (await task).headers[STATUS] == "repaired"
    assert (await service.http.post(CHAT, content=second, headers=GZIP)).headers[STATUS] == "repaired"


async def test_body_past_the_memory_budget_is_streamed_unless_it_may_be_signed(create_service):
    service = await create_service(mode="repair")
    service.application.memory.reserved_bytes = service.application.memory.capacity
    body = build_chat_body("teh", image="x" * 100_000)
    assert (await service.http.post(CHAT, content=body)).headers[STATUS] == "overloaded"
    assert service.upstream.last.body == body
    assert (await service.http.post("/v1/messages", content=body)).status_code == 503


async def test_memory_is_released_before_the_upstream_responds(create_service):
    service = await create_service(mode="repair")
    service.upstream.may_respond.clear()
    body = gzip.compress(build_chat_body("teh", image="x" * 900_000))
    task = asyncio.create_task(service.http.post(CHAT, content=body, headers=GZIP))
    await wait_until(lambda: service.upstream.requests)
    assert service.application.memory.reserved_bytes == 0
    assert service.upstream.last.headers["content-length"] == str(len(service.upstream.last.body))
    service.upstream.may_respond.set()
    assert (await task).headers[STATUS] == "repaired"


async def test_vocabulary_header_applies_to_one_request(create_service):
    service = await create_service(mode="repair")
    for headers in ({}, {"x-lexmend-vocabulary": "Jos%C3%A9, c%61ptal,"}, {}):
        await service.chat("teh captal", headers=headers)
    texts = [request.texts[0] for request in service.upstream.requests]
    assert texts == ["the capital", "the captal", "the capital"]
    assert service.guard.vocabularies == [("José", "captal")]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("x-lexmend-vocabulary", b"a," * 4001, "8,000 bytes"),
        ("x-lexmend-vocabulary", b"a" * 101, "100 characters"),
        ("x-lexmend-vocabulary", b"%ff", "percent-encoded UTF-8"),
        ("x-lexmend-vocabulary", "José".encode(), "percent-encoded UTF-8"),
        ("x-lexmend-input-type", b"question", "query or document"),
    ],
    ids=["long header", "long entry", "not UTF-8", "not encoded", "input type"],
)
async def test_invalid_option_header_is_refused(create_service, name, value, cause):
    service = await create_service()
    response = await service.chat("teh", headers={name: value})
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]


async def test_score_mode_records_the_edits_of_repair_mode_as_not_applied(create_service, tmp_path):
    service = await create_service(edit_log=tmp_path / "edits", allow_repair_header=True)
    get_shadow_count, get_edit_count = map(track_metric_delta, ("shadow_edits_total", "edits_total"))
    body = {"messages": [{"role": "tool", "content": "captal"}, {"role": "user", "content": "teh captal"}]}

    response = await service.http.post(CHAT, json=body)
    assert service.upstream.last.json == body
    assert response.headers["x-lexmend-edits"] == "0"
    assert get_shadow_count() == 1
    assert get_edit_count() == 0

    await service.http.post(CHAT, json=body, headers={"x-lexmend-mode": "repair"})
    shadow, applied = map(json.loads, (tmp_path / "edits").read_text().splitlines())
    assert [shadow["applied"], applied["applied"]] == [False, True]
    assert shadow["edits"] == applied["edits"]


@pytest.mark.parametrize(
    "build_fields",
    [
        lambda name: {"user": name},
        lambda name: {"metadata": {"user_id": name}},
        lambda name: {"conversation": {"id": name}},
    ],
    ids=["user", "metadata", "conversation"],
)
async def test_canary_spreads_equal_first_messages_by_id(create_service, build_fields):
    service = await create_service(canary=0.5)

    async def get_modes(*texts):
        responses = [await service.chat(*texts, **build_fields(f"id-{index}")) for index in range(20)]
        return [response.headers["x-lexmend-mode"] for response in responses]

    modes = await get_modes("hi")
    assert set(modes) == {"score", "repair"}
    assert await get_modes("hi", "a later turn") == modes


async def test_canary_spreads_the_conversations_of_one_user(create_service):
    service = await create_service(canary=0.5)
    responses = [await service.chat(f"question {index}", user="application") for index in range(20)]
    assert {response.headers["x-lexmend-mode"] for response in responses} == {"score", "repair"}
