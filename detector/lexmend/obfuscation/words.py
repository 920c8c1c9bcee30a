"""Decodes a word layer by layer, so that any combination of techniques is undone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import regex

from lexmend.obfuscation.characters import BASE, INVISIBLE, MARK, Glyph, decode_character
from lexmend.obfuscation.combining import rate_marks, remove_marks
from lexmend.obfuscation.compatibility import rate_compatibility
from lexmend.obfuscation.context import NAME_ZIPF, Context
from lexmend.obfuscation.homoglyphs import rate_homoglyphs
from lexmend.obfuscation.invisible import rate_invisible, remove_invisible
from lexmend.obfuscation.leetspeak import SYMBOLS, decode_leetspeak, has_substitute, rate_leetspeak
from lexmend.obfuscation.letter_case import has_irregular_case, rate_case, rate_name_case, restore_case
from lexmend.obfuscation.spans import Candidate, DisguisedSpan, Evidence, ObfuscationKind

MAX_WORD_LENGTH = 30

_LISTED_ZIPF = 1.0
_UNIT = rf"[{BASE}{SYMBOLS}]{MARK}*+"
# Eight or more different invisible characters are a payload; a repeated one counts once.
_GAP = rf"(?:['’]|(?P<invisible>{INVISIBLE})(?P=invisible)*+){{0,7}}+"
_TOKEN = regex.compile(rf"{_UNIT}(?:{_GAP}{_UNIT})*+", regex.VERSION1)
_PIECE = regex.compile(rf"(?:(?![{SYMBOLS}]){_UNIT}(?:['’]|{INVISIBLE})*?)+(?<![{SYMBOLS}])", regex.VERSION1)
_TRAILING_PUNCTUATION = regex.compile(rf"(?r)(?:[!|](?:{MARK}|{INVISIBLE})*)+\Z", regex.VERSION1)
# A run of non-space characters, unless it is a plain word. This filter is much faster than _TOKEN.
_UNUSUAL_CHUNK = re.compile(r"(?<!\S)(?![A-Za-z][a-z]*+[.,]?(?!\S))\S++")
_ORDINARY_TOKEN = regex.compile(r"[A-Za-z][a-z'’]*+!*|[A-Z'’]++!*|[$€£]?[0-9]++!*")


@dataclass(frozen=True, slots=True)
class DecodedWord:
    word: str
    is_known: bool
    ratings: dict[ObfuscationKind, Evidence | None]
    """One entry per removed layer, outermost first. None marks a layer that is ordinary by itself."""


def find_disguised_words(context: Context) -> Iterator[Candidate]:
    for chunk in _UNUSUAL_CHUNK.finditer(context.text):
        yield from _find_in_chunk(context, *chunk.span())


def _find_in_chunk(context: Context, chunk_start: int, chunk_end: int) -> Iterator[Candidate]:
    for match in _TOKEN.finditer(context.text, chunk_start, chunk_end):
        token = match[0]
        if _ORDINARY_TOKEN.fullmatch(token):
            continue
        start, end = match.span()
        if punctuation := _TRAILING_PUNCTUATION.search(token):
            end = start + punctuation.start()
        if candidate := _create_candidate(context, start, end):
            yield candidate
        elif not token.isascii() and any(symbol in token for symbol in SYMBOLS):
            # The symbols are not leetspeak, so they delimit words.
            pieces = _PIECE.finditer(context.text, start, end)
            yield from filter(None, (_create_candidate(context, *piece.span()) for piece in pieces))


def decode_characters(token: str) -> list[Glyph] | None:
    """Return one glyph per character of `token`, or None if a character has no ASCII equivalent."""
    glyphs = []
    for character in token:
        if (glyph := decode_character(character)) is None:
            return None
        glyphs.append(glyph)
    return glyphs


def decode_word(context: Context, start: int, end: int, token: str) -> DecodedWord | None:
    """Decode `token`, the letters of `context.text[start:end]`. Return None if it imitates no ASCII word."""
    visible = remove_invisible(token)
    unmarked = remove_marks(visible)
    if not 0 < len(unmarked) <= MAX_WORD_LENGTH or (glyphs := decode_characters(unmarked)) is None:
        return None
    word = spelling = _join_glyphs(context, glyphs)
    styles = {glyph.style for glyph in glyphs} - {"plain"}
    # Only a homoglyph or a substitute can turn an ordinary word into another word by coincidence.
    is_known = context.is_known_word(word, NAME_ZIPF if "homoglyph" in styles else _LISTED_ZIPF)
    if has_substitute(spelling) and (reading := decode_leetspeak(context, start, end, spelling)):
        word, is_known = reading, True
    elif len(word) == 1 or word.isdigit():
        is_known = is_known or (word.isalnum() and "homoglyph" not in styles)

    ratings: dict[ObfuscationKind, Evidence | None] = {}
    if visible != token:
        ratings["invisible"] = rate_invisible(token, word, is_known=is_known)
    if unmarked != visible:
        ratings["combining"] = rate_marks(visible, word, is_known=is_known)
    if styles - {"homoglyph"}:
        ratings["compatibility"] = rate_compatibility(context, start, end, glyphs, is_known=is_known)
    if "homoglyph" in styles:
        ratings["homoglyph"] = rate_homoglyphs(context, start, unmarked, glyphs, is_known=is_known)
    if word != spelling:
        ratings["leetspeak"] = rate_leetspeak(context, start, end, spelling, word)
    rate_word_case = rate_case if has_irregular_case(word) else rate_name_case
    if is_known and (evidence := rate_word_case(context, word)):
        # The case of a substitute is unknown, so it does not count as evidence.
        ratings["case"] = evidence if word == spelling else None
        word = restore_case(context, start, word)
    return DecodedWord(word, is_known, ratings)


def _join_glyphs(context: Context, glyphs: list[Glyph]) -> str:
    """Join the glyphs. A homoglyph that is a vertical stroke is "l" or "I", whichever gives a known word."""
    word = "".join(glyph.plain for glyph in glyphs)
    if not any(glyph.style == "homoglyph" and glyph.plain in "Il" for glyph in glyphs):
        return word
    readings = (
        "".join(
            stroke if glyph.style == "homoglyph" and glyph.plain in "Il" else glyph.plain for glyph in glyphs
        )
        for stroke in "liI"
    )
    regular_readings = (reading for reading in (word, *readings) if not has_irregular_case(reading))
    return next(filter(context.is_known_word, regular_readings), word)


def _create_candidate(context: Context, start: int, end: int) -> Candidate | None:
    token = context.text[start:end]
    if context.is_listed_as_typed(start, end) or not (decoded := decode_word(context, start, end, token)):
        return None
    ratings = decoded.ratings
    evidence = max(filter(None, ratings.values()), default=None)
    if evidence is None:
        return None
    # An accent or a letter of another language makes a different word, whatever the other layers are.
    is_foreign = any(kind in ratings and ratings[kind] is None for kind in ("combining", "homoglyph"))
    is_styled = ratings.get("compatibility") == Evidence.CERTAIN
    if is_foreign and not is_styled:
        return None
    plain = decoded.word if decoded.is_known else None
    return Candidate(DisguisedSpan(start, end, tuple(ratings), plain), evidence)
