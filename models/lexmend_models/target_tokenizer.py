"""The tokenizer of the model that the prompts are meant for, which measures fragmentation."""

import shutil
from pathlib import Path
from urllib.parse import quote

from tokenizers import Tokenizer

from lexmend_models.cache import download_file, get_or_build
from lexmend_models.errors import ModelUnavailableError

DEFAULT_TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOKENIZER_FILE = "tokenizer.json"


class TargetTokenizer:
    def __init__(self, name: str | Path, cache_directory: Path) -> None:
        """`name` is a tokenizer.json, a directory that holds one, or a Hugging Face model."""
        path = _locate_file(name, cache_directory)
        try:
            self._tokenizer = Tokenizer.from_str(path.read_text(encoding="utf-8-sig"))
        except Exception as error:  # tokenizers raises bare Exceptions
            raise ModelUnavailableError(
                f"cannot read the tokenizer {path} ({error}). "
                f"Give a {TOKENIZER_FILE} file or a Hugging Face name."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def get_pieces(self, text: str) -> list[tuple[int, int]]:
        text = text.encode(errors="replace").decode()  # lone surrogates
        spans: list[tuple[int, int]] = self._tokenizer.encode(text, add_special_tokens=False).offsets
        return spans

    def compute_fragmentation(self, word: str) -> float:
        """Return the pieces per character of `word`, as it is split after a space."""
        return len(self.get_pieces(f" {word}")) / len(word)


def _locate_file(name: str | Path, cache_directory: Path) -> Path:
    def copy_tokenizer(directory: Path) -> None:
        shutil.copyfile(download_file(str(name), TOKENIZER_FILE), directory / TOKENIZER_FILE)

    path = Path(name).expanduser()
    if not path.exists() and path.suffix != ".json":
        entry = cache_directory / f"target-tokenizer-{quote(str(name), safe='')}"
        path = get_or_build(entry, copy_tokenizer)
    return path / TOKENIZER_FILE if path.is_dir() else path
