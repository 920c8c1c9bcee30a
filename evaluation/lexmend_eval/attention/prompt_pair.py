"""A trial's tokenized prompt and its clean counterpart."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import torch

from lexmend_eval.attention.backend import ProbedBackend
from lexmend_eval.attention.position_map import PositionMap, map_positions, map_word_spans
from lexmend_eval.backends.base import Request
from lexmend_eval.runner.evaluator import PreparedTrial
from lexmend_eval.text.spans import Span, find_overlapping_indices


class TokenizedPrompt:
    """The properties exclude token 0, which is an attention sink whatever word it belongs to."""

    def __init__(self, backend: ProbedBackend, prepared: PreparedTrial) -> None:
        self.prepared = prepared
        self.request: Request = prepared.request
        encoding = backend.encode(prepared.request)
        self.ids, self.spans = encoding.ids, encoding.spans

    @cached_property
    def corrupted_token_indices(self) -> list[int]:
        """The tokens of the perturbed words, or of their counterparts in a clean or repaired text."""
        trial, text = self.prepared.trial, self.prepared.text
        spans = map_word_spans(
            trial.corrupted.text, trial.corrupted.mask, text, is_clean=text == trial.item.text
        )
        return [index for index in self.find_token_indices(spans) if index > 0]

    @cached_property
    def item_token_indices(self) -> list[int]:
        return [index for index in self.find_token_indices([(0, len(self.prepared.text))]) if index > 0]

    def find_token_indices(self, text_spans: Iterable[Span]) -> list[int]:
        offset = self.prepared.offset
        return sorted(
            find_overlapping_indices(
                self.spans, ((start + offset, end + offset) for start, end in text_spans)
            )
        )


@dataclass(frozen=True)
class PromptPair:
    backend: ProbedBackend
    corrupted: TokenizedPrompt
    clean: TokenizedPrompt

    @cached_property
    def position_map(self) -> PositionMap:
        return map_positions(self.corrupted.ids, self.clean.ids)

    @cached_property
    def hidden_states(self) -> torch.Tensor:
        """Of all tokens of the corrupted prompt, at the middle layer."""
        return self.backend.compute_middle_states(self.corrupted.ids)
