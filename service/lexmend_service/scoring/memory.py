"""Bounds the bytes that the requests of a worker hold at once."""

import threading
from typing import Self

from lexmend_service.errors import OverloadedError

MAX_UNCOUNTED_BYTES = 64 * 1024
"""A smaller reservation always succeeds, so that large requests cannot starve small ones."""


class MemoryBudget:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.reserved_bytes = 0
        self.lock = threading.Lock()


class Reservation:
    """A share of a budget, which any thread may resize. It starts at 0 and is released on exit."""

    def __init__(self, budget: MemoryBudget) -> None:
        self._budget = budget
        self._size = 0
        self._is_released = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._budget.lock:
            self._budget.reserved_bytes -= self._size
            self._size, self._is_released = 0, True

    def resize(self, size: int, *, force: bool = False) -> None:
        """Raise `OverloadedError` if the budget lacks the bytes, unless `force` says that they exist."""
        if size <= MAX_UNCOUNTED_BYTES and not self._size:
            return
        budget = self._budget
        with budget.lock:
            # An abandoned step may still be running after its request has ended.
            size = 0 if self._is_released or size <= MAX_UNCOUNTED_BYTES else size
            growth = size - self._size
            if growth > 0 and budget.reserved_bytes + growth > budget.capacity and not force:
                raise OverloadedError
            budget.reserved_bytes += growth
            self._size = size
