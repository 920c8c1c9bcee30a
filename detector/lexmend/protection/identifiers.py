"""Names of tables, files, functions and other things, where the sentence marks them."""

from collections.abc import Iterator

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.markers import NEXT_WORD, WORD, MarkerRule
from lexmend.protection.scanning import KeywordPattern, ScannedText
from lexmend.protection.spans import Span

_TECHNICAL_NOUNS = (
    "arg attribute branch bucket channel cluster column columns const container crate database db dir "
    "directory endpoint enum env field filename flag folder func identifier namespace param parameter pod "
    "prop queue repo repository schema struct subdomain subreddit tables var variable variables"
)
# These are everyday nouns too, which an adjective or a participle may stand beside.
_AMBIGUOUS_NOUNS = (
    "argument class collection component dataset deployment fields file files fn function functions header "
    "host index key keyword label library method module package playlist property relation route script "
    "server service tab table tag workspace"
)
_ORDINARY_WORDS = (
    "accepts access actually appears arrived attached based called changes comes containing contains "
    "correctly crashes created creates definition describing design difference differences empty exist "
    "exists extension failed failing fails gets given gives goes includes keeps listing located looks "
    "management means missing name named names needs open performance permissions prints properly provided "
    "provider reads related representative required return returned returning returns runs says seems "
    "showing shows signature sorted starts stays stopped stops stored structure system takes throws used "
    "uses working works written"
)
# A word in -ly before a verb, as in "the variable probably holds".
_ADVERB = r"[a-z]{6,20}+(?<=ly)\ (?!(?:and|as|by|for|from|in|is|of|on|to|was|with)\b)[a-z]"
_MISSING_VALUE = r"(?:undefined|null|nil|nan|none(?!\ of)|unset|unbound)\b"
_CODE_SCOPE = r"(?:code|function|method|class|loop|script|query|call|file)\b"

_NAMED = MarkerRule(
    [
        KeywordPattern(
            "named nicknamed called titled entitled labeled labelled", rf"(?<!so[-\ ]called):?\ ++{NEXT_WORD}"
        ),
        KeywordPattern("call name calling naming", rf"\ (?:it|them)\ {NEXT_WORD}"),
        KeywordPattern(
            "name", rf"\ {NEXT_WORD}", before=r"(?:the|brand|company|business|band|file|first|last)\ "
        ),
        KeywordPattern("rename renamed", rf"\ {NEXT_WORD}"),
        KeywordPattern("rename renamed", rf"(?:\ \S{{1,40}}+){{1,4}}?\ (?:to|as)\ {NEXT_WORD}"),
    ],
    ordinary_words="customer support",
)
_AFTER_NOUN = MarkerRule(
    [
        KeywordPattern(_TECHNICAL_NOUNS, rf"\ (?!{_ADVERB}){NEXT_WORD}"),
        KeywordPattern(
            _AMBIGUOUS_NOUNS,
            rf"\ (?![a-z]{{3,20}}+(?<=ly|ng|ed)){NEXT_WORD}",
            before=r"(?<!my\ |to\ )(?<!your\ )",
        ),
        KeywordPattern(_AMBIGUOUS_NOUNS, rf"\ (?!{_ADVERB}){NEXT_WORD}", before=r"the\ "),
        KeywordPattern("set", rf"\ {NEXT_WORD}(?=\S++\ to\ (?:\d|(?:true|false|none|null)\b))"),
        KeywordPattern("call invoke", rf"\ {NEXT_WORD}(?=\S++\ with\b)"),
        KeywordPattern("index indexes constraint", rf"\ (?:on|for)\ {NEXT_WORD}"),
        KeywordPattern("key", rf"\ (?:on|to)\ {NEXT_WORD}", before=r"(?:foreign|primary|unique)\ "),
        KeywordPattern("join", rf"(?:\ \w++){{0,3}}?\ (?:tables?|them)\ on\ {NEXT_WORD}"),
        KeywordPattern("rows records", rf"\ by\ {NEXT_WORD}"),
        KeywordPattern("increment decrement initialize initialise dereference", rf"\ {NEXT_WORD}"),
        KeywordPattern(
            "cast pass convert",
            rf"\ {NEXT_WORD}(?={WORD}\ (?:to|as|into)\ (?:an?\ |the\ )?"
            r"(?:arg|argument|param|parameter|int|integer|float|string|bool|boolean)\b)",
        ),
        KeywordPattern(
            "value type length",
            rf"\ of\ {NEXT_WORD}(?={WORD}\ (?:here\b|(?:in|after|before|inside)\ \w++\ {_CODE_SCOPE}))",
        ),
        KeywordPattern("print log return", rf"\ the\ (?:value|type|length)\ of\ {NEXT_WORD}"),
        KeywordPattern("group order partition", rf"\ by\ {NEXT_WORD}"),
        KeywordPattern(
            "branch bucket column columns database directory field fields filename folder namespace repo "
            "tables",
            rf"(?:\ is|\ are|:)\ {NEXT_WORD}(?={WORD}(?:\s*+$|[,.]|\ and\b))",
        ),
        KeywordPattern(
            "checkout deploy merge pull push rebase truncate",
            rf"(?:\ (?:it|this))?(?:\ (?:to|into|onto|on|from))?\ {NEXT_WORD}"
            rf"(?={WORD}(?:\s*+$|[,.?]|\ (?:into|onto|to|and|fails)\b))",
        ),
        KeywordPattern("rows records", rf"(?:\ are)?(?:\ there)?\ (?:in|from|into)\ {NEXT_WORD}"),
        KeywordPattern(
            "where", rf"\ is\ {NEXT_WORD}(?=\S++\ (?:defined|declared|used|called|set|imported)\b)"
        ),
        KeywordPattern(
            "album app band movie song", rf"\ {NEXT_WORD}(?=\S++\ by\b|\S++\s*+$)", before=r"the\ "
        ),
        KeywordPattern(
            "import install uninstall", rf"\ {NEXT_WORD}(?={WORD}(?:\s*+$|[,?]|\ (?:from|as|fails)\b))"
        ),
    ],
    ordinary_words=_ORDINARY_WORDS,
)
_BEFORE_NOUN = MarkerRule(
    [
        KeywordPattern(
            f"{_TECHNICAL_NOUNS} file table", before=rf"(?:the|my|our|its|this|that)\ (?P<literal>{WORD})\ "
        ),
        KeywordPattern(
            "function method class module package library service component script job",
            before=r"(?:call|delete|deploy|import|install|kill|mock|refactor|remove"
            r"|rename|restart|run|stop|test|use)"
            rf"\ (?:the|my|our)\ (?P<literal>{WORD})\ ",
        ),
        KeywordPattern(
            "undefined null nil nan none unset unbound",
            r"(?!\ of\b|\ and\ void)",
            before=rf"(?:(?<=\bis\ )|(?={WORD}\ (?:is|was|returns|becomes|stays)\ ))(?P<literal>{WORD})\ "
            r"(?:(?:is|was|returns|becomes|stays)\ )?(?:(?:always|still|now)\ )?",
        ),
        KeywordPattern(
            "function iterable callable subscriptable constructor",
            before=rf"(?P<literal>{WORD})\ is\ not\ (?:an?\ )?",
        ),
        KeywordPattern(
            "return", rf"\ (?:nothing\b|{_MISSING_VALUE})", before=rf"does\ (?P<literal>{WORD})\ "
        ),
        KeywordPattern(
            "function method class loop script query",
            before=rf"does\ (?P<literal>{WORD})\ (?:do|come\ from|return|hold)\ in\ (?:this|the|my)\ ",
        ),
        KeywordPattern(
            "defined declared found exist recognized undefined",
            before=rf"(?P<literal>{WORD})\ "
            r"(?:is\ not\ |isn'?t\ |not\ |does\ not\ |doesn'?t\ |is\ (?=undefined))",
        ),
    ],
    ordinary_words="attached coffee configuration correct current dependent different dining entire "
    "executive existing following fourth function independent judicial kitchen legislative magnetic nearest "
    "original periodic previous remaining resulting same second source third variable whole wrong",
)


def find_identifiers(scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
    for rule in (_NAMED, _AFTER_NOUN, _BEFORE_NOUN):
        yield from rule.find_spans(scanned, lexicon)
