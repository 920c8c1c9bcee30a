"""Counts a word's WordPiece tokens: the fragmentation signal, whatever the target tokenizer is."""

from collections.abc import Sequence
from pathlib import Path

from tokenizers.models import WordPiece

MAX_PIECES = 6
VOCABULARY_FILE = "wordpiece.txt"


class WordPieces:
    def __init__(self, directory: Path) -> None:
        self._model = WordPiece.from_file(str(directory / VOCABULARY_FILE), unk_token="[UNK]")

    def count_pieces(self, forms: Sequence[str]) -> list[int]:
        return [min(len(self._model.tokenize(form)), MAX_PIECES) for form in forms]
