"""Build the table of the noise `human` from the typo fixes in the history of some Git repositories.

python -m scripts.build_human_typos CLONE...
"""

import lzma
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from rapidfuzz.distance import DamerauLevenshtein
from wordfreq import zipf_frequency

from lexmend_eval.defenses.spellcheck import is_dictionary_word
from lexmend_eval.noise.human import TYPOS_PATH

TRAINING_TYPOS_PATH = Path(__file__).parents[1] / "models/training/word_lists/data/misspellings.tsv.xz"
_REPLACED_WORD = re.compile(r"(?<!\S)\[-([A-Za-z][a-z]+)([.,:;]?)-\]\{\+([A-Za-z][a-z]+)\2\+\}(?!\S)")
_MAX_TYPO_ZIPF = 1.5  # above this, a word that the dictionary lacks is usually a name or jargon


def find_replacements(repository: str) -> Iterator[tuple[str, str]]:
    """Yield (new, old) for each one-word replacement in the history of the prose files."""
    options = ["--no-merges", "--format=", "-U0", "--word-diff=plain"]
    command = ["git", "-C", repository, "log", "-p", *options, "--", "*.md", "*.rst", "*.txt"]
    for old, _, new in _REPLACED_WORD.findall(subprocess.check_output(command, errors="replace")):
        yield new.lower(), old.lower()


def is_typo(intended: str, typed: str) -> bool:
    """A replaced dictionary word is excluded, since the commit may have changed grammar or meaning."""
    return (
        is_dictionary_word(intended)
        and not is_dictionary_word(typed)
        and typed != f"{intended}s"
        and zipf_frequency(typed, "en") < _MAX_TYPO_ZIPF
        and DamerauLevenshtein.distance(intended, typed) <= (2 if len(intended) > 6 else 1)
    )


def read_training_typos() -> set[str]:
    with lzma.open(TRAINING_TYPOS_PATH, "rt", encoding="utf-8") as file:
        return {line.partition("\t")[0] for line in file}


if __name__ == "__main__":
    pairs = {pair for repository in sys.argv[1:] for pair in find_replacements(repository) if is_typo(*pair)}
    training_typos = read_training_typos()
    lines = sorted(f"{intended}\t{typed}\n" for intended, typed in pairs if typed not in training_typos)
    TYPOS_PATH.write_text("".join(lines), encoding="utf-8")
    print(f"{len(lines):,} pairs; {len(pairs) - len(lines):,} more are in the training lists")
