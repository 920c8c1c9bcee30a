"""The two repairs of appendix O that change token ids. The ids still decode to the same text."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from lexmend_eval.backends.base import Encoding
from lexmend_eval.defenses.base import Retokenization
from lexmend_eval.text.spans import Span, find_overlapping_indices


class Retokenizer:
    def __init__(self, vocabulary: Mapping[str, int], special_ids: Sequence[int]) -> None:
        special = set(special_ids)
        # SentencePiece writes a raw byte as <0xE4>, which must not be split into characters.
        self._ids = {
            piece: id for piece, id in vocabulary.items() if id not in special and piece[:3] != "<0x"
        }
        self._pieces = {id: piece for piece, id in self._ids.items()}

    def retokenize(
        self, encoding: Encoding, spans: Sequence[Span], method: Retokenization
    ) -> tuple[int, ...]:
        overlapping = find_overlapping_indices(encoding.spans, spans)
        flagged = {index for index in overlapping if encoding.ids[index] in self._pieces}
        result: list[int] = []
        for is_flagged, indices in groupby(range(len(encoding.ids)), key=flagged.__contains__):
            ids = [encoding.ids[index] for index in indices]
            result += (
                is_flagged and self._split_text("".join(self._pieces[id] for id in ids), method)
            ) or ids
        return tuple(result)

    def _split_text(self, text: str, method: Retokenization) -> list[int] | None:
        """Return None if the vocabulary lacks one of the characters."""
        ids = []
        while text:
            lengths = range(1 if method == "characters" else len(text), 0, -1)
            piece = next((text[:length] for length in lengths if text[:length] in self._ids), None)
            if piece is None:
                return None
            ids.append(self._ids[piece])
            text = text.removeprefix(piece)
        return ids
