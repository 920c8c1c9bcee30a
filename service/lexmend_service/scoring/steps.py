"""Converts between functions and the generators that the scheduler runs one step at a time."""

from collections.abc import Callable, Generator
from time import monotonic

_MIN_STEP_SECONDS = 0.02


def create_single_step[Result](function: Callable[[], Result]) -> Generator[None, None, Result]:
    yield from ()
    return function()


def merge_steps[Result](steps: Generator[None, None, Result]) -> Generator[None, None, Result]:
    """Return the result of `steps`, yielding at most once in `_MIN_STEP_SECONDS`."""
    while True:
        deadline = monotonic() + _MIN_STEP_SECONDS
        try:
            while monotonic() < deadline:
                next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield
