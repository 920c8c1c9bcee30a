"""The real detector, and once the real command with a real chat model."""

import json

import psutil
import pytest

from tests.support.clients import QUESTION, create_openai_client
from tests.support.server_process import CHAT, REAL_COMMAND, Service, has_ended, wait_until

TYPED = b'{ "model":"m",\n "messages": [{"content": "Waht is teh capital of Per\\u0075?", "role":"user"}]}'
EXPECTED = TYPED.replace(b"Waht", b"What").replace(b"teh", b"the")


def test_score_mode_forwards_the_clients_bytes_and_is_counted(real_guard_service, upstream):
    get_request_count = real_guard_service.track_metric_delta(
        "requests_total", route="openai_chat", mode="score", outcome="ok"
    )
    get_finding_count, get_edit_count = (
        real_guard_service.track_metric_delta("findings_total"),
        real_guard_service.track_metric_delta("edits_total"),
    )

    response = real_guard_service.http.post(CHAT, content=TYPED)

    assert upstream.last.body == TYPED
    assert response.headers["x-lexmend-status"] == "scored"
    assert response.headers["x-lexmend-edits"] == "0"
    assert 0.2 < float(response.headers["x-lexmend-score"]) < 0.6
    wait_until(lambda: get_request_count() == 1)
    assert get_finding_count() >= 2
    assert get_edit_count() == 0


def test_repair_mode_changes_only_the_repaired_words_and_is_counted(real_guard_service, upstream):
    get_request_count = real_guard_service.track_metric_delta(
        "requests_total", route="openai_chat", mode="repair", outcome="ok"
    )
    get_edit_count = real_guard_service.track_metric_delta("edits_total")

    response = real_guard_service.http.post(CHAT, content=TYPED, headers={"x-lexmend-mode": "repair"})

    assert upstream.last.body == EXPECTED
    assert response.headers["x-lexmend-status"] == "repaired"
    assert response.headers["x-lexmend-edits"] == "2"
    wait_until(lambda: get_request_count() == 1)
    assert get_edit_count() == 2


@pytest.mark.parametrize(
    ("parts", "edits"),
    [(["Hello.", "{}"], "2"), (["Proofread this text:", "{}"], "0"), (["```", "{}", "```"], "0")],
)
def test_one_part_of_a_message_can_protect_the_next(real_guard_service, parts, edits):
    content = [{"type": "text", "text": part.format(QUESTION[0]["content"])} for part in parts]
    assert (
        real_guard_service.chat(content, headers={"x-lexmend-mode": "repair"}).headers["x-lexmend-edits"]
        == edits
    )


def test_guard_api_with_the_real_detector(real_guard_service):
    text = "Waht is teh capital of Peru? \ud83d"
    result = real_guard_service.http.post("/guard/v1/repair", content=json.dumps({"text": text})).json()
    assert result["text"] == "What is the capital of Peru? \ud83d"
    assert [text[edit["start"] : edit["end"]] for edit in result["edits"]] == ["Waht", "teh"]


@pytest.mark.slow
def test_real_local_model_answers_and_stops_with_the_service():
    flags = ("--upstream", "local", "--mode", "repair")
    with (
        Service(*flags, command=REAL_COMMAND, start_seconds=900) as service,
        create_openai_client(service, timeout=300) as client,
    ):
        [model] = client.models.list()
        request = {"model": model.id, "messages": QUESTION, "max_tokens": 12, "temperature": 0}

        response = client.chat.completions.with_raw_response.create(**request)
        chunks = client.chat.completions.create(**request, stream=True)

        assert model.id == "HuggingFaceTB/SmolLM2-135M-Instruct"
        assert response.headers["x-lexmend-edits"] == "2"
        assert "Lima" in response.parse().choices[0].message.content
        assert "Lima" in "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)
        assert f"curl -i {service.url}{CHAT}" in service.output()

        descendants = psutil.Process(service.process.pid).children(recursive=True)
        [local_model] = [child for child in service.children() if model.id in child.cmdline()]
        local_model.suspend()
        assert service.http.get("/readyz").status_code == 503
        assert service.http.get("/healthz").status_code == 200
        local_model.resume()

        service.process.terminate()
        assert service.process.wait(60) == 0
        wait_until(lambda: all(map(has_ended, descendants)))
