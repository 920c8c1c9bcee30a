"""Converts OpenAI-style chat messages to `Message`, and writes edits back."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from lexmend.correction.edits import apply_edits
from lexmend.messages.message import Message
from lexmend.messages.tool_calls import extract_tool_arguments, get_objects
from lexmend.results import Edit

type ChatMessage = Mapping[str, Any]

_TEXT_TYPES = ("text", "input_text", "output_text")


def parse_messages(messages: Iterable[ChatMessage]) -> tuple[list[Message], list[int]]:
    """Return the conversation, and the index in it of each of `messages`.

    A message's tool calls and tool results precede it, each as a "tool" message.
    """
    conversation, indices = [], []
    for message in messages:
        if not isinstance(message, Mapping):
            kind = type(message).__name__
            raise TypeError(f"each message must be a dict with role and content, not {kind}")
        content = message.get("content")
        is_plain = isinstance(content, str) and len(message) == 2
        if not is_plain:
            conversation += [Message("tool", texts) for texts in _extract_tool_texts(message) if texts]
        indices.append(len(conversation))
        conversation.append(Message(str(message.get("role")), _extract_texts(content)))
    return conversation, indices


def apply_message_edits(message: ChatMessage, parsed: Message, edits: Sequence[Edit]) -> dict[str, Any]:
    """Return a copy of `message` with `edits`, whose offsets refer to `parsed.text`."""
    if not edits:
        return dict(message)
    if isinstance(message["content"], str):
        return {**message, "content": apply_edits(message["content"], edits)}
    content = list(message["content"])
    text_indices = _find_text_indices(content)
    for part_index, located in groupby(parsed.locate_edits(edits), key=itemgetter(0)):
        text = apply_edits(parsed.parts[part_index], (edit for _, edit in located))
        content[text_indices[part_index]] = {**content[text_indices[part_index]], "text": text}
    return {**message, "content": content}


def _extract_tool_texts(message: ChatMessage) -> list[tuple[str, ...]]:
    results = [part for part in get_objects(message.get("content")) if part.get("type") == "tool_result"]
    return [
        tuple(extract_tool_arguments(message)),
        *(_extract_texts(part.get("content")) for part in results),
    ]


def _extract_texts(content: Any) -> tuple[str, ...]:
    if isinstance(content, str):
        return (content,)
    return tuple(content[index]["text"] for index in _find_text_indices(content))


def _find_text_indices(content: object) -> list[int]:
    if not isinstance(content, list | tuple):
        return []
    return [
        index
        for index, part in enumerate(content)
        if isinstance(part, Mapping) and part.get("type") in _TEXT_TYPES and isinstance(part.get("text"), str)
    ]
