"""Turns a word's slot probabilities into the replacements that may be suggested."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import OSA

from lexmend.correction.policy import changes_digit
from lexmend.correction.vocabulary import Vocabulary
from lexmend_models.style_variants import is_style_variant
from lexmend_models.surprisal_features import ScoredWindow
from lexmend_models.token_features import JOIN, KEEP, SPLIT

_MIN_PROBABILITY = 0.005


@dataclass(frozen=True, slots=True)
class CandidateSet:
    ranked: list[tuple[str, float]]
    """Lower-case replacements with their probabilities, likeliest first."""
    is_join: bool
    """Whether they replace the next word too."""
    excluded_probability: float
    """Of the candidates that differ only in style, or that may not be made, and so are no typo."""


def list_candidates(scored: ScoredWindow, index: int, can_join: bool, vocabulary: Vocabulary) -> CandidateSet:
    form, probabilities = scored.window.forms[index], np.exp(scored.scores.log_probabilities[index]).tolist()
    # The semicolon is the apostrophe's neighbour, which the keyboard of the training noise lacks.
    if ";" in form and scored.lexicon.get_suggestible_id(contraction := form.replace(";", "'")):
        return CandidateSet([(contraction, 1 - probabilities[KEEP])], False, 0)
    candidates: dict[str, float] = {}
    excluded_probability = 0.0
    for slot in range(SPLIT, JOIN):
        if probabilities[slot] >= _MIN_PROBABILITY:
            text = scored.get_candidate(index, slot)
            if is_style_variant(form, text, scored.lexicon) or changes_digit(form, text):
                excluded_probability += probabilities[slot]
            else:
                candidates[text] = candidates.get(text, 0) + probabilities[slot]
    if not can_join:
        excluded_probability += probabilities[JOIN]
    elif probabilities[JOIN] > max(candidates.values(), default=_MIN_PROBABILITY):
        return CandidateSet(
            [(scored.get_candidate(index, JOIN), probabilities[JOIN])], True, excluded_probability
        )
    if vocabulary:
        _prefer_vocabulary(form, candidates, vocabulary)
    return CandidateSet(sorted(candidates.items(), key=lambda item: -item[1]), False, excluded_probability)


def _prefer_vocabulary(form: str, probabilities: dict[str, float], vocabulary: Vocabulary) -> None:
    """Give a vocabulary word the probability of the candidates that are no nearer to `form`."""
    if preferred := next((text for text in probabilities if text in vocabulary), None):
        distance = OSA.distance(form, preferred)
        absorbed = [text for text in probabilities if OSA.distance(form, text) >= distance]
        probabilities[preferred] = sum(probabilities.pop(text) for text in absorbed)
