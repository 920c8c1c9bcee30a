"""The ids by which a request body names its conversation and its user."""

from collections.abc import Iterable
from typing import NamedTuple

from lexmend_service.protocols.turns import JsonObject, get_field

_CONVERSATION_PATHS = (
    ("conversation",),
    ("conversation", "id"),
    ("session_id",),
    ("metadata", "conversation_id"),
    ("metadata", "session_id"),
)
_USER_PATHS = (
    ("user",),
    ("safety_identifier",),
    ("metadata", "user_id"),
    ("prompt_cache_key",),
    ("request_data", "user_api_key_end_user_id"),  # LiteLLM's guardrail call
)


class RequestIdentity(NamedTuple):
    conversation_id: str = ""
    user_id: str = ""


def find_identity(body: JsonObject) -> RequestIdentity:
    return RequestIdentity(_find_string(body, _CONVERSATION_PATHS), _find_string(body, _USER_PATHS))


def _find_string(body: JsonObject, paths: Iterable[tuple[str, ...]]) -> str:
    for path in paths:
        if path[0] in body and (value := get_field(body, *path)) and isinstance(value, str):
            return value
    return ""
