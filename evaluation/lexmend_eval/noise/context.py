"""The input of every noise function."""

import random
from collections.abc import Callable
from dataclasses import dataclass

from lexmend_eval.tasks.base import Item
from lexmend_eval.text.spans import Span, find_word_spans


@dataclass(frozen=True)
class NoiseContext:
    item: Item
    rate: float
    rng: random.Random
    letters_only: bool
    count_tokens: Callable[[str], int] | None

    def find_words(self) -> list[Span]:
        """Return the spans of the corruptible words."""
        return [
            (offset + start, offset + end)
            for offset, stop in self.item.corruptible_spans
            for start, end in find_word_spans(self.item.text[offset:stop])
        ]

    def get_perturbation_count(self, unit_count: int) -> int:
        return max(1, round(self.rate * unit_count))

    def sample_sites[Site](self, sites: list[Site], count: int) -> list[Site]:
        return self.rng.sample(sites, min(count, len(sites)))
