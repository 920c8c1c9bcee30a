"""Divides a text into the sentences that the grammar parses one at a time."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lexmend.protection.requests.keywords import KEYWORDS_BY_VARIANT, VARIANTS
from lexmend.protection.scanning import KeywordIndex, KeywordPattern, ScannedText

# A colon ends a sentence too. A run of over 400 characters without punctuation is divided.
_SENTENCE = re.compile(
    r"""(?P<body> [^\n.?!:]{1,400}+ (?: (?:[.?!](?=[\w/])|:(?=[/\d])) [^\n.?!:]{1,200}+ ){0,6}+ \w{0,40}+ )
    (?P<terminator> [.?!:\s]*+ )""",
    re.VERBOSE,
)
_TO_UNACCENTED = str.maketrans("áí", "ai")  # for keywords such as "ortografía"
_TOKEN = re.compile(r"[a-z]++|[^a-z]++")


class Sentence(NamedTuple):
    start: int
    end: int
    """After the terminator, so at the start of the next sentence."""
    terminator: str
    """The closing punctuation and white space."""
    body: ScannedText
    """Without the terminator, in lower case, with single spaces and with mistyped keywords restored."""
    is_whole_text: bool
    has_mistyped_keyword: bool

    @property
    def introduces_text(self) -> bool:
        return ":" in self.terminator or "\n" in self.terminator


def _estimate_frequency(words: frozenset[str]) -> int:
    """Short words are frequent, both as words and as substrings."""
    return -min(map(len, words))


def match_sentences(
    scanned: ScannedText, rules: KeywordIndex
) -> Iterator[tuple[Sentence, KeywordPattern, re.Match[str]]]:
    """Yield each match of `rules` in the `body` of a sentence. A sentence's matches have no order."""
    text = scanned.lowercase
    if "í" in text or "á" in text:
        scanned = ScannedText(text.translate(_TO_UNACCENTED))
    has_variant = scanned.has_any(VARIANTS)
    candidates = rules.select_patterns(scanned)
    if not (has_variant or candidates):
        return
    triggers = [
        min(rule.keywords & scanned.forms, rule.required_words & scanned.forms, key=_estimate_frequency)
        for rule in candidates
    ]
    trigger_words = frozenset[str]().union(*triggers)
    stripped_length = len(text.strip())
    for span in _SENTENCE.finditer(scanned.lowercase):
        if not (has_variant or any(map(span["body"].__contains__, trigger_words))):
            continue
        body = ScannedText(" ".join(span["body"].split()))
        if is_mistyped := has_variant and body.has_any(VARIANTS):
            body = ScannedText(
                "".join(KEYWORDS_BY_VARIANT.get(token, token) for token in _TOKEN.findall(body.text))
            )
        for rule in rules.select_patterns(body):
            for match in rule.pattern.finditer(body.text):
                terminator = span["terminator"]
                if span.end() == len(text):  # no text follows
                    terminator = terminator[:1].strip(":\n")
                is_whole_text = len(span[0]) >= stripped_length
                yield Sentence(*span.span(), terminator, body, is_whole_text, is_mistyped), rule, match
