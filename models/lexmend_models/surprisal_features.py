"""The second stage's view of context: what the language model expects where a word is uncertain."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lexmend_models.arrays import Array, Floats, Integers
from lexmend_models.language_model.masked_model import MaskedLanguageModel, MaskStates
from lexmend_models.language_model.rendering import WindowRenderer
from lexmend_models.lexicon import Lexicon
from lexmend_models.ranker import RankerInputs, Scores, compute_offsets
from lexmend_models.token_features import (
    CANDIDATE_FEATURE_COUNT,
    CUSTOM,
    JOIN,
    KEEP,
    KIND_JOIN,
    SLOT_FEATURE_SIZES,
    SPLIT,
    TOKEN_FEATURE_SIZES,
    UNKNOWN,
)
from lexmend_models.window import Window

SURPRISAL_RANKER_FILE = "surprisal_ranker.onnx"
_MIN_LOG_PROBABILITY = -9.0
"""A slot that the first stage puts lower is not scored again."""
_LOG_PROBABILITY_FLOOR = -25.0
_ADJACENT_MASK_UNCERTAINTY = 0.35
"""A word this uncertain is unreliable context, so it is masked even beside another mask."""
_TOKEN_OFFSETS = compute_offsets([*TOKEN_FEATURE_SIZES[:8], 2, 2])
_SLOT_OFFSETS = compute_offsets(SLOT_FEATURE_SIZES[:CANDIDATE_FEATURE_COUNT])


@dataclass(frozen=True, slots=True)
class ScoredWindow:
    """`scores` has a row for each token; those that no stage scored are meant as typed."""

    window: Window
    records: Array
    scores: Scores
    lexicon: Lexicon

    def get_candidate(self, index: int, slot: int) -> str:
        """Return the lower-case text of a slot that has a candidate."""
        words = self.lexicon.words
        if slot == JOIN:
            return words[self.window.join_ids[index]]
        if slot == CUSTOM:
            return self.window.keys[index][1]
        word: str = words[self.records["word_ids"][index, slot]]
        return f"{word} {words[self.records['second_word_id'][index]]}" if slot == SPLIT else word


def compute_uncertainties(scores: Scores) -> Floats:
    """Return for each token the probability that its likeliest slot is wrong."""
    uncertainties: Floats = 1 - np.exp(scores.log_probabilities.max(axis=1))
    return uncertainties


def select_masks(uncertainties: Floats, pending: list[int]) -> list[int]:
    """Return the tokens of `pending` to mask in one pass: of two neighbours, the more uncertain one."""
    masked: set[int] = set()
    for index in sorted(pending, key=lambda index: -uncertainties[index]):
        if masked.isdisjoint((index - 1, index + 1)) or uncertainties[index] > _ADJACENT_MASK_UNCERTAINTY:
            masked.add(index)
    return sorted(masked)


def describe_masks(
    model: MaskedLanguageModel, scored: ScoredWindow, masked: list[int], context_size: int
) -> tuple[RankerInputs, Floats]:
    """Read `masked`, with `context_size` tokens on each side; return the ranker's inputs and the surprisals.

    Where a word may be joined with the next, one mask stands for both, and the next is dropped from `masked`.
    """
    log_probabilities, token_count = scored.scores.log_probabilities, len(scored.window.texts)
    joined = [index for index in masked if log_probabilities[index, SPLIT:].argmax() + SPLIT == JOIN]
    joined = [index for index in joined if index - 1 not in joined and scored.window.join_ids[index]]
    masked = [index for index in masked if index - 1 not in joined]
    is_shown = np.zeros(token_count, bool)
    for index in masked:
        is_shown[max(index - context_size, 1) : min(index + context_size + 1, token_count - 1)] = True
    replacements = dict(_list_replacements(scored, masked)) | {index + 1: "" for index in joined}
    renderer = WindowRenderer(model, scored.window)
    states = model.predict_masks(renderer.render(is_shown.nonzero()[0].tolist(), masked, replacements))

    tokens = np.array(masked)
    slot_mask = log_probabilities[tokens] > _MIN_LOG_PROBABILITY
    slot_mask[:, : UNKNOWN + 1] = True
    owners, slots = slot_mask.nonzero()
    likelihoods = _compute_likelihoods(model, renderer, scored, states, tokens[owners], owners, slots)
    keep_likelihoods, is_join = likelihoods[slots == KEEP], slots == JOIN
    candidate_features = scored.records["candidate_features"][tokens[owners], slots * ~is_join]
    candidate_features[is_join, 0] = KIND_JOIN
    flags = [(index in joined, index - 1 in masked or index + 1 in masked) for index in masked]
    previous = np.maximum(log_probabilities[tokens], _MIN_LOG_PROBABILITY)
    inputs = RankerInputs(
        tokens=tokens,
        slot_mask=slot_mask,
        token_categories=np.hstack([scored.records["features"][tokens, :8], flags]) + _TOKEN_OFFSETS,
        token_numbers=np.column_stack(
            [
                keep_likelihoods,
                states.summaries / 4,
                previous[:, : UNKNOWN + 1] / 4,
                np.maximum.reduceat(
                    np.where(slots > UNKNOWN, likelihoods[:, 0], -6), (slots == KEEP).nonzero()[0]
                ),
                np.full(len(tokens), np.log(is_shown.sum()) - 3),
                scored.scores.hidden_states[tokens, KEEP],
            ]
        ).astype(np.float32),
        slot_categories=candidate_features + _SLOT_OFFSETS,
        slot_numbers=np.column_stack(
            [
                previous[slot_mask],
                likelihoods,
                (likelihoods - keep_likelihoods[owners]).clip(-3, 3),
                likelihoods[:, 1] == keep_likelihoods[owners, 1],  # the same first piece
                scored.scores.hidden_states[tokens][slot_mask],
            ]
        ).astype(np.float32),
    )
    return inputs, -4 * keep_likelihoods[:, 2]


def _list_replacements(scored: ScoredWindow, masked: list[int]) -> Iterator[tuple[int, str]]:
    """Yield the likeliest repair of each other word, since a typo is poor context."""
    best_slots = scored.scores.log_probabilities.argmax(axis=1)
    for index in (best_slots > UNKNOWN).nonzero()[0].tolist():
        if best_slots[index] != JOIN:
            yield index, scored.get_candidate(index, best_slots[index])
        elif index not in masked and index + 1 not in masked:
            yield from ((index, scored.get_candidate(index, JOIN)), (index + 1, ""))


def _compute_likelihoods(
    model: MaskedLanguageModel,
    renderer: WindowRenderer,
    scored: ScoredWindow,
    states: MaskStates,
    indices: Integers,
    masks: Integers,
    slots: Integers,
) -> Floats:
    """Describe how well each slot's word fits its mask. Log-probabilities are divided by 4."""
    options = [
        (index, scored.get_candidate(index, slot) if slot > UNKNOWN else None)
        for index, slot in zip(indices.tolist(), slots.tolist(), strict=True)
    ]
    words = [renderer.encode_word(*option) for option in options]
    # "paris" is " Paris" to the model.
    recased = [renderer.encode_word(*option, other_case=True) for option in options]
    first, mean = (
        np.maximum(values, _LOG_PROBABILITY_FLOOR).reshape(2, -1) / 4
        for values in model.score_words(states, np.tile(masks, 2), words + recased)
    )
    counts = np.log([[len(word) for word in words], [len(word) for word in recased]])
    rarities = np.log10([word[0] + 10 for word in words]) - 3  # ids run from the most frequent piece
    likelihoods: Floats = np.column_stack(
        [first.max(axis=0), first[0], mean[0], first[1], mean[1], *counts, rarities]
    )
    return likelihoods
