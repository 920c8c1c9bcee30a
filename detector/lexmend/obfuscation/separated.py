"""Letters that are separated by spaces or punctuation."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from math import inf

import regex

from lexmend.obfuscation.characters import BASE, INVISIBLE, MARK, decode_character
from lexmend.obfuscation.context import COMMON_WORD_ZIPF, FUNCTION_WORD_ZIPF, NAME_ZIPF, Context
from lexmend.obfuscation.leetspeak import LETTERS_BY_SUBSTITUTE
from lexmend.obfuscation.spans import Candidate, DisguisedSpan, Evidence
from lexmend.obfuscation.words import MAX_WORD_LENGTH, DecodedWord, decode_word

_LETTER = rf"[{BASE}@$]{MARK}*+"
_PUNCTUATION = r"[\-._*·•~/|‐‑–]"
_WORD_CHARACTER = rf"[{BASE}\p{{M}}{INVISIBLE}@$]"
_RUN = regex.compile(
    rf"""(?<!{_WORD_CHARACTER}(?:{_PUNCTUATION}|['’])?) (?P<letter>{_LETTER})
    (?: (?=(?P<separator>{_PUNCTUATION}))
        (?:(?P=separator) (?:['’](?P=separator))? (?P<letter>{_LETTER}) (?!{_WORD_CHARACTER}))++
        (?!(?P=separator){_WORD_CHARACTER})
      | (?:[\ \u00a0\u2009\u200a] (?P<letter>{_LETTER})
           (?!(?:{_PUNCTUATION}|['’])?{_WORD_CHARACTER}))++
    )""",
    regex.VERSION1 | regex.VERBOSE,
)
# Four or more letters with separators that vary, are padded, or are usual in lists and formulas.
_LOOSE_RUN = regex.compile(
    rf"""(?<!{_WORD_CHARACTER}(?:{_PUNCTUATION}|['’])?) (?P<letter>{_LETTER})
    (?: (?P<separator> [.,]\x20 | \x20{_PUNCTUATION}\x20 | \x20{{2,3}} | [,+] | {_PUNCTUATION})
        (?P<letter>{_LETTER}) (?!{_WORD_CHARACTER}) ){{3,}}+""",
    regex.VERSION1 | regex.VERBOSE,
)
_NOTES_OR_GRADES = re.compile(r"[a-g]+", re.IGNORECASE)
_SPELLING_CUE = re.compile(
    r"\b(?:spel[lt]|misspel|letters?\b|acronym|abbreviat|stands? for|initials|anagram|unscrambl|pronounc"
    r"|phon[ie]|sounds? (?:\w+ )?out|crossword|wordle|hangman|scrabble|alphabet"
    r"|surname|(?:last|first|my) name|words?\b|with (?:an?|one|two|double) [a-z]\b)",
    re.IGNORECASE,
)
_SPELLING_CUE_DISTANCE = 120
_DOTTED_ABBREVIATIONS = frozenset({"asap", "rsvp", "am"})
_MID_SENTENCE_DOT = re.compile(r"\.(?: [a-z]|[,;:])")
_UNKNOWN_LETTER_COST = 8.0
_MIN_KNOWN_SHARE = 0.6
_MAX_SEGMENT_LENGTH = 18
_PRIMARY_LETTERS = str.maketrans({key: letters[0] for key, letters in LETTERS_BY_SUBSTITUTE.items()})

type _Offsets = Sequence[tuple[int, int]]


def find_separated_words(context: Context) -> Iterator[Candidate]:
    """The candidates may overlap; an earlier one takes precedence."""
    for candidate in chain(_find_loose_runs(context), _find_uniform_runs(context)):
        if not context.is_listed_as_typed(candidate.span.start, candidate.span.end):
            yield candidate


def _find_loose_runs(context: Context) -> Iterator[Candidate]:
    for match in _LOOSE_RUN.finditer(context.text):
        start, end = match.span()
        if _RUN.fullmatch(match[0]):
            continue
        decoded = decode_word(context, start, end, "".join(match.captures("letter")))
        if decoded is None or decoded.word.isupper() or "leetspeak" in decoded.ratings:
            continue  # initials, or a list with numbers
        if _is_plausible(context, decoded):
            yield _create_candidate(start, end, decoded, _rate_word(context, start, end, decoded, inf))


def _find_uniform_runs(context: Context) -> Iterator[Candidate]:
    for match in _RUN.finditer(context.text):
        if match["separator"]:
            yield from _decode_punctuated_run(context, *match.span(), match["separator"])
        else:
            yield from _decode_spaced_run(context, match.spans("letter"))


def _decode_punctuated_run(context: Context, start: int, end: int, separator: str) -> Iterator[Candidate]:
    token = context.text[start:end].replace(separator, "")
    decoded = decode_word(context, start, end, token)
    if decoded is None or not _is_plausible(context, decoded):
        return
    word = decoded.word
    has_final_dot = separator == "." and context.text.startswith(".", end)
    if has_final_dot and word.isupper():  # "U.S.A.", or an upper-case word at the end of a sentence
        if len(word) >= 4:
            yield _create_candidate(start, end, decoded, Evidence.WEAK)
    elif not (separator == "." and word.lower() in _DOTTED_ABBREVIATIONS):
        if has_final_dot and _MID_SENTENCE_DOT.match(context.text, end):
            end += 1
        # A hyphen is the usual way to spell a word out, and the other symbols are operators.
        certain_length = {".": 4, "_": 4, "·": 5, "•": 5, "*": 6}.get(separator, inf)
        yield _create_candidate(start, end, decoded, _rate_word(context, start, end, decoded, certain_length))


def _decode_spaced_run(context: Context, letters: _Offsets) -> Iterator[Candidate]:
    segments = _segment_letters(context, letters)
    known_count = sum(len(decoded.word) for _, _, decoded in segments)
    # A list of variables or options contains short words by coincidence.
    if known_count < _MIN_KNOWN_SHARE * len(letters) or (
        len(segments) > 2 and known_count < 3 * len(segments)
    ):
        return
    for start, end, decoded in segments:
        yield _create_candidate(start, end, decoded, _rate_word(context, start, end, decoded, 5))


def _segment_letters(context: Context, letters: _Offsets) -> list[tuple[int, int, DecodedWord]]:
    """Split `letters` into the likeliest unigram sequence. Return the words of two or more letters."""
    characters = [context.text[start:end] for start, end in letters]
    if len(letters) <= MAX_WORD_LENGTH:
        start, end = letters[0][0], letters[-1][1]
        whole = decode_word(context, start, end, "".join(characters))
        has_edge_digit = characters[0].isdigit() or characters[-1].isdigit()
        if (
            whole
            and not has_edge_digit
            and whole.is_known
            and context.get_zipf(whole.word) >= COMMON_WORD_ZIPF
        ):
            return [(start, end, whole)] if _is_plausible(context, whole) else []
    forms = "".join(_fold_letter(character) for character in characters)
    if len(set(filter(str.isalpha, forms))) < 2:
        return []
    costs, lengths = [0.0], [0]
    for stop in range(1, len(forms) + 1):
        cost, length = min(
            (costs[stop - length] + _compute_cost(context, forms[stop - length : stop]), length)
            for length in range(1, min(stop, _MAX_SEGMENT_LENGTH) + 1)
        )
        costs.append(cost)
        lengths.append(length)

    segments, stop = [], len(forms)
    while stop:
        first = stop - lengths[stop]
        if stop - first > 1:
            start, end = letters[first][0], letters[stop - 1][1]
            decoded = decode_word(context, start, end, "".join(characters[first:stop]))
            if decoded and _is_plausible(context, decoded):
                segments.append((start, end, decoded))
        stop = first
    return segments[::-1]


def _fold_letter(letter: str) -> str:
    """Return the lower-case ASCII character that `letter` imitates, or "?"."""
    glyph = decode_character(letter[0])
    return glyph.plain[0].lower() if glyph else "?"


def _compute_cost(context: Context, form: str) -> float:
    """Return -log10 of the probability of `form` as one word."""
    # A digit at either end is a number beside the word, and must stay one.
    if not (form.isalpha() or form[0].isdigit() or form[-1].isdigit()):
        form = form.translate(_PRIMARY_LETTERS)
    zipf = context.lexicon.get_zipf(form)  # 0 for nearly every substring, which skips the slower check
    if not ((zipf or form in context.vocabulary) and context.is_known_word(form)):
        return _UNKNOWN_LETTER_COST if len(form) == 1 else inf
    return inf if len(form) == 2 and zipf < FUNCTION_WORD_ZIPF else 9 - zipf


def _is_plausible(context: Context, decoded: DecodedWord) -> bool:
    word, ratings = decoded.word, decoded.ratings
    if any(kind in ratings and ratings[kind] is None for kind in ("homoglyph", "compatibility", "combining")):
        return False
    if "leetspeak" in ratings and len(word) < 4:
        return False
    if len(word) == 2:
        return context.get_zipf(word) >= FUNCTION_WORD_ZIPF
    return context.is_known_word(word)


def _rate_word(
    context: Context, start: int, end: int, decoded: DecodedWord, certain_length: float
) -> Evidence:
    """A word of `certain_length` letters or more needs no support, unless it may be spelled out."""
    word, zipf = decoded.word, context.get_zipf(decoded.word)
    if len(word) == 2 or (len(word) == 3 and zipf < COMMON_WORD_ZIPF):
        return Evidence.WEAK
    # People spell a word out with hyphens, spaces or capitals, and seldom several words with anything else.
    is_unusual = word.islower() and not any(separator in context.text[start:end] for separator in "-‐‑–, ")
    if context.has_nearby(_SPELLING_CUE, start, end, _SPELLING_CUE_DISTANCE):
        return Evidence.PROBABLE if is_unusual and len(word) > 3 else Evidence.POSSIBLE
    if Evidence.CERTAIN in decoded.ratings.values():
        return Evidence.CERTAIN
    if not is_unusual and _NOTES_OR_GRADES.fullmatch(word):
        return Evidence.POSSIBLE
    if len(word) == 3:
        return Evidence.PROBABLE if is_unusual or zipf >= FUNCTION_WORD_ZIPF else Evidence.POSSIBLE
    if word.isupper() or "leetspeak" in decoded.ratings:  # an acronym, a title or a formula
        return Evidence.PROBABLE if zipf >= COMMON_WORD_ZIPF or len(word) > 6 else Evidence.POSSIBLE
    return Evidence.CERTAIN if len(word) >= certain_length and zipf >= NAME_ZIPF else Evidence.PROBABLE


def _create_candidate(start: int, end: int, decoded: DecodedWord, evidence: Evidence) -> Candidate:
    return Candidate(DisguisedSpan(start, end, ("separated", *decoded.ratings), decoded.word), evidence)
