"""Texts of each kind and size, none of which is returned twice."""

import random
import re
import sysconfig
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from lexmend_eval.defenses.paper.thresholds import THRESHOLD_TEXTS_PATH
from lexmend_eval.errors import BenchError
from lexmend_eval.noise.registry import corrupt_item
from lexmend_eval.speed.settings import SpeedSettings
from lexmend_eval.tasks.base import Item, is_in_split
from lexmend_eval.tasks.custom import load_clean_texts
from lexmend_eval.tasks.registry import SAMPLE_PATH

FOREIGN = Path(__file__).with_name("foreign.jsonl")
"""Model-written, in German, French, Spanish and Russian."""
KINDS = ("clean", "noisy", "code", "foreign")
ENDLESS_KINDS = ("one line", "one word")
NOISE_RATE = 0.1
WARM_UP = "Warm up wiht one shrot sentence."

_PROMPT_WORDS = range(35, 71)  # about 50 on average
_LETTERS_PER_WORD = 6
_MAX_REPEATS = 1000
_WORD = re.compile(r"\S+\s*")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
# Deliberately broad: excluding an ordinary passage does not bias a timing, but including a request does.
_SPELLING_KEYWORD = re.compile(
    r"\b(?:proof|(?:mis-?)?spel|typos?\b|gramma|mistake|errors\b|wrong|correct|verbatim|exactly as"
    r"|as (?:typed|written)|anagram|unscrambl|palindrom|scrabble|wordle|letters\b|vowels|syllables)",
    re.IGNORECASE,
)


class Corpus:
    def __init__(self, settings: SpeedSettings) -> None:
        self._prose = _read_texts(settings.texts or (SAMPLE_PATH, THRESHOLD_TEXTS_PATH), settings)
        self._foreign = _read_texts(settings.foreign or (FOREIGN,), settings)

    def create_texts(self) -> Texts:
        """Each call starts over, so two sides of a comparison can read the same texts."""
        clean, noisy, line, word = (self._prose[start::4] or self._prose for start in range(4))
        return Texts(
            {
                "clean": _cycle_texts(clean + word, "clean"),
                "noisy": map(_add_typos, _cycle_texts(noisy, "noisy"), count()),
                "code": _read_python_source(),
                "foreign": _cycle_texts(self._foreign, "foreign"),
                "one line": (re.sub(r"\W+", " ", text).strip() for text in _cycle_texts(line, "line")),
                "one word": _cycle_texts(self._prose, "word"),
            }
        )


class Texts:
    def __init__(self, passages: dict[str, Iterator[str]]) -> None:
        # One request to proofread would switch off the reading of a whole long text, and bias its time.
        self._passages = {kind: _exclude_spelling_requests(entry) for kind, entry in passages.items()}
        self._words = {kind: _split_words(entry, kind) for kind, entry in self._passages.items()}
        self._used_texts: set[str] = set()

    def take_prompts(self, kind: str, number: int) -> list[str]:
        """Whole passages where they have the length of a usual prompt."""
        return self._take_unused((self._build_prompt(kind) for _ in count()), number)

    def mix_prompts(self, noisy_share: float, prompt_count: int) -> list[str]:
        """Return clean and noisy prompts in a seeded random order."""
        noisy_count = round(noisy_share * prompt_count)
        prompts = self.take_prompts("noisy", noisy_count) + self.take_prompts(
            "clean", prompt_count - noisy_count
        )
        random.Random(0).shuffle(prompts)
        return prompts

    def take_sized(self, kind: str, words: int, number: int) -> list[str]:
        """Return the next spans of one unbounded text."""
        return self._take_unused(("".join(islice(self._words[kind], words)).strip() for _ in count()), number)

    def _build_prompt(self, kind: str) -> str:
        words: list[str] = []
        while len(words) < _PROMPT_WORDS.start:
            words += _WORD.findall(f"{next(self._passages[kind])} ")
        return "".join(words[: _PROMPT_WORDS[-1]]).strip()

    def _take_unused(self, candidates: Iterator[str], number: int) -> list[str]:
        texts = []
        for _ in range(number):
            text = next(
                (entry for entry in islice(candidates, _MAX_REPEATS) if entry not in self._used_texts), None
            )
            if text is None:
                raise BenchError("the given texts are too few to make new ones of: give more")
            self._used_texts.add(text)
            texts.append(text)
        return texts


def _read_texts(files: Iterable[Path], settings: SpeedSettings) -> list[str]:
    every = dict.fromkeys(item.text for file in files for item in load_clean_texts(file).items)
    texts = [text for text in _exclude_spelling_requests(every) if is_in_split(text, settings.half)]
    if not texts:
        raise BenchError(f"{', '.join(map(str, files))}: no text is left to time")
    random.Random(0).shuffle(texts)
    return texts


def _exclude_spelling_requests(texts: Iterable[str]) -> Iterator[str]:
    return (text for text in texts if not _SPELLING_KEYWORD.search(text))


def _cycle_texts(texts: Sequence[str], seed: str) -> Iterator[str]:
    """Each text once, and then their sentences in new orders."""
    yield from texts
    sentences = [sentence for text in texts for sentence in _SENTENCE_END.split(text)]
    rng = random.Random(seed)
    while True:
        yield " ".join(rng.choices(sentences, k=4))


def _add_typos(text: str, number: int) -> str:
    item = Item(str(number), text, ((0, len(text)),))
    return corrupt_item(item, "keyboard", NOISE_RATE, seed=0, letters_only=True).text


def _read_python_source() -> Iterator[str]:
    """The standard library's top-level definitions, with their comments and no fence."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    while files:
        for file in files:
            yield from re.split(r"\n+(?=def |class )", file.read_text(errors="replace"))[1:]


def _split_words(passages: Iterator[str], kind: str) -> Iterator[str]:
    """Each with the white space that follows it."""
    for passage in passages:
        if kind == "one word":
            yield from re.findall(f".{{{_LETTERS_PER_WORD}}}", re.sub(r"[\W\d_]", "", passage.lower()))
        else:
            yield from _WORD.findall(passage + (" " if kind == "one line" else "\n\n"))
