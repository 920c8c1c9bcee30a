import json

import pytest
from aiohttp import web

from lexmend_service.chat_client import MAX_THINKING_TOKENS, MAX_TOKENS, ChatClient, UpstreamResponseError
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.settings import RequestSettings

pytestmark = pytest.mark.anyio


def build_completion(message, finish_reason="stop"):
    return web.json_response({"choices": [{"message": message, "finish_reason": finish_reason}]})


async def fetch_answer(base_url):
    upstream = UpstreamClient(base_url, RequestSettings())
    try:
        return await ChatClient(upstream, None).complete("model", "Capital of Peru?")
    finally:
        await upstream.close()


@pytest.mark.parametrize(
    ("truncated", "complete"),
    [
        ({"content": ""}, {"content": "Lima"}),
        ({"content": None, "reasoning_content": "Hm"}, {"content": [{"type": "text", "text": "Lima"}]}),
        ({"content": "Li", "reasoning": "Hm"}, {"content": "Lima", "reasoning": "Hm"}),
        ({"content": "<think>Hm"}, {"content": "<think>Hm</think>\n\nLima"}),
    ],
)
async def test_thinking_model_is_retried_with_a_higher_limit(upstream, truncated, complete):
    async def respond(request, body):
        has_high_limit = json.loads(body)["max_tokens"] > MAX_TOKENS
        return build_completion(complete) if has_high_limit else build_completion(truncated, "length")

    upstream.respond = respond
    assert await fetch_answer(upstream.url) == "Lima"
    assert [request.json["max_tokens"] for request in upstream.requests] == [MAX_TOKENS, MAX_THINKING_TOKENS]


@pytest.mark.parametrize(("finish_reason", "cause"), [("length", "still thinking"), ("stop", "with text")])
async def test_empty_answer_is_an_error(upstream, finish_reason, cause):
    async def respond(request, body):
        return build_completion({"content": ""}, finish_reason)

    upstream.respond = respond
    with pytest.raises(UpstreamResponseError, match=cause):
        await fetch_answer(upstream.url)


async def test_truncated_answer_without_thinking_is_not_retried(upstream):
    async def respond(request, body):
        return build_completion({"content": "Li"}, "length")

    upstream.respond = respond
    assert await fetch_answer(upstream.url) == "Li […]"
    assert upstream.count == 1


@pytest.mark.parametrize(
    ("base_path", "route_prefix"),
    [("", "/v1"), ("/v1", "/v1"), ("/openai", "/openai/v1"), ("/v1beta/openai/", "/v1beta/openai"), ("", "")],
)
async def test_base_url_works_with_and_without_v1(upstream, base_path, route_prefix):
    async def respond(request, body):
        is_found = request.path == f"{route_prefix}/chat/completions"
        return build_completion({"content": "Lima"}) if is_found else web.Response(status=404)

    upstream.respond = respond
    assert await fetch_answer(upstream.url + base_path) == "Lima"


async def test_unknown_model_keeps_the_upstream_reason(upstream):
    async def respond(request, body):
        reason = "no such model" if request.path.startswith("/v1/") else "no such route"
        return web.json_response({"error": {"message": reason}}, status=404)

    upstream.respond = respond
    with pytest.raises(UpstreamResponseError, match="no such model"):
        await fetch_answer(upstream.url)
