"""The correspondence of tokens and words between two versions of a prompt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from lexmend_eval.text.alignment import align_words
from lexmend_eval.text.spans import NOISE_UNIT, Span, find_overlapping_indices


@dataclass(frozen=True)
class PositionMap:
    """Appendix K's map from corrupted tokens to clean ones."""

    positions: tuple[int, ...]
    clamped_count: int
    """The inserted tokens, which map to the preceding clean position."""

    @property
    def coverage(self) -> float:
        return 1 - self.clamped_count / len(self.positions)


def map_positions(corrupted_ids: Sequence[int], clean_ids: Sequence[int]) -> PositionMap:
    """In a replaced block, the fragments are distributed evenly over the clean tokens."""
    positions: list[int] = []
    clamped_count = 0
    # The paper specifies difflib, so this does not use `align_words`.
    opcodes = SequenceMatcher(a=corrupted_ids, b=clean_ids, autojunk=False).get_opcodes()
    for _, start, end, clean_start, clean_end in opcodes:
        length, clean_length = end - start, clean_end - clean_start
        if clean_length:
            positions += (clean_start + offset * clean_length // length for offset in range(length))
        else:
            positions += [max(0, clean_start - 1)] * length
            clamped_count += length
    return PositionMap(tuple(positions), clamped_count)


def map_word_spans(text: str, spans: Iterable[Span], target: str, *, is_clean: bool = False) -> list[Span]:
    """Return the words of `target` that are aligned with the words at `spans` in `text`.

    An inserted word has no counterpart. If `target` `is_clean`, an equal word is such a word's neighbour.
    """
    matches, target_matches = list(NOISE_UNIT.finditer(text)), list(NOISE_UNIT.finditer(target))
    selected = find_overlapping_indices((match.span() for match in matches), spans)
    words, target_words = [match[0] for match in matches], [match[0] for match in target_matches]
    indices: list[int] = []
    for old, new in align_words(words, target_words):
        if is_clean and words[old.start : old.stop] == target_words[new.start : new.stop]:
            continue
        if len(old) == len(new):
            indices += (
                target_index for index, target_index in zip(old, new, strict=True) if index in selected
            )
        elif not selected.isdisjoint(old):
            indices += new
    return [target_matches[index].span() for index in indices]
