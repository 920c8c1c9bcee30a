"""Endpoints whose handling depends on a header or on the upstream's URL."""

import pytest

pytestmark = pytest.mark.anyio

QUERY = {"x-lexmend-input-type": "query"}


@pytest.mark.parametrize(
    ("path", "fields", "headers", "expected"),
    [
        ("/v1/embeddings", {}, {}, "teh"),
        ("/v1/embeddings", {}, QUERY, "the"),
        ("/api/embed", {}, QUERY, "the"),
        ("/v1/embeddings", {"input_type": "query"}, {}, "the"),
        ("/v1/embeddings", {"input_type": "document"}, QUERY, "teh"),
    ],
)
async def test_embedding_input_is_repaired_only_as_a_query(create_service, path, fields, headers, expected):
    service = await create_service(mode="repair")
    await service.http.post(path, json={"input": "teh"} | fields, headers=headers)
    assert service.upstream.last.json["input"] == expected


@pytest.mark.parametrize(
    ("task_type", "headers", "expected"),
    [("RETRIEVAL_QUERY", {}, "the"), ("RETRIEVAL_DOCUMENT", QUERY, "teh")],
)
async def test_vertex_task_type_is_read_from_the_config(create_service, task_type, headers, expected):
    service = await create_service(mode="repair")
    body = {"content": {"parts": [{"text": "teh"}]}, "embedContentConfig": {"taskType": task_type}}
    await service.http.post("/v1/models/m:embedContent", json=body, headers=headers)
    assert service.upstream.last.json["content"]["parts"] == [{"text": expected}]


async def test_embedding_of_documents_is_not_subject_to_the_limits(create_service):
    service = await create_service(on_failure="reject", max_body_bytes=1000)
    response = await service.http.post("/v1/embeddings", json={"input": [[1] * 1000]})
    assert response.headers["x-lexmend-status"] == "no_text"
    assert service.upstream.last.json == {"input": [[1] * 1000]}


async def test_queries_of_a_batch_do_not_affect_each_other(create_service):
    service = await create_service(mode="repair")
    await service.http.post("/v1/embeddings", json={"input": ["Quiz my spelling.", "teh"]}, headers=QUERY)
    assert service.upstream.last.json["input"][1] == "the"


async def test_messages_is_read_under_a_base_url_that_ends_in_v1(create_service):
    service = await create_service(mode="repair", upstream="http://upstream.invalid/v1")
    await service.http.post("/messages", json={"messages": [{"role": "user", "content": "teh"}]})
    assert service.upstream.last.target == "/v1/messages"
    assert service.upstream.last.texts == ["the"]


async def test_bedrock_error_has_a_top_level_message(create_service):
    service = await create_service(on_failure="reject")
    response = await service.http.post("/model/m/converse", content=b"[]")
    assert response.json() == {"message": "The body is not a JSON object."}
