"""A call from LiteLLM's generic guardrail.

LiteLLM sends the strings of all roles in `texts`, and writes the response's `texts` back by position.
"""

import json
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lexmend_service.errors import InvalidBodyError
from lexmend_service.protocols import json_splice
from lexmend_service.protocols.body import RequestBody
from lexmend_service.protocols.gateway import GatewayCall
from lexmend_service.protocols.identity import find_identity
from lexmend_service.protocols.json_splice import Changes, JsonPath
from lexmend_service.protocols.option_headers import MODE_HEADER, VOCABULARY_HEADER
from lexmend_service.protocols.prompt import Prompt
from lexmend_service.protocols.thinking import uses_signed_thinking
from lexmend_service.protocols.turns import (
    VERBATIM_ROLE,
    JsonObject,
    Turn,
    enumerate_objects,
    find_tool_call_turn,
    get_role,
)

_REDACTED = "[present]"


class LiteLlmCall(GatewayCall):
    unchanged_response = b'{"action": "NONE"}'

    def __init__(self, body: RequestBody, *, edit_bare_texts: bool) -> None:
        """Without messages, a completion looks the same as an embedding, a speech or a tool's arguments."""
        super().__init__(body)
        self._edit_bare_texts = edit_bare_texts
        self._texts: list[str] = []

    def rewrite(self, changes: Changes) -> bytes:
        response = {"action": "GUARDRAIL_INTERVENED", "texts": self._texts}
        return json_splice.splice(json.dumps(response).encode(), changes)

    def build_block_response(self, reason: str) -> JsonObject:
        return {"action": "BLOCKED", "blocked_reason": reason}

    def _build_prompt(self, call: JsonObject) -> Prompt:
        if call.get("input_type") not in ("request", "response"):
            raise InvalidBodyError('missing an input_type of "request" or "response"')
        texts = call.get("texts") or []
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise InvalidBodyError("missing a list of strings in texts")
        if call["input_type"] == "response":
            return Prompt([])
        self._texts = texts
        if isinstance(headers := call.get("request_headers"), dict):
            self.option_headers = _drop_redacted_headers(headers)
        messages = call.get("structured_messages")
        return Prompt(
            _find_turns(texts, messages),
            uses_signed_thinking({"messages": messages}),
            find_identity(call),
            is_editable=bool(messages) or self._edit_bare_texts,
        )


def _drop_redacted_headers(headers: JsonObject) -> dict[str, str]:
    """LiteLLM redacts the values of headers that are not in its `extra_headers`."""
    visible = {name.lower(): str(value) for name, value in headers.items() if value != _REDACTED}
    redacted = {name.lower() for name in headers} - visible.keys()
    # The caller may have asked for no repair, or for words to be kept.
    if MODE_HEADER in redacted or (VOCABULARY_HEADER in redacted and visible.get(MODE_HEADER) != "off"):
        visible[MODE_HEADER] = "score"
    return visible


class _MessageString(NamedTuple):
    message_index: int
    role: str
    text: str


def _find_turns(texts: list[str], messages: object) -> Iterator[Turn]:
    """Pair the strings of `messages` with `texts` in order. Only a string that is paired can be edited."""
    if not messages:
        yield from (Turn("completion", [(("texts", index), text)]) for index, text in enumerate(texts))
        return
    strings = list(_find_strings(messages))
    # Translated from another protocol, the messages may be misaligned. Edit only user-only texts.
    is_aligned = [string.text for string in strings] == texts
    ambiguous_texts = set() if is_aligned else {string.text for string in strings if string.role != "user"}
    indices: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, text in enumerate(texts):
        indices[text].append(index)
    groups = {index: list(group) for index, group in groupby(strings, key=attrgetter("message_index"))}
    for index, message in enumerate_objects(messages):
        yield from find_tool_call_turn((), message)
        by_role: defaultdict[str, list[tuple[JsonPath, str]]] = defaultdict(list)
        for _, role, text in groups.get(index, ()):
            path: JsonPath = ("texts", indices[text].popleft()) if indices[text] else ()
            is_unpaired = role == "user" and (not path or text in ambiguous_texts)
            by_role[VERBATIM_ROLE if is_unpaired else role].append((path, text))
        yield from (Turn(role, role_strings) for role, role_strings in by_role.items())


def _find_strings(messages: object) -> Iterator[_MessageString]:
    for index, message in enumerate_objects(messages):
        role, content = get_role(message), message.get("content")
        if isinstance(content, str):
            yield _MessageString(index, role, content)
        for _, part in enumerate_objects(content):
            if isinstance(part.get("text"), str):
                yield _MessageString(index, role if part.get("type") == "text" else "unknown", part["text"])
