"""The word list that the rules need from the model."""

from typing import Protocol


class Lexicon(Protocol):
    """A `form` is a word in lower case, with a straight apostrophe."""

    def is_dictionary_word(self, form: str) -> bool: ...

    def is_mainly_name(self, form: str) -> bool: ...

    def get_zipf(self, form: str) -> float:
        """Return log10 of the occurrences per billion words, or 0 for an unlisted word."""
