"""The network of all three rankers, which scores each open slot of each token."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexmend_models.ranker import HIDDEN_SIZE


class _EmbeddingSum(torch.autograd.Function):
    """`embedding_bag`, with a gradient that is another `embedding_bag`: ten times faster on a CPU."""

    @staticmethod
    def forward(context: Any, table: Tensor, categories: Tensor) -> Tensor:
        context.categories, context.table_size = categories.numpy().astype(np.int16), len(table)
        return functional.embedding_bag(categories, table.detach(), mode="sum")

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        categories = context.categories
        rows = categories.ravel().argsort(kind="stable") // categories.shape[1]
        counts = np.bincount(categories.ravel(), minlength=context.table_size)
        indices, offsets = torch.from_numpy(rows), torch.from_numpy(counts.cumsum() - counts)
        return functional.embedding_bag(indices, gradients[0].contiguous(), offsets, mode="sum"), None


class SlotRanker(nn.Module):
    def __init__(self, table_sizes: tuple[int, int], number_counts: tuple[int, int], width: int) -> None:
        """Each pair is for the tokens and for the slots."""
        super().__init__()
        self.token_table, self.slot_table = (
            nn.Parameter(0.08 * torch.randn(size, width)) for size in table_sizes
        )
        self.token_input, self.slot_input = (nn.Linear(count, width) for count in number_counts)
        self.token_to_slot, self.hidden = nn.Linear(width, width), nn.Linear(width, width // 2)
        self.channel = nn.Linear(width // 2, HIDDEN_SIZE)
        self.output = nn.Linear(width // 2 + HIDDEN_SIZE + number_counts[1], 1)
        nn.init.zeros_(self.output.weight)

    def forward(
        self,
        token_categories: Tensor,
        token_numbers: Tensor,
        slot_categories: Tensor,
        slot_numbers: Tensor,
        owners: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return each slot's logit and channel. `owners` has each slot's row among the tokens."""
        previous_logits = slot_numbers[:, 0]
        numbers = torch.cat([slot_numbers[:, :1] / 4, slot_numbers[:, 1:]], 1)
        tokens = functional.relu(
            self._embed(self.token_table, token_categories) + self.token_input(token_numbers)
        )
        slots = self._embed(self.slot_table, slot_categories) + self.slot_input(numbers)
        slots = functional.relu(slots + self.token_to_slot(tokens).index_select(0, owners))
        hidden = functional.relu(self.hidden(slots))
        hidden_states = torch.tanh(self.channel(hidden) / 2)
        logits = self.output(torch.cat([hidden, hidden_states, numbers], 1)).squeeze(1)
        return previous_logits + 2 * logits, hidden_states

    def _embed(self, table: Tensor, categories: Tensor) -> Tensor:
        if self.training:
            summed: Tensor = _EmbeddingSum.apply(table, categories)
            return summed
        # onnxruntime multiplies by ones faster than it sums.
        return torch.ones(categories.shape[1]) @ functional.embedding(categories, table)
