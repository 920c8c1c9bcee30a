"""Misspellings: those that people are known to make, and new ones by rewrite rules learned from them."""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from random import Random

from lexmend_models.lexicon import UNLISTED, Lexicon, read_table

_MAX_RULE_LENGTH = 5
_RULE_SMOOTHING = 30
_MIN_CORRECTION_GAIN = 1.3
"""In Zipf units. A listed misspelling that is nearly as frequent as its correction may be meant."""


class Misspeller:
    def __init__(self, path: Path, lexicon: Lexicon) -> None:
        """`path` is a table of misspelling, word, whether a learner wrote it, and count."""
        self._known: defaultdict[str, dict[str, float]] = defaultdict(dict)
        rule_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        corrections: defaultdict[str, set[str]] = defaultdict(set)
        for typed, word, is_learner, count in read_table(path):
            word_id = lexicon.ids.get(typed, UNLISTED)
            is_word = lexicon.lower_levels[word_id] or lexicon.name_levels[word_id]
            # A misspelling that wordfreq counts is one that many people make.
            popularity = 0 if is_word or not word_id else 10 ** (min(lexicon.get_zipf(typed), 3.5) - 1.2)
            self._known[word][typed] = self._known[word].get(typed, 0) + int(count) + popularity
            if not is_word and len(typed) > 4:
                corrections[typed].add(word)
            if is_learner == "1" or popularity:
                _count_rules(word, typed, rule_counts)

        self.corrections = {
            typed: word
            for typed, (word, *others) in corrections.items()
            if not others and lexicon.get_zipf(word) - lexicon.get_zipf(typed) >= _MIN_CORRECTION_GAIN
        }
        """The unambiguous misspellings, for labelling those that the corpus has."""
        opportunities = Counter(part for word in self._known for _, part in _list_substrings(f"^{word}$"))
        self._rules = {
            source: [
                (target, count / (opportunities[source] + _RULE_SMOOTHING))
                for target, count in counts.items()
            ]
            for source, counts in rule_counts.items()
        }
        self._get_rewrites = lru_cache(20_000)(self._list_rewrites)

    def misspell(self, word: str, rng: Random) -> str:
        known = self._known.get(word, {})
        total = sum(known.values())
        if rng.random() < min(total / (total + 4), 0.7):
            return rng.choices(list(known), list(known.values()))[0]
        typed = self._rewrite(word, rng)
        for _ in range(2):
            if rng.random() > min(0.045 * (len(word) - 3), 0.38):
                break
            typed = self._rewrite(typed, rng)
        return typed

    def _rewrite(self, word: str, rng: Random) -> str:
        padded = f"^{word}$"
        matches, cumulative_weights = self._get_rewrites(padded)
        if not matches:
            return word
        start, source = rng.choices(matches, cum_weights=cumulative_weights)[0]
        targets, weights = zip(*self._rules[source], strict=True)
        target: str = rng.choices(targets, weights)[0]
        return (padded[:start] + target + padded[start + len(source) :]).strip("^$")

    def _list_rewrites(self, padded: str) -> tuple[list[tuple[int, str]], list[float]]:
        matches = [(start, source) for start, source in _list_substrings(padded) if source in self._rules]
        return matches, list(accumulate(self._get_rule_weight(source) for _, source in matches))

    @lru_cache(None)  # noqa: B019 (one instance lives as long as the process)
    def _get_rule_weight(self, source: str) -> float:
        return sum(weight for _, weight in self._rules[source])


def _list_substrings(text: str) -> list[tuple[int, str]]:
    sizes = range(1, _MAX_RULE_LENGTH + 1)
    return [(start, text[start : start + size]) for size in sizes for start in range(len(text) - size + 1)]


def _count_rules(word: str, typed: str, counts: defaultdict[str, Counter[str]]) -> None:
    """Count what differs, with one letter of context on both sides and, with less weight, on one side."""
    source, target, prefix, suffix = f"^{word}$", f"^{typed}$", 0, 0
    while source[prefix] == target[prefix]:
        prefix += 1
    while suffix < min(len(source), len(target)) - prefix and source[-1 - suffix] == target[-1 - suffix]:
        suffix += 1
    if suffix and max(len(source), len(target)) - prefix - suffix <= 3:
        for left, right, weight in ((1, 1, 4), (1, 0, 1), (0, 1, 1)):
            before, after = (text[prefix - left : len(text) - suffix + right] for text in (source, target))
            counts[before][after] += weight
