"""Reads published lists of misspellings."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from training.corpus.repositories import read_files
from training.word_lists.words import differ_only_by_apostrophe, is_word

LEARNER_WEIGHT = 3
"""The count of one observed error of a learner, relative to one entry of a spell checker's list."""


class Misspelling(NamedTuple):
    typed: str
    intended: str
    is_learner: bool


def parse_codespell(text: str) -> Iterator[tuple[str, str]]:
    for line in text.splitlines():
        typed, _, corrections = line.partition("->")
        yield from ((typed, intended.strip()) for intended in corrections.split(","))


def parse_typos(text: str) -> Iterator[tuple[str, str]]:
    for typed, *corrections in csv.reader(text.splitlines()):
        yield from ((typed, intended) for intended in corrections)


def parse_misspell(text: str) -> Iterator[tuple[str, str]]:
    """Yield the main list. The lists that follow it convert between regional spellings."""
    yield from re.findall(r'"(.+?)", "(.+?)",', text.partition("DictAmerican")[0])


def parse_toefl_spell(text: str) -> Iterator[tuple[str, str]]:
    for row in csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE):
        yield row["Misspelling"], row["Correction"]


# Repository, licence, path pattern, parser, is_learner
LISTS = (
    ("codespell-project/codespell", "CC-BY-SA-3.0", r"data/dictionary(_rare)?\.txt$", parse_codespell, False),
    ("crate-ci/typos", "MIT OR Apache-2.0", r"typos-dict/assets/words\.csv$", parse_typos, False),
    ("client9/misspell", "MIT", r"^words\.go$", parse_misspell, False),
    ("EducationalTestingService/TOEFL-Spell", "CC-BY-SA-4.0", r"^Annotations\.tsv$", parse_toefl_spell, True),
)


def read_misspellings(repositories_directory: Path) -> list[Misspelling]:
    """Return every entry of LISTS in lower case, including those whose correction is a phrase."""
    return [
        Misspelling(typed.lower(), intended.lower(), is_learner)
        for repository, _licence, path_pattern, parser, is_learner in LISTS
        for content in read_files(repositories_directory, repository, path_pattern)
        for typed, intended in parser(content.decode())
        if intended and typed.lower() != intended.lower()
    ]


def count_misspellings(misspellings: Iterable[Misspelling]) -> Counter[Misspelling]:
    """Count the entries that replace one word with another and change more than an apostrophe."""
    counts: Counter[Misspelling] = Counter()
    for misspelling in misspellings:
        typed, intended, is_learner = misspelling
        if is_word(typed) and is_word(intended) and not differ_only_by_apostrophe(typed, intended):
            counts[misspelling] += LEARNER_WEIGHT if is_learner else 1
    return counts
