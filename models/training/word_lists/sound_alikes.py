"""Finds homophones and near-homophones in CMUdict."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from training.corpus.repositories import read_files
from training.word_lists.lexicon import Entry
from training.word_lists.words import differ_only_by_apostrophe

type Pronunciations = Mapping[str, list[list[str]]]

MIN_INTENDED_QUANTIZED_ZIPF = 30
MIN_TYPED_QUANTIZED_ZIPF = 20

_VOICELESS = {"B": "P", "D": "T", "DH": "TH", "G": "K", "JH": "CH", "V": "F", "Z": "S", "ZH": "SH"}
_REDUCIBLE_VOWEL = re.compile(r"(AA|AE|AH|AO|EH|IH|UH)0")


def read_cmudict(repositories_directory: Path) -> dict[str, list[list[str]]]:
    """Return the phonemes of each pronunciation of each word. CMUdict has the BSD-2-Clause licence."""
    pronunciations = defaultdict(list)
    for content in read_files(repositories_directory, "cmusphinx/cmudict", r"^cmudict\.dict$"):
        for line in content.decode().splitlines():
            headword, *phonemes = line.partition("#")[0].split()
            pronunciations[headword.partition("(")[0]].append(phonemes)
    return dict(pronunciations)


def find_sound_alikes(pronunciations: Pronunciations, lexicon: Mapping[str, Entry]) -> dict[str, set[str]]:
    """Map each common word to the dictionary words that sound like it.

    Two words sound alike if they differ only in stress and the quality of unstressed vowels, or only in the
    voicing of the last consonant.
    """
    words_by_key = defaultdict(set)
    for word, variants in pronunciations.items():
        if word in lexicon and _is_ordinary_word(lexicon[word]):
            for key in itertools.chain.from_iterable(map(_generate_keys, variants)):
                words_by_key[key].add(word)

    sound_alikes = defaultdict(set)
    for words in words_by_key.values():
        for intended, typed in itertools.permutations(words, 2):
            is_common = lexicon[intended].quantized_zipf >= MIN_INTENDED_QUANTIZED_ZIPF
            if is_common and _are_distinct_words(lexicon[intended], lexicon[typed]):
                sound_alikes[intended].add(typed)
    return dict(sound_alikes)


def _are_distinct_words(first: Entry, second: Entry) -> bool:
    """Return whether confusing the two is an error, not a choice of spelling or a dropped apostrophe."""
    return not (first.is_regional or second.is_regional or differ_only_by_apostrophe(first.word, second.word))


def _is_ordinary_word(entry: Entry) -> bool:
    is_listed = entry.lower_level in (1, 2)
    return is_listed and entry.is_suggestible and entry.quantized_zipf >= MIN_TYPED_QUANTIZED_ZIPF


def _generate_keys(phonemes: list[str]) -> Iterator[tuple[str, ...]]:
    unstressed = [phoneme.rstrip("012") for phoneme in phonemes]
    yield "devoiced", *unstressed[:-1], _VOICELESS.get(unstressed[-1], unstressed[-1])
    yield "reduced", *(_REDUCIBLE_VOWEL.sub("@", phoneme).rstrip("012") for phoneme in phonemes)
