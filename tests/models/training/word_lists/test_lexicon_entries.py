from collections import Counter

import pytest

from training.word_lists.lexicon import LexiconBuilder
from training.word_lists.scowl import Dictionary
from training.word_lists.spelling_rules import SpellingRules
from training.word_lists.usage import WordUsage

# Word: zipf, SCOWL level in lower case, documents that have it in lower case
WORDS = {
    "a": (7.4, 1, 90_000),
    "alot": (3.9, 0, 8),
    "calender": (2.5, 3, 0),
    "can't": (5.5, 1, 900),
    "cant": (4.4, 1, 30),
    "dataset": (3.0, 0, 900),
    "doesn": (3.2, 0, 0),
    "doesn't": (5.5, 1, 900),
    "doesnt": (4.0, 0, 20),
    "garden": (4.8, 1, 5000),
    "gardn": (2.5, 0, 6),
    "gardenwater": (0, 0, 6),
    "ixekizumab": (0, 0, 12),
    "ixekizumb": (0, 0, 4),
    "oxheart": (0, 3, 0),
    "oxhearts": (0, 3, 0),
    "podcasters": (2.2, 0, 0),
    "publick": (2.2, 4, 9),
    "sooo": (3.5, 0, 7),
    "water": (5.5, 1, 9000),
    "watter": (0, 0, 6),
    "what's": (5.3, 1, 900),
    "whats": (3.9, 1, 40),
}


@pytest.fixture(scope="module")
def lexicon():
    zipfs = {word: zipf for word, (zipf, _, _) in WORDS.items() if zipf}
    dictionary = Dictionary({word: level for word, (_, level, _) in WORDS.items() if level}, {}, set(), set())
    lower_counts = Counter({word: count for word, (_, _, count) in WORDS.items()})
    usage = WordUsage(lower_counts, Counter(kuressaare=5, garden=6000), token_count=100_000_000)
    pair_zipfs = {("a", "lot"): 5.6, ("data", "set"): 4.1}
    rules = SpellingRules(zipfs, dictionary, {"calender", "publick"}, usage, pair_zipfs)
    return {entry.word: entry for entry in LexiconBuilder(zipfs, dictionary, usage, rules).build_entries()}


@pytest.mark.parametrize(
    "word", ["a", "calender", "can't", "cant", "dataset", "ixekizumab", "kuressaare", "oxheart", "podcasters"]
)
def test_words_and_terms_are_suggestible(lexicon, word):
    assert lexicon[word].is_suggestible


@pytest.mark.parametrize(
    "word", ["alot", "doesn", "doesnt", "gardenwater", "gardn", "oxhearts", "publick", "sooo", "whats"]
)
def test_misspellings_and_unused_forms_are_not_suggestible(lexicon, word):
    assert not lexicon[word].is_suggestible


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("ixekizumab", (20, 4, 0)),
        ("kuressaare", (17, 0, 4)),
        ("dataset", (30, 4, 0)),
        ("garden", (48, 1, 0)),
        ("publick", (22, 0, 0)),
        ("gardn", (25, 0, 0)),
        ("alot", (39, 0, 0)),
    ],
)
def test_zipf_and_levels(lexicon, word, expected):
    entry = lexicon[word]
    assert (entry.quantized_zipf, entry.lower_level, entry.capitalized_level) == expected


@pytest.mark.parametrize("word", ["ixekizumb", "watter"])
def test_rare_words_and_typos_of_the_corpus_are_absent(lexicon, word):
    assert word not in lexicon
