"""Unknown words that a sentence mentions rather than uses, as in "she wrote X" or "is X correct"."""

import re
from collections.abc import Iterator

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.requests.rules import create_rule
from lexmend.protection.scanning import KeywordIndex, ScannedText
from lexmend.protection.spans import Span

_WORD_PATTERN = r"[a-z']{2,40}+"
_WORDS = rf"(?P<words>{_WORD_PATTERN}(?:(?:,| and| or|, and) {_WORD_PATTERN}){{0,5}})"
_CLAUSE_END = r"(?=[.,?!;]|\s?$)"
_PHRASE_END = rf"(?:{_CLAUSE_END}|(?= (?:on|in|as|for|instead|when|with|all|every|and|but|is|so|wrong)\b))"
# A subject precedes the verb. An imperative, as in "write X", asks for a text.
_SUBJECT = r"(?:people|everyone|he|she|they|kids|children|students|always|often|keeps?|(?:my|our) \w++) "

_MENTIONS = KeywordIndex(
    create_rule("wrote writes typed types says reads circled marked underlined", f" {_WORDS}{_PHRASE_END}"),
    create_rule("write writing type typing put", f" {_WORDS}{_PHRASE_END}", before=_SUBJECT),
    create_rule("wrote written misspelled spelled spelt typo", rf"(?: \w++){{0,3}} as {_WORDS}"),
    create_rule("is", rf"(?<![\s\S]is) it {_WORDS}{_CLAUSE_END}", requires="it"),
    create_rule("correct right wrong", _CLAUSE_END, before=f"is {_WORDS} "),
    create_rule(
        "be", f" {_WORDS}{_CLAUSE_END}", before=r"(?:should(?:n'?t)? it) ", requires="should shouldn shouldnt"
    ),
    create_rule("mean", before=f"what does {_WORDS} "),
)
_WORD = re.compile(_WORD_PATTERN)


def find_mentioned_words(scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
    for match in _MENTIONS.find_matches(scanned):
        for word in _WORD.finditer(scanned.lowercase, *match.span("words")):
            if not lexicon.is_dictionary_word(word[0]):
                yield word.span()
