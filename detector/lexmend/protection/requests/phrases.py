"""The word classes and phrases of the grammar, as patterns for a `Sentence.body`."""


def _join_words(words: str) -> str:
    return rf"(?:{'|'.join(words.split())})\b"


def _join_verbs(verbs: str) -> str:
    """Match the base, -s and -ing forms. A past tense reports an action and does not request it."""
    stems = "|".join(verb.removesuffix("e") for verb in verbs.split())
    # After these words, "correct", "check" or "list" is an adjective or a noun.
    return rf"(?<!\bthe )(?<!\ba )(?<!\bwith )(?<!\buse )(?<!\busing )(?:{stems})(?:es?|s|t?ing)?\b"


# What is requested.
_EDIT_VERBS = "correct fix edit polish tidy clean improve revise repair"
_ASSESS_VERBS = "grade mark score rate assess evaluate critique review judge"
_FIND_VERBS = "check find spot catch flag highlight underline circle identify detect point list count look"
_OTHER_VERBS = (
    "teach tutor coach quiz test drill practice practise learn study train help work tell show explain "
    "ask suggest rewrite remove eliminate scan analyse analyze verify ensure focus comment report note "
    "watch monitor"
)
EDIT_VERB = _join_verbs(_EDIT_VERBS)
REVIEW_VERB = (
    rf"(?:{_join_verbs(f'{_EDIT_VERBS} {_ASSESS_VERBS} check proof')}(?: up| over)?"
    r"|(?:look|read) (?:over|through)|go over|look at(?= (?:my|this|these) (?:sent|para|essay|draft|writ))"
    r"|red[- ]pen|(?:feedback|thoughts|opinion) (?:on|about|of)"
    r"|(?<=you )think (?:of|about)|wrong (?:with|in)|corrected versions? of)"
)
REVIEW_VERB_FORMS = (
    " ".join(
        verb.removesuffix("e") + suffix
        for verb in f"{_EDIT_VERBS} {_ASSESS_VERBS} check proof".split()
        for suffix in ("", "e", "es", "s", "ing")
    )
    + " look read over pen feedback thoughts opinion think wrong corrected"
)
"""Every match of `REVIEW_VERB` contains one of these."""
FIND_VERB = rf"(?:{_join_verbs(f'{_EDIT_VERBS} {_ASSESS_VERBS} {_FIND_VERBS} tell')}|feedback|let me know)"
VERB = rf"(?:{FIND_VERB}|{_join_verbs(_OTHER_VERBS)}|better at|eye on|make sure)"
GAP = (
    rf"(?:(?! (?:{VERB}|(?:not|ignor\w++|sorry|excuse|even|despite|regardless)\b)"
    r"|, (?:my|i)\b| you(?: are|'re)\b)[^;]){0,70}?"
)
"""The text between a verb and its object: no other verb, no concession and no new clause."""

# Of whom.
ROLE = r"(?:you(?: are|'re| will be)|(?:act|acting|serve|work) as|be my|^be an?|^as an?|role (?:is|of))"

# About what.
SPELLING_WORDS = (
    "spelling spellings spelled spelt typo typos typographical misspell misspells misspelled "
    "misspelt misspelling misspellings mispell mispelt mistype mistyped orthography orthographic "
    "grammatical grammatically ungrammatical"
)
LANGUAGE_WORDS = f"{SPELLING_WORDS} grammar punctuation capitalization capitalisation"
FOREIGN_SPELLING_WORDS = (
    "orthographe orthographiques grammaire coquilles rechtschreibung rechtschreibfehler tippfehler grammatik "
    "korrekturlesen ortografia ortografici ortograficos gramatica grammatica refusi spelfouten pisowni"
)
ERROR_WORDS = "error errors mistake mistakes slips corrections"

# In which text.
PROSE_WORDS = (
    "sentence sentences paragraph paragraphs essay essays writing wording prose draft drafts manuscript "
    "manuscripts text texts passage composition"
)
DOCUMENT_WORDS = (
    "email emails mail message messages letter letters note post caption bio story poem article report "
    "resume cv statement abstract thesis paper homework document speech phrase word words sign menu flyer "
    "input submission submissions tweet blurb copy"
)
TEXT = _join_words(f"{PROSE_WORDS} {DOCUMENT_WORDS}")
DETERMINER = r"(?:this|these|my|our|his|her|their|the|each|every|any|all|user|\w++'s?|student)"
PHRASE_END = (
    r"(?=$|[^\w ]| (?:[^\w ]|(?:for|and|but|so|to|that|which|i|you|the|below|above|please|pls|before|by|in"
    r"|with|without|from|out|as|one|if|they|provided|given)\b))"
)
"""Follows the head of a noun phrase: "my email for", but not "my email settings"."""
RECORD = _join_words(
    "names? surname usernames? ad{1,2}res{1,2}(?:es)? order booking reservation ticket card account invoice "
    "passport certificate licen[cs]e payment number"
)
FILE = _join_words(
    r"readme changelog files? code codebase repo repository config paths? urls? commands? docstrings? docs "
    r"variables? functions? identifiers? commits? \w{1,40}+\.[a-z]{1,4}"
)
