"""Character spans. As in the paper, words are separated by white space."""

import re
from collections.abc import Iterable

NOISE_UNIT = re.compile(r"[\u4e00-\u9fff]|[^\s\u4e00-\u9fff]+")
"""The unit that noise perturbs: a word, or one Han character."""

type Span = tuple[int, int]
"""Offsets in code points: `text[start:end]`."""

type Splice = tuple[Span, str]
"""A span and its replacement."""


def find_word_spans(text: str) -> list[Span]:
    return [match.span() for match in re.finditer(r"\S+", text)]


def spans_overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def find_overlapping_indices(spans: Iterable[Span], targets: Iterable[Span]) -> set[int]:
    """Return the indices of the `spans` that overlap any of `targets`."""
    targets = list(targets)
    return {index for index, span in enumerate(spans) if any(spans_overlap(span, other) for other in targets)}


def apply_splices(text: str, splices: Iterable[Splice]) -> tuple[str, list[Span]]:
    """Return the new text, and the span of each replacement in it, in ascending order."""
    result, new_spans, offset = "", [], 0
    for (start, end), replacement in sorted(splices):
        result += text[offset:start]
        new_spans.append((len(result), len(result) + len(replacement)))
        result += replacement
        offset = end
    return result + text[offset:], new_spans


def has_digit(text: str) -> bool:
    return any(char.isdigit() for char in text)


def match_case(word: str, reference: str) -> str:
    """Return the lower-case `word` in the letter case of `reference`."""
    if reference.isupper() and len(reference) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if reference[:1].isupper() else word
