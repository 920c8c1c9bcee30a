"""An `hf:` back end whose attention can be read and patched."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import torch
from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, PreTrainedModel

from lexmend_eval.attention.probe import PROBED_ATTENTION, AttentionHook, Patch, Probe, ProbedBatch
from lexmend_eval.backends.base import Request
from lexmend_eval.backends.huggingface import EncodedRequest, HuggingFaceBackend
from lexmend_eval.errors import BenchError

_VALIDATION_TEXT = "A short text shows whether two ways of attending agree."
_TOLERANCES = {torch.float32: 1e-3, torch.bfloat16: 0.1}  # relative to the standard deviation of the logits


@dataclass(frozen=True)
class PatchedRequest(Request):
    clean_ids: tuple[int, ...] = ()
    """If set, the prompt whose attention logits replace this one's."""
    positions: tuple[int, ...] = ()
    """For each token, its index in `clean_ids`."""
    key_bias: tuple[float, ...] = ()
    _: KW_ONLY
    key_scale: tuple[float, ...] = ()


@dataclass(frozen=True)
class AttentionWeights:
    """Tensors of shape (attention layers, tokens), averaged over the heads. Each row sums to 1."""

    layers: list[int]
    received: torch.Tensor
    """The mean over all queries except the first, which attends only to itself."""
    from_last: torch.Tensor
    """From the prompt's last token."""


class ProbedBackend(HuggingFaceBackend):
    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        if self._config.is_encoder_decoder or type(self._config) not in MODEL_FOR_CAUSAL_LM_MAPPING:
            raise self._create_support_error("it is not a decoder-only language model")
        model_class: Any = MODEL_FOR_CAUSAL_LM_MAPPING[type(self._config)]
        if not model_class._can_set_attn_implementation():
            raise self._create_support_error("its code does not use transformers' attention interface")

    def _create_support_error(self, reason: str) -> BenchError:
        supported = "Llama, Mistral, Gemma 2, Qwen and GPT-2 models are supported"
        return BenchError(f"cannot probe the attention of {self._name}: {reason}. {supported}")

    def _load_model(self) -> PreTrainedModel:
        """Compare the logits with those of eager attention, since some models add terms to it."""
        model, layers = super()._load_model(), []
        ids = torch.tensor([self.tokenizer.encode(_VALIDATION_TEXT)], device=model.device)
        with torch.inference_mode():
            model.set_attn_implementation("eager")
            expected = model(ids).logits.float()
            model.set_attn_implementation(PROBED_ATTENTION)
            actual = model(ids, probe=Probe(hook=lambda layer, *_: layers.append(layer))).logits.float()
        if not layers:
            raise self._create_support_error("none of its layers uses transformers' attention interface")
        if (expected - actual).abs().mean() > _TOLERANCES.get(model.dtype, 0.1) * expected.std():
            raise self._create_support_error("its attention is not a plain softmax over queries and keys")
        return model

    def _start_batch(self, batch: list[EncodedRequest]) -> ProbedBatch:
        probe = Probe([self.build_patch(request) for request, _ in batch])
        return ProbedBatch(self.model, [ids for _, ids in batch], probe)

    def build_patch(self, request: Request) -> Patch:
        if not isinstance(request, PatchedRequest):
            return Patch()
        if request.key_bias:
            return Patch(key_bias=torch.tensor(request.key_bias))
        if request.key_scale:
            return Patch(key_scale=torch.tensor(request.key_scale))
        positions, activations = torch.tensor(request.positions), {}

        def save_activations(layer: int, query: torch.Tensor, key: torch.Tensor, _: torch.Tensor) -> None:
            activations[layer] = query[:, :, positions], key[:, :, positions]

        self.run_prompt(request.clean_ids, save_activations)
        # Appendix K's -log K: the K fragments of a clean token share its attention mass.
        return Patch(activations, source_bias=-positions.bincount()[positions].log())

    @torch.inference_mode()
    def run_prompt(self, ids: Sequence[int], hook: AttentionHook, patch: Patch | None = None) -> torch.Tensor:
        """Return the logits after the last token."""
        probe = Probe([patch] if patch else [], hook)
        logits: torch.Tensor = self.model(
            self._to_tensor(ids), probe=probe, use_cache=False, logits_to_keep=1
        ).logits
        return logits[0, -1]

    def compute_attention(self, ids: Sequence[int], patch: Patch | None = None) -> AttentionWeights:
        """Each layer is reduced as it is computed, so that only one is in memory."""
        layers, received, from_last = [], [], []

        def reduce_layer(layer: int, _query: torch.Tensor, _key: torch.Tensor, weights: torch.Tensor) -> None:
            by_query = weights[0].mean(dim=0).cpu()
            layers.append(layer)
            received.append((by_query[1:] if len(ids) > 1 else by_query).mean(dim=0))
            from_last.append(by_query[-1].clone())

        self.run_prompt(ids, reduce_layer, patch)
        return AttentionWeights(layers, torch.stack(received), torch.stack(from_last))

    @torch.inference_mode()
    def compute_middle_states(self, ids: Sequence[int]) -> torch.Tensor:
        """Return each token's hidden state after the middle layer."""
        output = self.model(
            self._to_tensor(ids), output_hidden_states=True, use_cache=False, logits_to_keep=1
        )
        states: torch.Tensor = output.hidden_states[len(output.hidden_states) // 2][0]
        return states.float().cpu()

    @torch.inference_mode()
    def get_embeddings(self, ids: Sequence[int]) -> torch.Tensor:
        embeddings: torch.Tensor = self.model.get_input_embeddings()(self._to_tensor(ids))[0]
        return embeddings.float().cpu()

    def _to_tensor(self, ids: Sequence[int]) -> torch.Tensor:
        return torch.tensor([list(ids)], device=self.model.device)
