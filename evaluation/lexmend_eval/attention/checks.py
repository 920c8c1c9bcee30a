"""Appendix K's five checks of attention restoration, on one prompt."""

from dataclasses import replace
from typing import NamedTuple

import torch

from lexmend_eval.attention.backend import PatchedRequest
from lexmend_eval.attention.probe import Patch
from lexmend_eval.attention.prompt_pair import PromptPair
from lexmend_eval.errors import BenchError

_MAX_ERRORS = {"identity": 0.0, "normalisation": 1e-5, "causality": 0.0, "coverage": 0.5, "mass": 0.01}


class _ForwardPass(NamedTuple):
    logits: torch.Tensor
    row_sum_error: float
    future_weight: float
    last_rows: torch.Tensor
    """The last query's weights, of shape (layers, heads, keys)."""


def run_checks(pair: PromptPair) -> dict[str, float]:
    """Return each check's error and the attention masses. An error above its limit raises BenchError."""
    errors = compute_errors(pair, _build_patch(pair, pair.position_map.positions))
    for name, error in errors.items():
        if not error <= _MAX_ERRORS[name]:
            raise BenchError(
                f"the {name} check of attention restoration failed: {error:.3g} > {_MAX_ERRORS[name]:g}"
            )
    return {f"{name}_error": error for name, error in errors.items()} | compute_masses(pair)


def compute_errors(pair: PromptPair, patch: Patch) -> dict[str, float]:
    clean_ids, positions = pair.clean.ids, torch.tensor(pair.position_map.positions)
    clean, restored = _run_pass(pair, clean_ids, None), _run_pass(pair, pair.corrupted.ids, patch)
    identity = _run_pass(pair, clean_ids, _build_patch(pair, tuple(range(len(clean_ids)))))
    return {
        "identity": float((identity.logits - clean.logits).abs().max()),
        "normalisation": max(0.0, restored.row_sum_error - clean.row_sum_error),
        "causality": restored.future_weight,
        "coverage": 1 - pair.position_map.coverage,
        "mass": _compute_mass_error(restored.last_rows, clean.last_rows, positions),
    }


def compute_masses(pair: PromptPair) -> dict[str, float]:
    """Return the attention on the perturbed words in four forward passes."""
    patch = _build_patch(pair, pair.position_map.positions)
    passes = {
        "corrupted_mass": (pair.corrupted, None),
        "restored_mass": (pair.corrupted, patch),
        "uncorrected_mass": (pair.corrupted, replace(patch, source_bias=0.0)),
        "clean_mass": (pair.clean, None),
    }
    return {
        name: float(
            pair.backend.compute_attention(prompt.ids, patch)
            .received.mean(0)[prompt.corrupted_token_indices]
            .sum()
        )
        for name, (prompt, patch) in passes.items()
    }


def _build_patch(pair: PromptPair, positions: tuple[int, ...]) -> Patch:
    return pair.backend.build_patch(PatchedRequest("", clean_ids=pair.clean.ids, positions=positions))


def _run_pass(pair: PromptPair, ids: tuple[int, ...], patch: Patch | None) -> _ForwardPass:
    row_sum_errors, future_weights, last_rows = [], [], []

    def record_layer(_layer: int, _query: torch.Tensor, _key: torch.Tensor, weights: torch.Tensor) -> None:
        row_sum_errors.append(float((weights.sum(dim=-1) - 1).abs().max()))
        future_weights.append(float(weights.triu(diagonal=1).max()))
        last_rows.append(weights[0, :, -1].cpu().clone())

    logits = pair.backend.run_prompt(ids, record_layer, patch)
    return _ForwardPass(logits, max(row_sum_errors), max(future_weights), torch.stack(last_rows))


def _compute_mass_error(restored: torch.Tensor, clean: torch.Tensor, positions: torch.Tensor) -> float:
    """Return the total variation between the clean weights and the summed weights of each token's fragments.

    The paper only requires the mass to move towards the clean level, which one prompt may miss by chance.
    Tokens that the map drops or a sliding window excludes are ignored.
    """

    def sum_fragments(values: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(clean).index_add(-1, positions, values.float())

    merged = sum_fragments(restored)
    is_comparable = (merged > 0) & (clean > 0) & (sum_fragments(restored == 0) == 0)
    actual, expected = (
        torch.nn.functional.normalize(rows * is_comparable, p=1, dim=-1) for rows in (merged, clean)
    )
    return float((actual - expected).abs().sum(dim=-1).mean() / 2)
