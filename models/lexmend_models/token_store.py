"""Scored tokens: a table of the common ones on disk, and an LRU cache of the others."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from string import ascii_letters, punctuation
from threading import Lock

import numpy as np
from cachetools import LRUCache

from lexmend_models.arrays import Array, map_array, save_arrays
from lexmend_models.edit_scorer import SCORED_DTYPE
from lexmend_models.lexicon import Lexicon
from lexmend_models.token_features import TokenKey

_RECORD_SIZE = SCORED_DTYPE.itemsize
_CACHE_SIZE = 16_000
_COMMON_WORD_COUNT, _ANY_CASE_WORD_COUNT, _UPPER_CASE_WORD_COUNT = 50_000, 14_000, 1_500
_UNSUGGESTED_WORD_COUNT, _MAX_ACRONYM_LENGTH = 2_500, 4
_BUILD_BATCH_SIZE = 128

type TokenScorer = Callable[[Sequence[TokenKey]], Array]


class TokenStore:
    def __init__(self, score_tokens: TokenScorer, directory: Path | None) -> None:
        """`directory` has the output of `build_token_table` for an equal `score_tokens`, or is None."""
        self._score_tokens = score_tokens
        self._table: dict[TokenKey, int] = {}
        self._table_bytes = memoryview(b"")
        if directory:
            keys = (directory / "tokens.txt").read_text(encoding="utf-8").split(" ")
            self._table |= zip(keys, range(0, len(keys) * _RECORD_SIZE, _RECORD_SIZE), strict=True)
            self._table_bytes = map_array(directory, "token_records").data
        self._cache: LRUCache[TokenKey, bytes] = LRUCache(_CACHE_SIZE)
        self._lock = Lock()

    def get_records(self, keys: Sequence[TokenKey]) -> Array:
        """Return an `SCORED_DTYPE` record for each key."""
        table, table_bytes = self._table, self._table_bytes
        rare = self._get_rare_records([key for key in keys if key not in table])
        rows = [rare.get(key) or table_bytes[table[key] : table[key] + _RECORD_SIZE] for key in keys]
        return np.frombuffer(b"".join(rows), SCORED_DTYPE)

    def prefetch(self, keys: Iterable[TokenKey]) -> None:
        """Cache the records of `keys`."""
        self._get_rare_records([key for key in keys if key not in self._table])

    def _get_rare_records(self, keys: list[TokenKey]) -> dict[TokenKey, bytes]:
        with self._lock:
            records = {key: self._cache[key] for key in keys if key in self._cache}
        if missing := [key for key in dict.fromkeys(keys) if key not in records]:
            scored = self._score_tokens(missing)
            computed = {key: record.tobytes() for key, record in zip(missing, scored, strict=True)}
            with self._lock:
                self._cache.update(computed)
            records |= computed
        return records


def build_token_table(score_tokens: TokenScorer, lexicon: Lexicon, directory: Path) -> None:
    keys = _list_common_tokens(lexicon)
    batches = [keys[start : start + _BUILD_BATCH_SIZE] for start in range(0, len(keys), _BUILD_BATCH_SIZE)]
    records = np.concatenate([score_tokens(batch) for batch in batches])
    (directory / "tokens.txt").write_text(" ".join(keys), encoding="utf-8", newline="")
    save_arrays(directory, {"token_records": records.view(np.uint8)})


def _list_common_tokens(lexicon: Lexicon) -> list[str]:
    tokens = ["\n", "\n\n", "'s", "’s", "0", *punctuation, *"“”‘’–—…€£", *ascii_letters]
    for rank, word in enumerate(lexicon.words[1 : _COMMON_WORD_COUNT + 1], 1):
        is_lower_case = lexicon.is_lower_case_word(word)
        if is_lower_case or rank < _ANY_CASE_WORD_COUNT:
            tokens += [word, word.replace("'", "’")]
        if not is_lower_case or lexicon.name_levels[rank] or rank < _ANY_CASE_WORD_COUNT:
            tokens += [word.capitalize(), word.capitalize().replace("'", "’")]
        if rank < _UPPER_CASE_WORD_COUNT or (len(word) <= _MAX_ACRONYM_LENGTH and not is_lower_case):
            tokens.append(word.upper())
    # Units, abbreviations and frequent misspellings, which are never suggested.
    first_id = lexicon.suggestible_count + 1
    for word in lexicon.words[first_id : first_id + _UNSUGGESTED_WORD_COUNT]:
        tokens += [word, word.upper() if len(word) <= _MAX_ACRONYM_LENGTH else word.capitalize()]
    return list(dict.fromkeys(tokens))
