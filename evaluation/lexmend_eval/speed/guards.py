"""The library as the parts time it."""

import os
from typing import Literal

from lexmend import Guard
from lexmend_eval.speed.texts import WARM_UP

type Effort = Literal["standard", "thorough"]

EFFORTS: tuple[Effort, ...] = ("standard", "thorough")
THREADS = min(2, os.cpu_count() or 1)
"""For a model pass. It is the library's default, and is given so that the report can state it."""


def create_guard(effort: Effort) -> Guard:
    """Its caches have seen one sentence."""
    guard = Guard(effort=effort, threads=THREADS)
    guard.repair(WARM_UP)
    return guard
