"""How common a word is in each of the other languages that wordfreq knows in Latin letters."""

from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import numpy as np

from lexmend_models.arrays import Floats, map_array, save_arrays

LANGUAGES = (
    "ca", "cs", "da", "de", "es", "fi", "fil", "fr", "hu", "id", "is", "it", "lt",
    "lv", "ms", "nb", "nl", "pl", "pt", "ro", "sh", "sk", "sl", "sv", "tr", "vi",
)  # fmt: skip
_STEPS_PER_ZIPF = 30


class ForeignWords:
    def __init__(self, directory: Path) -> None:
        self._keys = map_array(directory, "language_keys")
        self._zipfs = map_array(directory, "language_zipfs")

    def get_zipfs(self, forms: Sequence[str]) -> Floats:
        """Return a row for each form and a column for each language; 0 where the form is not listed."""
        keys = np.array([_hash_form(form) for form in forms], np.int64)
        rows = self._keys.searchsorted(keys) % len(self._keys)
        zipfs: Floats = self._zipfs[rows] * (self._keys[rows] == keys)[:, None] / np.float32(_STEPS_PER_ZIPF)
        return zipfs


def build_foreign_words(directory: Path) -> None:
    from wordfreq import get_frequency_list  # slow to import, and unused once prepared

    keys_by_language, zipfs_by_language = [], []
    for language in LANGUAGES:
        bands = get_frequency_list(language, "small")  # band n holds the words of frequency 10 ** (-n / 100)
        keys_by_language.append(np.array([_hash_form(word) for words in bands for word in words]))
        zipfs_by_language.append(np.repeat(9 - np.arange(len(bands)) / 100, [len(words) for words in bands]))
    keys = np.unique(np.concatenate(keys_by_language))
    zipfs = np.zeros((len(keys), len(LANGUAGES)), np.uint8)
    for column, language_keys in enumerate(keys_by_language):
        zipfs[keys.searchsorted(language_keys), column] = np.round(
            zipfs_by_language[column] * _STEPS_PER_ZIPF
        )
    save_arrays(directory, {"language_keys": keys, "language_zipfs": zipfs})


def _hash_form(form: str) -> int:
    return int.from_bytes(blake2b(form.encode(), digest_size=7).digest())
