"""Scoring one repair word by word against the clean text."""

import re
from typing import NamedTuple

from lexmend import Repair
from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.noise.registry import CorruptedText
from lexmend_eval.text.alignment import WordChanges, find_word_changes, get_changed_indices
from lexmend_eval.text.spans import apply_splices, find_overlapping_indices

_EXACT_WORD, _BARE_WORD = re.compile(r"\S+"), re.compile(r"\w+(?:['’]\w+)*")


class RepairScore(NamedTuple):
    """Fields of a `TrialRecord`. The keys are stored."""

    measures: dict[str, float]
    series: dict[str, list[float]]
    false_edits: list[tuple[str, str]]


class _InputText:
    """Unless `is_exact`, letter case and punctuation are ignored."""

    def __init__(self, text: str, is_exact: bool) -> None:
        self.text, self._is_exact = text, is_exact
        self.spans = [match.span() for match in (_EXACT_WORD if is_exact else _BARE_WORD).finditer(text)]

    def find_changes(self, target: str) -> WordChanges:
        return (
            {}
            if target == self.text
            else find_word_changes(self._split_words(self.text), self._split_words(target))
        )

    def join_words(self, bounds: tuple[int, int]) -> str:
        return " ".join(self.text[start:end] for start, end in self.spans[slice(*bounds)])

    def _split_words(self, text: str) -> list[str]:
        return text.split() if self._is_exact else [word.lower() for word in _BARE_WORD.findall(text)]


def score_repair(
    noisy: CorruptedText, clean_text: str, result: DefenseResult, *, is_exact: bool
) -> RepairScore:
    source = _InputText(noisy.text, is_exact)
    expected, predicted = source.find_changes(clean_text), source.find_changes(result.text)
    corrupted = (
        find_overlapping_indices(source.spans, noisy.mask) if is_exact else get_changed_indices(expected)
    )
    flagged = get_changed_indices(predicted)
    if result.flagged_spans is not None:
        flagged = find_overlapping_indices(source.spans, result.flagged_spans)
    correct = {bounds for bounds, _ in expected.items() & predicted.items()}
    lower_case = {bounds for bounds in expected if source.join_words(bounds).islower()}
    false_edits = [
        (source.join_words(bounds), " ".join(words))
        for bounds, words in predicted.items()
        if corrupted.isdisjoint(range(*bounds)) and bounds not in correct
    ]
    measures: dict[str, float] = {
        "corrupted": len(corrupted),
        "flagged": len(flagged),
        "detected": len(flagged & corrupted),
        "needed": len(expected),
        "made": len(predicted),
        "mended": len(correct),
        "needed_lower_case": len(lower_case),
        "mended_lower_case": len(correct & lower_case),
        "right_words": len(source.spans) - len(corrupted),
        "false_repairs": len(false_edits),
        "whole": predicted == expected,
    }
    if result.repair is None:
        return RepairScore(measures, {}, false_edits)
    measures["score_error"] = abs(result.repair.score - len(corrupted) / max(1, len(source.spans)))
    return RepairScore(
        measures, _label_probabilities(source, result.repair, expected, corrupted), false_edits
    )


def _label_probabilities(
    source: _InputText, repair: Repair, expected: WordChanges, corrupted: set[int]
) -> dict[str, list[float]]:
    """Return each probability and its outcome. Each edit is scored as if it were the only one."""
    edited_texts = (
        apply_splices(source.text, [((edit.start, edit.end), edit.replacement)])[0] for edit in repair.edits
    )
    edits = [
        (edit.confidence, changes.items() <= expected.items())
        for edit, text in zip(repair.edits, edited_texts, strict=True)
        if (changes := source.find_changes(text))
    ]
    return {
        "edit_probability": [confidence for confidence, _ in edits],
        "edit_right": [is_correct for _, is_correct in edits],
        "finding_probability": [finding.probability for finding in repair.findings],
        "finding_right": [
            not corrupted.isdisjoint(find_overlapping_indices(source.spans, [(finding.start, finding.end)]))
            for finding in repair.findings
        ],
    }
