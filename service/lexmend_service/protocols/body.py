"""A request body as it arrived, and its decompression and parsing within limits."""

from collections.abc import Callable
from dataclasses import dataclass

from lexmend_service.errors import InvalidBodyError, PayloadTooLargeError, RequestError
from lexmend_service.protocols import json_splice
from lexmend_service.protocols.compression import decompress
from lexmend_service.protocols.turns import JsonObject

PARSED_SIZE_FACTOR = 3
"""A body that is being processed exists as bytes, as decoded text and as parsed strings."""


@dataclass(frozen=True, slots=True)
class RequestBody:
    content: bytes
    encoding: str
    """The Content-Encoding in lower case; empty if there is none."""
    max_bytes: int
    read_error: RequestError | None = None
    """Why reading stopped before the end of the body, in which case `content` is its beginning."""

    def decompress(self) -> bytes:
        if self.read_error:
            raise self.read_error.detach()
        return decompress(self.content, self.encoding, self.max_bytes)

    def estimate_size(self, limit: int) -> int:
        """Return the decompressed size if it is at most `limit`, else some larger number."""
        if not self.encoding or len(self.content) > limit:
            return len(self.content)
        try:
            return len(decompress(self.content, self.encoding, limit))
        except PayloadTooLargeError:
            return limit + 1
        except InvalidBodyError:  # parsing will stop at the same offset
            return len(self.content)

    def parse_object(self, reserve_bytes: Callable[[int], None]) -> JsonObject:
        """`reserve_bytes` gets the memory that parsing needs, and raises if that is not available."""

        def decompress_and_reserve() -> bytes:
            plain = self.decompress()
            reserve_bytes(PARSED_SIZE_FACTOR * len(plain))
            return plain

        # No local variable holds the decompressed bytes, so the parser can free them after decoding.
        value = json_splice.parse_json(decompress_and_reserve())
        if not isinstance(value, dict):
            raise InvalidBodyError("not a JSON object")
        return value
