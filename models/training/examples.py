"""Turns noisy texts into labelled examples, with the tokenizer and the features that serving uses."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import batched
from random import Random

import numpy as np

from lexmend_models.arrays import Array
from lexmend_models.lexicon import UNLISTED
from lexmend_models.ngrams import RARE_WORD
from lexmend_models.token_features import (
    CUSTOM,
    FIRST_WORD_SLOT,
    JOIN,
    KEEP,
    SIGNAL_COLUMNS,
    SPLIT,
    TOKEN_DTYPE,
    UNKNOWN,
    TokenFeaturizer,
    TokenKey,
    withhold_signals,
)
from lexmend_models.tokenization import Tokens, tokenize
from lexmend_models.window import MAX_WINDOW_TOKENS, Window, create_window, tabulate_windows
from training.noise.draft import Typo
from training.noise.typist import Typist
from training.segments import SegmentSampler

IGNORE = -100
_VOCABULARY_RATE = 0.25
"""How often an intended word that the lexicon lacks is offered, as an operator's vocabulary would."""
_LEXICON_DROPOUT, _MAX_DROPPED_ZIPF_BUCKET = 0.12, 11
_SIGNAL_DROPOUT = 0.004
_MAX_CACHED_TOKENS = 600_000
_FEATURIZED_AT_ONCE = 256


@dataclass(frozen=True, slots=True)
class Batch:
    """Arrays have a row for each token of the windows, but `records` has one for each distinct token."""

    records: Array
    record_indices: Array
    positions: Array
    labels: Array
    """The slot that was meant, or `IGNORE`."""
    label_noise: Array


@dataclass(frozen=True, slots=True)
class _Example:
    window: Window
    labels: dict[int, int | str]
    """By token index: a slot, or the intended text. The other tokens are meant as typed."""
    label_noise: float


class BatchBuilder:
    def __init__(self, featurizer: TokenFeaturizer, sampler: SegmentSampler, typist: Typist) -> None:
        self._featurizer, self._lexicon = featurizer, featurizer.lexicon
        self._sampler, self._typist = sampler, typist
        self._cache_rows: dict[TokenKey, int] = {}
        self._cache = np.zeros(_MAX_CACHED_TOKENS, TOKEN_DTYPE)

    def build_batch(self, seed: int, text_count: int) -> tuple[list[Window], Batch]:
        rng = Random(seed)
        examples = [self._draw_example(rng) for _ in range(text_count)]
        windows = [example.window for example in examples]
        rows: dict[TokenKey, int] = {}
        record_indices = np.array(
            [rows.setdefault(key, len(rows)) for window in windows for key in window.keys]
        )
        records = self._get_records(list(rows))
        _drop_features(records, np.random.default_rng(seed))
        labels = [label for example in examples for label in self._list_labels(example, records, rows)]
        label_noise = np.repeat([example.label_noise for example in examples], [len(w.keys) for w in windows])
        positions = tabulate_windows(windows)
        return windows, Batch(
            records, record_indices, positions, np.array(labels), label_noise.astype(np.float32)
        )

    def _draw_example(self, rng: Random) -> _Example:
        segment = self._sampler.draw_segment(rng)
        text, typos = self._typist.retype(segment.text, rng)
        tokens, lexicon = tokenize(text, self._lexicon), self._lexicon
        if not (count := min(len(tokens.texts), MAX_WINDOW_TOKENS)):
            return self._draw_example(rng)
        window = create_window(tokens.texts[:count], tokens.starts[:count], tokens.ends[:count], lexicon)
        labels = {index + 1: label for index, label in label_tokens(tokens, typos).items() if index < count}
        for index, label in labels.items():
            is_novel = isinstance(label, str) and label.isalpha() and not lexicon.get_suggestible_id(label)
            if (
                is_novel
                and rng.random() < _VOCABULARY_RATE
                and not lexicon.is_dictionary_word(window.forms[index])
            ):
                window.keys[index] = window.texts[index], str(label)
        return _Example(window, labels, segment.label_noise)

    def _get_records(self, keys: list[TokenKey]) -> Array:
        """Featurize `keys`. The cache keeps the first tokens seen, which include the frequent ones."""
        rows = np.array([self._cache_rows.get(key, -1) for key in keys])
        records: Array = self._cache.take(rows)
        if missing := [keys[index] for index in (rows < 0).nonzero()[0].tolist()]:
            chunks = batched(missing, _FEATURIZED_AT_ONCE, strict=False)
            records[rows < 0] = computed = np.concatenate(
                [self._featurizer.featurize(chunk) for chunk in chunks]
            )
            if (size := len(self._cache_rows)) + len(missing) <= _MAX_CACHED_TOKENS:
                self._cache[size : size + len(missing)] = computed
                self._cache_rows.update(zip(missing, range(size, size + len(missing)), strict=True))
        return records

    def _list_labels(self, example: _Example, records: Array, rows: dict[TokenKey, int]) -> list[int]:
        window, get_id = example.window, self._lexicon.get_suggestible_id
        labels = [IGNORE, *[KEEP] * (len(window.keys) - 2), IGNORE]
        for index, label in example.labels.items():
            key = window.keys[index]
            word_ids = records["word_ids"][rows[key]].tolist()
            if isinstance(label, int):
                labels[index] = UNKNOWN if label == JOIN and window.join_ids[index] == UNLISTED else label
            elif " " in label:
                split_ids = [word_ids[SPLIT], records["second_word_id"][rows[key]]]
                labels[index] = (
                    SPLIT if split_ids[0] and split_ids == list(map(get_id, label.split())) else UNKNOWN
                )
            elif not isinstance(key, str) and key[1] == label:
                labels[index] = CUSTOM
            elif get_id(label) and get_id(label) in word_ids[FIRST_WORD_SLOT:]:
                labels[index] = word_ids.index(get_id(label), FIRST_WORD_SLOT)
            else:
                labels[index] = UNKNOWN
        return labels


def label_tokens(tokens: Tokens, typos: list[Typo]) -> dict[int, int | str]:
    """Map the index of each mistyped token to its intended text, or else to its slot or `IGNORE`."""
    labels: dict[int, int | str] = {}
    for typo in typos:
        first, stop = bisect_left(tokens.ends, typo.start + 1), bisect_left(tokens.starts, typo.end)
        is_aligned = first < stop and (tokens.starts[first], tokens.ends[stop - 1]) == (typo.start, typo.end)
        if is_aligned and stop - first == 1:
            labels[first] = typo.intended
        elif is_aligned and stop - first == 2 and tokens.ends[first] < tokens.starts[first + 1]:
            labels |= {first: JOIN, first + 1: UNKNOWN}
        else:
            labels |= dict.fromkeys(range(first, stop), IGNORE)
    return labels


def _drop_features(records: Array, rng: np.random.Generator) -> None:
    """Make some rare words look unlisted, like other domains' jargon, and withhold some signals."""
    features = records["features"]
    is_rare_word = (features[:, 0] <= _MAX_DROPPED_ZIPF_BUCKET) & (records["word_ids"][:, KEEP] != UNLISTED)
    is_dropped = is_rare_word & (rng.random(len(records)) < _LEXICON_DROPOUT)
    features[is_dropped, :3], records["term"][is_dropped] = 0, RARE_WORD
    for signal in SIGNAL_COLUMNS:
        rows = (rng.random(len(records)) < _SIGNAL_DROPOUT).nonzero()[0]
        withheld = features[rows]
        withhold_signals(withheld, [signal])
        features[rows] = withheld
