"""Each LLM endpoint as a small description: its path, its error format and where its messages are."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial

from lexmend_service.protocols import bedrock, chat_formats, gemini, retrieval
from lexmend_service.protocols.error_formats import ErrorFormat
from lexmend_service.protocols.turns import JsonObject, Turn

type TurnFinder = Callable[[JsonObject], Iterator[Turn]]


@dataclass(frozen=True)
class ApiEndpoint:
    name: str
    """The `route` label in metrics and logs."""
    path_pattern: str
    """A regular expression for the end of the path, since hosts put their own prefixes before it."""
    error_format: ErrorFormat
    find_turns: TurnFinder
    find_query_turns: TurnFinder | None = None
    """Replaces `find_turns` if a request header declares the input to be a query."""


def _define_embedding(name: str, path_pattern: str, error_format: ErrorFormat) -> ApiEndpoint:
    find_turns = retrieval.find_embedding_turns
    return ApiEndpoint(
        name, path_pattern, error_format, find_turns, partial(find_turns, is_query_by_default=True)
    )


_OPENAI, _ANTHROPIC, _OLLAMA = ErrorFormat.OPENAI, ErrorFormat.ANTHROPIC, ErrorFormat.OLLAMA
_GEMINI, _BEDROCK = ErrorFormat.GEMINI, ErrorFormat.BEDROCK
_CHAT, _RESPONSES = chat_formats.find_chat_turns, chat_formats.find_responses_turns

ENDPOINTS = (
    ApiEndpoint("openai_chat", "/chat/completions", _OPENAI, _CHAT),
    # Mistral's /fim/completions fills in the middle, with or without a suffix.
    ApiEndpoint("openai_completions", "(?<!/fim)/completions", _OPENAI, chat_formats.find_completion_turns),
    ApiEndpoint("openai_responses", "/responses", _OPENAI, _RESPONSES),
    ApiEndpoint("openai_input_tokens", "/responses/input_tokens", _OPENAI, _RESPONSES),
    ApiEndpoint("openai_compact", "/responses/compact", _OPENAI, _RESPONSES),
    ApiEndpoint(
        "openai_conversations",
        "/v1/conversations(/[^/]+/items)?",
        _OPENAI,
        chat_formats.find_conversation_turns,
    ),
    ApiEndpoint("llamacpp_completion", "/completion", _OPENAI, chat_formats.find_completion_turns),
    ApiEndpoint("anthropic_messages", "/v1/messages", _ANTHROPIC, _CHAT),
    ApiEndpoint("anthropic_count_tokens", "/v1/messages/count_tokens", _ANTHROPIC, _CHAT),
    ApiEndpoint("vertex_raw_predict", ":(rawPredict|streamRawPredict)", _ANTHROPIC, _CHAT),
    ApiEndpoint("ollama_chat", "/api/chat", _OLLAMA, chat_formats.find_ollama_chat_turns),
    ApiEndpoint("ollama_generate", "/api/generate", _OLLAMA, chat_formats.find_ollama_generate_turns),
    ApiEndpoint(
        "gemini_generate", ":(generateContent|streamGenerateContent)", _GEMINI, gemini.find_gemini_turns
    ),
    ApiEndpoint("gemini_count_tokens", ":countTokens", _GEMINI, gemini.find_gemini_turns),
    ApiEndpoint("bedrock_converse", "/model/.+/converse(-stream)?", _BEDROCK, bedrock.find_converse_turns),
    ApiEndpoint("bedrock_count_tokens", "/model/.+/count-tokens", _BEDROCK, bedrock.find_count_tokens_turns),
    ApiEndpoint("bedrock_invoke", "/model/.+/invoke(-with-response-stream)?", _BEDROCK, _CHAT),
    ApiEndpoint("rerank", "/rerank(ing)?", _OPENAI, retrieval.find_rerank_turns),
    _define_embedding("ollama_embed", "/api/embed(dings)?", _OLLAMA),
    _define_embedding("embeddings", "/embeddings|/v[12]/embed", _OPENAI),
    _define_embedding("gemini_embed", ":(embedContent|batchEmbedContents)", _GEMINI),
)
_PATTERNS = [(re.compile(rf"(?:{endpoint.path_pattern})/*+\Z"), endpoint) for endpoint in ENDPOINTS]
_MAX_MATCHED_CHARS = 2200
"""A Bedrock model id has up to 2,048 characters."""


def find_endpoint(path: str) -> ApiEndpoint | None:
    """Return the first of `ENDPOINTS` that matches the end of `path`."""
    return _match_endpoint(path[-_MAX_MATCHED_CHARS:])


def infer_error_format(path: str, headers: Mapping[str, str]) -> ErrorFormat:
    """Return the error format for a request that matches no endpoint."""
    if "anthropic-version" in headers:
        return _ANTHROPIC
    if "x-goog-api-key" in headers:
        return _GEMINI
    return _OLLAMA if path.startswith("/api/") else _OPENAI


@lru_cache(256)
def _match_endpoint(path: str) -> ApiEndpoint | None:
    return next((endpoint for pattern, endpoint in _PATTERNS if pattern.search(path)), None)
