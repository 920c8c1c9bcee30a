"""The queries of rerank and embedding requests. Documents are never read: an index would keep edits."""

from collections.abc import Iterator

from lexmend_service.protocols.gemini import find_gemini_content_turn
from lexmend_service.protocols.turns import (
    JsonObject,
    Turn,
    enumerate_objects,
    find_string_turns,
    get_field,
    prefix_paths,
)

_INPUT_TYPE_KEYS = ("input_type", "task", "taskType", "task_type")
_CONFIG_KEYS = ("embedContentConfig", "embed_content_config")
"""Gemini's client puts `taskType` there for Vertex."""
_QUERY_TYPES = ("query", "search_query", "retrieval.query", "RETRIEVAL_QUERY")


def find_rerank_turns(body: JsonObject) -> Iterator[Turn]:
    if isinstance(body.get("query"), str):
        yield Turn("query", [(("query",), body["query"])])


def find_embedding_turns(body: JsonObject, *, is_query_by_default: bool = False) -> Iterator[Turn]:
    """`is_query_by_default` applies to an input whose type the body does not state."""
    yield from _find_input_turns(body, is_query_by_default)
    for index, request in enumerate_objects(body.get("requests")):  # Gemini's batchEmbedContents
        yield from prefix_paths(("requests", index), _find_input_turns(request, is_query_by_default))


def may_declare_query(unparsed_body: bytes) -> bool:
    """Whether an embedding request may have one of `_QUERY_TYPES`."""
    return b'query"' in unparsed_body or b'QUERY"' in unparsed_body


def _find_input_turns(request: JsonObject, is_query_by_default: bool) -> Iterator[Turn]:
    options = (request, *map(request.get, _CONFIG_KEYS))
    values = (get_field(option, key) for option in options for key in _INPUT_TYPE_KEYS)
    input_types = [value for value in values if value is not None]
    if all(name in _QUERY_TYPES for name in input_types) if input_types else is_query_by_default:
        for key in ("input", "texts", "prompt"):
            yield from find_string_turns("query", (key,), request.get(key))
        yield from find_gemini_content_turn("query", ("content",), request.get("content"))
