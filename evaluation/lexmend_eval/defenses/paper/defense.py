"""The paper's tokenizer-level defense (section 6.1 and appendix O): a detector and a repair."""

from collections.abc import Callable, Sequence
from functools import partial

from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.defenses.paper.signals import WordSignals
from lexmend_eval.defenses.spellcheck import correct_words, is_dictionary_word
from lexmend_eval.text.spans import Span, has_digit

SIGNALS = ("rarity", "surprisal", "fragmentation")

type SignalFunction = Callable[[str], Sequence[WordSignals]]
type Thresholds = dict[str, float]


def _correct(max_distance: int, text: str, spans: tuple[Span, ...], *, nearest_only: bool) -> DefenseResult:
    return DefenseResult(correct_words(text, spans, max_distance, nearest_only=nearest_only), spans)


DETECTORS: dict[str, Callable[[set[str], str], bool]] = {
    "rarity": lambda signals, word: "rarity" in signals,
    "surprisal": lambda signals, word: "surprisal" in signals,
    "fragmentation": lambda signals, word: "fragmentation" in signals,
    "union": lambda signals, word: len(signals) >= 1,
    "majority": lambda signals, word: len(signals) >= 2,
    "precise": lambda signals, word: len(signals) >= 2 and not is_dictionary_word(word),
}
REPAIRS: dict[str, Callable[[str, tuple[Span, ...]], DefenseResult]] = {
    "distance2": partial(_correct, 2, nearest_only=False),
    "conservative": partial(_correct, 1, nearest_only=False),
    "characters": partial(DefenseResult, retokenization="characters"),
    "greedy": partial(DefenseResult, retokenization="greedy"),
    # These two are not in the paper.
    "nearest2": partial(_correct, 2, nearest_only=True),
    "nearest1": partial(_correct, 1, nearest_only=True),
}


def apply_defense(
    compute_signals: SignalFunction, thresholds: Thresholds, detector: str, repair: str, text: str
) -> DefenseResult:
    spans = []
    for word in compute_signals(text):
        exceeded = {signal for signal in SIGNALS if get_signal(word, signal) >= thresholds[signal]}
        if DETECTORS[detector](exceeded, word.word):
            spans.append((word.start, word.end))
    return REPAIRS[repair](text, tuple(spans))


def get_signal(word: WordSignals, signal: str) -> float:
    if has_digit(word.word):  # section 6.1: a numeral is neither out of vocabulary nor fragmented
        return 0.0
    # A one-token word is not fragmented. By tokens per character, "a" and "of" would exceed most typos.
    if signal == "fragmentation" and round(word.fragmentation * len(word.word)) < 2:
        return 0.0
    return float(getattr(word, signal))
