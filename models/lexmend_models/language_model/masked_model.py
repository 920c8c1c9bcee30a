"""Runs the masked language model, and computes only the logits that are asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from lexmend_models.arrays import Floats, Integers, map_array
from lexmend_models.cache import get_or_build
from lexmend_models.runtime import open_session

REPOSITORY = "distilbert/distilroberta-base"
REVISION = "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b"  # the second stage is trained on these very weights
CACHE_ENTRY = "language-model-1"  # renumber when the conversion changes, so that old caches are not read
MAX_PIECES = 510
MASK = 50264
SHORTLIST_SIZE = 8192
"""The number of most frequent pieces (ids are in that order) that approximate the softmax denominator."""
PIECE_CLASSES = ("Ġ?[A-Z][a-z]*", "Ġ[a-z]{1,2}", "Ġ[a-z]{3}", "Ġ[a-z]{4,}", "Ġ?[A-Z]{2,}", "Ġ?[0-9]+")
"""Names, short and long words, acronyms and numerals. A rare word starts with a short piece."""
_START, _END = 0, 2
_PLAIN_WORD = re.compile(" ?[A-Za-z]+")

type Pieces = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class MaskStates:
    """What the model expects at the masks of a text, with a row for each."""

    hidden: Floats
    log_normalizers: Floats
    """Log of the softmax's denominator, over the shortlist."""
    summaries: Floats
    """The likeliest piece's log-probability, the entropy, and the log share of each of `PIECE_CLASSES`."""


class MaskedLanguageModel:
    def __init__(self, cache_directory: Path, threads: int) -> None:
        directory = prepare_language_model(cache_directory)
        self._session = open_session(directory / "encoder.onnx", threads)
        # Embeddings in int8 with a scale for each piece; in float32 they would be 150 MB of every worker.
        self._levels, self._scales = (
            map_array(directory, "piece_levels"),
            map_array(directory, "piece_scales"),
        )
        self._positions, self._biases = map_array(directory, "positions"), map_array(directory, "biases")
        self._classes = map_array(directory, "piece_classes")
        self._tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # a typed "<mask>" is text
        self._merges = self._tokenizer.model
        self.encode = lru_cache(maxsize=10_000)(self._encode)

    def predict_masks(self, pieces: Sequence[int]) -> MaskStates:
        """Run one pass over one text. Texts are never batched: int8 scales depend on the whole input."""
        ids = np.array([_START, *pieces, _END])
        embedded = self._levels[ids] * self._scales[ids, None] + self._positions[: len(ids)]
        hidden, logits = self._session.run(
            None, {"embedded": embedded[None], "rows": (ids == MASK).nonzero()[0]}
        )
        shifted = logits[0] - (best := logits[0].max(axis=1, keepdims=True))
        weights = np.exp(shifted)
        totals = weights.sum(axis=1)
        entropies = np.log(totals) - np.einsum("ij,ij->i", weights, shifted) / totals
        class_shares = np.einsum("ij,kj->ik", weights, self._classes) / totals[:, None]
        summaries = np.column_stack([-np.log(totals), entropies, np.log(class_shares + 1e-4)])
        return MaskStates(hidden[0], best[:, 0] + np.log(totals), summaries)

    def score_words(
        self, states: MaskStates, masks: Integers, words: Sequence[Pieces]
    ) -> tuple[Floats, Floats]:
        """Return the log-probability of each word's first piece at its mask, and the mean over its pieces."""
        counts = np.array([len(word) for word in words])
        starts, piece_masks = counts.cumsum() - counts, masks.repeat(counts)
        ids = np.array([piece for word in words for piece in word])
        logits = np.einsum("ij,ij->i", states.hidden[piece_masks], self._levels[ids].astype(np.float32))
        logits = logits * self._scales[ids] + self._biases[ids]
        # A piece beyond the shortlist joins its own denominator, so that no probability exceeds 1.
        normalizers = states.log_normalizers[piece_masks]
        logits -= np.where(ids < SHORTLIST_SIZE, normalizers, np.logaddexp(normalizers, logits))
        return logits[starts], (np.add.reduceat(logits, starts) / counts).astype(np.float32)

    def _encode(self, text: str) -> Pieces:
        if _PLAIN_WORD.fullmatch(text):  # nothing to split or escape, which is most of what `encode` costs
            return tuple([token.id for token in self._merges.tokenize(text.replace(" ", "Ġ"))])
        text = text.encode(errors="replace").decode()  # lone surrogates
        return tuple(self._tokenizer.encode(text, add_special_tokens=False).ids)


def prepare_language_model(cache_directory: Path) -> Path:
    return get_or_build(cache_directory / CACHE_ENTRY, _convert_model)


def _convert_model(directory: Path) -> None:
    # onnx is slow to import, and unused once prepared.
    from lexmend_models.language_model.conversion import convert_model

    convert_model(directory)
