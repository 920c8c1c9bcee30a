"""The steps of eager attention, for functions that are registered with transformers' AttentionInterface.

Query heads that share a key head are folded into its rows, so that keys and values are not copied.
"""

import torch

ATTENTION_NAME_PREFIX = "lexmend_"


def compute_attention_logits(
    query: torch.Tensor, key: torch.Tensor, scaling: float | None, softcap: float | None = None
) -> torch.Tensor:
    """Return unmasked logits of shape (rows, heads, queries, keys)."""
    row_count, head_count, query_count, head_size = query.shape
    folded = query.reshape(row_count, key.shape[1], -1, head_size) @ key.transpose(2, 3)
    logits = folded.view(row_count, head_count, query_count, -1) * (scaling or head_size**-0.5)
    return logits if softcap is None else torch.tanh(logits / softcap) * softcap


def compute_attention_weights(logits: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
    """Return float32 weights. `mask` is additive, or Boolean with True for a visible key."""
    if mask is not None:
        logits = logits.where(mask, -torch.inf) if mask.dtype == torch.bool else logits + mask
    return logits.softmax(dim=-1, dtype=torch.float32)


def compute_attention_output(weights: torch.Tensor, value: torch.Tensor) -> torch.Tensor:
    """Return a tensor of shape (rows, queries, heads, head size)."""
    row_count, head_count, query_count, key_count = weights.shape
    folded = weights.to(value.dtype).reshape(row_count, value.shape[1], -1, key_count) @ value
    return folded.view(row_count, head_count, query_count, -1).transpose(1, 2).contiguous()
