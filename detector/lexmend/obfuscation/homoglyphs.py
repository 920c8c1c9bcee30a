"""Letters that look like ASCII letters (Unicode Technical Standard #39)."""

import re
from collections.abc import Sequence

from lexmend.obfuscation.characters import Glyph
from lexmend.obfuscation.context import COMMON_WORD_ZIPF, FUNCTION_WORD_ZIPF, Context
from lexmend.obfuscation.spans import Evidence

_ALPHABETS = frozenset({"CYRILLIC", "GREEK", "ARMENIAN", "CHEROKEE", "COPTIC", "LISU", "LATIN"})
"""The scripts that can imitate a whole English word."""
_GREEK_SYMBOL = re.compile(r"[α-ξπ-ωϐ-ϵµ]")  # omicron is not used as a symbol
_NATIONAL_LETTER = re.compile(r"[\u00c0-\u017f]")  # such as Danish "ø", Polish "ł" and Turkish "ı"


def rate_homoglyphs(
    context: Context, start: int, token: str, glyphs: Sequence[Glyph], *, is_known: bool
) -> Evidence | None:
    """Rate the homoglyphs of `token`, which decodes to `glyphs`. None means ordinary."""
    scripts = {glyph.script for glyph in glyphs if glyph.style == "homoglyph"}
    word = "".join(glyph.plain for glyph in glyphs)
    is_native = scripts <= context.native_scripts
    has_latin_letter = any(glyph.style != "homoglyph" and glyph.plain.isalpha() for glyph in glyphs)
    if scripts == {"LATIN"}:
        is_transcription = context.text[start - 1 : start] in ("/", "[")
        if is_native or is_transcription or not is_known:
            return None
        return _rate_latin(token, word)
    if not (has_latin_letter or len(scripts) > 1):
        if is_native or not scripts <= _ALPHABETS or not is_known:
            return None
        return _rate_single_script(context, token, word)
    if not is_known:
        return None if scripts == {"GREEK"} or is_native else Evidence.POSSIBLE
    if scripts == {"GREEK"} and _is_symbol_with_label(token):
        return Evidence.POSSIBLE if len(word) >= 4 else Evidence.WEAK
    homoglyph_count = sum(glyph.style == "homoglyph" for glyph in glyphs)
    if is_native and (len(word) < 4 or homoglyph_count > len(word) / 2):
        return Evidence.POSSIBLE  # may be a word of that script with a letter from the Latin keyboard layout
    if len(word) >= 4:
        return Evidence.CERTAIN
    return Evidence.CERTAIN if context.get_zipf(word) >= COMMON_WORD_ZIPF else Evidence.PROBABLE


def _rate_latin(token: str, word: str) -> Evidence:
    if len(word) < 4:
        return Evidence.WEAK
    return Evidence.POSSIBLE if _NATIONAL_LETTER.search(token) and len(word) < 6 else Evidence.PROBABLE


def _rate_single_script(context: Context, token: str, word: str) -> Evidence:
    """Rate a word without a Latin letter, which may be a word of its own script."""
    if len(word) < 3:
        return Evidence.POSSIBLE if len(word) == 2 and not _GREEK_SYMBOL.search(token) else Evidence.WEAK
    # Loanwords in capitals often coincide in Cyrillic, Greek and Latin letters.
    if len(word) >= 5 and not word.isupper():
        return Evidence.CERTAIN
    min_zipf = FUNCTION_WORD_ZIPF if word.isupper() else COMMON_WORD_ZIPF
    return Evidence.PROBABLE if context.get_zipf(word) >= min_zipf else Evidence.POSSIBLE


def _is_symbol_with_label(token: str) -> bool:
    """Whether `token` has the shape of "ρair", "μsec", "ERα" or "Aβ"."""
    offsets = [match.start() for match in _GREEK_SYMBOL.finditer(token)]
    return bool(offsets) and (len(token) <= 3 or offsets in ([0], [len(token) - 1]))
