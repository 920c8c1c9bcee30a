"""Each protocol through its official client, with tools and images. Only what a user typed may change."""

import json

import anthropic
import ollama
import openai
import pytest
from google import genai

from tests.support.clients import (
    QUESTION,
    create_anthropic_client,
    create_azure_client,
    create_gemini_client,
    create_ollama_client,
    create_openai_client,
)
from tests.support.mock_responses import ANSWER
from tests.support.mock_upstream import reset_connection

TYPED, EXPECTED = "Is this teh question?", "Is this the question?"
OTHER = "not teh user's"
PNG = "iVBORw0KGgo="
SCHEMA = {"type": "object", "properties": {"city": {"type": "string", "description": OTHER}}}
FUNCTION = {"name": "look_up", "description": OTHER, "parameters": SCHEMA}
ARGUMENTS = {"city": OTHER}
USER = {"role": "user", "content": TYPED}


def call_openai_chat(client, stream):
    call = {
        "id": "c",
        "type": "function",
        "function": {"name": "look_up", "arguments": json.dumps(ARGUMENTS)},
    }
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}
    result = client.chat.completions.create(
        model="m",
        stream=stream,
        tools=[{"type": "function", "function": FUNCTION}],
        messages=[
            {"role": "system", "content": OTHER},
            USER,
            {"role": "assistant", "content": OTHER, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": OTHER},
            {"role": "user", "content": [image, {"type": "text", "text": TYPED}]},
        ],
    )
    if stream:
        return "".join(chunk.choices[0].delta.content for chunk in result)
    return result.choices[0].message.content


def call_openai_completions(client, stream):
    result = client.completions.create(model="m", stream=stream, prompt=[TYPED] * 2, stop=OTHER)
    return "".join(chunk.choices[0].text for chunk in (result if stream else [result]))


def call_openai_responses(client, stream):
    image = {"type": "input_image", "image_url": f"data:image/png;base64,{PNG}", "detail": "auto"}
    result = client.responses.create(
        model="m",
        stream=stream,
        instructions=OTHER,
        tools=[{"type": "function", **FUNCTION}],
        input=[
            USER,
            {"type": "function_call", "call_id": "c", "name": "look_up", "arguments": json.dumps(ARGUMENTS)},
            {"type": "function_call_output", "call_id": "c", "output": OTHER},
            {"type": "message", "role": "user", "content": [image, {"type": "input_text", "text": TYPED}]},
        ],
    )
    return "".join(getattr(event, "delta", "") for event in result) if stream else result.output_text


ANTHROPIC_REQUEST = {
    "model": "m",
    "system": OTHER,
    "tools": [{"name": "look_up", "description": OTHER, "input_schema": SCHEMA}],
    "messages": [
        USER,
        {
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": OTHER, "signature": "c2ln"},
                {"type": "tool_use", "id": "c", "name": "look_up", "input": ARGUMENTS},
            ],
        },
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": OTHER}]},
                {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": OTHER}},
                {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}},
                {"type": "text", "text": TYPED, "cache_control": {"type": "ephemeral"}},
            ],
        },
    ],
}


def call_anthropic_messages(client, stream):
    messages = client.messages
    if not stream:
        return messages.create(max_tokens=9, **ANTHROPIC_REQUEST).content[0].text
    with messages.stream(max_tokens=9, **ANTHROPIC_REQUEST) as events:
        return events.get_final_text()


def call_ollama_chat(client, stream):
    call = {"function": {"name": "look_up", "arguments": ARGUMENTS}}
    result = client.chat(
        model="m",
        stream=stream,
        tools=[{"type": "function", "function": FUNCTION}],
        messages=[
            {"role": "system", "content": OTHER},
            USER,
            {"role": "assistant", "content": OTHER, "thinking": OTHER, "tool_calls": [call]},
            {"role": "tool", "content": OTHER},
            USER | {"images": [PNG]},
        ],
    )
    return "".join(chunk.message.content for chunk in (result if stream else [result]))


def call_ollama_generate(client, stream):
    result = client.generate(model="m", stream=stream, prompt=TYPED, system=OTHER, images=[PNG])
    return "".join(chunk.response for chunk in (result if stream else [result]))


def call_gemini_generate(client, stream):
    image = {"inline_data": {"mime_type": "image/png", "data": PNG}}
    request = {
        "model": "m",
        "config": {"system_instruction": OTHER},
        "contents": [
            {"role": "user", "parts": [{"text": TYPED}]},
            {
                "role": "model",
                "parts": [{"text": OTHER}, {"function_call": {"name": "f", "args": ARGUMENTS}}],
            },
            {"role": "user", "parts": [{"function_response": {"name": "f", "response": ARGUMENTS}}]},
            {"role": "user", "parts": [image, {"text": TYPED}]},
        ],
    }
    if stream:
        return "".join(chunk.text for chunk in client.models.generate_content_stream(**request))
    return client.models.generate_content(**request).text


def assert_only_typed_text_differs(direct, proxied):
    assert TYPED.encode() in direct.body
    assert proxied.body == direct.body.replace(TYPED.encode(), EXPECTED.encode())
    assert proxied.target == direct.target
    hop_by_hop_names = {"connection"}
    expected = {
        name.lower(): value for name, value in direct.headers.items() if name.lower() not in hop_by_hop_names
    }
    assert {name.lower(): value for name, value in proxied.headers.items()} == expected


@pytest.mark.filterwarnings("ignore:deprecated")  # the openai client warns about completions
@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("create_client", "call"),
    [
        (create_openai_client, call_openai_chat),
        (create_openai_client, call_openai_completions),
        (create_openai_client, call_openai_responses),
        (create_anthropic_client, call_anthropic_messages),
        (create_ollama_client, call_ollama_chat),
        (create_ollama_client, call_ollama_generate),
        (create_gemini_client, call_gemini_generate),
    ],
)
def test_upstream_request_differs_only_in_the_typos(repair_service, upstream, create_client, call, stream):
    route = call.__name__.removeprefix("call_")
    get_count = repair_service.track_metric_delta("prompts_total", route=route, status="repaired")
    for server in (upstream, repair_service):
        with create_client(server) as client:
            assert call(client, stream) == ANSWER
    assert_only_typed_text_differs(*upstream.requests)
    assert get_count() == 1


def test_tokens_are_counted_on_the_repaired_text(repair_service, upstream):
    for server in (upstream, repair_service):
        with create_anthropic_client(server) as client:
            assert client.messages.count_tokens(**ANTHROPIC_REQUEST).input_tokens == 7
    assert_only_typed_text_differs(*upstream.requests)


def test_error_bodies_are_parsed_by_each_client(repair_service, upstream):
    async def disconnect(request, body):
        reset_connection(request)

    upstream.respond = disconnect
    cause = "lexmend got no response from the upstream"

    with (
        create_openai_client(repair_service, max_retries=0) as client,
        pytest.raises(openai.InternalServerError) as openai_error,
    ):
        client.chat.completions.create(model="m", messages=QUESTION)
    with (
        create_anthropic_client(repair_service, max_retries=0) as client,
        pytest.raises(anthropic.InternalServerError) as anthropic_error,
    ):
        client.messages.create(model="m", max_tokens=9, messages=QUESTION)
    with create_ollama_client(repair_service) as client, pytest.raises(ollama.ResponseError) as ollama_error:
        client.chat(model="m", messages=QUESTION)

    assert (openai_error.value.status_code, openai_error.value.code) == (502, "upstream_unreachable")
    assert openai_error.value.body["message"].startswith(cause)
    assert anthropic_error.value.body["type"] == "error"
    assert anthropic_error.value.body["error"]["type"] == "api_error"
    assert ollama_error.value.error.startswith(cause)


def test_azure_client_gets_only_typed_text_changed(repair_service, upstream):
    for server in (upstream, repair_service):
        with create_azure_client(server) as client:
            assert (
                client.chat.completions.create(model="d", messages=[USER]).choices[0].message.content
                == ANSWER
            )
    assert_only_typed_text_differs(*upstream.requests)
    assert upstream.last.target.startswith("/openai/deployments/d/chat/completions?api-version=")


def test_gemini_client_gets_only_embedding_queries_changed(repair_service, upstream):
    with create_gemini_client(repair_service) as client:
        for task_type in ("RETRIEVAL_QUERY", "RETRIEVAL_DOCUMENT"):
            client.models.embed_content(model="m", contents=TYPED, config={"task_type": task_type})
    contents = [request.json["requests"][0]["content"] for request in upstream.requests]
    assert [content["parts"][0]["text"] for content in contents] == [EXPECTED, TYPED]


class TestKeySwapping:
    @pytest.fixture
    def service(self, start_service):
        return start_service(api_key="lexmend-key", upstream_api_key="upstream-key")

    def test_azure_client(self, service, upstream):
        with create_azure_client(service, "lexmend-key") as client:
            client.chat.completions.create(model="d", messages=[USER])
        assert upstream.last.headers["api-key"] == "upstream-key"
        assert "lexmend-key" not in str(upstream.last)

    def test_gemini_client(self, service, upstream):
        with create_gemini_client(service, "lexmend-key") as client:
            assert call_gemini_generate(client, stream=False) == ANSWER
        assert upstream.last.headers["x-goog-api-key"] == "upstream-key"
        assert "lexmend-key" not in str(upstream.last)

    def test_gemini_client_parses_the_error(self, service):
        with (
            create_gemini_client(service, "wrong") as client,
            pytest.raises(genai.errors.ClientError) as error,
        ):
            call_gemini_generate(client, stream=False)
        assert error.value.status == "UNAUTHENTICATED"
        assert "x-lexmend-api-key" in error.value.message
