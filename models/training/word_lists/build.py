"""Builds every word list from its inputs."""

import logging
import shutil
from pathlib import Path

from lexmend_models.artifact import ASSETS
from lexmend_models.word_pieces import VOCABULARY_FILE
from training.corpus.sources import SOURCES
from training.word_lists.files import write_confusions, write_table
from training.word_lists.frequencies import find_foreign_words, load_english_zipfs, quantize_zipf
from training.word_lists.homophones import build_homophones, read_confusion_groups, subtract_confusions
from training.word_lists.lexicon import LexiconBuilder
from training.word_lists.misspellings import count_misspellings, read_misspellings
from training.word_lists.pairs import load_published_pairs, merge_pairs, select_pairs
from training.word_lists.scowl import read_scowl
from training.word_lists.sound_alikes import find_sound_alikes, read_cmudict
from training.word_lists.spelling_rules import SpellingRules
from training.word_lists.usage import measure_pair_usage, measure_word_usage

TERM_SOURCES = (*(name for name, source in SOURCES.items() if source.is_edited), "software")
"""`software` is partly unedited, but no other source has the names of tools in lower case."""

PAIR_SOURCES = (
    "chat",
    "forum",
    "howto",
    "instructions",
    "opinion",
    "prompts",
    "questions",
    "requests",
    "support",
)

logger = logging.getLogger(__name__)


def build_word_lists(
    repositories_directory: Path, scowl_directory: Path, corpus_directory: Path, output_directory: Path
) -> None:
    """Write the word lists to `output_directory`, and cache the corpus counts in its `.cache`."""
    dictionary = read_scowl(scowl_directory)
    misspellings = read_misspellings(repositories_directory)
    pronunciations = read_cmudict(repositories_directory)
    zipfs = load_english_zipfs()
    cache_directory = output_directory / ".cache"
    word_usage = measure_word_usage(corpus_directory, TERM_SOURCES, cache_directory)
    pair_usage = measure_pair_usage(corpus_directory, PAIR_SOURCES, cache_directory)

    pair_zipfs = merge_pairs(load_published_pairs(), pair_usage)
    rules = SpellingRules(zipfs, dictionary, {entry.typed for entry in misspellings}, word_usage, pair_zipfs)
    entries = LexiconBuilder(zipfs, dictionary, word_usage, rules).build_entries()
    suggestible_words = {entry.word for entry in entries if entry.is_suggestible}

    tables: dict[str, list[tuple[str | int, ...]]] = {
        "lexicon": [(entry.word, *map(int, entry[1:])) for entry in entries],
        "foreign": [(word, quantize_zipf(zipf)) for word, zipf in find_foreign_words(zipfs).items()],
        "pairs": [
            (*pair, quantize_zipf(zipf)) for pair, zipf in select_pairs(pair_zipfs, suggestible_words).items()
        ],
        "misspellings": [
            (typed, intended, int(is_learner), count)
            for (typed, intended, is_learner), count in count_misspellings(misspellings).items()
        ],
    }
    for name, rows in tables.items():
        write_table(output_directory / f"{name}.tsv.xz", rows)
        logger.info("%s: %d rows", name, len(rows))

    preferred_entries = {entry.word: entry for entry in entries if entry.word not in dictionary.variant_words}
    sound_alikes = find_sound_alikes(pronunciations, preferred_entries)
    homophones = build_homophones(read_confusion_groups(), sound_alikes, misspellings)
    write_confusions(output_directory / "homophones.json", homophones)
    write_confusions(output_directory / "sound_alikes.json", subtract_confusions(sound_alikes, homophones))
    listed_words = {entry.word for entry in entries}
    confusions = {
        (typed, intended)
        for table in (homophones, sound_alikes)
        for intended in table.keys() & suggestible_words
        for typed in table[intended] & listed_words
    }
    confusions |= {
        (entry.typed, entry.intended)
        for entry in misspellings
        if entry.typed in zipfs and entry.typed in listed_words and entry.intended in suggestible_words
    }
    write_table(output_directory / "confusions.tsv.xz", confusions)
    # The word pieces are all-MiniLM-L6-v2's, whatever the corpus.
    shutil.copyfile(ASSETS / VOCABULARY_FILE, output_directory / VOCABULARY_FILE)
