"""Word alignment between two versions of a text."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Indel, Levenshtein, Opcodes

from lexmend_eval.text.spans import Span, find_word_spans

type WordChanges = dict[tuple[int, int], tuple[str, ...]]
"""Maps each changed range of word indices to its replacement words."""


def align_words(source: Sequence[str], target: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Yield corresponding index ranges, equal or not, of an alignment with the fewest edits.

    difflib starts from the longest match, which may be another copy of a repeated phrase.
    """
    for is_equal, old, new in _merge_opcodes(Levenshtein.opcodes(source, target)):
        # A tie keeps words: "a lot of infact" has a join and a split, not four substitutions.
        parts = list(
            _merge_opcodes(Indel.opcodes(source[old.start : old.stop], target[new.start : new.stop]))
        )
        edit_count = sum(max(len(left), len(right)) for is_kept, left, right in parts if not is_kept)
        if is_equal or edit_count > max(len(old), len(new)):
            yield old, new
        else:
            yield from (
                (old[left.start : left.stop], new[right.start : right.stop]) for _, left, right in parts
            )


def _merge_opcodes(opcodes: Opcodes) -> Iterator[tuple[bool, range, range]]:
    for is_equal, group in groupby(opcodes, lambda opcode: opcode.tag == "equal"):
        steps = list(group)
        first, last = steps[0], steps[-1]
        yield is_equal, range(first.src_start, last.src_end), range(first.dest_start, last.dest_end)


def find_word_changes(source: Sequence[str], target: Sequence[str]) -> WordChanges:
    """Adjacent one-for-one substitutions are separate changes; a split or a join is one change."""
    changes: WordChanges = {}
    for old, new in align_words(source, target):
        words = tuple(target[new.start : new.stop])
        if len(words) != len(old):
            changes[old.start, old.stop] = words
            continue
        for index, word in zip(old, words, strict=True):
            if word != source[index]:
                changes[index, index + 1] = (word,)
    return changes


def get_changed_indices(changes: WordChanges) -> set[int]:
    return {index for bounds in changes for index in range(*bounds)}


def find_mistyped_spans(text: str, clean_text: str) -> list[Span]:
    spans, changes = find_word_spans(text), find_word_changes(text.split(), clean_text.split())
    return [spans[index] for index in sorted(get_changed_indices(changes))]
