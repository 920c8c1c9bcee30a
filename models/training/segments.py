"""Draws prompt-sized texts from the corpus."""

import bz2
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np

from training.corpus.shards import LINE_BREAK, PROTECTED_END, PROTECTED_START, mark_protected
from training.noise.keying import add_keying_error

# How often a source's text is drawn, relative to its size. The default is 1.
_SOURCE_WEIGHTS = {
    "instructions": 1.5, "questions": 2.2, "prompts": 3.0, "chat": 1.3, "support": 1.2, "forum": 1.5,
    "tasks": 1.1, "foreign": 0.2, "code": 0.12, "software": 1.5, "howto": 2.0, "opinion": 1.8,
    "clinical": 1.3, "medical": 1.3, "requests": 2.0, "own": 3.0, "wikipedia": 0.85, "wikipedia_tail": 0.85,
}  # fmt: skip
_LABEL_NOISE = {
    **dict.fromkeys(("prompts", "chat", "support", "forum", "opinion"), 0.2),
    **dict.fromkeys(("software", "howto", "tasks", "questions"), 0.1),
    **dict.fromkeys(("foreign", "code", "own"), 0.0),
}
_EDITED_TEXT_LABEL_NOISE = 0.02
_SENTENCE_START = re.compile(r"(?<=[.?!] )(?=[A-Z])|(?<=\n)(?=\S)")
_MAX_CHARACTERS = 640


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    label_noise: float
    """The share of the typos in such text that its authors made, and that so carry no label."""


@dataclass(frozen=True, slots=True)
class _Source:
    name: str
    documents: list[str]
    cumulative_weights: np.ndarray
    label_noise: float


def get_source_name(shard: Path) -> str:
    return shard.name.rsplit("-", 1)[0]


def is_held_out(source: str, document_index: int) -> bool:
    """Return whether a document trains the rankers. Its n-grams are not counted, as a user's are not."""
    return source in ("own", "foreign", "code") or document_index % 8 == 0


class SegmentSampler:
    def __init__(self, corpus_directory: Path) -> None:
        documents: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(corpus_directory.glob("*.bz2")):
            source, lines = get_source_name(path), bz2.decompress(path.read_bytes()).decode().split("\n")
            documents[source] += [line for index, line in enumerate(lines) if is_held_out(source, index)]
        self._sources, weights = [], []
        for name, texts in documents.items():
            lengths = np.fromiter(map(len, texts), np.int64, len(texts))
            label_noise = _LABEL_NOISE.get(name, _EDITED_TEXT_LABEL_NOISE)
            # A short document is used whole, and a long one a part at a time.
            self._sources.append(_Source(name, texts, np.maximum(lengths, 250).cumsum(), label_noise))
            weights.append(_SOURCE_WEIGHTS.get(name, 1) * int(np.maximum(lengths, 120).sum()))
        self._cumulative_weights = list(accumulate(weights))

    def draw_segment(self, rng: Random) -> Segment:
        source = rng.choices(self._sources, cum_weights=self._cumulative_weights)[0]
        text, random_value = _draw_excerpt(source, rng), rng.random()
        if random_value < 0.08:  # a request and its material, perhaps in another language or in code
            other = rng.choices(self._sources, cum_weights=self._cumulative_weights)[0]
            text += rng.choice(("\n", "\n", " ")) + _draw_excerpt(other, rng)
        elif random_value < 0.15 and PROTECTED_START not in text:
            # A few keywords, or a window of a longer text.
            words = text.split(" ")
            start = rng.randrange(len(words))
            text = " ".join(
                words[start : start + (rng.randint(1, 4) if random_value < 0.115 else len(words))]
            )
        return Segment(text, source.label_noise)


def _draw_excerpt(source: _Source, rng: Random) -> str:
    index = source.cumulative_weights.searchsorted(rng.randrange(source.cumulative_weights[-1]), "right")
    text = source.documents[index].replace(LINE_BREAK, "\n")
    if source.name == "foreign" and rng.random() < 0.5:
        return mark_protected(_convert_to_chat_style(text.strip(PROTECTED_START + PROTECTED_END), rng))
    if PROTECTED_START in text:  # a cut before the end could lose the marker
        excerpt = text[:_MAX_CHARACTERS]
        return excerpt + PROTECTED_END * (excerpt.count(PROTECTED_START) > excerpt.count(PROTECTED_END))
    if len(text) > 4 * _MAX_CHARACTERS:
        offset = rng.randrange(len(text) - 2 * _MAX_CHARACTERS)
        text = _SENTENCE_START.split(text[offset : offset + 2 * _MAX_CHARACTERS], 1)[-1]
    sentences = _SENTENCE_START.split(text)
    start = 0 if rng.random() < 0.35 else rng.randrange(len(sentences))
    count = 1 if rng.random() < 0.35 else rng.randint(2, 8)
    return "".join(sentences[start : start + count])[: _MAX_CHARACTERS + 100].strip() or text


def _convert_to_chat_style(text: str, rng: Random) -> str:
    """Return a few of the words as in a chat: in lower case, with no accents, and perhaps with a slip."""
    words = re.findall(r"\w+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))) or [
        text
    ]
    start = rng.randrange(len(words))
    words = words[start : start + rng.randint(1, 7)]
    return " ".join(add_keying_error(word, rng) if rng.random() < 0.08 else word for word in words)
