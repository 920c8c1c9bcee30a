"""Writes a window as the language model's pieces, with some words masked and some replaced."""

from collections.abc import Collection, Iterable, Mapping

from lexmend_models.language_model.masked_model import MASK, MAX_PIECES, MaskedLanguageModel, Pieces
from lexmend_models.window import Window


class WindowRenderer:
    def __init__(self, model: MaskedLanguageModel, window: Window) -> None:
        self._encode, self._window = model.encode, window
        upper_count, lower_count = sum(map(str.isupper, window.texts)), sum(map(str.islower, window.texts))
        self._is_all_capitals = upper_count > max(lower_count, 2)

    def encode_word(self, index: int, form: str | None = None, *, other_case: bool = False) -> Pieces:
        """Return the pieces of a token as typed, or of `form` in its position and letter case."""
        window = self._window
        text = window.texts[index]
        if form or other_case or self._is_all_capitals or (text[0].islower() and not text.islower()):
            is_capitalised = not text.islower() and not self._is_all_capitals
            text = form or window.forms[index]
            text = text.capitalize() if is_capitalised != other_case or text.split("'")[0] == "i" else text
        elif text[0] == "\n":
            text = "\n"
        return self._encode(f" {text}" if window.has_space_before[index] else text)

    def render(
        self, indices: Iterable[int], masked: Collection[int], replacements: Mapping[int, str]
    ) -> list[int]:
        """Return the pieces of the tokens at `indices`. A token whose replacement is empty is left out."""
        words: list[Pieces] = []
        previous = None
        for index in indices:
            if previous is not None and index > previous + 1:
                words.append(self._encode(" ..."))
            previous = index
            if index in masked:
                words.append((MASK,))
            elif (replacement := replacements.get(index)) != "":
                words.append(self.encode_word(index, replacement))
        if sum(map(len, words)) > MAX_PIECES:
            words = [word[:2] for word in words]
        return [piece for word in words for piece in word]
