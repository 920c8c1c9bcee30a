"""Lower-case forms as rows of small integers, and signatures of those rows."""

import re
from collections.abc import Sequence

import numpy as np

from lexmend_models.arrays import Array, Integers

MAX_WORD_LENGTH = 24
ALPHABET = "\0abcdefghijklmnopqrstuvwxyz' 0123456789,;["
"""A character's symbol is its index here. Symbol 0 pads a row, and all other characters share the last."""
SYMBOL_COUNT = len(ALPHABET) + 1

_SYMBOL_OF_BYTE = np.full(256, len(ALPHABET), np.uint8)
_SYMBOL_OF_BYTE[list(ALPHABET.encode())] = range(len(ALPHABET))
_HASH_WEIGHTS = np.array([pow(1_000_003, power, 2**64) for power in range(MAX_WORD_LENGTH)], np.uint64)
_BIT_OF_SYMBOL = np.array([0, *(1 << min(symbol, 31) for symbol in range(1, SYMBOL_COUNT))], np.uint64)
_SIBILANT = re.compile(r"c(?=[eiy])|t(?=i[aeou])")
_SOUND_OF_LETTER = str.maketrans("cqxzjvm", "kkssgfn", "aeiouyhw'")
_REPEATED_LETTER = re.compile(r"([a-z])(?=\1)")


def encode_symbols(forms: Sequence[str]) -> Array:
    """Return a zero-padded row of `MAX_WORD_LENGTH` symbols for each form."""
    encoded = np.array([form.encode("ascii", "replace") for form in forms], f"S{MAX_WORD_LENGTH}")
    symbols: Array = _SYMBOL_OF_BYTE[encoded.view(np.uint8).reshape(-1, MAX_WORD_LENGTH)]
    return symbols


def hash_symbols(symbols: Array) -> Integers:
    hashes: Integers = symbols.astype(np.uint64) @ _HASH_WEIGHTS
    return hashes


def compute_letter_masks(symbols: Array) -> Integers:
    """Return each row's symbols as a 64-bit set, whose high half has the symbols that occur twice."""
    bits = _BIT_OF_SYMBOL[symbols]
    seen = np.bitwise_or.accumulate(bits, axis=1)
    repeated = np.bitwise_or.reduce(bits[:, 1:] & seen[:, :-1], axis=1)
    masks: Integers = seen[:, -1] | repeated << np.uint64(32)
    return masks


def compute_phonetic_keys(forms: Sequence[str]) -> list[str]:
    """Return each form's consonant sounds. "fizishun" and "physician" both give "fsn"."""
    text = _SIBILANT.sub("s", "\n".join(forms).replace("ph", "f").replace("ght", "t"))
    return _REPEATED_LETTER.sub("", text.translate(_SOUND_OF_LETTER)).split("\n") if forms else []
