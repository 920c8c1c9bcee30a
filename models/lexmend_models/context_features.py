"""The first stage's view of context: n-gram counts around each candidate, and how noisy the window is."""

from typing import Any

import numpy as np

from lexmend_models.arrays import Array, Floats, Integers
from lexmend_models.edit_scorer import NOISE_FEATURE_COUNT
from lexmend_models.lexicon import Lexicon
from lexmend_models.ngrams import ABSENT, FIRST_WORD_TERM, RARE_WORD, NgramTable, pack_ngrams
from lexmend_models.ranker import RankerInputs, compute_offsets
from lexmend_models.token_features import (
    CANDIDATE_FEATURE_COUNT,
    CASE_COLUMN,
    EDIT_KIND_COLUMN,
    JOIN,
    KEEP,
    KIND_JOIN,
    LEVEL_COUNT,
    SLOT_FEATURE_SIZES,
    SPLIT,
    TOKEN_FEATURE_SIZES,
    UNKNOWN,
    ZIPF_BUCKETS,
    bucket_zipfs,
    describe_rarity,
)
from lexmend_models.tokenization import Case

CONTEXT_RANKER_FILE = "context_ranker.onnx"
_MIN_PRIOR = -8.5
"""Log-probability. No context makes up for a lower one."""
_PRIOR_FLOOR, _JOIN_PRIOR = -11.0, -4.0
_JOIN_FEATURES = np.array([[KIND_JOIN], [1]])
_EMBEDDED_TERMS, _FAR_EMBEDDED_TERMS = 1200, 300
"""The number of most frequent terms that have an embedding; the others share one."""
_NEIGHBOR_INDICES = np.array([[-3], [-1], [2], [4]])
"""In the flattened `best_terms`: the last terms of two tokens before, and the first terms of two after."""
_JOIN_SHIFTS = np.array([[0], [0], [2], [2]])
_UNIT_VECTORS: list[Integers] = list(np.eye(8, dtype=np.int64))
_FAR_LEFT, _LEFT, _RIGHT, _FAR_RIGHT, _FIRST, _LAST, _SPLIT_FIRST, _AFTER_FIRST = _UNIT_VECTORS
# A key is linear in its terms, so one matrix product packs every n-gram of every slot.
_SLOT_NGRAMS = np.array(
    [
        pack_ngrams(ABSENT, _SPLIT_FIRST, _LAST),
        pack_ngrams(ABSENT, _LEFT, _FIRST),
        pack_ngrams(ABSENT, _LAST, _RIGHT),
        pack_ngrams(_FAR_LEFT, _LEFT, _FIRST),
        pack_ngrams(_LEFT, _FIRST, _AFTER_FIRST),
        pack_ngrams(_LAST, _RIGHT, _FAR_RIGHT),
    ]
)
_SURROUNDING_NGRAMS = np.array(
    [_LEFT, _RIGHT, pack_ngrams(ABSENT, _FAR_LEFT, _LEFT), pack_ngrams(ABSENT, _RIGHT, _FAR_RIGHT)]
)
"""The words and bigrams on both sides give a zero count its weight."""
_TOKEN_OFFSETS = compute_offsets(
    [
        *TOKEN_FEATURE_SIZES[:8],
        *(_FAR_EMBEDDED_TERMS + 1, _EMBEDDED_TERMS + 1, _EMBEDDED_TERMS + 1, _FAR_EMBEDDED_TERMS + 1),
        *(_EMBEDDED_TERMS + 1, len(Case) ** 2, 4, 3, LEVEL_COUNT + 1, LEVEL_COUNT + 1, ZIPF_BUCKETS),
    ]
)
_SLOT_OFFSETS = compute_offsets([*SLOT_FEATURE_SIZES[:CANDIDATE_FEATURE_COUNT], _EMBEDDED_TERMS + 1, 3])
_MAX_NEIGHBOR_TERMS = np.array(
    [[_FAR_EMBEDDED_TERMS], [_EMBEDDED_TERMS], [_EMBEDDED_TERMS], [_FAR_EMBEDDED_TERMS]]
)


def describe_contexts(records: Array, positions: Array, lexicon: Lexicon, table: NgramTable) -> RankerInputs:
    """Return the context ranker's inputs for the tokens of one or more windows.

    `records` are of `SCORED_DTYPE` and `positions` of `POSITION_DTYPE`, with a row for each token. The time
    for a prompt is mostly a fixed cost for each NumPy call, so arrays have a row for each feature.
    """
    join_ids, windows, noise = positions["join_id"], positions["window"], records["noise"].T.copy()
    slot_mask = np.empty((len(records), JOIN + 1), bool)
    slot_mask[:, :JOIN], slot_mask[:, JOIN] = records["priors"] > _MIN_PRIOR, join_ids
    tokens = (slot_mask[:, UNKNOWN:].any(axis=1) * noise[NOISE_FEATURE_COUNT - 1]).nonzero()[0]
    slot_mask = slot_mask.take(tokens, axis=0)
    slot_mask[:, : UNKNOWN + 1] = True
    owners, slots = slot_mask.nonzero()
    keeps, joins = (slots == KEEP).nonzero()[0], (is_join := slots == JOIN).nonzero()[0]
    rows = tokens[owners]
    cached = rows, slots % JOIN  # a join starts from the values of `KEEP`

    terms, candidate_features = records["terms"][cached].T, records["candidate_features"][cached].T
    priors = np.maximum(records["priors"][cached], _PRIOR_FLOOR)
    if len(joins):
        joined = join_ids[rows[joins]]
        terms[:, joins], priors[joins] = joined + FIRST_WORD_TERM, _JOIN_PRIOR
        candidate_features[:2, joins] = _JOIN_FEATURES
        candidate_features[2:EDIT_KIND_COLUMN, joins] = describe_rarity(lexicon, joined)
    # Clear typos among the neighbours are repaired.
    neighbors = records["best_terms"].take(2 * rows + _NEIGHBOR_INDICES + is_join * _JOIN_SHIFTS, mode="wrap")
    levels, surroundings = _look_up_ngrams(terms, neighbors, slots == SPLIT, keeps, table)
    keep_levels = levels.take(keeps, axis=1)
    own_terms = records["terms"][:, KEEP, 0]
    mention_counts = _count_mentions(own_terms, windows, rows, terms[0])

    totals = _sum_over_other_tokens(noise, windows, tokens)
    word_totals, kind_counts = totals[:NOISE_FEATURE_COUNT], totals[NOISE_FEATURE_COUNT:]
    typo_counts = kind_counts.sum(axis=0)
    # A typist who has transposed letters elsewhere has likely done so here too.
    same_kind_counts = kind_counts[candidate_features[EDIT_KIND_COLUMN], owners] * (slots > UNKNOWN)
    slot_typo_counts = typo_counts[owners]
    other_kind_counts: Floats = np.maximum(slot_typo_counts - same_kind_counts, 0)
    word_shares: Floats = word_totals[:-1] / (word_totals[-1] + 2)

    token_numbers: list[Any] = [
        keep_levels,
        levels.take(keeps + UNKNOWN, axis=1),
        surroundings,
        np.log1p(word_totals),
        2 * np.sqrt(word_shares),
        noise[:4].take(tokens - 1, axis=1),
        noise[:4].take(tokens + 1, axis=1),
        2 * kind_counts / (typo_counts + 1),
    ]
    slot_numbers: list[Any] = [
        [priors],
        levels,
        levels == 0,
        levels - keep_levels.take(owners, axis=1),
        records["hidden_states"][cached].T,
        [2 * same_kind_counts / (slot_typo_counts + 1)],
        [np.log1p(same_kind_counts), np.log1p(other_kind_counts)],
    ]
    slot_categories: list[Any] = [
        candidate_features,
        [np.minimum(terms[0], _EMBEDDED_TERMS), mention_counts],
    ]
    return RankerInputs(
        tokens=tokens,
        slot_mask=slot_mask,
        token_categories=_categorize_tokens(
            records, positions, tokens, neighbors.take(keeps, axis=1), lexicon
        ),
        token_numbers=np.concatenate(token_numbers).T,
        slot_categories=np.concatenate(slot_categories, dtype=np.int32).T + _SLOT_OFFSETS,
        slot_numbers=np.concatenate(slot_numbers, dtype=np.float32).T,
    )


def _look_up_ngrams(
    terms: Integers, neighbors: Integers, is_split: Array, keeps: Integers, table: NgramTable
) -> tuple[Floats, Floats]:
    """Return the scaled levels of `_SLOT_NGRAMS` by slot, and of `_SURROUNDING_NGRAMS` by token."""
    split_terms: Any = [terms[0] * is_split, np.where(is_split, terms[1], neighbors[2])]
    all_terms = np.concatenate([neighbors, terms, split_terms], dtype=np.int64)
    slot_keys, token_keys = _SLOT_NGRAMS @ all_terms, _SURROUNDING_NGRAMS @ all_terms.take(keeps, axis=1)
    levels = table.get_levels(np.concatenate([slot_keys, token_keys], axis=None)) / np.float32(6)
    return levels[: slot_keys.size].reshape(slot_keys.shape), levels[slot_keys.size :].reshape(
        token_keys.shape
    )


def _count_mentions(own_terms: Integers, windows: Integers, rows: Integers, terms: Integers) -> Integers:
    """Return how many tokens of its window, up to 2, spell each slot's word."""
    window_keys = windows << 32
    present, keys = window_keys | own_terms, window_keys[rows] | terms
    present.sort()
    counts: Integers = np.minimum(present.searchsorted(keys, "right") - present.searchsorted(keys), 2)
    return counts * (terms != RARE_WORD)


def _categorize_tokens(
    records: Array, positions: Array, tokens: Integers, neighbors: Integers, lexicon: Lexicon
) -> Integers:
    """The first and the last token of a window are line breaks, so slices give each word's neighbours."""
    features, spaces = records["features"].T, positions["has_space_before"]
    cases, lower_levels = features[CASE_COLUMN], features[1]
    rows: list[Any] = [
        np.minimum(records["terms"][1:-1, KEEP, 0], _EMBEDDED_TERMS),
        cases[:-2] * len(Case) + cases[2:],
        2 * spaces[1:-1] + spaces[2:],
        np.minimum(positions["repeat_count"][1:-1], 3) - 1,
        lower_levels[:-2],
        lower_levels[2:],
        bucket_zipfs(lexicon.zipfs[positions["join_id"][:-2]]),
    ]
    columns: Integers = np.array(rows)
    parts: list[Any] = [
        features[:8, tokens],
        np.minimum(neighbors, _MAX_NEIGHBOR_TERMS),
        columns.take(tokens - 1, axis=1),
    ]
    categories: Integers = np.concatenate(parts, dtype=np.int32).T + _TOKEN_OFFSETS
    return categories


def _sum_over_other_tokens(values: Floats, windows: Integers, tokens: Integers) -> Floats:
    """Return, for each of `tokens`, the sum of the columns of `values` over the rest of its window."""
    totals = np.add.reduceat(values, windows.searchsorted(np.arange(windows[-1] + 1)), axis=1)
    others: Floats = np.maximum(totals.take(windows[tokens], axis=1) - values.take(tokens, axis=1), 0)
    return others
