"""Converts the messages of tracing libraries to OpenAI's format."""

from itertools import chain
from typing import Any

from lexmend_service.protocols.turns import JsonObject, enumerate_objects

_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
_NON_USER_ROLES = ("system", "developer", "assistant", "model", "tool", "function")


def convert_messages(value: object) -> list[Any]:
    """Return `value` as a flat list. LangChain nests its messages in a batch."""
    items = [convert_message(item) or item for item in (value if isinstance(value, list) else [value])]
    nested_items = chain.from_iterable(item if isinstance(item, list) else [item] for item in items)
    return [convert_message(item) or item for item in nested_items]


def convert_message(message: object) -> JsonObject | None:
    """Return a LangChain, OpenTelemetry or OpenAI message in OpenAI's format, or None for any other value."""
    match message:
        case {"id": [*_, str(class_name)], "kwargs": {"content": content} as fields}:
            role = fields.get("role") or class_name.removesuffix("Chunk").removesuffix("Message")
        case {"role": str(role), "parts": list(parts)}:
            content = [
                {"type": "text", "text": part.get("content") or part.get("text")}
                for _, part in enumerate_objects(list(map(_convert_part, parts)))
                if part.get("type") in (None, "text")
            ]
        case {"role": str(role), "content": content}:
            pass
        case {"type": str(role), "data": {"content": content}} | {"type": str(role), "content": content}:
            if role not in _LANGCHAIN_ROLES:
                return None
        case [str(role), content]:
            if role not in (*_LANGCHAIN_ROLES, *_LANGCHAIN_ROLES.values()):
                return None
        case _:
            return None
    role = str(role).lower()
    content = list(map(_convert_part, content)) if isinstance(content, list) else content
    return {"role": _LANGCHAIN_ROLES.get(role, role), "content": content}


def is_known_message(message: object) -> bool:
    """Return whether any user text in the converted `message` is where the protocols look for it."""
    match message:
        case {"role": "user", "content": str() | list()}:
            return True
        case {"role": role}:
            return role in _NON_USER_ROLES
        case {"type": _}:  # an item of the Responses API, such as a tool's output
            return True
        case _:
            return False


def _convert_part(part: object) -> Any:
    match part:
        case str(text) | {"type": "text", "content": str(text)}:
            return {"type": "text", "text": text}
        case _:
            return part
