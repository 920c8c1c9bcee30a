"""Divides a text into overlapping windows, which bound the memory and the reach of context."""

from collections.abc import Iterator
from dataclasses import dataclass

from lexmend_models.lexicon import Lexicon
from lexmend_models.tokenization import tokenize
from lexmend_models.window import MAX_WINDOW_TOKENS

_MARGIN = 10
"""Tokens at a window's edge that are only context, since a neighbouring window decides them."""


@dataclass(frozen=True, slots=True)
class TextWindow:
    texts: list[str]
    starts: list[int]
    ends: list[int]
    scored_indices: range
    """The tokens that this window decides, counted from 1 as in a `Window`."""

    def get_span(self, first: int, last: int | None = None) -> tuple[int, int]:
        """Return the offsets of the tokens from `first` to `last`, which are counted from 1."""
        return self.starts[first - 1], self.ends[(last or first) - 1]


def split_windows(text: str, lexicon: Lexicon) -> Iterator[TextWindow]:
    tokens, size = tokenize(text, lexicon), MAX_WINDOW_TOKENS
    token_count, decided_count = len(tokens.texts), 0
    while decided_count < token_count:
        start = max(decided_count - _MARGIN, 0)
        stop = min(start + size, token_count)
        scored_stop = stop if stop == token_count else stop - _MARGIN
        scored_indices = range(decided_count - start + 1, scored_stop - start + 1)
        yield TextWindow(
            tokens.texts[start:stop], tokens.starts[start:stop], tokens.ends[start:stop], scored_indices
        )
        decided_count = scored_stop
