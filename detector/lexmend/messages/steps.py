"""Computations that a caller can interleave with other work, or abandon between two steps."""

from collections.abc import Generator

type Steps[Result] = Generator[None, None, Result]
"""Each `next` performs one step; the result is the generator's return value."""


def run_steps[Result](steps: Steps[Result]) -> Result:
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result
