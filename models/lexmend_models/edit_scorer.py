"""The context-free scorer: a prior for each slot from the token's rarity, its fragmentation and the edit."""

from pathlib import Path

import numpy as np

from lexmend_models.arrays import Array
from lexmend_models.edit_features import EDIT_KIND_COUNT
from lexmend_models.ngrams import FIRST_WORD_TERM, RARE_WORD
from lexmend_models.ranker import HIDDEN_SIZE, Ranker, RankerInputs, compute_offsets
from lexmend_models.symbols import SYMBOL_COUNT
from lexmend_models.token_features import (
    CANDIDATE_FEATURE_COUNT,
    CASE_COLUMN,
    CUSTOM,
    EDIT_KIND_COLUMN,
    KEEP,
    KIND_COLUMN,
    SLOT_COUNT,
    SLOT_FEATURE_SIZES,
    SPLIT,
    TOKEN_DTYPE,
    TOKEN_FEATURE_SIZES,
    UNKNOWN,
)
from lexmend_models.tokenization import Case

EDIT_SCORER_FILE = "edit_scorer.onnx"
_COPIED_FIELDS = ("features", "word_ids", "second_word_id", "language_zipfs")
NOISE_FEATURE_COUNT = 7
SCORED_DTYPE = np.dtype(
    [
        ("priors", np.float32, SLOT_COUNT),  # log-probabilities
        ("hidden_states", np.float16, (SLOT_COUNT, HIDDEN_SIZE)),
        ("candidate_features", np.uint8, (SLOT_COUNT, CANDIDATE_FEATURE_COUNT)),
        ("terms", np.int32, (SLOT_COUNT, 2)),  # of each slot's first and last word
        ("noise", np.float32, NOISE_FEATURE_COUNT + EDIT_KIND_COUNT),
        ("best_terms", np.int32, 2),
        *((name, TOKEN_DTYPE[name]) for name in _COPIED_FIELDS),
    ],
    align=True,
)

_MAX_BATCH_SIZE = 32  # keeps the gathered embeddings within the processor's cache
_TRIGRAM_BUCKETS, _TRIGRAM_COUNT = 8191, 14
_TOKEN_OFFSETS = compute_offsets(TOKEN_FEATURE_SIZES) + _TRIGRAM_BUCKETS
_SLOT_OFFSETS = compute_offsets(SLOT_FEATURE_SIZES)


def describe_tokens(records: Array) -> RankerInputs:
    """Return the scorer's inputs for `TOKEN_DTYPE` records."""
    symbols = np.zeros((len(records), _TRIGRAM_COUNT + 2), np.int32)
    symbols[:, 1:] = records["symbols"][:, : _TRIGRAM_COUNT + 1]
    trigrams = (symbols[:, :-2] * SYMBOL_COUNT + symbols[:, 1:-1]) * SYMBOL_COUNT + symbols[:, 2:]
    slot_mask = records["slot_features"][..., 0] > 0
    slot_features = records["slot_features"][slot_mask]
    slot_numbers = np.zeros((len(slot_features), 2), np.float32)
    slot_numbers[:, 0] = np.where(slot_mask.nonzero()[1] == KEEP, 0, -6)  # training starts from these odds
    slot_numbers[:, 1] = slot_features[:, 2] / 8 - 1  # the Zipf frequency, whose order the categories lack
    return RankerInputs(
        tokens=np.arange(len(records)),
        slot_mask=slot_mask,
        token_categories=np.hstack([trigrams % _TRIGRAM_BUCKETS, records["features"] + _TOKEN_OFFSETS]),
        token_numbers=records["features"][:, [0, 5]].astype(np.float32) / 8 - 1,
        slot_categories=slot_features + _SLOT_OFFSETS,
        slot_numbers=slot_numbers,
    )


def _describe_noise(records: Array, probabilities: Array) -> Array:
    """Return what each token says about its window: typos, jargon, language and letter case.

    The last of the `NOISE_FEATURE_COUNT` columns is 1 for a word. The prior of each kind of typo follows.
    """
    features, (english_zipfs, foreign_zipfs) = records["features"].T, records["language_zipfs"].T
    kinds, cases, typo_probabilities = (
        features[KIND_COLUMN],
        features[CASE_COLUMN],
        1 - probabilities[:, KEEP],
    )
    is_word, is_unlisted = kinds % 4 == 0, (features[1] % 4 == 0) & (features[0] < 16)
    columns = [
        typo_probabilities,
        typo_probabilities > 0.9,
        is_unlisted * probabilities[:, KEEP],
        foreign_zipfs > english_zipfs,
        cases == Case.TITLE,
        cases == Case.UPPER,
        is_word,
    ]
    values = np.array(columns, np.float32) * is_word
    values[3] += kinds == 1  # letters beyond ASCII
    is_kind = records["slot_features"][:, SPLIT:, EDIT_KIND_COLUMN, None] == np.arange(EDIT_KIND_COUNT)
    return np.concatenate([values.T, (probabilities[:, SPLIT:, None] * is_kind).sum(axis=1)], axis=1)


class EditScorer:
    def __init__(self, directory: Path) -> None:
        self._ranker = Ranker(directory / EDIT_SCORER_FILE)

    def score_tokens(self, records: Array) -> Array:
        """Return a `SCORED_DTYPE` record for each `TOKEN_DTYPE` one, which the others do not affect."""
        if len(records) > _MAX_BATCH_SIZE:
            parts = np.array_split(records, len(records) // _MAX_BATCH_SIZE + 1)
            return np.concatenate([self.score_tokens(part) for part in parts])
        if len(records) == 1:  # onnxruntime multiplies a single row with a kernel that rounds differently
            return self.score_tokens(records.repeat(2))[:1]
        scores = self._ranker.score_slots(describe_tokens(records), len(records))
        scored = np.zeros(len(records), SCORED_DTYPE)
        scored["priors"], scored["hidden_states"] = scores.log_probabilities, scores.hidden_states
        scored["candidate_features"] = records["slot_features"][..., :CANDIDATE_FEATURE_COUNT]
        scored["noise"] = _describe_noise(records, np.exp(scores.log_probabilities))
        terms = scored["terms"]
        terms[:] = records["word_ids"][..., None] + FIRST_WORD_TERM
        terms[:, KEEP] = records["term"][:, None]
        terms[:, [UNKNOWN, CUSTOM]] = RARE_WORD
        terms[:, SPLIT, 1] = records["second_word_id"] + FIRST_WORD_TERM
        scored["best_terms"] = terms[np.arange(len(records)), scores.log_probabilities.argmax(axis=1)]
        for name in _COPIED_FIELDS:
            scored[name] = records[name]
        return scored
