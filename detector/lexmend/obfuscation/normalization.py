"""The entry point: runs every detection rule on a text."""

import re
from collections.abc import Iterable

from lexmend.obfuscation.bidirectional import RIGHT_TO_LEFT_OVERRIDE, find_overrides
from lexmend.obfuscation.context import Context, WordSet
from lexmend.obfuscation.normalized_text import NormalizedText
from lexmend.obfuscation.payloads import find_payloads
from lexmend.obfuscation.residue import absorb_residue
from lexmend.obfuscation.selection import remove_overlaps, select_spans
from lexmend.obfuscation.separated import find_separated_words
from lexmend.obfuscation.spans import Candidate, Evidence
from lexmend.obfuscation.words import find_disguised_words
from lexmend.protection.lexicon import Lexicon

# A text with no match has no candidate above Evidence.POSSIBLE. Each branch begins with a rare character,
# which makes a search several times faster than one that begins with a letter.
_UNUSUAL_CHARACTER = re.compile(r"[^\x00-\xac\u2010-\u2015\u2018-\u201f\u2026€]")
_ASCII_TRIGGER = re.compile(
    r"""[A-Z0-9@$!|+€£]
        (?: (?<=[a-z][A-Z]) | (?<=[A-Z]{2})[a-z]
          | (?<=[A-Za-z][0-9@$+€£]) | (?<![A-Z])[A-Za-z] )""",
    re.VERBOSE,
)
_SEPARATOR = r"[-._*~/|,+ \u00a0\u2010\u2011\u2013]"
_SEPARATED_TRIGGER = re.compile(  # three single characters, from the separator after the first
    rf"{_SEPARATOR}[\w@$'’]{_SEPARATOR}"
    rf"(?:[\w@$'’](?![A-Za-z])(?<=[\w@$].{{4}})(?<![A-Za-z].{{5}})|{_SEPARATOR}{{1,2}}[A-Za-z]{_SEPARATOR})"
)


def normalize(text: str, lexicon: Lexicon, vocabulary: WordSet = ()) -> NormalizedText:
    """Find the disguised spans of `text` and restore those whose plain form is known.

    `vocabulary` holds lower-case forms that count as known words and are never reported themselves.
    """
    is_unusual = bool(_UNUSUAL_CHARACTER.search(text))
    may_have_separated = is_unusual or bool(_SEPARATED_TRIGGER.search(text))
    if not (may_have_separated or _ASCII_TRIGGER.search(text)):
        return NormalizedText(text, ())

    context = Context(text, lexicon, vocabulary)
    groups: list[Iterable[Candidate]] = []
    if RIGHT_TO_LEFT_OVERRIDE in text:
        groups.append(find_overrides(context, lambda inner: normalize(inner, lexicon, vocabulary).text))
    if may_have_separated:
        groups.append(find_separated_words(context))
    groups.append(find_disguised_words(context))
    spans = select_spans(remove_overlaps(groups, len(text)))
    if is_unusual:
        # A payload is removed unless it is inside a restored word, so it is merged after the selection.
        restored = [Candidate(span, Evidence.CERTAIN) for span in spans if span.plain is not None]
        unrestored = [Candidate(span, Evidence.CERTAIN) for span in spans if span.plain is None]
        merged = remove_overlaps((restored, find_payloads(text), unrestored), len(text))
        spans = [candidate.span for candidate in merged]
    return NormalizedText(text, tuple(absorb_residue(text, spans)))
