"""The noises by name, and their application to an item."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from lexmend_eval.errors import BenchError
from lexmend_eval.noise import chinese, human, insertion, obfuscation, substitution
from lexmend_eval.noise.context import NoiseContext
from lexmend_eval.noise.substitution import perturb_by_region, perturb_words
from lexmend_eval.tasks.base import Item
from lexmend_eval.text.alignment import find_mistyped_spans
from lexmend_eval.text.spans import Span, Splice, apply_splices

CLEAN = "clean"
TYPED = "typed"
"""The item as a person typed it. This noise has no rate."""

NOISES: dict[str, Callable[[NoiseContext], list[Splice]]] = {
    "keyboard": partial(perturb_words, substitution.list_keyboard_errors),
    "typoswap": partial(perturb_words, substitution.list_transpositions),
    "human": partial(perturb_words, human.list_human_errors),
    "ocr": partial(perturb_words, substitution.list_ocr_errors),
    "asr": partial(perturb_words, substitution.list_homophones),
    "filler": insertion.insert_fillers,
    "padding": insertion.insert_padding,
    "typoswap-relevant": partial(perturb_by_region, is_irrelevant=False),
    "typoswap-irrelevant": partial(perturb_by_region, is_irrelevant=True),
    "zh-keyboard": chinese.substitute_characters,
    "zh-typoswap": chinese.transpose_characters,
    "zh-filler": chinese.insert_fillers,
    **{
        name: partial(obfuscation.obfuscate_words, transform)
        for name, transform in obfuscation.TRANSFORMS.items()
    },
}


@dataclass(frozen=True)
class CorruptedText:
    text: str
    mask: tuple[Span, ...] = ()
    """The words of `text` that were perturbed or inserted."""
    numeral_hit: bool = False


def corrupt_item(
    item: Item,
    noise: str,
    rate: float,
    seed: int,
    *,
    letters_only: bool = False,
    count_tokens: Callable[[str], int] | None = None,
) -> CorruptedText:
    """Apply `noise` to the item's text. The result depends only on the arguments."""
    if noise == CLEAN:
        return CorruptedText(item.text)
    if noise == TYPED:
        if item.typed is None:
            raise BenchError(f"--noise {TYPED} requires a task file with a 'noisy' column")
        text, mask = item.typed, find_mistyped_spans(item.typed, item.text)
    else:
        # The seed omits the noise's name, so that padding can reproduce the keyboard noise that it matches.
        context = NoiseContext(
            item, rate, random.Random(f"{seed}/{item.id}/{rate}"), letters_only, count_tokens
        )
        text, mask = apply_splices(item.text, NOISES[noise](context))
    return CorruptedText(
        text, tuple(mask), numeral_hit=bool(_count_numerals(item.text) - _count_numerals(text))
    )


def _count_numerals(text: str) -> Counter[str]:
    return Counter(re.findall(r"\d+(?:[.,]\d+)*", text))
