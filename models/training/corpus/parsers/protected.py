"""Parsers of code and foreign text, whose documents are protected as a whole."""

import random
import re
from collections.abc import Iterator

from training.corpus.parsers.markup import MAX_CODE_LENGTH
from training.corpus.shards import mark_protected

MIN_CODE_LENGTH = 61
MAX_SENTENCES_PER_FILE = 6000
MAX_SENTENCES_PER_DOCUMENT = 4

_PYTHON_PROSE = re.compile(r'""".*?"""|#[^\n]*', re.DOTALL)


def parse_foreign_sentences(content: bytes) -> Iterator[str]:
    """Yield short groups of sentences sampled from a file with one sentence per line."""
    generator = random.Random(0)
    lines = content.decode(errors="ignore").splitlines()
    sentences = generator.sample(lines, min(len(lines), MAX_SENTENCES_PER_FILE))
    while sentences:
        sentence_count = generator.randint(1, MAX_SENTENCES_PER_DOCUMENT)
        yield mark_protected(" ".join(sentences[-sentence_count:]))
        del sentences[-sentence_count:]


def parse_python(content: bytes) -> Iterator[str]:
    """Yield the blocks of a Python module, without its docstrings and comments."""
    for block in _PYTHON_PROSE.sub("", content.decode(errors="ignore")).split("\n\n"):
        if len(block.strip()) >= MIN_CODE_LENGTH:
            yield mark_protected(block[:MAX_CODE_LENGTH])
