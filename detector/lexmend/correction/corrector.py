"""The model's interface to the rest of the detector."""

import os
from collections.abc import Collection, Iterable
from itertools import chain
from pathlib import Path

from lexmend.correction.effort import create_effort
from lexmend.correction.prediction import Predictor
from lexmend.correction.selection import EditSelector
from lexmend.correction.signals import SignalMeter
from lexmend.results import Finding, Signals
from lexmend_models.bundle import ModelBundle, prepare_artifact
from lexmend_models.cache import get_cache_directory
from lexmend_models.language_model.masked_model import prepare_language_model
from lexmend_models.target_tokenizer import TargetTokenizer
from lexmend_models.tokenization import split_words

_DEFAULT_THREADS = 2  # a pass over one prompt is too short to gain from more
_MAX_PREFETCHED_CHARS = 4000  # a longer text fills its own calls
_DAMAGED_NUMERAL_PROBABILITY = 0.9  # set, not fitted: an odd code or notation can look the same


class Corrector:
    """Predicts typos and selects edits. The arguments are those of `Guard`, which validates them."""

    def __init__(
        self,
        *,
        effort: str,
        min_confidence: float,
        without: Collection[str],
        tokenizer: str | Path,
        cache_dir: str | Path | None,
        threads: int | None,
    ) -> None:
        cache_directory = get_cache_directory(cache_dir)
        bundle = ModelBundle(cache_directory, threads or min(_DEFAULT_THREADS, os.cpu_count() or 1), without)
        self._tokenizer = TargetTokenizer(tokenizer, cache_directory)
        self._meter = SignalMeter(bundle, self._tokenizer)
        self.lexicon, self.model_digest = bundle.lexicon, bundle.config.compute_digest()
        self._tokens, thresholds = bundle.tokens, bundle.config.thresholds
        self.predict = Predictor(bundle, create_effort(effort, thresholds, without)).predict
        self.select_edits = EditSelector(thresholds, min_confidence, self.lexicon, self._meter).select_edits

    def prefetch_tokens(self, texts: Iterable[str]) -> None:
        """Score the rare words of several texts in one call, whose cost is mostly fixed."""
        words = (split_words(text) for text in texts if len(text) <= _MAX_PREFETCHED_CHARS)
        self._tokens.prefetch(word for word in chain.from_iterable(words) if word.isalpha())

    def create_numeral_finding(self, text: str, start: int, end: int) -> Finding:
        numeral = text[start:end]
        signals = self._meter.get_rarity(numeral), self._meter.compute_fragmentation(numeral), None
        return Finding(start, end, numeral, _DAMAGED_NUMERAL_PROBABILITY, *signals, (), "numeral", "numeral")

    def compute_signals(self, text: str) -> tuple[Signals, ...]:
        return tuple(self._meter.compute_signals(text))

    def get_pieces(self, text: str) -> tuple[tuple[int, int], ...]:
        return tuple(self._tokenizer.get_pieces(text))


def prepare_models(cache_dir: str | Path | None, tokenizer: str | Path) -> Path:
    """Download and convert the models, index the lexicon, and return the cache directory."""
    cache_directory = get_cache_directory(cache_dir)
    prepare_artifact(cache_directory)
    prepare_language_model(cache_directory)
    TargetTokenizer(tokenizer, cache_directory)
    return cache_directory
