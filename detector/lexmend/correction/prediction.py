"""Predicts, for each word that may be mistyped, what was meant."""

import math
from dataclasses import dataclass, field

import numpy as np

from lexmend.correction.candidates import list_candidates
from lexmend.correction.effort import Effort
from lexmend.correction.languages import find_foreign_words
from lexmend.correction.policy import breaks_phrase, is_editable, is_number_word
from lexmend.correction.vocabulary import Vocabulary
from lexmend.correction.windows import TextWindow, split_windows
from lexmend.protection.spans import ProtectedSpans
from lexmend_models.arrays import Array
from lexmend_models.bundle import ModelBundle
from lexmend_models.surprisal_features import (
    ScoredWindow,
    compute_uncertainties,
    describe_masks,
    select_masks,
)
from lexmend_models.thresholds import classify_word
from lexmend_models.token_features import KEEP, SPLIT, UNKNOWN
from lexmend_models.window import Window, create_window, tabulate_windows

MIN_FINDING_PROBABILITY = 0.2
_MIN_COUNTED_PROBABILITY = 0.002
_EDIT_RISK_FACTOR = 4
"""A wrong edit costs more than a missed typo, so a likely edit is read at a lower uncertainty."""
_MAX_KEEP_LOG_PROBABILITY = -3.0
"""A word that is less likely to be meant as typed makes its window noisy."""
_CASE_CONTEXT = 8  # characters
_NEARBY_TOKENS, _JARGON_CONTEXT_TOKENS = 4, 12
_MAX_RARE_ZIPF = 3.0


@dataclass(frozen=True, slots=True)
class Prediction:
    start: int
    end: int
    original: str
    typo_probability: float
    candidates: list[tuple[str, float]]
    """Lower-case replacements of the span with their probabilities, likeliest first."""
    surprisal: float | None
    is_among_capitals: bool
    """Whether the words around it are in capitals, so that its own do not mark an acronym."""
    nearby_forms: list[str]
    nearby_rare_count: int
    """How many rare lower-case words around it are meant as typed, which marks jargon or dialect."""


@dataclass(slots=True)
class Predictions:
    vocabulary: Vocabulary
    words: list[Prediction] = field(default_factory=list)
    """The words whose `typo_probability` is at least `MIN_FINDING_PROBABILITY`, in order."""
    typo_count: float = 0.0
    """The expected number of mistyped words."""
    foreign_spans: list[tuple[int, int]] = field(default_factory=list)
    """The spans that are not English."""


class Predictor:
    def __init__(self, bundle: ModelBundle, effort: Effort) -> None:
        self._bundle, self._lexicon, self._effort = bundle, bundle.lexicon, effort

    def predict(self, text: str, protected: ProtectedSpans, vocabulary: Vocabulary) -> Predictions:
        """A word that overlaps `protected` is read as context, but is neither edited nor counted."""
        predictions = Predictions(vocabulary)
        for text_window in split_windows(text, self._lexicon):
            words = _list_unprotected_words(text_window, protected)
            if not any(index in text_window.scored_indices for index in words):
                continue
            window = create_window(text_window.texts, text_window.starts, text_window.ends, self._lexicon)
            if vocabulary:
                words = [index for index in words if window.forms[index] not in vocabulary]
                self._add_vocabulary_candidates(window, words, vocabulary)
            records = self._bundle.tokens.get_records(window.keys)
            if not (words := self._drop_foreign_words(text_window, window, words, records, predictions)):
                continue
            scores = self._bundle.first_stage.score_contexts(records, tabulate_windows([window]))
            scored = ScoredWindow(window, records, scores, self._lexicon)
            is_uncertain = (scores.log_probabilities[:, KEEP] < -_MIN_COUNTED_PROBABILITY).tolist()
            indices = [
                index for index in words if is_uncertain[index] and index in text_window.scored_indices
            ]
            if indices := [index for index in indices if is_editable(window.forms[index])]:
                surprisals = self._rescore_uncertain_words(scored, indices)
                _add_predictions(predictions, text, text_window, scored, set(words), indices, surprisals)
        return predictions

    def _add_vocabulary_candidates(self, window: Window, words: list[int], vocabulary: Vocabulary) -> None:
        for index in words:
            form = window.forms[index]
            if not self._lexicon.is_dictionary_word(form) and (nearest := vocabulary.find_nearest(form)):
                window.keys[index] = window.texts[index], nearest

    def _drop_foreign_words(
        self,
        text_window: TextWindow,
        window: Window,
        words: list[int],
        records: Array,
        predictions: Predictions,
    ) -> list[int]:
        """Add the words in other languages to `predictions.foreign_spans`, and return the others."""
        zipfs = records["language_zipfs"][words]
        foreign = set(find_foreign_words(window, words, zipfs, self._bundle.foreign_words) if words else ())
        if not foreign:
            return words
        spans, follows_foreign = predictions.foreign_spans, False
        for index in words:
            if index in foreign and index in text_window.scored_indices:
                start, end = text_window.get_span(index)
                spans.append((spans.pop()[0] if follows_foreign and spans else start, end))
            follows_foreign = index in foreign
        return [index for index in words if index not in foreign]

    def _rescore_uncertain_words(self, scored: ScoredWindow, indices: list[int]) -> dict[int, float]:
        """Run the second stage, which updates `scored.scores`, and return the surprisals of what it read."""
        surprisals: dict[int, float] = {}
        uncertainties = compute_uncertainties(scored.scores)
        risks = {index: self._estimate_risk(scored, index, uncertainties[index]) for index in indices}
        is_noisy = (scored.scores.log_probabilities[indices, KEEP] < _MAX_KEEP_LOG_PROBABILITY).any()
        settings = self._effort.noisy if is_noisy else self._effort.clean
        for threshold in settings.uncertainties:
            pending = [index for index in indices if risks[index] > threshold and index not in surprisals]
            if not pending:
                break
            masked = select_masks(uncertainties, pending)
            inputs, read = describe_masks(self._bundle.language_model, scored, masked, settings.context_size)
            scores = self._bundle.surprisal_ranker.score_slots(inputs, len(uncertainties))
            scored.scores.log_probabilities[inputs.tokens] = scores.log_probabilities[inputs.tokens]
            surprisals |= zip(inputs.tokens.tolist(), np.maximum(read, 0).tolist(), strict=True)
        return surprisals

    def _estimate_risk(self, scored: ScoredWindow, index: int, uncertainty: float) -> float:
        """Return how likely reading the word is to change its edit, weighted by the cost of an error."""
        log_probabilities = scored.scores.log_probabilities[index].tolist()
        best_candidate = max(log_probabilities[SPLIT:])
        if best_candidate > max(log_probabilities[:SPLIT]):
            return uncertainty * _EDIT_RISK_FACTOR
        if self._effort.is_thorough or log_probabilities[UNKNOWN] > log_probabilities[KEEP]:
            return uncertainty
        # The language model cannot tell a rare name from a mistyped one.
        is_name = classify_word(scored.window.texts[index], self._lexicon) == "name"
        return 0 if is_name else math.exp(best_candidate)


def _list_unprotected_words(text_window: TextWindow, protected: ProtectedSpans) -> list[int]:
    tokens = enumerate(zip(text_window.texts, text_window.starts, text_window.ends, strict=True), 1)
    return [
        index
        for index, (token, start, end) in tokens
        if token.rstrip(";[")[-1:].isalpha() and not protected.overlaps(start, end)
    ]


def _add_predictions(
    predictions: Predictions,
    text: str,
    text_window: TextWindow,
    scored: ScoredWindow,
    unprotected: set[int],
    indices: list[int],
    surprisals: dict[int, float],
) -> None:
    typo_probabilities = 1 - np.exp(scored.scores.log_probabilities[indices, KEEP])
    for index, probability in zip(indices, typo_probabilities.tolist(), strict=True):
        start, end = text_window.get_span(index)
        if predictions.words and start < predictions.words[-1].end:
            continue  # the second half of a word that is to be joined
        if probability >= MIN_FINDING_PROBABILITY:
            can_join = index + 1 in unprotected and text[end : text_window.starts[index]] == " "
            can_join = can_join and _is_join_allowed(scored, index)
            candidates = list_candidates(scored, index, can_join, predictions.vocabulary)
            probability = max(probability - candidates.excluded_probability, 0)
            if probability >= MIN_FINDING_PROBABILITY:
                start, end = text_window.get_span(index, index + candidates.is_join)
                is_among_capitals = text[max(start - _CASE_CONTEXT, 0) : end + _CASE_CONTEXT].isupper()
                nearby_forms = scored.window.forms[
                    max(index - _NEARBY_TOKENS, 0) : index + _NEARBY_TOKENS + 1
                ]
                evidence = probability, candidates.ranked, surprisals.get(index)
                context = is_among_capitals, nearby_forms, _count_rare_words(scored, index)
                predictions.words.append(Prediction(start, end, text[start:end], *evidence, *context))
        predictions.typo_count += probability


def _is_join_allowed(scored: ScoredWindow, index: int) -> bool:
    second, following = scored.window.forms[index + 1 : index + 3]
    joined_id = scored.window.join_ids[index]
    return (
        bool(joined_id)
        and not is_number_word(second)
        and not breaks_phrase(second, following, joined_id, scored.lexicon)
    )


def _count_rare_words(scored: ScoredWindow, index: int) -> int:
    start = max(index - _JARGON_CONTEXT_TOKENS, 0)
    nearby = enumerate(scored.window.texts[start : index + _JARGON_CONTEXT_TOKENS + 1], start)
    return sum(
        other != index and scored.scores.log_probabilities[other].argmax() == KEEP
        for other, text in nearby
        if text.isalpha() and text.islower() and scored.lexicon.get_zipf(text) < _MAX_RARE_ZIPF
    )
