"""The paper's three signals (appendix O), for a finding or for every word of a text."""

from collections.abc import Iterator

import numpy as np

from lexmend.correction.windows import TextWindow, split_windows
from lexmend.results import Signals
from lexmend_models.bundle import ModelBundle
from lexmend_models.language_model.rendering import WindowRenderer
from lexmend_models.target_tokenizer import TargetTokenizer
from lexmend_models.tokenization import get_form
from lexmend_models.window import create_window

_MASK_INTERVAL = 5  # words; near the share that the language model was trained to fill in
_MAX_MEASURED_LENGTH = 1000  # characters


class SignalMeter:
    def __init__(self, bundle: ModelBundle, tokenizer: TargetTokenizer) -> None:
        self._bundle, self._tokenizer = bundle, tokenizer

    def get_rarity(self, word: str) -> float:
        return round(9 - self._bundle.lexicon.get_zipf(get_form(word).split(" ")[0]), 2)

    def compute_fragmentation(self, word: str) -> float:
        return self._tokenizer.compute_fragmentation(word[:_MAX_MEASURED_LENGTH])

    def compute_signals(self, text: str) -> Iterator[Signals]:
        for window in split_windows(text, self._bundle.lexicon):
            for index, surprisal in sorted(self._compute_surprisals(window)):
                word = window.texts[index - 1]
                rarity, fragmentation = self.get_rarity(word), self.compute_fragmentation(word)
                yield Signals(*window.get_span(index), word, rarity, fragmentation, surprisal)

    def _compute_surprisals(self, text_window: TextWindow) -> Iterator[tuple[int, float]]:
        """Yield each word's index, and its surprisal when it is masked."""
        model, texts = self._bundle.language_model, text_window.texts
        renderer = WindowRenderer(
            model, create_window(texts, text_window.starts, text_window.ends, self._bundle.lexicon)
        )
        words = [index for index in text_window.scored_indices if _is_word(texts[index - 1])]
        for first in range(min(_MASK_INTERVAL, len(words))):
            masked = words[first::_MASK_INTERVAL]
            states = model.predict_masks(renderer.render(range(1, len(texts) + 1), masked, {}))
            pieces = [renderer.encode_word(index) for index in masked]
            _, log_probabilities = model.score_words(states, np.arange(len(masked)), pieces)
            yield from zip(masked, np.maximum(-log_probabilities, 0).tolist(), strict=True)


def _is_word(token: str) -> bool:
    return token[0].isalnum() or (len(token) > 2 and token[-1].isalpha())
