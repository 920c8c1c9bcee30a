"""The `reader:` back end: an extractive question-answering model, which selects a span of the context."""

from collections.abc import Iterator, Sequence

import torch
from transformers import AutoModelForQuestionAnswering, PreTrainedModel

from lexmend_eval.backends.base import Completion, Request, RequestFailure, Response
from lexmend_eval.backends.local_model import LocalModel, translate_memory_errors

# BERT's settings for SQuAD.
_WINDOW_TOKENS, _OVERLAP_TOKENS, _MAX_QUESTION_TOKENS, _MAX_ANSWER_TOKENS = 384, 128, 64, 30


class ReaderBackend(LocalModel):
    scheme = "reader"

    def _load_model(self) -> PreTrainedModel:
        return self._load_weights(AutoModelForQuestionAnswering)

    def generate(self, requests: Sequence[Request]) -> Iterator[Response]:
        with translate_memory_errors():
            yield from ((request, self._extract_span(request.prompt)) for request in requests)

    @torch.inference_mode()
    def _extract_span(self, prompt: str) -> Completion | RequestFailure:
        """The last paragraph of `prompt` is the question, and the rest is the context."""
        context, _, question = prompt.rpartition("\n\n")
        if not context.strip() or len(self.tokenizer.tokenize(question)) > _MAX_QUESTION_TOKENS:
            return RequestFailure(
                f"a reader requires a context, and at most {_MAX_QUESTION_TOKENS} question tokens"
            )
        windows = self.tokenizer(
            question,
            context,
            truncation="only_second",
            max_length=_WINDOW_TOKENS,
            stride=_OVERLAP_TOKENS,
            padding=True,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        output = self.model(
            **{name: windows[name].to(self.model.device) for name in self.tokenizer.model_input_names}
        )
        is_context = torch.tensor(
            [[index == 1 for index in window.sequence_ids] for window in windows.encodings]
        )
        is_valid = (is_context[:, :, None] & is_context[:, None, :]).triu().tril(_MAX_ANSWER_TOKENS - 1)
        scores = (output.start_logits[:, :, None].float() + output.end_logits[:, None, :].float()).cpu()
        window, first, last = torch.unravel_index(scores.where(is_valid, -torch.inf).argmax(), scores.shape)
        offsets = windows["offset_mapping"][window]
        return Completion(context[offsets[first, 0] : offsets[last, 1]])
