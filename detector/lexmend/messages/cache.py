"""A bounded cache that threads may share, keyed by a digest so that it holds no whole text."""

from collections.abc import Callable
from hashlib import sha256
from threading import Lock

from cachetools import LRUCache


def compute_key(*strings: str) -> bytes:
    # UTF-8 has no byte 0xff, so different sequences of strings give different input.
    encoded = b"\xff".join([string.encode("utf-8", "surrogatepass") for string in strings])
    return sha256(encoded).digest()


class DigestCache[Value]:
    def __init__(self, capacity: int, get_cost: Callable[[Value], int]) -> None:
        self._entries: LRUCache[bytes, Value] = LRUCache(capacity, getsizeof=get_cost)
        self._lock = Lock()

    def get(self, key: bytes) -> Value | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: bytes, value: Value) -> Value:
        """Store `value` unless it alone exceeds the capacity, and return it."""
        if self._entries.getsizeof(value) <= self._entries.maxsize:
            with self._lock:
                self._entries[key] = value
        return value
