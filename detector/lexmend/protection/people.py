"""Names of people and payees, in any letter case, where the sentence marks them."""

from collections.abc import Iterator

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.markers import NEXT_WORD, WORD, MarkerRule
from lexmend.protection.scanning import KeywordPattern, ScannedText
from lexmend.protection.spans import Span

_CURRENCY = r"(?:dollars?|bucks|pounds?|quid|euros?|rupees|usd|eur|gbp|k)"
_NUMBER = rf"\d(?<!from\ .)[\d,.]{{0,12}}+(?:[$€£]|\ ?{_CURRENCY}\b)?"
_AMOUNT = rf"[$€£₹]?{_NUMBER}"
_SOME_WORDS = r"(?:\ [^\s.?!]{1,30}+(?:\.\d\d)?){0,6}?"
_GROUP = (
    r"(?:the|my|our|this)\ (?:\w++\ )?(?:call|channel|chat|contacts|group|invite|meeting|payees|team|thread)"
)
_PAYMENT_VERBS = (
    "pay paid paying send sent sending transfer transferred wire wired owe owes lend lent give gave"
)
_PAYMENT_NOUNS = "payment payments charge charges refund transaction deposit debit order invoice money"

_ACCOUNT_WORDS = (
    "account accounts balance bank bills card cash checking credit current deposit fees landlord loan money "
    "mortgage rent savings taxes transfer"
)
_PEOPLE_NOUNS = (
    "adults boys children clients customer customers girls guys human humans manager parents person "
    "strangers students teachers women"
)

_PAYEES = MarkerRule(
    [
        # The amount marks the payee even if the verb is mistyped.
        KeywordPattern("to", rf"\ {NEXT_WORD}", before=rf"{_NUMBER}\ (?:back\ |over\ )?"),
        KeywordPattern(_PAYMENT_VERBS, rf"\ {NEXT_WORD}(?=(?:\S++\ ){{1,2}}(?:back\ )?{_AMOUNT})"),
        KeywordPattern(
            "money cash funds payment transfer",
            rf"\ to\ {NEXT_WORD}",
            before=r"(?:send|sent|wire|transfer|make)\ (?:\w++\ )?",
        ),
        KeywordPattern("request requested received got", rf"\ {_AMOUNT}\ from\ {NEXT_WORD}"),
        KeywordPattern("payee payees recipient beneficiary", rf"(?:\ is|\ are|:)?\ {NEXT_WORD}"),
    ],
    ordinary_words=f"{_ACCOUNT_WORDS} cancel change complete cover details finish invest purchase "
    "receive spend",
    is_name=True,
    is_multiword=True,
)
_INTRODUCED_PEOPLE = MarkerRule(
    [
        KeywordPattern("mr mrs ms dr prof mx", rf"\.?\ {NEXT_WORD}"),
        KeywordPattern("surname nickname", rf"(?:\ (?:is|was|to|as|be|should\ be)|:)?\ {NEXT_WORD}"),
        KeywordPattern("name names", rf"(?:\ (?:is|was|are|to|as|should\ be|me|him|her)|:|'s)\ {NEXT_WORD}"),
        KeywordPattern(
            "cheers regards sincerely thanks",
            rf",?\s{{1,4}}+{NEXT_WORD}(?={WORD}(?:\ {WORD})?\s*+\Z)(?<![a-z]\ )",
        ),
        KeywordPattern("avenue lane road street", before=rf"\d{{1,5}}+[a-z]?\ (?P<literal>{WORD})\ "),
        KeywordPattern("call", rf"\ me\ {NEXT_WORD}"),
        KeywordPattern("goes go", rf"\ by\ {NEXT_WORD}(?=\S++\s*+$|{WORD}[,.])"),
    ],
    ordinary_words="anytime changed correct different incorrect missing misspelled showing spelled wrong",
    is_multiword=True,
)
_ADDRESSED_PEOPLE = MarkerRule(
    [
        KeywordPattern(
            "pay paid owe venmo zelle tell told ask asked call called phone phoned ring text texted email "
            "emailed message messaged dm ping cc bcc remind invite invited thank meet met contact notify "
            "congratulate introduce tag dear hi hey hello thanks regards refund block unblock",
            rf"(?:\ back)?\ {NEXT_WORD}",
        ),
        KeywordPattern(
            "send give show let wish", rf"\ {NEXT_WORD}(?=\S++\ (?:an?|the|my|this|some|know|happy)\b)"
        ),
        KeywordPattern("add remove", rf"\ {NEXT_WORD}(?=\S++\ (?:as\ an?\b|(?:to|from)\ {_GROUP}))"),
        KeywordPattern(
            f"{_PAYMENT_VERBS} {_PAYMENT_NOUNS} forward ship deliver assign reassign email message letter "
            "note text reply",
            rf"(?={_SOME_WORDS}\ (?:to|from)\ (?P<literal>{WORD})"
            r"(?:\s*+$|[,.?!:]|\ (?:and|for|about|on|by|at|that|saying|asking|please|today|now|tomorrow"
            r"|yesterday|last|next|this|instead|via|so|with)\b))",
        ),
        KeywordPattern(
            "talk talked speak spoke write say said report reports belongs apologize apologise",
            rf"\ (?:hi\ |hello\ |sorry\ )?to\ {NEXT_WORD}",
        ),
        KeywordPattern(
            "meeting meet call lunch dinner coffee chat appointment interview share split check sync speak",
            rf"(?:\ (?:it|this|that|up|in|the\ \w++))?\ with\ {NEXT_WORD}",
        ),
        KeywordPattern("gift present card poem toast party cake", rf"\ for\ {NEXT_WORD}"),
        KeywordPattern(
            "friend colleague coworker boss manager landlord neighbor neighbour roommate flatmate partner "
            "wife husband girlfriend boyfriend brother sister son daughter cousin aunt uncle niece nephew "
            "client dog cat",
            rf",?\ {NEXT_WORD}",
            before=r"(?:my|our|his|her|their)\ (?:\w++\ )?",
        ),
        KeywordPattern("i me", r"\ (?:are|were|both)\b", before=rf"(?P<literal>{WORD})\ and\ "),
        KeywordPattern("hi hello hey", rf"(?:\ there)?[,!.]?\ (?:this\ is|i'?m|i\ am|it'?s)\ {NEXT_WORD}"),
        KeywordPattern(
            "said says told asked wants owes paid sent",
            before=rf"(?:^|(?<=[.?!,]\ )|(?:did|has|if|when|that)\ )(?P<literal>{WORD})\ ",
        ),
        KeywordPattern("did", rf"\ {NEXT_WORD}(?=\S++\ (?:get|receive|pay|send|reply|call|say)\b)"),
        KeywordPattern("me", rf"\ and\ {NEXT_WORD}"),
    ],
    ordinary_words=f"{_ACCOUNT_WORDS} {_PEOPLE_NOUNS} address advice asked body center check doctor extra "
    "file friends gave gets goes help jokes keeps kids knows less likes lives loves made make needs "
    "number online police said says sent share story stories support team tells thinks told took "
    "wants went work works world write",
    max_unlisted_length=6,
    is_name=True,
)


def find_people(scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
    for rule in (_PAYEES, _INTRODUCED_PEOPLE, _ADDRESSED_PEOPLE):
        yield from rule.find_spans(scanned, lexicon)
