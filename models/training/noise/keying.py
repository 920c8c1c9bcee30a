"""Keyboard and OCR errors. Each function takes and returns a lower-case word."""

from random import Random

from lexmend_models.keyboard import ADJACENT_KEYS

_VOWELS = "aeiou"
_LETTERS_BY_FREQUENCY = "eeeeaaaiiiooouuttnnssrrllhhddcmpgybfvkwjxzq"
_NON_LETTER_KEY_RATE = 0.1
_SCANNER_ERRORS = (
    *(("m", "rn"), ("rn", "m"), ("d", "cl"), ("cl", "d"), ("w", "vv"), ("h", "li"), ("u", "ii"), ("l", "i")),
    *(("i", "l"), ("e", "c"), ("c", "e"), ("h", "b"), ("n", "u"), ("o", "0"), ("l", "1"), ("i", "1")),
    *(("s", "5"), ("t", "f"), ("a", "o")),
)


def substitute_adjacent_key(word: str, rng: Random) -> str:
    index = rng.randrange(len(word))
    return word[:index] + _draw_adjacent_key(word[index], rng) + word[index + 1 :]


def transpose_letters(word: str, rng: Random) -> str:
    index = rng.randrange(max(len(word) - 1, 1))
    return word[:index] + word[index : index + 2][::-1] + word[index + 2 :]


def add_keying_error(word: str, rng: Random) -> str:
    """Apply one keying error of any kind, or sometimes two or three in a long word."""
    error_count = 1 + (len(word) > 3 and rng.random() < min(0.02 * len(word), 0.22))
    error_count += len(word) > 7 and rng.random() < 0.02
    for operation in rng.choices(_OPERATIONS, _OPERATION_WEIGHTS, k=error_count):
        word = operation(word, rng) or word
    return word


def add_ocr_error(word: str, rng: Random) -> str:
    """Apply one error of optical character recognition, if the word allows any."""
    options = [pair for pair in _SCANNER_ERRORS if pair[0] in word]
    if not options:
        return word
    printed, recognized = rng.choice(options)
    index = rng.choice([index for index in range(len(word)) if word.startswith(printed, index)])
    return word[:index] + recognized + word[index + len(printed) :]


def _draw_adjacent_key(key: str, rng: Random) -> str:
    while True:
        other = rng.choice(ADJACENT_KEYS.get(key, "aeiou"))
        if other.isalpha() or rng.random() < _NON_LETTER_KEY_RATE:
            return other


def _draw_index(word: str, rng: Random) -> int:
    """People get a word's first letter right more often than the others."""
    return rng.randrange(len(word)) or rng.randrange(len(word)) * (rng.random() < 0.45)


def _omit_letter(word: str, rng: Random) -> str:
    index = len(word) - 1 if rng.random() < 0.12 else _draw_index(word, rng)
    return word[:index] + word[index + 1 :]


def _omit_two_letters(word: str, rng: Random) -> str:
    index = _draw_index(word, rng)
    return word[:index] + word[index + 2 :] if len(word) > 6 else _omit_letter(word, rng)


def _insert_adjacent_key(word: str, rng: Random) -> str:
    index = _draw_index(word, rng)
    position = index + rng.randrange(2)
    return word[:position] + _draw_adjacent_key(word[index], rng) + word[position:]


def _double_letter(word: str, rng: Random) -> str:
    index = _draw_index(word, rng)
    return word[: index + 1] + word[index:]


def _substitute_letter(word: str, rng: Random) -> str:
    index = _draw_index(word, rng)
    is_vowel_change = word[index] in _VOWELS and rng.random() < 0.7
    letters = _VOWELS if is_vowel_change else word if rng.random() < 0.3 else _LETTERS_BY_FREQUENCY
    return word[:index] + rng.choice(letters) + word[index + 1 :]


def _insert_letter(word: str, rng: Random) -> str:
    index = _draw_index(word, rng) + 1
    return word[:index] + rng.choice(word if rng.random() < 0.5 else _LETTERS_BY_FREQUENCY) + word[index:]


def _move_letter(word: str, rng: Random) -> str:
    letters, index = list(word), _draw_index(word, rng)
    letters.insert(max(index + rng.choice((-2, 2)), 0), letters.pop(index))
    return "".join(letters)


_OPERATIONS, _OPERATION_WEIGHTS = zip(
    (_omit_letter, 33),
    (substitute_adjacent_key, 17),
    (transpose_letters, 13),
    (_insert_adjacent_key, 12),
    (_substitute_letter, 8),
    (_insert_letter, 8),
    (_double_letter, 6),
    (_move_letter, 2),
    (_omit_two_letters, 1),
    strict=True,
)
