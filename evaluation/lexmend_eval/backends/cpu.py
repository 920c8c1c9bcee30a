"""Faster CPU kernels for a model. They change only its rounding."""

from typing import Any

import torch
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.activations import NewGELUActivation

from lexmend_eval.backends.attention import (
    ATTENTION_NAME_PREFIX,
    compute_attention_logits,
    compute_attention_output,
    compute_attention_weights,
)

_CPU_ATTENTION = f"{ATTENTION_NAME_PREFIX}cpu"

_TYPICAL_ROW_COUNT = 64  # a hint for oneDNN's choice of layout


def optimize_for_cpu(model: PreTrainedModel) -> None:
    can_pack = model.dtype == torch.bfloat16 and torch.cpu._is_avx512_bf16_supported()
    for parent in list(model.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is NewGELUActivation:  # the same function, as one kernel instead of eight
                setattr(parent, name, torch.nn.GELU(approximate="tanh"))
            elif type(child) is torch.nn.Linear and can_pack and torch.backends.mkldnn.is_available():
                _prepack_weights(child)
    config = model.config
    if (
        config._attn_implementation == "sdpa"
        and model.is_backend_compatible()
        and not config.is_encoder_decoder
    ):
        model.set_attn_implementation(_CPU_ATTENTION)


def _prepack_weights(linear: torch.nn.Linear) -> None:
    """Store the weights in oneDNN's layout, which torch would recompute in each call.

    The original weights are kept, since some models' code reads them.
    """
    packed = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach(), _TYPICAL_ROW_COUNT)
    bias = linear.bias

    def forward(input: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(input, packed, bias, "none", [], "")

    linear.forward = forward  # type: ignore[method-assign]


def _compute_attention(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    **options: Any,
) -> Any:
    """For a single query, two matrix products are faster than torch's fused attention."""
    if query.shape[2] > 1 or options.get("position_bias") is not None:
        return AttentionInterface()["sdpa"](module, query, key, value, attention_mask, **options)
    logits = compute_attention_logits(query, key, options.get("scaling"), options.get("softcap"))
    return compute_attention_output(compute_attention_weights(logits, attention_mask), value), None


AttentionInterface.register(_CPU_ATTENTION, _compute_attention)
AttentionMaskInterface.register(_CPU_ATTENTION, AttentionMaskInterface()["sdpa"])
