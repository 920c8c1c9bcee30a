"""The `hf:` back end: greedy decoding and choice scoring with a causal or encoder-decoder model."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from jinja2 import TemplateError
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, PreTrainedModel

from lexmend_eval.backends.base import Completion, Encoding, Request, RequestFailure, Response, build_messages
from lexmend_eval.backends.batch import CausalBatch, EncoderDecoderBatch, compact_row_indices, pad_rows
from lexmend_eval.backends.cpu import optimize_for_cpu
from lexmend_eval.backends.local_model import LocalModel, translate_memory_errors
from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.extraction import find_stop_offset

type EncodedRequest = tuple[Request, tuple[int, ...]]

_TOKENS_PER_ROW = 384  # a batch of longer prompts has fewer rows, which bounds its memory
_MAX_SCORING_ROWS = 8  # scoring processes many tokens in each pass, so more rows only add padding


class HuggingFaceBackend(LocalModel):
    def _load_model(self) -> PreTrainedModel:
        model = self._load_weights(
            AutoModelForSeq2SeqLM if self._config.is_encoder_decoder else AutoModelForCausalLM
        )
        if self._device == "cpu":
            optimize_for_cpu(model)
        return model

    def encode(self, request: Request) -> Encoding:
        """Without a chat template, a system prompt is the first paragraph."""
        is_chat = request.use_chat_template and self.tokenizer.chat_template is not None
        try:
            text = (
                self._render_chat(request)
                if is_chat
                else "\n\n".join(filter(None, (request.system, request.prompt)))
            )
        except TemplateError as error:
            raise BenchError(f"the chat template of {self._name} rejects the messages: {error}") from error
        # Some templates strip the message.
        offset = text.rfind(request.prompt.strip()) - (len(request.prompt) - len(request.prompt.lstrip()))
        tokens = self.tokenizer(
            text, add_special_tokens=not is_chat, return_offsets_mapping=True, verbose=False
        )
        spans = [(start - offset, end - offset) for start, end in tokens.offset_mapping]
        return Encoding(tuple(tokens.input_ids), spans)

    def _render_chat(self, request: Request) -> str:
        options = {"tokenize": False, "add_generation_prompt": True, "enable_thinking": False}
        return str(
            self.tokenizer.apply_chat_template(build_messages(request.prompt, request.system), **options)
        )

    def generate(self, requests: Sequence[Request]) -> Iterator[Response]:
        for request, scores in self.score_choices([request for request in requests if request.choices]):
            yield request, scores if isinstance(scores, RequestFailure) else _select_choice(request, scores)
        encoded, failures = self._encode_requests([request for request in requests if not request.choices])
        yield from failures
        with translate_memory_errors():
            for batch in _split_batches(encoded, self._batch_size):
                yield from self._decode_batch(batch)

    def score_choices(
        self, requests: Sequence[Request]
    ) -> Iterator[tuple[Request, list[float] | RequestFailure]]:
        """Yield the log-probability of each choice of each request."""
        encoded, failures = self._encode_requests(requests)
        yield from failures
        with translate_memory_errors():
            for batch in _split_batches(encoded, min(self._batch_size, _MAX_SCORING_ROWS)):
                yield from zip((request for request, _ in batch), self._score_batch(batch), strict=True)

    def check_length(self, request: Request, ids: Sequence[int]) -> RequestFailure | None:
        limit = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        choice_lengths = (len(self.encode_choice(request, choice)) for choice in request.choices)
        output_length = max(choice_lengths, default=request.max_tokens)
        if limit is None or len(ids) + output_length <= limit:
            return None
        return RequestFailure(
            f"{len(ids)} prompt and {output_length} output tokens exceed the model's {limit}"
        )

    def encode_choice(self, request: Request, choice: str) -> list[int]:
        starts_turn = self._config.is_encoder_decoder or (
            request.use_chat_template and self.tokenizer.chat_template
        )
        return list(self.tokenizer.encode(choice if starts_turn else f" {choice}", add_special_tokens=False))

    def _encode_requests(
        self, requests: Sequence[Request]
    ) -> tuple[list[EncodedRequest], list[tuple[Request, RequestFailure]]]:
        """Return the requests that fit the context window, shortest first, and those that do not."""
        encoded, failures = [], []
        for request in requests:
            ids = request.token_ids or self.encode(request).ids
            if failure := self.check_length(request, ids):
                failures.append((request, failure))
            else:
                encoded.append((request, ids))
        return sorted(encoded, key=lambda pair: len(pair[1])), failures

    def _start_batch(self, batch: list[EncodedRequest]) -> CausalBatch | EncoderDecoderBatch:
        batch_class = EncoderDecoderBatch if self._config.is_encoder_decoder else CausalBatch
        return batch_class(self.model, [ids for _, ids in batch])

    @torch.inference_mode()
    def _decode_batch(self, batch: list[EncodedRequest]) -> Iterator[Response]:
        state = self._start_batch(batch)
        logits = state.first_logits
        rows: list[tuple[Request, list[int]] | None] = [(request, []) for request, _ in batch]
        while True:
            tokens = logits.argmax(dim=-1)
            for index, (row, token) in enumerate(zip(rows, tokens.tolist(), strict=True)):
                if row is not None and (completion := self._append_token(*row, token)) is not None:
                    rows[index] = None
                    yield row[0], completion
            active = [index for index, row in enumerate(rows) if row is not None]
            if not active:
                return
            if len(active) <= 0.97 * len(rows):  # removing rows may copy the cache, so it is done in groups
                active = compact_row_indices(active)
                state.select_rows(torch.tensor(active, device=tokens.device))
                rows, tokens = [rows[index] for index in active], tokens[active]
            logits = state.step(tokens[:, None])[:, -1]

    def _append_token(self, request: Request, output_ids: list[int], token: int) -> Completion | None:
        """Append `token` to `output_ids`, and return the completion if the output ends there."""
        is_end = token in self._end_token_ids
        if not is_end:
            output_ids.append(token)
        text = self.tokenizer.decode(output_ids, skip_special_tokens=True)
        if is_end or find_stop_offset(text, request.stop_pattern):
            return Completion(text)
        return Completion(text, truncated=True) if len(output_ids) >= request.max_tokens else None

    @cached_property
    def _end_token_ids(self) -> set[Any]:
        configured = self.model.generation_config.eos_token_id
        return {self.tokenizer.eos_token_id, *(configured if isinstance(configured, list) else [configured])}

    @torch.inference_mode()
    def _score_batch(self, batch: list[EncodedRequest]) -> list[list[float]]:
        """Each prompt is processed once for all of its choices."""
        state = self._start_batch(batch)
        choices = [self.encode_choice(request, choice) for request, _ in batch for choice in request.choices]
        counts = [len(request.choices) for request, _ in batch]
        prompt_indices = torch.repeat_interleave(torch.tensor(counts, device=self.model.device))
        ids, mask = pad_rows(choices, self.model.device, "right")
        logits = state.first_logits[prompt_indices, None]
        if ids.shape[1] > 1:
            state.select_rows(prompt_indices)
            logits = torch.cat([logits, state.step(ids[:, :-1])], dim=1)
        totals = [
            -torch.nn.functional.cross_entropy(row[is_token].float(), targets[is_token], reduction="sum")
            for row, targets, is_token in zip(logits, ids, mask.bool(), strict=True)
        ]
        return [scores.tolist() for scores in torch.stack(totals).split(counts)]


def _select_choice(request: Request, scores: list[float]) -> Completion:
    # Continuations are normalized by character count, or the shortest would win. Labels are not.
    lengths = [1 if request.use_chat_template else max(1, len(choice)) for choice in request.choices]
    return Completion(
        request.choices[max(range(len(scores)), key=lambda index: scores[index] / lengths[index])]
    )


def _split_batches(sorted_requests: list[EncodedRequest], batch_size: int) -> Iterator[list[EncodedRequest]]:
    batch: list[EncodedRequest] = []
    for request, ids in sorted_requests:
        if batch and (len(batch) + 1) * max(len(ids), _TOKENS_PER_ROW) > batch_size * _TOKENS_PER_ROW:
            yield batch
            batch = []
        batch.append((request, ids))
    if batch:
        yield batch
