"""The paper's interventions. Each returns the request that replaces the corrupted prompt's.

A clean token's embedding is restored by substituting its id. An intervention that changes nothing returns
the original request, whose completion is cached.
"""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial

import torch

from lexmend_eval.attention.backend import PatchedRequest
from lexmend_eval.attention.prompt_pair import PromptPair
from lexmend_eval.backends.base import Request
from lexmend_eval.config import InterventionName
from lexmend_eval.defenses.spellcheck import correct_words

_WINDOW_RADIUS = 5
_MIN_SIMILARITY = 0.3
_OUTLIER_Z_SCORE = 2.0
_CALIBRATION_FACTOR = 0.5


def _replace_embeddings(pair: PromptPair) -> Request:
    """Appendix I: a token that is not in the clean prompt's window becomes the most similar one there.

    The window is centred on the aligned position. At the same index, a few fragments would shift all later
    tokens out of their windows.
    """
    ids, clean_ids = list(pair.corrupted.ids), pair.clean.ids
    vectors, clean_vectors = (
        torch.nn.functional.normalize(pair.backend.get_embeddings(row)) for row in (ids, clean_ids)
    )
    for index, position in enumerate(pair.position_map.positions):
        window = slice(max(0, position - _WINDOW_RADIUS), position + _WINDOW_RADIUS + 1)
        if ids[index] not in clean_ids[window]:
            similarity, best = (clean_vectors[window] @ vectors[index]).max(dim=0)
            if similarity > _MIN_SIMILARITY:
                ids[index] = clean_ids[window][int(best)]
    return _replace_ids(pair, ids)


def _suppress(strength: float, pair: PromptPair) -> Request:
    """Appendix J as written: weights are multiplied by sigmoid(-strength * |h - mean(h)|) for every token."""
    scale = torch.sigmoid(-strength * _compute_distances(pair.hidden_states))
    return PatchedRequest(
        **asdict(pair.corrupted.request), key_scale=tuple(float(f"{value:.3g}") for value in scale)
    )


def _suppress_standardized(strength: float, pair: PromptPair) -> Request:
    """A variant of appendix J: only the item's tokens, standardized distances, and renormalized rows."""
    scores = _standardize(_compute_distances(pair.hidden_states[pair.corrupted.item_token_indices]))
    # With the factor 2, a token at the mean distance keeps its weight relative to the template's tokens.
    return _add_key_bias(pair, torch.nn.functional.logsigmoid(-strength * scores) + math.log(2))


def _calibrate(pair: PromptPair) -> Request:
    """Appendix N: attention to tokens with an outlying norm is reduced."""
    return _add_key_bias(pair, _find_outliers(pair) * math.log(_CALIBRATION_FACTOR))


def _restore_outlier_words(pair: PromptPair) -> Request:
    """Appendix N: the words of those tokens become their nearest dictionary words."""
    corrupted = pair.corrupted
    outliers = set(torch.tensor(corrupted.item_token_indices)[_find_outliers(pair)].tolist())
    text, offset, prompt = corrupted.prepared.text, corrupted.prepared.offset, corrupted.request.prompt
    words = (match.span() for match in re.finditer(r"[^\W\d_]+", text))
    restored = correct_words(
        text, [span for span in words if outliers & {*corrupted.find_token_indices([span])}], 2
    )
    return replace(corrupted.request, prompt=prompt[:offset] + restored + prompt[offset + len(text) :])


def _restore_channels(pair: PromptPair, *, attention: bool, content: bool) -> Request:
    """Section 5.3 and appendix K: clean attention logits, clean embeddings or both, through one map."""
    positions, clean_ids = pair.position_map.positions, pair.clean.ids
    request = (
        _replace_ids(pair, [clean_ids[position] for position in positions])
        if content
        else pair.corrupted.request
    )
    if attention and pair.corrupted.ids != clean_ids:
        return PatchedRequest(**asdict(request), clean_ids=clean_ids, positions=positions)
    return request


INTERVENTIONS: dict[InterventionName, Callable[[PromptPair], Request]] = {
    "embedding": _replace_embeddings,
    "suppress-0.5": partial(_suppress, 0.5),
    "suppress-0.9": partial(_suppress, 0.9),
    "standardized-0.5": partial(_suppress_standardized, 0.5),
    "standardized-0.9": partial(_suppress_standardized, 0.9),
    "calibration": _calibrate,
    "restoration": _restore_outlier_words,
    "attention": partial(_restore_channels, attention=True, content=False),
    "content": partial(_restore_channels, attention=False, content=True),
    "both": partial(_restore_channels, attention=True, content=True),
}


def _compute_distances(states: torch.Tensor) -> torch.Tensor:
    return (states - states.mean(dim=0)).square().sum(dim=1).sqrt()


def _standardize(values: torch.Tensor) -> torch.Tensor:
    deviations = values - values.mean()
    return (deviations / deviations.square().mean().sqrt()).nan_to_num()


def _find_outliers(pair: PromptPair) -> torch.Tensor:
    """Return a mask over the item's tokens."""
    return (
        _standardize(pair.hidden_states[pair.corrupted.item_token_indices].norm(dim=1)).abs()
        > _OUTLIER_Z_SCORE
    )


def _replace_ids(pair: PromptPair, ids: Sequence[int]) -> Request:
    request = pair.corrupted.request
    return request if tuple(ids) == pair.corrupted.ids else replace(request, token_ids=tuple(ids))


def _add_key_bias(pair: PromptPair, item_bias: torch.Tensor) -> Request:
    if not item_bias.any():
        return pair.corrupted.request
    bias = torch.zeros(len(pair.corrupted.ids))
    bias[pair.corrupted.item_token_indices] = item_bias
    return PatchedRequest(
        **asdict(pair.corrupted.request), key_bias=tuple(round(value, 3) for value in bias.tolist())
    )
