"""Makes each ranker's minibatches from the examples, with the rankers before it."""

from collections.abc import Iterator
from functools import cache
from random import Random

import numpy as np

from lexmend_models.arrays import Array, Flags
from lexmend_models.cache import get_cache_directory
from lexmend_models.edit_scorer import describe_tokens
from lexmend_models.first_stage import FirstStage
from lexmend_models.language_model.masked_model import MaskedLanguageModel
from lexmend_models.ranker import RankerInputs, Scores
from lexmend_models.surprisal_features import (
    ScoredWindow,
    compute_uncertainties,
    describe_masks,
    select_masks,
)
from lexmend_models.token_features import KEEP
from training.examples import IGNORE, Batch
from training.fitting import Minibatch, create_minibatch, select_tokens
from training.workspace import Workspace, load_batch_builder, load_featurizer

_TEXTS_PER_BATCH, _TEXTS_PER_READ_BATCH = 4000, 500
_FIRST_READ_SEED = 1 << 20
_COMMON_ZIPF_BUCKET = 14
_TRIGRAM_GAIN_COLUMNS = slice(14, 19)
"""The slot numbers that compare a candidate's bigrams and trigrams with those of the typed word."""


def get_batch(workspace: Workspace, seed: int) -> Batch:
    return workspace.get_or_compute(
        f"batches/{seed}", lambda: load_batch_builder(workspace).build_batch(seed, _TEXTS_PER_BATCH)[1]
    )


def make_edit_minibatches(workspace: Workspace, seed: int) -> list[Minibatch]:
    """The many common words that are typed right are sampled, and weighted to match."""
    batch, rng = get_batch(workspace, seed), np.random.default_rng(seed)
    features = batch.records["features"][batch.record_indices]
    rates = np.where(features[:, 0] > _COMMON_ZIPF_BUCKET, 0.04, 0.7)
    rates[features[:, 6] > 0] = np.where(features[features[:, 6] > 0, 6] == 4, 0.3, 0.01)
    rates[batch.labels > KEEP] = 1
    tokens = rng.permutation(((rng.random(len(rates)) < rates) & (batch.labels != IGNORE)).nonzero()[0])
    minibatches = []
    for part in np.array_split(tokens, len(tokens) // 768 + 1):
        inputs = describe_tokens(batch.records[batch.record_indices[part]])
        inputs = select_tokens(inputs, np.ones(len(part), bool))
        minibatches.append(
            create_minibatch(inputs, batch.labels[part], 1 / rates[part], batch.label_noise[part])
        )
    return minibatches


def make_context_minibatches(workspace: Workspace, seed: int) -> list[Minibatch]:
    """Right words are sampled, but for those that the prior or the n-grams make look wrong."""
    batch, rng, stage = get_batch(workspace, seed), np.random.default_rng(seed), _load_first_stage(workspace)
    records = stage.edit_scorer.score_tokens(batch.records)[batch.record_indices]
    inputs = stage.describe_contexts(records, batch.positions)
    labels, (_, slots) = batch.labels[inputs.tokens], inputs.slot_mask.nonzero()
    evidence = inputs.slot_numbers[:, 0] + 2.5 * inputs.slot_numbers[:, _TRIGRAM_GAIN_COLUMNS].sum(axis=1)
    max_candidate_scores = np.maximum.reduceat(
        np.where(slots == KEEP, -99, evidence), (slots == KEEP).nonzero()[0]
    )
    rates = np.where(labels > KEEP, 1, np.interp(max_candidate_scores, (-8, -5, -1.5), (0.03, 0.12, 1)))
    is_sampled = (rng.random(len(rates)) < rates) & (labels != IGNORE)
    label_noise = batch.label_noise[inputs.tokens]
    return [
        create_minibatch(select_tokens(inputs, part), labels[part], 1 / rates[part], label_noise[part])
        for part in _partition(is_sampled, 768, rng)
    ]


def make_surprisal_minibatches(workspace: Workspace, seed: int) -> list[Minibatch]:
    return workspace.get_or_compute(f"read/{seed}", lambda: _rescore_uncertain_words(workspace, seed))


def _rescore_uncertain_words(workspace: Workspace, seed: int) -> list[Minibatch]:
    """Run the language model on new texts, at a range of efforts."""
    windows, batch = load_batch_builder(workspace).build_batch(_FIRST_READ_SEED + seed, _TEXTS_PER_READ_BATCH)
    stage, model, rng = _load_first_stage(workspace), _load_language_model(), Random(seed)
    records = stage.edit_scorer.score_tokens(batch.records)[batch.record_indices]
    scores = stage.score_contexts(records, batch.positions)
    uncertainties = compute_uncertainties(scores) * (batch.labels != IGNORE)
    described, tokens, start = [], [], 0
    for window in windows:
        rows = slice(start, start := start + len(window.texts))
        window_scores = Scores(scores.log_probabilities[rows], scores.hidden_states[rows])
        scored = ScoredWindow(window, records[rows], window_scores, load_featurizer(workspace).lexicon)
        threshold = rng.choice((0.012, 0.025, 0.04))
        if masked := select_masks(
            uncertainties[rows], (uncertainties[rows] > threshold).nonzero()[0].tolist()
        ):
            described.append(describe_masks(model, scored, masked, rng.randint(8, 16))[0])
            tokens.append(described[-1].tokens + rows.start)
    inputs = RankerInputs(
        *(np.concatenate([getattr(part, name) for part in described]) for name in RankerInputs.__slots__)
    )
    labels, label_noise = batch.labels[np.concatenate(tokens)], batch.label_noise[np.concatenate(tokens)]
    return [
        create_minibatch(select_tokens(inputs, part), labels[part], np.ones(part.sum()), label_noise[part])
        for part in _partition(np.ones(len(labels), bool), 256, np.random.default_rng(seed))
    ]


def _partition(is_included: Flags, size: int, rng: np.random.Generator) -> Iterator[Flags]:
    part_count = int(is_included.sum()) // size + 1
    parts: Array = rng.integers(part_count, size=len(is_included))
    return (is_included & (parts == part) for part in range(part_count))


@cache
def _load_first_stage(workspace: Workspace) -> FirstStage:
    return FirstStage(workspace.artifact, load_featurizer(workspace).lexicon)


@cache
def _load_language_model() -> MaskedLanguageModel:
    return MaskedLanguageModel(get_cache_directory(), threads=1)
