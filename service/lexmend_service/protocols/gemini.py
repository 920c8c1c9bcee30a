"""Finds the turns of Gemini requests, whose field names may be in camel case or snake case."""

from collections.abc import Iterator

from lexmend.messages.tool_calls import serialize_value
from lexmend_service.protocols.json_splice import JsonPath
from lexmend_service.protocols.turns import (
    JsonObject,
    Turn,
    enumerate_objects,
    find_parts_turn,
    get_role,
    prefix_paths,
)

_THOUGHT_KEYS = ("thought", "thoughtSignature", "thought_signature")
_FUNCTION_KEYS = ("functionCall", "function_call", "functionResponse", "function_response")


def find_gemini_turns(body: JsonObject) -> Iterator[Turn]:
    yield from _find_request_turns(body)
    for key in ("generateContentRequest", "generate_content_request"):  # in countTokens
        if isinstance(body.get(key), dict):
            yield from prefix_paths((key,), _find_request_turns(body[key]))


def find_gemini_content_turn(role: str, path: JsonPath, content: object) -> Iterator[Turn]:
    parts = _locate_objects((*path, "parts"), content.get("parts") if isinstance(content, dict) else None)
    return find_parts_turn(role, (pair for pair in parts if not any(map(pair[1].get, _THOUGHT_KEYS))))


def _find_request_turns(request: JsonObject) -> Iterator[Turn]:
    for key in ("systemInstruction", "system_instruction"):
        yield from find_gemini_content_turn("system", (key,), request.get(key))
    for path, content in _locate_objects(("contents",), request.get("contents")):
        for part_path, part in _locate_objects((*path, "parts"), content.get("parts")):
            texts = (text for key in _FUNCTION_KEYS for text in serialize_value(part.get(key)))
            yield from (Turn("tool", [(part_path, text)]) for text in texts)
        role = get_role(content) if content.get("role") else "user"
        yield from find_gemini_content_turn("assistant" if role == "model" else role, path, content)


def _locate_objects(path: JsonPath, value: object) -> Iterator[tuple[JsonPath, JsonObject]]:
    """Yield each object of a repeated field with its path. A single object stands for a list of one."""
    if isinstance(value, dict):
        yield path, value
    yield from (((*path, index), item) for index, item in enumerate_objects(value))
