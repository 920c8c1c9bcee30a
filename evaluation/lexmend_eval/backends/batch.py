"""The decoding state of a batch, for causal and encoder-decoder models.

`generate` keeps finished rows until the longest ends, and cannot share a prompt between choices.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, PreTrainedModel
from transformers.cache_utils import DynamicLayer
from transformers.modeling_outputs import BaseModelOutput

from lexmend_eval.backends.attention import ATTENTION_NAME_PREFIX


def pad_rows(
    rows: Sequence[Sequence[int]], device: torch.device, side: str
) -> tuple[torch.Tensor, torch.Tensor]:
    """Return the token ids and their attention mask. Padding is masked, so its id is arbitrary."""
    ids = [torch.tensor(row, device=device) for row in rows]
    padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1, padding_side=side)
    return padded.clamp(min=0), (padded >= 0).long()


class _PreallocatedCacheLayer(DynamicLayer):
    """Grows by `_GROWTH_STEP` tokens, since copying the cache for each token is slow on a CPU.

    Attention also receives the unused capacity, masked: a matrix product would copy a slice.
    """

    _GROWTH_STEP = 32
    _length = 0
    keys: torch.Tensor
    values: torch.Tensor

    def get_seq_length(self) -> int:
        return self._length

    def get_mask_sizes(self, query_length: int) -> tuple[int, int]:
        end = self._length + query_length
        if self._length == 0:
            return end, 0
        capacity = self.keys.shape[-2]
        return (capacity if end <= capacity else end + self._GROWTH_STEP if query_length == 1 else end), 0

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start, count = self._length, key_states.shape[-2]
        capacity, _ = self.get_mask_sizes(count)
        self._length += count
        if start == 0:
            return super().update(key_states, value_states, *args, **kwargs)
        if growth := capacity - self.keys.shape[-2]:
            self.keys, self.values = (
                torch.nn.functional.pad(states, (0, 0, 0, growth)) for states in (self.keys, self.values)
            )
        self.keys[..., start : self._length, :] = key_states
        self.values[..., start : self._length, :] = value_states
        return self.keys, self.values

    def reorder_cache(self, beam_idx: torch.LongTensor) -> None:
        """Rows that keep their index are not copied."""
        count = len(beam_idx)
        if self._length == 0 or count > len(self.keys):
            return super().reorder_cache(beam_idx)
        sources = beam_idx.to(self.keys.device)
        moved = (sources != torch.arange(count, device=sources.device)).nonzero()[:, 0]
        for states in (self.keys, self.values):
            states[moved] = states[sources[moved]]
        self.keys, self.values = self.keys[:count], self.values[:count]
        return None


def compact_row_indices(active: Sequence[int]) -> list[int]:
    """Return `active` in the order that moves the fewest rows: the last rows fill the gaps."""
    kept, trailing = set(active), [row for row in active if row >= len(active)]
    return [index if index in kept else trailing.pop() for index in range(len(active))]


class CausalBatch:
    def __init__(self, model: PreTrainedModel, prompts: Sequence[Sequence[int]], **options: Any) -> None:
        """`options` are passed to every forward call."""
        self._model, self._options = model, options
        self._cache = DynamicCache(config=model.config)
        if model.config._attn_implementation.startswith(ATTENTION_NAME_PREFIX):
            # Sliding-window and recurrent layers keep their own cache class.
            self._cache.layers = [
                _PreallocatedCacheLayer() if type(layer) is DynamicLayer else layer  # type: ignore[no-untyped-call]
                for layer in self._cache.layers
            ]
        ids, self._mask = pad_rows(prompts, model.device, "left")
        self.first_logits = self._forward(ids, logit_count=1)[:, -1]

    def step(self, ids: torch.Tensor) -> torch.Tensor:
        """Append tokens to every row, and return the logits after each."""
        self._mask = torch.cat([self._mask, torch.ones_like(ids)], dim=1)
        return self._forward(ids, logit_count=ids.shape[1])

    def select_rows(self, rows: torch.Tensor) -> None:
        """Keep only `rows`. An index may repeat."""
        self._cache.reorder_cache(rows)  # type: ignore[arg-type]
        self._mask = self._mask[rows]

    def _forward(self, ids: torch.Tensor, logit_count: int) -> torch.Tensor:
        positions = (self._mask.cumsum(dim=1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        output = self._model(
            input_ids=ids,
            attention_mask=self._mask,
            position_ids=positions,
            cache=self._cache,
            use_cache=True,
            logits_to_keep=logit_count,
            **self._options,
        )
        logits: torch.Tensor = output.logits[:, -logit_count:]
        return logits


class EncoderDecoderBatch:
    def __init__(self, model: PreTrainedModel, prompts: Sequence[Sequence[int]]) -> None:
        self._model = model
        self._cache: Any = None
        ids, self._mask = pad_rows(prompts, model.device, "right")
        self._encoded = model.get_encoder()(input_ids=ids, attention_mask=self._mask).last_hidden_state
        start = model.generation_config.decoder_start_token_id
        self.first_logits = self.step(torch.full((len(prompts), 1), start, device=model.device))[:, -1]

    def step(self, ids: torch.Tensor) -> torch.Tensor:
        output = self._model(
            encoder_outputs=BaseModelOutput(last_hidden_state=self._encoded),
            attention_mask=self._mask,
            decoder_input_ids=ids,
            cache=self._cache,
            use_cache=True,
        )
        self._cache = output.cache
        logits: torch.Tensor = output.logits
        return logits

    def select_rows(self, rows: torch.Tensor) -> None:
        self._cache.reorder_cache(rows)
        self._mask, self._encoded = self._mask[rows], self._encoded[rows]
