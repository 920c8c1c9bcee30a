"""The messages of a request body, independent of its protocol.

Text is found by allow-list, and a value of an unexpected type is skipped, never an error.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from lexmend.messages.tool_calls import extract_tool_arguments
from lexmend_service.errors import PayloadTooLargeError
from lexmend_service.protocols.json_splice import JsonPath

type JsonObject = dict[str, Any]
type Strings = Sequence[tuple[JsonPath, str]]

MAX_TEXTS = 10_000
VERBATIM_ROLE = "verbatim"
"""Of a user's text that is neither scored nor edited, but that `max_obfuscation` applies to."""
_INTERNAL_ROLES = ("completion", "query")
_CHECKED_ROLES = ("user", *_INTERNAL_ROLES)
_USER_TEXT_TYPES = ("text", "input_text")
_TEXT_TYPES = (*_USER_TEXT_TYPES, "output_text")


class Turn(NamedTuple):
    """One message's strings of text, each with its path in the body."""

    role: str
    """As in the library's `Message`."""
    strings: Strings

    @property
    def is_checked(self) -> bool:
        """False for a message that is only evidence for the turns after it."""
        return self.role in _CHECKED_ROLES

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(text for _, text in self.strings)


def enumerate_objects(items: object) -> Iterable[tuple[int, JsonObject]]:
    if not isinstance(items, list):
        return ()
    return ((index, item) for index, item in enumerate(items) if isinstance(item, dict))


def get_field(value: object, *keys: str) -> Any:
    """Return `value[keys[0]][keys[1]]...`, or None if a level is missing or is not an object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def get_role(message: JsonObject) -> str:
    """Return the role of `message` for a `Turn`. A client cannot claim one of `_INTERNAL_ROLES`."""
    role = message.get("role")
    return role if isinstance(role, str) and role not in _INTERNAL_ROLES else "unknown"


def check_text_count(turns: Iterable[Turn]) -> None:
    if sum(len(turn.strings) for turn in turns if turn.is_checked) > MAX_TEXTS:
        raise PayloadTooLargeError(f"more than {MAX_TEXTS:,} texts")


def find_message_turns(
    body: JsonObject,
    find_turn: Callable[[str, JsonPath, object], Iterator[Turn]],
    locate_tool_result: Callable[[JsonObject], tuple[str, ...]],
) -> Iterator[Turn]:
    """Yield the turns of `system` and `messages`, whose content `find_turn` reads.

    `locate_tool_result` returns the keys of a tool's output within a content block, or none.
    """
    if "system" in body:
        yield from find_turn("system", ("system",), body["system"])
    for index, message in enumerate_objects(body.get("messages")):
        path, content = ("messages", index, "content"), message.get("content")
        yield from find_tool_call_turn(("messages", index), message)
        for block_index, block in enumerate_objects(content):
            if keys := locate_tool_result(block):
                yield from find_turn("tool", (*path, block_index, *keys), get_field(block, *keys))
        yield from find_turn(get_role(message), path, content)


def find_tool_call_turn(path: JsonPath, message: JsonObject) -> Iterator[Turn]:
    """Yield one turn with the arguments of the calls in `message`, if any. `path` is the message's."""
    if strings := [(path, text) for text in extract_tool_arguments(message)]:
        yield Turn("tool", strings)


def find_content_turn(role: str, path: JsonPath, content: object) -> Iterator[Turn]:
    """Yield the turn of `content`, a string or a list of typed parts, if it has any text."""
    if isinstance(content, str):
        yield Turn(role, [(path, content)])
        return
    text_types = _USER_TEXT_TYPES if role == "user" else _TEXT_TYPES
    parts = ((index, part) for index, part in enumerate_objects(content) if part.get("type") in text_types)
    yield from find_parts_turn(role, (((*path, index), part) for index, part in parts))


def find_parts_turn(role: str, parts: Iterable[tuple[JsonPath, JsonObject]]) -> Iterator[Turn]:
    """Yield one turn with the `text` of each of `parts`, if any has one."""
    if strings := [
        ((*path, "text"), part["text"]) for path, part in parts if isinstance(part.get("text"), str)
    ]:
        yield Turn(role, strings)


def find_string_turns(role: str, path: JsonPath, value: object) -> Iterator[Turn]:
    """Yield a turn for `value` if it is a string, or for each string in it if it is a list."""
    if isinstance(value, str):
        yield Turn(role, [(path, value)])
    elif isinstance(value, list):
        yield from (
            Turn(role, [((*path, index), text)]) for index, text in enumerate(value) if isinstance(text, str)
        )


def prefix_paths(prefix: JsonPath, turns: Iterable[Turn]) -> Iterator[Turn]:
    """Yield the `turns` of a request that is nested at `prefix`, with paths from the outer body."""
    for role, strings in turns:
        yield Turn(role, [((*prefix, *path), text) for path, text in strings])
