"""The arguments of a model's tool calls, which are evidence like the text of any earlier message."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

# The key of the arguments, by the key of the object that contains them.
_ARGUMENT_KEYS = {
    "function": "arguments",
    "function_call": "arguments",
    "custom": "input",
    "toolUse": "input",
}


def extract_tool_arguments(message: Mapping[str, Any]) -> Iterator[str]:
    """Yield the arguments of each call in an OpenAI, Anthropic, Bedrock or Ollama `message`."""
    for item in (message, *get_objects(message.get("tool_calls")), *get_objects(message.get("content"))):
        if isinstance(item_type := item.get("type"), str) and item_type.endswith(("tool_use", "_call")):
            yield from serialize_value(item.get("input") or item.get("arguments"))
        for key in _ARGUMENT_KEYS:
            if (call := item.get(key)) and isinstance(call, Mapping):
                yield from serialize_value(call.get(_ARGUMENT_KEYS[key]))


def serialize_value(value: object) -> Iterator[str]:
    """Yield `value` if it is a string and its JSON if it is not, unless it is empty or cannot be encoded."""
    if not value:
        return
    try:
        yield value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except RecursionError, TypeError, ValueError:
        return


def get_objects(items: object) -> list[Mapping[str, Any]]:
    return [item for item in items if isinstance(item, Mapping)] if isinstance(items, list | tuple) else []
