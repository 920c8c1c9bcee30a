"""Styled Latin letters: full-width, mathematical, circled, squared, raised and small capitals."""

import re
from collections import Counter
from collections.abc import Sequence

from lexmend.obfuscation.characters import Glyph, Style
from lexmend.obfuscation.context import COMMON_WORD_ZIPF, FUNCTION_WORD_ZIPF, Context
from lexmend.obfuscation.spans import Evidence

CJK_CHARACTER = re.compile(r"[\u3001-\u30ff\u3400-\u9fff\uac00-\ud7af\uff61-\uff9f]")

_CJK_DISTANCE = 40
_MATH_OPERATOR = re.compile(r"[=+×÷−±∑∏∫√∂∇≤≥≠≈<>^_∈⊂→⋅·\u2061-\u2063]")
_MATH_DISTANCE = 12


def rate_compatibility(
    context: Context, start: int, end: int, glyphs: Sequence[Glyph], *, is_known: bool
) -> Evidence | None:
    """Rate the styled letters among `glyphs`, the decoded `context.text[start:end]`. None means ordinary."""
    styles = Counter(glyph.style for glyph in glyphs)
    word = "".join(glyph.plain for glyph in glyphs)
    if styles["full-width"] and context.has_nearby(CJK_CHARACTER, start, end, _CJK_DISTANCE):
        return None
    # A raised suffix is an ordinal, a footnote, an index or an exponent.
    if styles["raised"] and glyphs[0].style != "raised" and glyphs[-1].style == "raised":
        return Evidence.WEAK if is_known and word.isalpha() and styles["raised"] > len(word) / 2 else None
    if styles["italic"] and len(word) == 1 and word not in "aAI":  # a variable
        return None
    if len(word) == 1 or word.isdigit():
        return Evidence.WEAK
    if not is_known:
        return Evidence.POSSIBLE
    if styles["full-width"] and len(word) >= 3:
        return Evidence.CERTAIN
    if _is_notation(context, start, end, styles, len(word)):
        return Evidence.POSSIBLE
    zipf = context.get_zipf(word)
    if styles["italic"] and len(word) <= 4 and (word.isupper() or zipf < COMMON_WORD_ZIPF):
        return Evidence.POSSIBLE  # the vertices of a polygon, or a product of variables
    if len(word) >= 4:
        return Evidence.CERTAIN
    min_zipf = COMMON_WORD_ZIPF if len(word) == 3 and not styles["italic"] else FUNCTION_WORD_ZIPF
    return Evidence.PROBABLE if zipf >= min_zipf else Evidence.POSSIBLE


def _is_notation(context: Context, start: int, end: int, styles: Counter[Style], length: int) -> bool:
    """Whether the word may be a variable, a function name or a phonetic transcription."""
    if styles["small-capital"] and styles["small-capital"] < length / 2:  # "ɪ" and "ʏ" are IPA vowels
        return True
    if styles["raised"] == 1:  # aspiration in IPA, or a footnote
        return True
    if styles["italic"] and context.text.startswith("(", end):
        return True
    is_variable = styles["italic"] > 0 or length <= 3
    return is_variable and context.has_nearby(_MATH_OPERATOR, start, end, _MATH_DISTANCE)
