import gzip
import json
import sys

import psutil
import pytest

from tests.support.server_process import CHAT, Service, build_chat_body, free_port

FINDING = {
    "start": 2,
    "end": 5,
    "word": "teh",
    "probability": 0.99,
    "rarity": 9.0,
    "fragmentation": 0.5,
    "surprisal": None,
    "suggestions": ["the"],
    "kind": "typo",
    "reason": None,
}
REPORT = {"score": 0.5, "findings": [FINDING], "skipped": [], "obfuscation": 0}
EDIT = {"start": 2, "end": 5, "original": "teh", "replacement": "the", "confidence": 0.99}


@pytest.mark.parametrize(
    ("route", "result"), [("score", REPORT), ("repair", REPORT | {"text": "🦙 the", "edits": [EDIT]})]
)
def test_single_and_batch_requests_return_the_same_results(score_service, route, result):
    def post(**body):
        return score_service.http.post(f"/guard/v1/{route}", json=body).json()

    assert post(text="🦙 teh") == result
    assert post(texts=["🦙 teh", "🦙 teh"]) == {"results": [result, result]}
    assert post(texts=[]) == {"results": []}
    assert post(text="")["score"] == 0


@pytest.mark.parametrize("route", ["score", "repair"])
def test_skipped_spans_and_reasons_are_shown(real_guard_service, route):
    def post(**fields):
        return real_guard_service.http.post(
            f"/guard/v1/{route}", json={"text": "<doc>teh</doc> It cost 5$0.", **fields}
        ).json()

    assert post()["skipped"][0] == {"start": 0, "end": 14, "reason": "context"}
    assert [(finding["kind"], finding["reason"]) for finding in post()["findings"]] == [
        ("numeral", "numeral")
    ]
    assert "context" not in [span["reason"] for span in post(all_typed=True)["skipped"]]


def test_vocabulary_applies_to_one_call(score_service):
    bodies = [{"text": "teh captal", "vocabulary": ["teh"]}, {"text": "teh captal"}]
    texts = [score_service.http.post("/guard/v1/repair", json=body).json()["text"] for body in bodies]
    assert texts == ["teh capital", "the capital"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not valid JSON"),
        (b'{"text": "a",}', 400, "column 13"),
        (b'{"text": "\xe9"}', 400, "UTF-8"),
        (b'"text"', 400, "JSON object"),
        (b"{}", 422, 'either "text"'),
        (b'{"text": "a", "texts": []}', 422, 'either "text"'),
        (b'{"text": 1}', 422, "text: Input should be a valid string"),
        (b'{"texts": ["a", null]}', 422, "texts.1"),
        (b'{"text": "a", "vocab": []}', 422, "'vocab'"),
        (b'{"text": "a", "": []}', 422, "Unknown field ''"),
        (rb'{"text": "a", "\ud83d": []}', 422, "Unknown field"),
        (rb'{"text": "a", "vocabulary": ["\ud83d"]}', 422, "vocabulary.0"),
        pytest.param(json.dumps({"texts": [1] * 900_000}), 400, "more than 10,000 items", id="many texts"),
        (b'{"text": "CRASH"}', 500, "log"),
    ],
)
def test_malformed_request_error_names_the_cause(score_service, body, status, cause):
    response = score_service.http.post("/guard/v1/repair", content=body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_guard_routes_are_never_forwarded(score_service, upstream):
    wrong_method = score_service.http.get("/guard/v1/score")
    assert (wrong_method.status_code, wrong_method.headers["allow"]) == (405, "POST")
    assert score_service.http.post("/guard/v1/fix", json={"text": "a"}).status_code == 404
    assert set(score_service.http.get("/guard/v1/openapi.json").json()["paths"]) == {
        "/guard/v1/score",
        "/guard/v1/repair",
    }
    assert upstream.count == 0


def generate_megabytes(count, pattern=b"x"):
    return (pattern * (2**20 // len(pattern)) for _ in range(count))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can cap another process's memory and time")
def test_past_the_default_limits_memory_and_time_stay_under_a_cap(upstream):
    oversized_bodies = {
        "limit of 67,108,864 bytes": generate_megabytes(600),
        "levels deep": b"[" * 10**6,
        "JSON values": generate_megabytes(60, b"[],"),
        "1,000,000 JSON values": generate_megabytes(60, b'"",'),
        "2,000,000 characters": json.dumps({"text": "x" * 60 * 2**20}),
    }
    # One arena, since glibc would reserve address space for each thread.
    with Service("--upstream", upstream.url, "--mode", "repair", env={"MALLOC_ARENA_MAX": "1"}) as service:
        [worker] = service.children()
        worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms + 400 * 2**20,) * 2)
        worker.rlimit(psutil.RLIMIT_CPU, (60, 60))

        for cause, body in oversized_bodies.items():
            response = service.http.post("/guard/v1/score", content=body)
            assert response.status_code == 413
            assert cause in response.json()["error"]["message"]
        bomb = gzip.compress(b" " * 2**29, compresslevel=1)
        response = service.http.post("/guard/v1/score", content=bomb, headers={"content-encoding": "gzip"})
        assert response.status_code == 413

        response = service.http.post(CHAT, content=generate_megabytes(450))
        assert (response.status_code, response.headers["x-lexmend-status"]) == (200, "too_large")
        assert len(upstream.requests.pop().body) == 450 * 2**20

        assert service.chat("teh", image="x" * 30 * 2**20).headers["x-lexmend-status"] == "repaired"
        assert service.children() == [worker]


def test_endless_headers_are_refused(score_service):
    def send_endless_header(client):
        client.sendall(b"GET / HTTP/1.1\r\nx: ")
        for chunk in generate_megabytes(100):
            client.sendall(chunk)

    with score_service.connect() as client, pytest.raises(ConnectionError):
        send_endless_header(client)


class TestKeys:
    API_KEY = "lexmend-key"

    @pytest.fixture
    def service(self, start_service):
        return start_service(api_key=self.API_KEY, upstream_api_key="upstream-key")

    @pytest.mark.parametrize(
        "path",
        [
            "/guard/v1/score",
            "/guard/v1/portkey",
            "/beta/litellm_basic_guardrail_api",
            "/playground/answer",
            CHAT,
            "/v1/files",
        ],
    )
    @pytest.mark.parametrize(
        "headers", [{}, {"authorization": "Bearer upstream-key"}, {"x-api-key": b"\xe9"}]
    )
    def test_request_without_api_key_gets_401(self, service, upstream, path, headers):
        assert service.http.post(path, json={"text": "a"}, headers=headers).status_code == 401
        assert upstream.count == 0

    @pytest.mark.parametrize("headers", [{"authorization": f"bearer {API_KEY}"}, {"x-api-key": API_KEY}])
    def test_api_key_is_swapped_for_upstream_api_key(self, service, upstream, headers):
        assert service.http.post("/guard/v1/score", json={"text": "a"}, headers=headers).is_success
        for path in (CHAT, "/v1/messages"):
            service.http.post(path, content=build_chat_body("hi"), headers=headers)
        sent = [
            (request.headers.get("authorization"), request.headers.get("x-api-key"))
            for request in upstream.requests
        ]
        assert sent == [("Bearer upstream-key", None), (None, "upstream-key")]

    def test_admin_routes_are_only_on_the_admin_port(self, upstream):
        with Service(
            "--upstream", upstream.url, "--api-key", self.API_KEY, admin_port=free_port()
        ) as service:
            assert service.http.post("/guard/v1/score", json={"text": "a"}).status_code == 401
            for path in ("/", "/metrics", "/healthz", "/readyz"):
                assert service.http.get(path).status_code == 404
                assert service.http.get(service.admin_url + path).status_code == 200
            assert (
                service.http.post(service.admin_url + CHAT, content=build_chat_body("hi")).status_code == 404
            )
            assert upstream.count == 0

            assert service.http.head(
                "/", headers={"x-lexmend-api-key": self.API_KEY}
            ).is_success  # how Ollama's command looks for its server
            assert upstream.last.method == "HEAD"
