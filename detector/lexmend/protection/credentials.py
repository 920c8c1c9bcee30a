"""Passwords, user names and codes, where the sentence marks them."""

from collections.abc import Iterator

from lexmend.protection.lexicon import Lexicon
from lexmend.protection.markers import NEXT_WORD, WORD, MarkerRule
from lexmend.protection.scanning import KeywordIndex, KeywordPattern, ScannedText
from lexmend.protection.spans import Span

_OWNER = r"(?:\ (?:on|for|at|in|of|to)(?:\ \w++){1,3}?)?"
_COPULA = r"(?:\ (?:is|was|to|as|be|should\ be|will\ be)(?:\ (?:now|still|just))?:?|:|\ ?=|'s)"
_VALUE = rf"(?:{_OWNER}{_COPULA}|(?!\ [a-z]{{3,20}}+(?<=ly|ng|ed)))\ ++{NEXT_WORD}"
_STATED_VALUE = rf"{_OWNER}(?:\ is|\ was|:)\ ++{NEXT_WORD}"
# What stands between a proposed value and its noun: "is X a good password", "use X as my user name".
_PROPOSED_AS = (
    r"(?:\ (?:as|for)\ (?:my|our|the)\ (?:\w++\ )?"
    r"|(?:\ be)?\ an?\ (?:bad|decent|good|nice|ok|safe|secure|strong|valid|weak)\ (?:\w++\ )?)"
)
_PROPOSED_VALUE = rf"(?:is|would|use|using|set|choose|pick)\ (?P<literal>{WORD})(?:\ {WORD})??{_PROPOSED_AS}"

# A passphrase is any words, so it runs to the end of its clause.
_PASSPHRASE = KeywordIndex(
    KeywordPattern(
        "passphrase phrase",
        rf"{_COPULA}(?P<literal>(?:\ (?!(?:and|but|not|so)\b)\w{{1,20}}+){{3,24}}+)",
        before=r"(?:(?:pass|seed|secret|recovery)\ |(?=passphrase))",
    ),
    KeywordPattern(
        "passphrase",
        before=rf"(?:is|would|use)(?P<literal>(?:\ (?!(?:an?|as|be)\b)\w{{1,20}}+){{3,8}}+){_PROPOSED_AS}",
    ),
)
_SECRETS = MarkerRule(
    [
        KeywordPattern("password passphrase passcode pwd pw passwd", _VALUE),
        KeywordPattern("password passphrase passcode", before=_PROPOSED_VALUE),
        KeywordPattern(
            "question", rf"(?:\ answer)?{_COPULA}\ ++{NEXT_WORD}", before=r"(?:secret|security|recovery)\ "
        ),
        KeywordPattern(
            "key word phrase answer code pass",
            rf"(?:\ word|\ phrase)?+{_VALUE}",
            before=r"(?:wi-?fi|wpa2?|network|api|access|licen[cs]e|secret|security|memorable|magic|safe|seed"
            r"|recovery|code|pass|door|gate)\ ",
        ),
    ],
    ordinary_words="accepted access account change changed compromised correct different expired expiring "
    "failed forgotten generator incorrect invalid keeps locked login longer manager missing policy protected "
    "protection recovery rejected required requirements reset secure security stolen stopped strength strong "
    "weak working wrong",
    is_multiword=True,
)
_HANDLES = MarkerRule(
    [
        KeywordPattern("username gamertag ssid slug alias hashtag hostname codename codeword", _VALUE),
        KeywordPattern("username gamertag ssid handle hostname nickname", before=_PROPOSED_VALUE),
        KeywordPattern("login handle token secret key code pass user id wifi", _STATED_VALUE),
        KeywordPattern("promo coupon discount voucher referral", rf"(?:\ code)?{_VALUE}"),
        KeywordPattern(
            "code", rf"\ {NEXT_WORD}", before=r"(?:use|used|apply|enter|entered|invite)\ (?:the\ )?"
        ),
        KeywordPattern("name id tag", _VALUE, before=r"(?:user|gamer|screen|display|account|network)\ "),
        KeywordPattern("log logged login sign signed", rf"(?:\ ?[io]n)?\ as\ {NEXT_WORD}"),
        KeywordPattern(
            "user", rf"\ {NEXT_WORD}", before=r"(?:as|for|add|create|delete|remove|ban)\ (?:the\ )?"
        ),
    ],
    ordinary_words="accepted account applied available blocked broken changed correct different expired "
    "experience failed failing important incorrect input interface invalid locked missing rejected required "
    "running showing supposed taken throwing working written wrong",
)


def find_credentials(scanned: ScannedText, lexicon: Lexicon) -> Iterator[Span]:
    yield from (match.span("literal") for match in _PASSPHRASE.find_matches(scanned))
    for rule in (_SECRETS, _HANDLES):
        yield from rule.find_spans(scanned, lexicon)
