"""Spreads work over processes."""

from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor


def map_in_parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], worker_count: int
) -> list[Result]:
    if worker_count == 1:
        return list(map(function, items))
    with ProcessPoolExecutor(worker_count) as pool:
        return list(pool.map(function, items))
