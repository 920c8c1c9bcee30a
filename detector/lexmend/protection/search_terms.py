"""Text to be searched for, replaced or entered, and words that are mentioned rather than used."""

from collections.abc import Iterator

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.markers import NEXT_WORD, WORD, MarkerRule
from lexmend.protection.scanning import KeywordIndex, KeywordPattern, ScannedText
from lexmend.protection.spans import Span

_SOME_WORDS = r"(?:\ [^\s?!]{1,40}+){0,5}?"
_CORPUS = (
    r"(?:(?:the|this|these|my|our|all|every)\ ){0,2}(?:\w++\ )?(?:code(?:base)?|repo(?:sitory)?|project|src"
    r"|files?|logs?|folder|directory|docs?|documents?|database|table|sheet|text|inbox|emails|tests|source"
    r"|css|html|config|scripts?|readme|output|modules?|templates?)\b"
)
_END = r"(?:[?.\s]{0,5}+$)"

_PHRASES = KeywordIndex(
    KeywordPattern(
        "exact literal",
        r"\ (?:string|text|phrase|words?|wording|message|value|line|term)\b(?P<literal>[^\n]*+)",
    ),
    KeywordPattern(
        "search grep look find contain contains containing match matches matching",
        rf"(?:{_SOME_WORDS}\ for)?\ the\ (?:string|text|phrase)\b(?P<literal>[^\n.?!]*+)",
    ),
    KeywordPattern("word term string", rf":?\ (?P<literal>{WORD})", before=r"the\ "),
    KeywordPattern("spelled spelt misspelled misspelt", rf"\ (?:as|like)\ (?P<literal>{WORD})"),
    KeywordPattern("define", rf"\ (?P<literal>{WORD}){_END}"),
    KeywordPattern(
        "definition meaning synonym synonyms rhyme rhymes mean meant means",
        rf"\ (?:of|for|with|by)\ (?P<literal>{WORD}){_END}",
    ),
    KeywordPattern(
        "appear appears occur occurs", before=rf"(?:often|times)\ (?:does\ )?(?P<literal>{WORD})\ "
    ),
    KeywordPattern("mean stand", before=rf"(?:does|did)\ (?P<literal>{WORD})\ "),
)
_TERMS = MarkerRule(
    [
        KeywordPattern("grep grepping ripgrep", rf"{_SOME_WORDS}\ for\ {NEXT_WORD}"),
        KeywordPattern("search scan check look", rf"\ (?:in\ |through\ )?{_CORPUS}\ for\ {NEXT_WORD}"),
        KeywordPattern(
            "search searched searching look find locate count",
            rf"(?:\ for|\ all|\ every|\ where)?\ {NEXT_WORD}(?=(?:\S++\ ){{1,3}}(?:in|across)\ {_CORPUS})",
        ),
        KeywordPattern(
            "search searched searches searching",
            rf"(?:\ for)?\ {NEXT_WORD}(?={WORD}(?:{_END}|,|\ (?:and|but|it)\b))",
        ),
        KeywordPattern(
            "occurrence occurrences instance instances usage usages uses mentions references",
            rf"\ (?:of|to)\ {NEXT_WORD}",
            before=r"(?:all|every|each|any|find|count|list|replace|remove|many)\ (?:the\ )?",
        ),
        KeywordPattern(
            "containing contain contains matching mention mentions",
            rf"\ {NEXT_WORD}",
            before=r"(?:lines?|files?|rows?|names?|logs?|commits?|strings?|emails?)\ (?:that\ |which\ )?",
        ),
        KeywordPattern(
            "type types typed enter enters entered searches",
            rf"(?:\ in|\ for)?\ {NEXT_WORD}",
            before=r"(?:i|you|they|we|users?|someone|people|customers?)"
            r"\ (?:(?:\w++ly|always|often|sometimes)\ )?",
        ),
        KeywordPattern(
            "replace swap substitute", rf"(?:\ (?:every|all|each))?\ {NEXT_WORD}(?=\S++\ (?:with|by)\b)"
        ),
        KeywordPattern("replace", rf"(?:\ \S{{1,40}}+){{1,2}}?\ with\ {NEXT_WORD}"),
        KeywordPattern("says prints shows reads", rf"\ {NEXT_WORD}(?=\S++\ (?:instead|but|not)\b)"),
        KeywordPattern("spelled spelt", rf"\ {NEXT_WORD}"),
    ],
    ordinary_words="bugs correctly differently engine errors incorrectly information issues mistakes "
    "problems results right wrong",
    is_multiword=True,
)


def find_search_terms(scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
    yield from (match.span("literal") for match in _PHRASES.find_matches(scanned))
    yield from _TERMS.find_spans(scanned, lexicon)
