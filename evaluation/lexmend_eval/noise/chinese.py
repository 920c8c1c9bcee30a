"""The Chinese noises of appendix D. The rate is a fraction of the Han characters; digits are unchanged."""

from lexmend_eval.noise.context import NoiseContext
from lexmend_eval.text.spans import Splice

_FILLERS = ("呃，", "嗯，")
_CLAUSE_ENDS = "，。；：？！、,;?!"


def substitute_characters(context: NoiseContext) -> list[Splice]:
    """Replace characters with ones at a distance of 1 or 2 code points."""
    text, offsets = context.item.text, _find_han_offsets(context)
    return [
        ((offset, offset + 1), context.rng.choice(_list_neighbours(text[offset])))
        for offset in context.sample_sites(offsets, context.get_perturbation_count(len(offsets)))
    ]


def transpose_characters(context: NoiseContext) -> list[Splice]:
    text, offsets = context.item.text, _find_han_offsets(context)
    unused, count = set(offsets), context.get_perturbation_count(len(offsets))
    splices: list[Splice] = []
    for offset in context.sample_sites(offsets, len(offsets)):
        if len(splices) < count and {offset, offset + 1} <= unused and text[offset] != text[offset + 1]:
            unused -= {offset, offset + 1}
            splices.append(((offset, offset + 2), text[offset + 1] + text[offset]))
    return splices


def insert_fillers(context: NoiseContext) -> list[Splice]:
    text, offsets = context.item.text, _find_han_offsets(context)
    clause_starts = [offset for offset in offsets if offset == 0 or text[offset - 1] in _CLAUSE_ENDS]
    sampled = context.sample_sites(clause_starts, context.get_perturbation_count(len(offsets)))
    return [((offset, offset), context.rng.choice(_FILLERS)) for offset in sampled]


def _is_han(char: str) -> bool:
    return "\u4e00" <= char <= "\u9fff"


def _find_han_offsets(context: NoiseContext) -> list[int]:
    item = context.item
    return [
        offset for span in item.corruptible_spans for offset in range(*span) if _is_han(item.text[offset])
    ]


def _list_neighbours(char: str) -> list[str]:
    return [neighbour for step in (-2, -1, 1, 2) if _is_han(neighbour := chr(ord(char) + step))]
