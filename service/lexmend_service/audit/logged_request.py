"""Finds the turns in a logged value: a text, a list of messages or a request body, each possibly as JSON."""

import ast
import json
import re
from typing import Any, NamedTuple

from lexmend.tabular import normalize_name
from lexmend_service.audit.logged_messages import convert_message, convert_messages, is_known_message
from lexmend_service.protocols.bedrock import find_converse_turns
from lexmend_service.protocols.chat_formats import find_logged_turns
from lexmend_service.protocols.gemini import find_gemini_turns
from lexmend_service.protocols.turns import JsonObject, Turn, enumerate_objects

TEXT_FIELDS = ("prompt", "text")
"""Their value is a user's text unless it decodes to messages."""
REQUEST_FIELDS = (*TEXT_FIELDS, "messages", "input", "inputs", "prompts", "contents", "body")
_MESSAGE_FIELDS = ("messages", "input")

_ENCODED_VALUE = re.compile(r"""\s*(?:\[\s*)*\{\s*["'}]|\s*\[\s*["\]]|\s*".*"\s*\Z""", re.DOTALL)
_MESSAGES_START = re.compile(
    r"""\s*+(?:[\[{]\s*+)++(?:\w+Message\(content=
    |["'].*?(?<=["'])(?:(?:role|messages|kwargs)["']\s*:|type["']\s*:\s*["'](?:human|system)["']))""",
    re.DOTALL | re.VERBOSE,
)
"""Of messages as JSON or as a Python repr."""
_MAX_PYTHON_LITERAL_CHARS = 1_000_000
_MAX_SUGGESTED_FIELDS = 3


class RecordError(Exception):
    """A record has no readable prompt. The message names the cause and the remedy."""


class LoggedRequest(NamedTuple):
    turns: list[Turn]
    history_length: int = 0
    """The number of `turns` that other messages follow, which another request may contain too."""

    @classmethod
    def from_text(cls, text: str) -> LoggedRequest:
        return cls([Turn("user", [((), text)])])

    @classmethod
    def from_body(cls, body: JsonObject, turns: list[Turn]) -> LoggedRequest:
        followed_indices = (index for index, turn in enumerate(turns) if _is_followed(turn, body))
        return cls(turns, max(followed_indices, default=-1) + 1)


def parse_request(value: object, path: str = "") -> LoggedRequest:
    """`path` is the position of `value` in its record, in the notation of `--column`."""
    if isinstance(value, str):
        return _parse_string(value, path)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return _parse_body({"prompt": value}, path)
    if isinstance(value, list) or convert_message(value) is not None:
        messages = convert_messages(value)
        if not any("role" in message or "type" in message for _, message in enumerate_objects(messages)):
            raise RecordError(f"{path} is a list without messages; name a field with --column {path}.0.NAME")
        return _parse_body({"messages": messages}, path)
    if isinstance(value, dict):
        return _parse_body(value | {normalize_name(str(name)): field for name, field in value.items()}, path)
    raise RecordError(f"no text or request in the field {path}")


def decode_value(value: Any) -> Any:
    """Return what a string holds as JSON, or as the Python literal that pandas writes; otherwise `value`."""
    if not isinstance(value, str) or not _ENCODED_VALUE.match(value):
        return value
    try:
        return decode_value(json.loads(value))  # Langfuse's CSV export encodes a JSON string a second time
    except ValueError, RecursionError:
        if "'" not in value[:100] or len(value) > _MAX_PYTHON_LITERAL_CHARS:
            return value
    try:
        return json.loads(json.dumps(ast.literal_eval(value)))
    except ValueError, TypeError, SyntaxError, MemoryError, RecursionError:
        return value


def _parse_string(text: str, path: str) -> LoggedRequest:
    decoded, field = decode_value(text), path.rpartition(".")[2]
    # The detector would skip undecodable messages as code, and the audit would report no edits.
    if _has_undecodable_messages(decoded):
        raise RecordError(f"{path} holds truncated or invalid JSON; export the messages as complete JSON")
    if field in TEXT_FIELDS:
        return parse_request(decoded, path) if _has_messages(decoded) else LoggedRequest.from_text(text)
    if not isinstance(decoded, str):
        return parse_request(decoded, path)
    # Langfuse's CSV export quotes a plain input as JSON. In any other field, the user typed the quotes.
    return LoggedRequest.from_text(decoded if field == "input" else text)


def _has_undecodable_messages(decoded: object) -> bool:
    """`decoded` is from `decode_value`. Complete JSON with more text after it is a question about it."""
    if not isinstance(decoded, str) or not _MESSAGES_START.match(decoded):
        return False
    try:
        json.JSONDecoder().raw_decode(decoded.lstrip())
    except ValueError:
        return True
    return False


def _has_messages(value: object) -> bool:
    if isinstance(value, dict):
        value = value.get("messages")
    return isinstance(value, list) and any(
        "role" in item for _, item in enumerate_objects(convert_messages(value))
    )


def _parse_body(body: JsonObject, path: str) -> LoggedRequest:
    request, nested_fields = dict(body), []
    for name in REQUEST_FIELDS:
        value = body.get(name)
        if _is_nested(name, value):
            nested_fields.append(name)
            del request[name]
        elif name in _MESSAGE_FIELDS and isinstance(value, list):
            request[name] = convert_messages(value)

    turns = find_logged_turns(request) or _find_cloud_turns(request)
    if any(text for turn in turns if turn.is_checked for text in turn.texts):
        return LoggedRequest.from_body(request, turns)
    # A request may have no user text, as when it only adds a tool result.
    is_request = any(isinstance(request.get(name), list) for name in REQUEST_FIELDS)
    if nested_fields and not is_request:
        return parse_request(body[nested_fields[0]], _join_path(path, nested_fields[0]))
    message_lists = (request[name] for name in _MESSAGE_FIELDS if isinstance(request.get(name), list))
    if not all(is_known_message(message) for messages in message_lists for message in messages):
        raise RecordError(
            f"a message in {path or 'the record'} has an unknown role or format; name its text with --column"
        )
    if is_request or any(isinstance(request.get(name), str) for name in (*TEXT_FIELDS, "input")):
        return LoggedRequest([])
    names = [_join_path(path, name) for name in body if str(name).isidentifier() and body[name]]
    fields = f" (it has {', '.join(names[:_MAX_SUGGESTED_FIELDS])})" if names else ""
    raise RecordError(
        f"no messages, input, prompt or text in {path or 'the record'}{fields}; name the field with --column"
    )


def _is_nested(name: str, value: object) -> bool:
    """Return whether the field `name` holds a prompt in a form that no request body has."""
    if not value or not isinstance(value, str | list | dict):
        return False
    match name, value:
        case "prompt", _:
            decoded = decode_value(value)
            return isinstance(value, dict) or _has_messages(decoded) or _has_undecodable_messages(decoded)
        case "input" | "body", str():
            return _ENCODED_VALUE.match(value) is not None or _has_undecodable_messages(value)
        case "messages" | "input" | "contents", list():
            return all(isinstance(item, str) for item in value)
        case _:
            return True


def _find_cloud_turns(body: JsonObject) -> list[Turn]:
    candidates = (list(find_turns(body)) for find_turns in (find_gemini_turns, find_converse_turns))
    return next((turns for turns in candidates if any(turn.is_checked for turn in turns)), [])


def _is_followed(turn: Turn, body: JsonObject) -> bool:
    match turn.strings[0][0]:
        case ("messages" | "input" | "contents" as field, int(index), *_):
            return index < len(body[field]) - 1
        case _:
            return False


def _join_path(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name
