"""Tells English, however mistyped, from other languages, word by word.

Language identifiers take a short line with typos for Dutch and miss a switch in mid-sentence. This is
a hidden Markov model over the word lists, in which a typo of an English word counts as English.
"""

import re

import numpy as np

from lexmend_models.arrays import Array, Flags
from lexmend_models.foreign_words import ForeignWords
from lexmend_models.window import Window

# Costs of changing language before a word, in log10.
_SWITCH_COST, _SWITCH_COST_AT_PUNCTUATION, _SWITCH_COST_AT_SENTENCE = 3.4, 2.8, 2.4
_MAX_ADVANTAGE = 4
_UNLISTED_PENALTY = 1.0  # a listed language should have listed the word
_OTHER_SCRIPT = re.compile("[\u0400-\u1dff\u2e80-\ud7ff]")
_SENTENCE_ENDS = frozenset(".?!:\n")
_MIN_RUN_LENGTH = 3  # words; fewer may be typos or a borrowed phrase, which the rankers weigh
_MOSTLY_FOREIGN_SHARE = 0.8  # in such a window, an isolated English word is a name or a loanword
_MAX_PHRASE_LENGTH, _MIN_PHRASE_ADVANTAGE = 5, 0.5
_NAME_WEIGHT = 0.3  # names occur in every language


def find_foreign_words(
    window: Window, indices: list[int], zipfs: Array, foreign_words: ForeignWords
) -> list[int]:
    """Return those of the tokens at `indices` that are not English.

    `zipfs` has each one's Zipf frequency in English, typos included, and its highest in any other language.
    """
    forms = [window.forms[index] for index in indices]
    # A language without a list, such as Swahili or romanised Hindi, makes any string by its length.
    unlisted = np.maximum(7.9 - 1.1 * np.array([len(form) for form in forms]), -2)
    english = np.maximum(zipfs[:, 0], unlisted - 1.5) - 1.5 * (zipfs[:, 0] <= 0)
    best_advantages = (np.maximum(zipfs[:, 1], unlisted) - english).clip(-_MAX_ADVANTAGE, _MAX_ADVANTAGE)
    names = [
        row
        for row, index in enumerate(indices)
        if window.texts[index] != forms[row] and window.forms[index - 1] not in _SENTENCE_ENDS
    ]
    best_advantages[names] *= _NAME_WEIGHT
    other_script = [
        row for row, form in enumerate(forms) if not form.isascii() and _OTHER_SCRIPT.search(form)
    ]
    best_advantages[other_script] = _MAX_ADVANTAGE

    if len(forms) <= _MAX_PHRASE_LENGTH and _is_foreign_phrase(forms, zipfs, foreign_words):
        return indices

    # Most text ends here: no run exceeds the switch cost even if each word may pick its language.
    # A run that ends before the last word must exceed it twice.
    gains = best_advantages.cumsum()
    gains -= np.minimum.accumulate(np.minimum(gains, 0))
    if gains[-1] < _SWITCH_COST_AT_SENTENCE and gains.max() < 2 * _SWITCH_COST_AT_SENTENCE:
        return []

    foreign_zipfs = foreign_words.get_zipfs(forms)
    listed = np.where(
        foreign_zipfs > 0, foreign_zipfs, np.minimum(unlisted - _UNLISTED_PENALTY, 2.5)[:, None]
    )
    advantages = np.column_stack([english, listed, unlisted]) - english[:, None]
    advantages = advantages.clip(-_MAX_ADVANTAGE, _MAX_ADVANTAGE)
    advantages[names] *= _NAME_WEIGHT
    advantages[other_script, -1] = _MAX_ADVANTAGE

    switch_costs = [
        _SWITCH_COST_AT_SENTENCE,
        *(_get_switch_cost(window.forms[index - 1]) for index in indices[1:]),
    ]
    is_foreign = _decode_languages(advantages, switch_costs) > 0
    for start, stop in _find_short_runs(is_foreign):
        is_foreign[start:stop] = not all(form.isascii() for form in forms[start:stop])
    if is_foreign.mean() > _MOSTLY_FOREIGN_SHARE:
        for start, stop in _find_short_runs(~is_foreign):
            is_foreign[start:stop] = True
    return [indices[row] for row in is_foreign.nonzero()[0]]


def _is_foreign_phrase(forms: list[str], zipfs: Array, foreign_words: ForeignWords) -> bool:
    """Return whether one language lists every word of a text that is too short to exceed the switch cost."""
    if not (zipfs[:, 1] > zipfs[:, 0]).any():
        return False
    foreign_zipfs = foreign_words.get_zipfs(forms)
    advantages = (foreign_zipfs - zipfs[:, :1]).sum(axis=0)
    return bool((advantages[foreign_zipfs.all(axis=0)] > _MIN_PHRASE_ADVANTAGE).any())


def _find_short_runs(flags: Flags) -> list[tuple[int, int]]:
    edges = np.diff(flags, prepend=False, append=False).nonzero()[0].reshape(-1, 2).tolist()
    return [(start, stop) for start, stop in edges if stop - start < min(_MIN_RUN_LENGTH, len(flags))]


def _decode_languages(advantages: Array, switch_costs: list[float]) -> Array:
    """Return each word's likeliest column by Viterbi's algorithm. A text starts in column 0, English."""
    scores = np.full(advantages.shape[1], -np.inf)
    scores[0] = 0
    steps = []
    for switch_cost, row in zip(switch_costs, advantages, strict=True):
        best_state = scores.argmax()
        switched_score = scores[best_state] - switch_cost
        steps.append((best_state, scores < switched_score))
        scores = np.maximum(scores, switched_score) + row
    path, state = [], scores.argmax()
    for best_state, has_switched in reversed(steps):
        path.append(state)
        state = best_state if has_switched[state] else state
    return np.array(path[::-1])


def _get_switch_cost(previous_form: str) -> float:
    if previous_form in _SENTENCE_ENDS:
        return _SWITCH_COST_AT_SENTENCE
    return _SWITCH_COST if previous_form[0].isalnum() else _SWITCH_COST_AT_PUNCTUATION
