"""Noise that makes one change in each perturbed word."""

import re
from collections.abc import Callable

from lexmend_eval.errors import BenchError
from lexmend_eval.noise.context import NoiseContext
from lexmend_eval.noise.tables import HOMOPHONES, KEY_NEIGHBOURS, OCR_CONFUSIONS
from lexmend_eval.text.spans import Span, Splice, has_digit, match_case, spans_overlap

type Variants = list[list[str]]
"""The perturbed forms of a word. A group is sampled uniformly, and then a form in it."""
type WordPerturbation = Callable[[str], Variants]


def list_keyboard_errors(word: str) -> Variants:
    """A letter or digit becomes an adjacent key of its type. A word's only letter is unchanged."""
    has_several_letters = sum(char.isalpha() for char in word) > 1
    return [
        [word[:index] + match_case(key, char) + word[index + 1 :] for key in KEY_NEIGHBOURS[char.lower()]]
        for index, char in enumerate(word)
        if char.lower() in KEY_NEIGHBOURS and (has_several_letters or char.isdigit())
    ]


def list_transpositions(word: str) -> Variants:
    """Two adjacent letters are transposed, or a digit and any adjacent character."""
    pairs = ((index, word[index : index + 2]) for index in range(len(word) - 1))
    return [
        [word[:index] + pair[::-1] + word[index + 2 :]]
        for index, pair in pairs
        if pair[0] != pair[1] and (pair.isalpha() or has_digit(pair))
    ]


def list_ocr_errors(word: str) -> Variants:
    return [
        [word[: match.start()] + replacement + word[match.end() :] for replacement in replacements]
        for original, replacements in OCR_CONFUSIONS.items()
        for match in re.finditer(original, word)
    ]


def list_homophones(word: str) -> Variants:
    match = re.fullmatch(r"(\W*)([\w']+?)(\W*)", word)
    if match is None or match[2].lower() not in HOMOPHONES:
        return []
    prefix, letters, suffix = match.groups()
    return [[prefix + match_case(homophone, letters) + suffix for homophone in HOMOPHONES[letters.lower()]]]


def perturb_words(perturbation: WordPerturbation, context: NoiseContext) -> list[Splice]:
    spans = context.find_words()
    candidates = _find_candidates(perturbation, context, spans)
    return _sample_splices(context, candidates, context.get_perturbation_count(len(spans)))


def perturb_by_region(context: NoiseContext, *, is_irrelevant: bool) -> list[Splice]:
    """Apply typoswap inside or outside the item's irrelevant span, to equally many words (section 5.4)."""
    if (region := context.item.irrelevant_span) is None:
        raise BenchError("typoswap-relevant and typoswap-irrelevant require --task gsm_ic")
    spans = context.find_words()
    candidates = _find_candidates(list_transpositions, context, spans)
    inside = [candidate for candidate in candidates if spans_overlap(candidate[0], region)]
    outside = [candidate for candidate in candidates if not spans_overlap(candidate[0], region)]
    count = min(context.get_perturbation_count(len(spans)), len(inside), len(outside))
    return _sample_splices(context, inside if is_irrelevant else outside, count)


def _find_candidates(
    perturbation: WordPerturbation, context: NoiseContext, spans: list[Span]
) -> list[tuple[Span, Variants]]:
    words = ((span, context.item.text[slice(*span)]) for span in spans)
    eligible = ((span, word) for span, word in words if not (context.letters_only and has_digit(word)))
    return [(span, variants) for span, word in eligible if (variants := perturbation(word))]


def _sample_splices(
    context: NoiseContext, candidates: list[tuple[Span, Variants]], count: int
) -> list[Splice]:
    choose = context.rng.choice
    return [(span, choose(choose(variants))) for span, variants in context.sample_sites(candidates, count)]
