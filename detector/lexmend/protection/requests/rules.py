"""The productions of the grammar, by the kind of request. Each matches within one `Sentence.body`."""

from typing import Literal

from lexmend.protection.requests.phrases import (
    DETERMINER,
    DOCUMENT_WORDS,
    EDIT_VERB,
    ERROR_WORDS,
    FIND_VERB,
    FOREIGN_SPELLING_WORDS,
    GAP,
    LANGUAGE_WORDS,
    PHRASE_END,
    PROSE_WORDS,
    REVIEW_VERB,
    REVIEW_VERB_FORMS,
    ROLE,
    SPELLING_WORDS,
    TEXT,
    VERB,
)
from lexmend.protection.scanning import KeywordIndex, KeywordPattern

type Kind = Literal["proofread", "review", "copy", "word", "mention"]
"""
- proofread: to check, teach or quiz spelling or writing;
- review: to judge or fix something unnamed, which may be a text, as in "is this correct";
- copy: to reproduce a text unchanged;
- word: a question about the letters of one word;
- mention: any other use of a word such as "typo".
"""


def create_rule(keywords: str, after: str = "", *, before: str = "", requires: str = "") -> KeywordPattern:
    """Return a `KeywordPattern` in whose `before` and `after` a space is literal."""
    return KeywordPattern(
        keywords, after.replace(" ", r"\ "), before=before.replace(" ", r"\ "), requires=requires
    )


_DOUBLED_LETTERS = " ".join(f"{letter} {letter}s" for letter in "bcdefglmnoprstz")
_NEAR = r"[^;]{0,40}?\b"
_MODIFIERS = r"(?:(?!(?:in|of|on|for|to|with|and|is|a)\b)[\w'-]++ ){0,3}?"
_DEICTIC = r"(?:this|these|that|it|the following|the below|the above)(?: one)?"
# Without punctuation, the subject of the next clause marks the end.
_SENTENCE_END = (
    r"(?: (?:up|over|here|for me|please|pls|to you|now|enough|or not|to send)\b)*+"
    r"(?=$|,| -| (?:i|we|he|she|they|your|dear|hi)\b)"
)
_TEACHERS = "tutor teacher coach instructor trainer examiner checker corrector editor grader"

_PROOFREAD_RULES = (
    # A verb that names the subject.
    create_rule("proofread proofreads proofreading spellcheck spellchecking copyedit subedit"),
    create_rule("proof copy line sub", r"[- ](?:(?<=proof.)read|(?<!proof.)edit)(?:s|ing)?\b"),
    create_rule("spell spelling grammar", r"[- ]check(?:ing)?\b"),
    create_rule(FOREIGN_SPELLING_WORDS),
    # A verb and the subject.
    create_rule(LANGUAGE_WORDS, before=rf"{VERB}{GAP}\b"),
    create_rule(LANGUAGE_WORDS, before=r"(?:, |but )(?:only|just) (?:the |my )?"),
    create_rule(
        LANGUAGE_WORDS, before=r"(?:not|never|don'?t) (?:ignore|miss|overlook|skip|let) (?:\w++ ){0,2}"
    ),
    create_rule("spell", before=r"words to "),
    create_rule(
        "spell",
        r"(?! out\b)(?<!how to spell(?= (?!words|better)))",
        before=rf"{VERB}{GAP}\b(?:to|can|i|we|they)[- ]",
    ),
    create_rule("spell", before=r"(?:i'll|i will|i|me) (?:try to |have to )?(?=spell (?:it|them)\b)"),
    create_rule(
        "english",
        before=rf"(?:{FIND_VERB}|help){GAP}\b(?:my|their|his|her|\w++'s?|broken|bad) (?:\w++ )?"
        rf"|{EDIT_VERB} ",
    ),
    create_rule(
        "english", before=rf"(?:them|it|{TEXT})(?: \w++){{0,2}} (?:to|into|in) (?:standard|proper|correct) "
    ),
    create_rule(
        "english", r"(?! (?:history|lit))", before=r"(?:teach(?:es)?|practi[cs](?:e|ing)) (?:\w++ ){0,2}"
    ),
    # A verb, errors and the language or text that has them.
    create_rule(
        ERROR_WORDS,
        rf"{_NEAR}(?:in|from|to) (?:{DETERMINER} )?{_MODIFIERS}(?:{TEXT}{PHRASE_END}|english)",
        before=rf"(?:{FIND_VERB}|any|many|what|there|all)\b{_NEAR}",
    ),
    create_rule(
        ERROR_WORDS,
        PHRASE_END,
        before=rf"(?:{TEXT}|english|something){_NEAR}(?:for|has|have|contains?|make|makes|with) "
        r"(?:any |an? |all )?",
    ),
    create_rule(
        ERROR_WORDS,
        before=rf"{VERB}{GAP}\b(?:typing|typographic|ocr|scanning|recognition|language|writing|written"
        r"|english) ",
    ),
    create_rule(
        "correct",
        r" (?:me|the (?:user|learner|student))\b(?! if i'?(?:m| am) (?:wr|mis))"
        r"(?=$|,| (?:when|if|as|and)\w*+\b)",
    ),
    create_rule("corrected", rf" (?:{TEXT}|version{PHRASE_END}(?! of))", before=r"(?:the|a|only) "),
    create_rule("free", before=rf"{TEXT}{_NEAR}(?:error|mistake|typo)[- ]", requires="error mistake typo"),
    # A verb and a text.
    create_rule(
        PROSE_WORDS,
        r"(?! (?:editor|box|field|size|colou?r|structure of|skills? in))",
        before=rf"{REVIEW_VERB} {DETERMINER} {_MODIFIERS}|you {EDIT_VERB} ",
        requires=REVIEW_VERB_FORMS,
    ),
    create_rule(
        DOCUMENT_WORDS,
        PHRASE_END,
        before=rf"(?:{EDIT_VERB}(?: up)? {DETERMINER} {_MODIFIERS}"
        rf"|{REVIEW_VERB} (?:this|these|the following|my(?! (?:e-?)?m| statement)) "
        rf"{_MODIFIERS})(?:e-)?",
        requires=REVIEW_VERB_FORMS,
    ),
    create_rule(
        "what whatever everything",
        r" i (?:write|type|send|paste)",
        before=f"{REVIEW_VERB} ",
        requires="write type send paste",
    ),
    create_rule(
        "wrong change better",
        rf"{_NEAR}(?:this|my|the following) (?:sentence|paragraph|essay|draft)",
        requires="sentence paragraph essay draft",
    ),
    create_rule("wrong", before=rf"(?:sentence|paragraph|essay|draft)s?\b{_NEAR}", requires=PROSE_WORDS),
    # An agent noun, or an exercise.
    create_rule(
        "proofreader copyeditor subeditor spellchecker autocorrect grammarbot",
        before=rf"{ROLE} (?!not\b){_NEAR}",
    ),
    create_rule(
        "spell spelling grammar typo typing essay english esl efl ielts toefl writing language "
        "phonics literacy vocabulary",
        rf"(?: [\w-]++){{0,2}} (?:{_TEACHERS.replace(' ', '|')})\b",
        requires=_TEACHERS,
        before=rf"{ROLE} (?!not\b){_NEAR}",
    ),
    create_rule(
        "editor", before=rf"{ROLE} (?:(?!video|photo|film|text|code|image|audio|for|not)[\w,-]++ ){{0,4}}"
    ),
    create_rule(
        "spelling typing",
        r" (?:and \w++ )?(?:quiz|test|game|practice|lesson|drill|exercise|homework|words|list|contest"
        r"|correction|tutor|teacher|coach)s?\b",
    ),
    create_rule("bee wordle", before=rf"{ROLE} {_NEAR}(?:spelling |(?=wordle))"),
    create_rule(
        "bee dictation",
        before=r"(?:play|host|run|judge|do|give|start|practi[cs]e|let'?s)\w*+ (?:\w++ ){0,2}"
        r"(?:spelling |(?=dict))",
    ),
)
_REVIEW_RULES = (
    create_rule(
        "this these following it",
        _SENTENCE_END,
        before=rf"{REVIEW_VERB} (?:the )?|(?:clean|tidy|look) ",
        requires=REVIEW_VERB_FORMS,
    ),
    create_rule("correct", r" them (?:when|if)", requires="them"),
    create_rule(
        "correct fix edit check grade improve polish grammar",
        r"(?: please| pls)?$",
        before=r"^(?:please |pls )?",
    ),
    create_rule(
        "correct right wrong incorrect ok okay alright fine good natural proper professional "
        "clear sense well better",
        rf"(?: english)?{_SENTENCE_END}",
        before=rf"(?:is|are|was|does|do|did i \w++|make|(?:if|whether)(?! that| it)) "
        rf"(?:{_DEICTIC}|{DETERMINER} {_MODIFIERS}{TEXT})"
        r" (?:(?:is|are|sounds?|looks?|reads?|seems?|makes?|all|written|\w++ly) ){0,2}",
        requires="this these that it following below above my",
    ),
    create_rule(
        "wrong", r"(?: with)?(?: here)?$", before=r"(?:what(?: is|'?s)?|anything|everything) (?:\w++ )?"
    ),
    create_rule(
        ERROR_WORDS,
        rf"(?: (?:are|is|there|do|did|can|i|you|they|make|made|see|find|in|{_DEICTIC})\b)*+"
        rf"{_SENTENCE_END}",
        before=rf"(?:{FIND_VERB}(?: out| for| and \w++)?|any|many|what|is (?:there|that|this|it)|{TEXT} for) "
        rf"(?:(?:{DETERMINER}|an?|of|possible) ){{0,3}}",
    ),
    create_rule(
        "correctly", _SENTENCE_END, before=rf"(?:write|wrote|written|typed?|say|said)(?: {_DEICTIC})? "
    ),
    create_rule(
        "this",
        rf"(?: sound| read| look)?{_SENTENCE_END}",
        before=r"how(?: is|'?s| does) ",
        requires="how hows",
    ),
    create_rule("feedback corrections", _SENTENCE_END, before=r"any "),
    create_rule(
        "words",
        r" (?:\w++ )?(?:are|is) (?:wrong|incorrect|correct|right)\b",
        requires="wrong incorrect correct right",
    ),
    create_rule("english", "$", before=r"how(?: is|'?s| good is) my "),
    # The misspellings of a text are evidence of who wrote it.
    create_rule(
        "scam phishing spam legit legitimate fake genuine real fraud suspicious native ai",
        rf"(?: \w++)?{_SENTENCE_END}",
        before=rf"(?:is|are|was|does|could|if|whether) (?:this|these|the following){_NEAR}",
        requires="this these following",
    ),
    create_rule("scam phishing legit", "$", before=r"^(?:(?:is (?:it|that) )?(?:an? )?)"),
    create_rule("real fake genuine", rf" {TEXT}", before=r"(?:this is|is this) an? ", requires="this"),
    create_rule(
        "level grade score", rf"{_NEAR}(?:is|give) (?:this|my)\b", before=r"what (?:\w++ )?", requires="what"
    ),
)
_COPY_RULES = (
    create_rule("verbatim"),
    create_rule("word letter character", r" (?:for|by) (?:word|letter|character)"),
    create_rule("typed written wrote", before=r"(?:exactly|just|it|this|them) as (?:i )?|as i "),
    create_rule("exactly", r" as (?:is|it is|shown|given|i)\b"),
    create_rule(
        "repeat echo copy print type transcribe",
        rf"(?! of\b){_NEAR}(?:exactly(?! (?:\d|(?:one|two|three|four|five|six|ten)\b))"
        r"|unchanged|as[- ]is|back to me)\b",
        requires="exactly unchanged as back",
    ),
    create_rule(
        "fix fixing correct correcting",
        r"(?! (?:an?|or|and) (?!change|edit|alter|improve))",
        before=r"(?:do not|don'?t|without) ",
        requires="not don dont without",
    ),
    create_rule("mistakes errors typos", before=rf"(?:keep|leave|preserve) (?:{DETERMINER} ){{1,2}}"),
)
_WORD_RULES = (
    create_rule(
        "spell spells",
        r"(?! (?:out|slots?)\b)",
        before=r"^|(?:you|u|i|to|we|please|pls|he|she|they|you'd|people) ",
    ),
    create_rule("one single", r" [b-z] or (?:two|double)\b", requires="two double"),
    create_rule(
        "double two",
        r" [b-z](?:'?s)?(?= or\b|$)",
        before=r"(?:with|have|has) (?:a )?",
        requires=_DOUBLED_LETTERS,
    ),
    create_rule("write", before=r"(?:right|correct|proper) way to ", requires="way"),
    create_rule("say write", before=r"(?:correct|right|wrong|ok|okay|proper) to |^can (?:i|you) (?=say)"),
    create_rule("underlined", r" in red"),
    create_rule("which", r" (?:one |of these )?is (?:correct|right)(?=,|$)", requires="correct right"),
    create_rule("unscramble unjumble anagram anagrams palindrome palindromes levenshtein"),
    create_rule("scrambled jumbled", r" (?:word|letter)"),
    create_rule("scrabble wordle", r"(?=.{0,60}?\b(?:words?|guess|valid|legal|allowed|letters)\b)"),
    create_rule(
        "scrabble wordle",
        before=rf"(?:valid|legal|allowed|play|score|worth|words?|guess)\b{_NEAR}(?:in|for) ",
    ),
    create_rule("edit", r" distance"),
    create_rule(
        "many",
        r" (?:times does the letter|(?:vowels|consonants|syllables|[a-z]'?s(?<! [aiu]s)|[b-z](?= in))\b"
        r"|(?:letters?|characters) (?:(?:are|is|there|in|does|the word) ){1,4}\S++(?: have| has)?(?:$|,))",
    ),
    create_rule(
        "letters vowels characters word",
        before=r"(?:count|reverse|rearrange|sort) the ",
        requires="count reverse rearrange sort",
    ),
    create_rule("letters", r" (?:of|in) the word"),
    create_rule("word", r"(?! for\b)", before=r"an? (?:real|actual|valid|proper|english) |a (?=word$)"),
)
_MENTION_RULES = (
    create_rule(f"{SPELLING_WORDS} autocorrected"),
    create_rule("grammar", before=rf"(?:{DETERMINER}(?<!the)|is the|'s the) "),
)
_RULES_BY_KIND: dict[Kind, tuple[KeywordPattern, ...]] = {
    "proofread": _PROOFREAD_RULES,
    "review": _REVIEW_RULES,
    "copy": _COPY_RULES,
    "word": _WORD_RULES,
    "mention": _MENTION_RULES,
}
KINDS = {rule: kind for kind, rules in _RULES_BY_KIND.items() for rule in rules}
RULES = KeywordIndex(*KINDS)
