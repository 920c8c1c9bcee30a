"""The paper's three signals (appendix O): rarity, fragmentation and surprisal of each word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import batched
from typing import Any

from wordfreq import zipf_frequency

from lexmend_eval.backends.loading import load_pretrained, load_tokenizer
from lexmend_eval.text.spans import Span

MASKED_MODEL = "distilbert/distilroberta-base"
MASKED_MODEL_REVISION = "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b"

_WORD = re.compile(r"[^\W_]+(?:['’](?![sS]\b)[^\W_]+)*(?P<possessive>['’][sS]\b)?")
_MAX_ZIPF = 9.0  # the Zipf scale is log10 of occurrences per 10**9 words
_MASK_STRIDE = 5  # masks 20% of the words per pass, near the model's training rate of 15%
_WINDOW_WORD_COUNT = 160
_MAX_SEQUENCE_LENGTH = 512
_MAX_GAP_LENGTH = 12
_MAX_WORD_LENGTH = 100
_PROBE_WORDS = ("Waht", "Okafor", "12", "students", "raed", "almanac")


@dataclass(frozen=True, slots=True)
class WordSignals:
    start: int
    end: int
    word: str
    rarity: float
    """Negative log10 of the frequency in wordfreq's English list; 9 for an unlisted word."""
    fragmentation: float
    """Tokens per character under the target tokenizer, after a space."""
    surprisal: float
    """Mean negative log-probability of the word's tokens at a mask that replaces the word, in nats."""


class SignalExtractor:
    def __init__(self, target_tokenizer: str, *, threads: int | None = None) -> None:
        """`target_tokenizer` is a Hugging Face name, a model directory or a tokenizer.json file."""
        import torch

        self._target_tokenizer = load_tokenizer(target_tokenizer)
        if threads is not None:
            torch.set_num_threads(threads)

    def get_identity(self) -> object:
        """Return a value that changes with the word list, the target tokenizer or the masked model."""
        probes = [(compute_rarity(word), self.compute_fragmentation(word)) for word in _PROBE_WORDS]
        return MASKED_MODEL, MASKED_MODEL_REVISION, probes

    def compute_signals(self, text: str) -> list[WordSignals]:
        encodable_text = text.encode(errors="replace").decode()  # tokenizers rejects lone surrogates
        spans = [
            (match.start(), match.start("possessive") if match["possessive"] else match.end())
            for match in _WORD.finditer(text)
        ]
        surprisals = [
            surprisal
            for window in batched(spans, _WINDOW_WORD_COUNT, strict=False)
            for surprisal in _compute_surprisals(encodable_text, window)
        ]
        words = [text[start:end] for start, end in spans]
        return [
            WordSignals(*span, word, compute_rarity(word), self.compute_fragmentation(word), surprisal)
            for span, word, surprisal in zip(spans, words, surprisals, strict=True)
        ]

    def compute_fragmentation(self, word: str) -> float:
        prefix = word[:_MAX_WORD_LENGTH]
        return len(self._target_tokenizer.encode(f" {prefix}", add_special_tokens=False)) / len(prefix)


def compute_rarity(word: str) -> float:
    return round(_MAX_ZIPF - zipf_frequency(word.replace("’", "'"), "en"), 2)


@cache
def _load_masked_model() -> tuple[Any, Any]:
    from transformers import AutoModelForMaskedLM, AutoTokenizer
    from transformers.utils import logging

    # With split_special_tokens, a literal "<mask>" in a prompt is tokenized as text.
    tokenizer = load_pretrained(
        AutoTokenizer, MASKED_MODEL, revision=MASKED_MODEL_REVISION, split_special_tokens=True
    )
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()  # suppresses the warning about the checkpoint's unused pooler weights
    try:
        return tokenizer, load_pretrained(AutoModelForMaskedLM, MASKED_MODEL, revision=MASKED_MODEL_REVISION)
    finally:
        logging.set_verbosity(verbosity)


def _compute_surprisals(text: str, spans: Sequence[Span]) -> list[float]:
    """Return one surprisal per span. Pass `n` masks the words with index % _MASK_STRIDE == n."""
    import torch

    tokenizer, model = _load_masked_model()
    gap_ids, word_ids = _tokenize_window(tokenizer, text, spans)
    if sum(map(len, gap_ids + word_ids)) + 2 > _MAX_SEQUENCE_LENGTH:  # 2: the start and end tokens
        middle = len(spans) // 2
        return _compute_surprisals(text, spans[:middle]) + _compute_surprisals(text, spans[middle:])

    surprisals = [0.0] * len(spans)
    for first_index in range(min(_MASK_STRIDE, len(spans))):
        masked_indices = range(first_index, len(spans), _MASK_STRIDE)
        input_ids, mask_positions = [tokenizer.bos_token_id], []
        for index, ids in enumerate(word_ids):
            input_ids += gap_ids[index]
            if index in masked_indices:
                mask_positions.append(len(input_ids))
            input_ids += [tokenizer.mask_token_id] if index in masked_indices else ids
        input_ids += [*gap_ids[-1], tokenizer.eos_token_id]
        with torch.inference_mode():
            hidden_states = model.roberta(torch.tensor([input_ids])).last_hidden_state[0]
            log_probabilities = model.lm_head(hidden_states[mask_positions]).log_softmax(dim=-1)
        for index, row in zip(masked_indices, log_probabilities, strict=True):
            surprisals[index] = -row[word_ids[index]].mean().item()
    return surprisals


def _tokenize_window(
    tokenizer: Any, text: str, spans: Sequence[Span]
) -> tuple[list[list[int]], list[list[int]]]:
    """Return the token ids of the gaps (one before each word, one after the last) and of the words."""
    gaps, words, previous_end = [], [], max(spans[0][0] - 1, 0)
    for start, end in spans:
        gap = text[previous_end:start][-_MAX_GAP_LENGTH:]
        gaps.append(gap.removesuffix(" "))
        # A byte-level BPE token includes the space before it.
        words.append(" " * gap.endswith(" ") + text[start:end][:_MAX_WORD_LENGTH])
        previous_end = end
    gaps.append(re.split(r"\s", text[previous_end : previous_end + 3])[0])
    ids = tokenizer(gaps + words, add_special_tokens=False).input_ids
    return ids[: len(gaps)], ids[len(gaps) :]
