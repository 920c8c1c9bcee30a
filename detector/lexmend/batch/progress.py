"""The progress bar of `Guard.repair_batch`."""

from collections.abc import Generator
from contextlib import closing
from operator import length_hint

from tqdm import tqdm


def show_progress[Result](results: Generator[Result], texts: object) -> Generator[Result]:
    """Yield `results`. The bar has a total if `texts` has a length."""
    with closing(results), tqdm(desc="Repairing", total=length_hint(texts) or None, unit=" texts") as bar:
        for result in results:
            bar.update()
            yield result
