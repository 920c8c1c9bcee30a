"""Decides which predictions become edits, and says why the others do not."""

from typing import get_args

import numpy as np

from lexmend.correction.letter_case import is_case_deliberate, restore_case
from lexmend.correction.policy import changes_negation, flips_meaning, guesses_number
from lexmend.correction.prediction import Prediction, Predictions
from lexmend.correction.risks import STRICT_TYPO_THRESHOLD, requires_strict_threshold
from lexmend.correction.signals import SignalMeter
from lexmend.results import Edit, Finding, FindingReason
from lexmend_models.lexicon import Lexicon
from lexmend_models.thresholds import DEFAULT_MIN_CONFIDENCE, Thresholds, WordClass, classify_word
from lexmend_models.tokenization import get_form

_MAX_SUGGESTIONS, _MIN_SUGGESTION_PROBABILITY = 3, 0.02


class EditSelector:
    def __init__(
        self, thresholds: Thresholds, min_confidence: float, lexicon: Lexicon, meter: SignalMeter
    ) -> None:
        self._min_confidence, self._lexicon, self._meter = min_confidence, lexicon, meter
        # A threshold holds at the default `min_confidence`, and goes to 0 and to 1 with it.
        self._thresholds: dict[WordClass, float] = {
            word_class: float(
                np.interp(
                    min_confidence,
                    (0, DEFAULT_MIN_CONFIDENCE, 1),
                    (0, getattr(thresholds, word_class), 1),
                )
            )
            for word_class in get_args(WordClass.__value__)
        }

    def select_edits(self, predictions: Predictions) -> tuple[list[Finding], list[Edit]]:
        """Return the findings and the edits, each sorted by `start`. An edit has its finding's span."""
        findings, edits = [], []
        for prediction in predictions.words:
            start, end, original = prediction.start, prediction.end, prediction.original
            suggestions = tuple(
                restore_case(original, form, predictions.vocabulary, self._lexicon)
                for form, probability in prediction.candidates[:_MAX_SUGGESTIONS]
                if probability >= _MIN_SUGGESTION_PROBABILITY
            )
            reason = self._get_rejection_reason(prediction, predictions) if suggestions else "no_candidate"
            rarity, fragmentation = (
                self._meter.get_rarity(original),
                self._meter.compute_fragmentation(original),
            )
            signals = rarity, fragmentation, prediction.surprisal
            findings.append(
                Finding(
                    start, end, original, prediction.typo_probability, *signals, suggestions, "typo", reason
                )
            )
            if reason is None:
                confidence = min(prediction.candidates[0][1], prediction.typo_probability)
                edits.append(Edit(start, end, original, suggestions[0], confidence))
        return findings, edits

    def _get_rejection_reason(self, prediction: Prediction, predictions: Predictions) -> FindingReason | None:
        typed, (intended, confidence) = get_form(prediction.original), prediction.candidates[0]
        if flips_meaning(typed, intended, self._lexicon) or guesses_number(typed, intended, self._lexicon):
            return "meaning"
        is_below_strict_threshold = prediction.typo_probability < STRICT_TYPO_THRESHOLD
        if is_below_strict_threshold and changes_negation(typed, intended, self._lexicon):
            return "meaning"
        if intended not in predictions.vocabulary and is_case_deliberate(
            prediction.original, intended, prediction.is_among_capitals
        ):
            return "name"
        word_class = classify_word(prediction.original, self._lexicon)
        if prediction.typo_probability < self._thresholds[word_class]:
            return "name" if word_class == "name" else "low_confidence"
        if is_below_strict_threshold and requires_strict_threshold(prediction, self._lexicon):
            return "low_confidence"
        # Rounding can give a probability of 1, but no edit is certain.
        return "low_confidence" if confidence < self._min_confidence or self._min_confidence == 1 else None
