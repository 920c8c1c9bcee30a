"""In each body, exactly the strings that say "typed" are the user's."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexmend_service.errors import PayloadTooLargeError
from lexmend_service.protocols.definitions import ENDPOINTS, find_endpoint
from lexmend_service.protocols.thinking import may_use_signed_thinking, uses_signed_thinking
from lexmend_service.protocols.turns import MAX_TEXTS, check_text_count
from tests.support.json_reference import find_strings


def build_user_message(content, **fields):
    return {"role": "user", "content": content, **fields}


def build_part(value, kind="text"):
    return {"type": kind, "text": value}


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (
            "/v1/chat/completions",
            {"messages": [build_user_message("typed", name="no"), {"role": "developer", "content": "no"}]},
        ),
        (
            "/v1/chat/completions",
            {
                "messages": [
                    build_user_message(
                        [build_part("no", "file"), build_part("typed"), "no", build_part(None)]
                    )
                ]
            },
        ),
        (
            "/openai/deployments/d/chat/completions/",
            {"messages": [None, build_user_message(None), build_user_message("typed")]},
        ),
        ("/v1/completions", {"prompt": ["typed", "typed"], "suffix": None}),
        ("/v1/completions", {"prompt": [[1, 2], [3]]}),
        ("/v1/completions", {"prompt": "no", "suffix": "no"}),
        ("/v1/completions", {"prompt": "no", "suffix": ""}),
        ("/v1/completions", {"prompt": "no", "echo": True}),
        ("/v1/completions", {"prompt": "no", "prompt_logprobs": 0}),
        ("/v1/completions", {"prompt": "no", "max_tokens": 0}),
        ("/v1/completions", {"prompt": "typed", "echo": False, "logprobs": 1}),
        ("/v1/chat/completions", {"messages": [{"role": "completion", "content": "no"}]}),
        ("/v1/responses/input_tokens", {"input": "typed"}),
        ("/v1/responses/compact", {"input": [build_user_message("typed")]}),
        ("/v1/responses", {"input": "typed", "instructions": "no"}),
        (
            "/v1/responses",
            {
                "input": [
                    build_user_message("typed", type="message"),
                    build_user_message("no", type="function_call_output"),
                ]
            },
        ),
        (
            "/v1/responses",
            {
                "input": [
                    build_user_message([build_part("typed", "input_text"), build_part("no", "output_text")])
                ]
            },
        ),
        (
            "/v1/messages",
            {
                "system": "no",
                "messages": [build_user_message([{"type": "tool_result", "content": [build_part("no")]}])],
            },
        ),
        (
            "/v1/messages",
            {
                "messages": [
                    build_user_message(
                        [{"type": "search_result", "content": [build_part("no")]}, build_part("typed")]
                    )
                ]
            },
        ),
        ("/v1/messages/count_tokens", {"messages": [build_user_message("typed")]}),
        (
            "/api/chat",
            {
                "messages": [
                    {"role": "User", "content": "typed", "thinking": "no"},
                    build_user_message([build_part("no")]),
                ]
            },
        ),
        ("/api/generate", {"prompt": "typed", "system": "no", "raw": False, "suffix": ""}),
        ("/api/generate", {"prompt": "no", "raw": True}),
        ("/api/generate", {"prompt": "no", "suffix": "no"}),
        (
            "/v1/chat/completions",
            {
                "messages": [
                    build_user_message([build_part("typed", "input_text")]),
                    {"role": "query", "content": "no"},
                ]
            },
        ),
        (
            "/v1/projects/p/publishers/anthropic/models/m:rawPredict",
            {"messages": [build_user_message("typed")]},
        ),
        (
            "/v1/projects/p/publishers/anthropic/models/m:streamRawPredict",
            {"messages": [build_user_message("typed")]},
        ),
        ("/completion", {"prompt": "typed"}),
        ("/completion", {"prompt": "no", "n_predict": 0}),
        ("/completion", {"prompt": [1, "no", 2]}),
        (
            "/v1/conversations",
            {"items": [build_user_message("typed", type="message")], "metadata": {"topic": "no"}},
        ),
        (
            "/v1/conversations/conv_1/items",
            {"items": [build_user_message([build_part("typed", "input_text")])]},
        ),
        (
            "/v1beta/models/m:generateContent",
            {
                "systemInstruction": {"parts": [{"text": "no"}]},
                "contents": [
                    {"role": "user", "parts": [{"text": "typed"}, {"functionResponse": {"text": "no"}}]},
                    {"role": "model", "parts": [{"text": "no"}]},
                    {"parts": [{"text": "no", "thought": True}, {"text": "no", "thoughtSignature": "no"}]},
                    {"parts": [{"text": "typed"}]},
                ],
            },
        ),
        ("/v1/models/m:streamGenerateContent", {"contents": {"parts": {"text": "typed"}}}),
        (
            "/v1/models/m:countTokens",
            {"generateContentRequest": {"contents": [{"parts": [{"text": "typed"}]}]}},
        ),
        (
            "/model/arn:aws:bedrock:r:1:inference-profile/m/converse-stream",
            {
                "system": [{"text": "no"}],
                "messages": [
                    build_user_message([{"toolResult": {"content": [{"text": "no"}]}}, {"text": "typed"}]),
                    build_user_message([{"guardContent": {"text": {"text": "no"}}}]),
                ],
            },
        ),
        (
            "/model/m/count-tokens",
            {"input": {"converse": {"messages": [build_user_message([{"text": "typed"}])]}}},
        ),
        ("/model/m/invoke", {"messages": [build_user_message([build_part("typed")])]}),
        ("/v2/rerank", {"query": "typed", "documents": ["no"]}),
        ("/reranking", {"query": {"text": "no"}}),
        ("/v1/embeddings", {"input": "no"}),
        ("/v1/embeddings", {"input": ["typed", "typed"], "input_type": "query"}),
        ("/v1/embeddings", {"input": [[1, 2]], "input_type": "query"}),
        ("/v2/embed", {"texts": ["typed"], "input_type": "search_query"}),
        ("/v2/embed", {"texts": ["no"], "input_type": "search_document"}),
        (
            "/v1beta/models/m:batchEmbedContents",
            {
                "requests": [
                    {"content": {"parts": [{"text": "typed"}]}, "taskType": "RETRIEVAL_QUERY"},
                    {"content": {"parts": [{"text": "no"}]}, "taskType": "RETRIEVAL_DOCUMENT"},
                    {"content": {"parts": [{"text": "no"}]}},
                ]
            },
        ),
    ],
)
def test_user_text_is_found_by_allow_list(path, body):
    turns = find_endpoint(path).find_turns(body)
    found = [string for turn in turns if turn.is_checked for string in turn.strings]
    assert found == [(string_path, value) for string_path, value in find_strings(body) if value == "typed"]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (
            "/v1/chat/completions",
            {
                "messages": [
                    *({"role": role, "content": role} for role in ("system", "tool")),
                    build_user_message("user"),
                ]
            },
        ),
        (
            "/v1/messages",
            {
                "system": [build_part("system")],
                "messages": [
                    build_user_message(
                        [{"type": "tool_result", "content": [build_part("tool")]}, build_part("user")]
                    )
                ],
            },
        ),
        (
            "/model/m/converse",
            {
                "system": [{"text": "system"}],
                "messages": [
                    build_user_message([{"toolResult": {"content": [{"text": "tool"}]}}, {"text": "user"}])
                ],
            },
        ),
        (
            "/v1/responses",
            {
                "instructions": "system",
                "input": [{"type": "function_call_output", "output": "tool"}, build_user_message("user")],
            },
        ),
        (
            "/api/chat",
            {"messages": [{"role": role.title(), "content": role} for role in ("system", "tool", "user")]},
        ),
    ],
)
def test_other_roles_are_found_in_order(path, body):
    turns = [(turn.role, *turn.texts) for turn in find_endpoint(path).find_turns(body)]
    assert turns == [("system", "system"), ("tool", "tool"), ("user", "user")]


def test_number_of_user_texts_is_limited():
    with pytest.raises(PayloadTooLargeError, match="texts"):
        check_text_count(find_endpoint("/v1/completions").find_turns({"prompt": ["a"] * (MAX_TEXTS + 1)}))


@pytest.mark.parametrize(
    "path",
    [
        "/v1/conversations/conv_1",
        "/v1/fim/completions",
        "/v1/threads/t/messages",
        "/v1/messages/batches",
        "/",
    ],
)
def test_other_routes_have_no_protocol(path):
    assert find_endpoint(path) is None


WORDS = st.sampled_from(
    [
        "messages",
        "role",
        "user",
        "content",
        "type",
        "text",
        "input",
        "prompt",
        "thinking",
        "contents",
        "parts",
    ]
)
ANY_SHAPE = st.recursive(
    WORDS | st.none() | st.integers(), lambda v: st.lists(v) | st.dictionaries(WORDS, v), max_leaves=12
)


@settings(max_examples=150)
@given(st.dictionaries(WORDS, ANY_SHAPE))
def test_any_shape_gives_only_strings_that_are_in_the_body(body):
    assert "thinking" in str(body) or not uses_signed_thinking(body)
    for endpoint in ENDPOINTS:
        assert {string for turn in endpoint.find_turns(body) for string in turn.strings} <= set(
            find_strings(body)
        )


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('{"messages": [{"content": [{"type": "thinking", "signature": "s"}]}]}', True),
        ('{"messages": [{"content": [{"type": "redacted_thinking"}]}]}', True),
        ('{"messages": [{"thinking_blocks": [{"type": "thinking", "signature": "s"}]}]}', True),
        ('{"thinking": {"type": "adaptive"}}', True),
        ('{"thinking": {"type": "a_future_type"}}', True),
        ('{"messages": [{"reasoning_details": [{"type": "reasoning.text", "signature": "s"}]}]}', True),
        ('{"messages": [{"content": [{"reasoningContent": {"redactedContent": "cw=="}}]}]}', True),
        ('{"additionalModelRequestFields": {"thinking": {"type": "enabled"}}}', True),
        ('{"messages": [{"reasoning_details": []}]}', False),
        ('{"thinking": {"type": "disabled"}}', False),
        ('{"messages": [{"content": [{"type": "thinking", "signature": ""}]}]}', False),
    ],
)
def test_signed_thinking_is_recognised(body, expected):
    assert uses_signed_thinking(json.loads(body)) is expected
    assert may_use_signed_thinking(body.encode()) or not expected
