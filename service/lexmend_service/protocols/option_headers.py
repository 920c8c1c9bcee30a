"""The request headers by which a caller sets lexmend's options for one request."""

from collections.abc import Mapping
from urllib.parse import unquote_to_bytes

from lexmend_service.errors import InvalidHeaderError

MODE_HEADER = "x-lexmend-mode"
VOCABULARY_HEADER = "x-lexmend-vocabulary"
INPUT_TYPE_HEADER = "x-lexmend-input-type"
SHOW_EDITS_HEADER = "x-lexmend-show-edits"

MAX_VOCABULARY_HEADER_BYTES = 8000
"""nginx by default refuses a header line of more than 8 KB."""
MAX_ENTRY_CHARS = 100


def parse_vocabulary(headers: Mapping[str, str]) -> tuple[str, ...]:
    """Return the entries of the vocabulary header, which are comma-separated and percent-encoded UTF-8."""
    value = headers.get(VOCABULARY_HEADER)
    if not value:
        return ()
    if len(value) > MAX_VOCABULARY_HEADER_BYTES:
        raise InvalidHeaderError(f"{VOCABULARY_HEADER} is over {MAX_VOCABULARY_HEADER_BYTES:,} bytes.")
    try:
        entries = [unquote_to_bytes(entry.encode("ascii")).decode().strip() for entry in value.split(",")]
    except UnicodeError:
        raise InvalidHeaderError(f"{VOCABULARY_HEADER} must be percent-encoded UTF-8.") from None
    if any(len(entry) > MAX_ENTRY_CHARS for entry in entries):
        raise InvalidHeaderError(f"{VOCABULARY_HEADER} has an entry of over {MAX_ENTRY_CHARS} characters.")
    return tuple(filter(None, entries))


def is_declared_query(headers: Mapping[str, str]) -> bool:
    input_type = headers.get(INPUT_TYPE_HEADER, "").lower()
    if input_type not in ("", "query", "document"):
        raise InvalidHeaderError(f"{INPUT_TYPE_HEADER} must be query or document.")
    return input_type == "query"


def requests_edit_list(headers: Mapping[str, str]) -> bool:
    return headers.get(SHOW_EDITS_HEADER, "").lower() in ("1", "true")
