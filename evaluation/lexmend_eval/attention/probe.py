"""An attention function that can be observed and patched, for any model on transformers' AttentionInterface.

The model still computes its queries, keys and masks, including rotary positions and sliding windows.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel

from lexmend_eval.backends.attention import (
    ATTENTION_NAME_PREFIX,
    compute_attention_logits,
    compute_attention_output,
    compute_attention_weights,
)
from lexmend_eval.backends.batch import CausalBatch

PROBED_ATTENTION = f"{ATTENTION_NAME_PREFIX}probed"

type AttentionHook = Callable[[int, torch.Tensor, torch.Tensor, torch.Tensor], None]
"""Receives each layer's index, queries, keys and attention weights."""


@dataclass(frozen=True)
class Patch:
    """A change to the attention of one prompt."""

    source_activations: Mapping[int, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)
    """By layer, the queries and keys whose logits replace those among the prompt's tokens."""
    source_bias: torch.Tensor | float = 0.0
    """Added to those logits, by key."""
    key_bias: torch.Tensor | None = None
    """Added to every logit of each prompt token as a key, also during generation."""
    key_scale: torch.Tensor | None = None
    """Like `key_bias`, but it multiplies the weights after the softmax, without renormalization."""


class Probe:
    """The state of one left-padded batch."""

    def __init__(self, patches: Sequence[Patch] = (), hook: AttentionHook | None = None) -> None:
        self.patches, self.hook = list(patches), hook
        self._token_counts: Counter[int] = Counter()
        self._prompt_width = 0

    def compute_weights(
        self, layer: int, query: torch.Tensor, key: torch.Tensor, mask: torch.Tensor | None, *options: Any
    ) -> torch.Tensor:
        """`options` are the scaling and the soft cap."""
        logits = compute_attention_logits(query, key, *options).float()
        is_prefill = self._token_counts[layer] == 0
        self._token_counts[layer] += query.shape[2]
        if is_prefill:
            self._prompt_width = query.shape[2]
        evicted_count = max(0, self._token_counts[layer] - key.shape[2])  # by a sliding-window cache
        end = self._prompt_width - evicted_count
        for row, patch in zip(logits, self.patches, strict=False):
            if is_prefill and patch.source_activations:
                source = compute_attention_logits(*patch.source_activations[layer], *options)[0].float()
                start = end - source.shape[-1]
                row[:, start:, start:] = source + torch.as_tensor(patch.source_bias, device=row.device)
            if patch.key_bias is not None and end > 0:
                row[..., max(0, end - len(patch.key_bias)) : end] += patch.key_bias[-end:].to(row.device)
        weights = compute_attention_weights(logits, mask)  # the mask follows the patch, which so stays causal
        for row, patch in zip(weights, self.patches, strict=False):
            if patch.key_scale is not None and end > 0:
                row[..., max(0, end - len(patch.key_scale)) : end] *= patch.key_scale[-end:].to(row.device)
        if self.hook is not None:
            self.hook(layer, query, key, weights)
        return weights


class ProbedBatch(CausalBatch):
    def __init__(self, model: PreTrainedModel, prompts: Sequence[Sequence[int]], probe: Probe) -> None:
        self._probe = probe
        super().__init__(model, prompts, probe=probe)

    def select_rows(self, rows: torch.Tensor) -> None:
        super().select_rows(rows)
        self._probe.patches = [self._probe.patches[row] for row in rows.tolist()]


def _compute_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    probe = options.get("probe") or Probe()
    weights = probe.compute_weights(
        module.layer_idx, query, key, attention_mask, options.get("scaling"), options.get("softcap")
    )
    return compute_attention_output(weights, value), None


AttentionInterface.register(PROBED_ATTENTION, _compute_attention)
AttentionMaskInterface.register(PROBED_ATTENTION, AttentionMaskInterface()["eager"])
