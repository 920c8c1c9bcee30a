"""Signs that a text is about something other than its own spelling, despite a keyword."""

import re

from lexmend.protection.requests.phrases import DOCUMENT_WORDS, PROSE_WORDS
from lexmend.protection.requests.sentences import Sentence
from lexmend.protection.scanning import ScannedText, create_word_set
from lexmend.protection.spans import MASK

_TECHNICAL_WORDS = create_word_set(
    "algebra arithmetic bug bugs calculation chess code coding compile compiler debug equation exception "
    "formula javascript math mathematics maths programming python sql traceback"
)
_TEXT_WORDS = create_word_set(f"{PROSE_WORDS} {DOCUMENT_WORDS} english wrote written write")
_TECHNICAL_NOTATION = re.compile(r"[={}^]|\d ?[*+×] ?\d|\d:\d\d:\d")
_INCIDENTAL_MENTION = re.compile(
    r"""\b(?:
      sorry | apolog | excuse | pardon | forgive | ignor | disregard | overlook | avoid | prevent
    | (?:don'?t|not|never)\ (?:worry|mind)
    | (?:us(?:e|es|ing)|in|with|prefer|follow|keep|to)
        \ (?:british|american|canadian|australian|oxford|uk|us)\ (?:english\ )?spelling
    | spelling\ bee | (?:also|sometimes)\ spel
    )""",
    re.VERBOSE,
)


def is_technical(scanned: ScannedText) -> bool:
    """Whether the text has code, a log or mathematics, which a bare "error" or "this" refers to."""
    return (
        scanned.has_any(_TECHNICAL_WORDS)
        or MASK * 3 in scanned.text
        or bool(_TECHNICAL_NOTATION.search(scanned.text))
    )


def names_text(scanned: ScannedText) -> bool:
    """Whether the text has a word such as "sentence" or "wrote", which a pronoun may refer to."""
    return scanned.has_any(_TEXT_WORDS)


def is_incidental(sentence: Sentence) -> bool:
    """Whether a mention of spelling in `sentence` is an apology, a regional convention or the like."""
    return bool(_INCIDENTAL_MENTION.search(sentence.body.text))
