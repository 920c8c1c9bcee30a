"""Parsers of encyclopedias, textbooks and speeches."""

import itertools
import json
import re
from collections.abc import Iterator

from training.corpus.parsers.markup import split_markdown

MIN_WIKIPEDIA_PARAGRAPH_LENGTH = 81
SENTENCES_PER_PARAGRAPH = 4

_KRAMDOWN_ATTRIBUTES = re.compile(r"\{:[^}]*\}")
_SENTENCE_BREAK = re.compile(r"(?<=[a-z]{3}[.?!]) +(?=[A-Z])")


def parse_wikiextractor(content: bytes) -> Iterator[str]:
    """Yield the paragraphs of a file that WikiExtractor made from a Wikipedia dump."""
    for line in content.decode(errors="ignore").split("\n"):
        if len(line) >= MIN_WIKIPEDIA_PARAGRAPH_LENGTH and not line.startswith("<"):
            yield line


def parse_openstax(content: bytes) -> Iterator[str]:
    return split_markdown(_KRAMDOWN_ATTRIBUTES.sub("", content.decode()))


def parse_speech(content: bytes) -> Iterator[str]:
    """Yield groups of sentences of a speech that has no paragraph breaks."""
    for sentences in itertools.batched(
        _SENTENCE_BREAK.split(json.loads(content)["text"]), SENTENCES_PER_PARAGRAPH, strict=False
    ):
        yield " ".join(sentences)
