"""Which keys touch on a QWERTY keyboard."""

import numpy as np

from lexmend_models.symbols import ALPHABET

_ROWS = ("1234567890", "qwertyuiop[", "asdfghjkl;", "zxcvbnm,")
_POSITIONS = {
    key: (row, column + row / 2) for row, keys in enumerate(_ROWS) for column, key in enumerate(keys)
}

ADJACENT_KEYS = {
    key: "".join(
        other
        for other, (other_row, other_column) in _POSITIONS.items()
        if other != key and abs(other_row - row) <= 1 and abs(other_column - column) <= 1
    )
    for key, (row, column) in _POSITIONS.items()
}
KEYS_ABOVE_SPACE = "cvbnm"
ARE_ADJACENT = np.array(
    [[other in ADJACENT_KEYS.get(key, "") for other in f"{ALPHABET}?"] for key in f"{ALPHABET}?"]
)
"""Indexed by two symbols."""
