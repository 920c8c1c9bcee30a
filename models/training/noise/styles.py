"""Ways of writing that are meant as typed: letter case, punctuation, texting and learners' grammar."""

import re
from random import Random

from lexmend_models.lexicon import Lexicon
from training.corpus.shards import PROTECTED_START
from training.noise.draft import Draft
from training.noise.novel_words import NovelWords

_TEXTING = {
    "you": ("u", "ya"), "your": ("ur", "yr"), "you're": ("ur",), "are": ("r",),
    "please": ("pls", "plz", "plse"), "thanks": ("thx", "ty", "thanx"),
    "because": ("bc", "cuz", "cos", "coz"), "people": ("ppl",), "about": ("abt",), "with": ("w",),
    "though": ("tho",), "although": ("altho",), "through": ("thru",), "really": ("rly", "rlly"),
    "okay": ("ok", "k"), "tomorrow": ("tmrw", "tmr"), "something": ("smth", "sth"), "information": ("info",),
    "message": ("msg",), "account": ("acct", "acc"), "favorite": ("fav", "fave"),
    "probably": ("prob", "prolly"), "why": ("y",), "and": ("n",), "before": ("b4",), "what": ("wat", "wut"),
    "yes": ("yea", "yep", "ya"), "no": ("nah", "nope"), "little": ("lil",), "them": ("em",),
    "minutes": ("mins",), "week": ("wk",), "year": ("yr",), "years": ("yrs",), "number": ("num",),
    "patient": ("pt",), "history": ("hx",), "until": ("til", "till"), "night": ("nite",), "amount": ("amt",),
    "appointment": ("appt",), "government": ("govt",), "department": ("dept",), "hours": ("hrs",),
    "someone": ("sb", "smn"),
}  # fmt: skip
_STRETCHABLE = frozenset(
    {"so", "no", "hey", "hi", "please", "very", "yes", "too", "way", "really", "well", "love"}
)
_GRAMMAR_ERRORS = {
    "a": ("an", ""), "an": ("a", ""), "the": ("",), "is": ("are", ""), "are": ("is",), "has": ("have",),
    "have": ("has",), "was": ("were",), "were": ("was",), "does": ("do",), "these": ("this",), "to": ("",),
}  # fmt: skip
_PUNCTUATION = re.compile(r"[.,?!;:]+(?= |$)")
_SPACE_AFTER_PUNCTUATION = re.compile(r"(?<=[.,?!]) ")


class Stylist:
    def __init__(self, lexicon: Lexicon, novel_words: NovelWords) -> None:
        self._lexicon, self._novel_words = lexicon, novel_words

    def vary_words(self, draft: Draft, rng: Random) -> None:
        """Replace some words by others that are no typos. Call this before adding typos."""
        if rng.random() < 0.3:
            self._replace_rare_words(draft, rng)
        if rng.random() < 0.035:
            self._derive_word(draft, rng)
        if rng.random() < 0.04:
            self._use_texting(draft, rng)
        if rng.random() < 0.05:
            self._make_grammar_errors(draft, rng)
        if rng.random() < 0.012:
            self._add_labels(draft, rng)
        if rng.random() < 0.008:
            _hyphenate_word(draft, rng)
        if rng.random() < 0.15:
            _drop_apostrophes(draft)

    def _replace_rare_words(self, draft: Draft, rng: Random) -> None:
        novel, replacements = self._novel_words, dict[str, str]()
        is_lower_case = rng.random() < 0.35
        for index in draft.list_editable():
            word = draft.words[index]
            if word not in replacements:
                if novel.is_name(word) and rng.random() < 0.6:
                    name = novel.draw_name(rng)
                    replacements[word] = name if is_lower_case else name.capitalize()
                elif novel.is_rare_word(word) and rng.random() < 0.3:
                    replacements[word] = novel.draw_term(rng)
            draft.words[index] = replacements.setdefault(word, word) or word

    def _derive_word(self, draft: Draft, rng: Random) -> None:
        words = draft.words
        options = [
            i for i in draft.list_editable() if words[i].islower() and self._lexicon.get_zipf(words[i]) < 4.8
        ]
        if options:
            index = rng.choice(options)
            words[index] = self._novel_words.derive_word(words[index], rng)

    def _add_labels(self, draft: Draft, rng: Random) -> None:
        """Start sentences with a word in brackets, as transcripts, notes and templates do."""
        labels = [self._novel_words.draw_common_word(rng) for _ in range(2)]
        for index in reversed(draft.list_editable()):
            if (index == 0 or draft.gaps[index] == ". ") and rng.random() < 0.8:
                draft.words.insert(index, rng.choice(labels))
                draft.gaps[index : index + 1] = f"{draft.gaps[index]}[", "] "

    def _use_texting(self, draft: Draft, rng: Random) -> None:
        for index in draft.list_editable():
            word, random_value = draft.words[index].lower(), rng.random()
            if word in _TEXTING and random_value < (0.1 if word in ("and", "with", "what") else 0.55):
                draft.words[index] = rng.choice(_TEXTING[word])
            elif word in _STRETCHABLE and random_value > 0.85:
                draft.words[index] = word + word[-1] * rng.randint(2, 4)
            elif word.endswith("ing") and random_value < 0.2 and self._lexicon.get_zipf(word) >= 5:
                draft.words[index] = word[:-1]

    def _make_grammar_errors(self, draft: Draft, rng: Random) -> None:
        for index in draft.list_editable():
            if rng.random() > 0.2:
                continue
            word = draft.words[index]
            if word in _GRAMMAR_ERRORS:
                if replacement := rng.choice(_GRAMMAR_ERRORS[word]):
                    draft.words[index] = replacement
                elif draft.gaps[index + 1] == " ":
                    draft.words[index] = draft.gaps[index + 1] = ""
            elif len(word) > 4 and word.islower():
                options = [
                    word.removesuffix(suffix) for suffix in ("s", "ed", "d", "ing") if word.endswith(suffix)
                ]
                for option in options or [word + "s"] * (rng.random() < 0.3):
                    if self._lexicon.is_lower_case_word(option) and self._lexicon.get_zipf(option) > 3:
                        draft.words[index] = option


def _hyphenate_word(draft: Draft, rng: Random) -> None:
    """Break a word at the end of a line, as text copied from print has it."""
    if options := [index for index in draft.list_editable() if len(draft.words[index]) > 6]:
        index = rng.choice(options)
        word = draft.words[index]
        cut = rng.randint(2, len(word) - 3)
        draft.words[index] = f"{PROTECTED_START}{word[:cut]}-\n{word[cut:]}"


def _drop_apostrophes(draft: Draft) -> None:
    for index in draft.list_editable():
        draft.words[index] = draft.words[index].replace("'", "")
        if draft.gaps[index + 1].startswith("'s"):
            draft.words[index] += "s"
            draft.gaps[index + 1] = draft.gaps[index + 1][2:]


def vary_case_and_punctuation(draft: Draft, rng: Random) -> None:
    """Call this last: it changes no word but in letter case."""
    random_value = rng.random()
    change_case = str.lower if random_value < 0.2 else str.upper if random_value < 0.215 else str.capitalize
    if random_value < 0.222:
        draft.words = [change_case(word) if word[:1].isalnum() else word for word in draft.words]
    elif random_value < 0.3 and draft.words and draft.words[0].istitle():
        draft.words[0] = draft.words[0].lower()

    random_value = rng.random() * (0.5 if random_value < 0.2 else 1)
    if random_value < 0.05:
        draft.gaps = [_PUNCTUATION.sub("", gap) for gap in draft.gaps]
    elif random_value < 0.07:
        draft.gaps = [_PUNCTUATION.sub(r" \g<0>", gap) for gap in draft.gaps]
    elif random_value < 0.09:
        draft.gaps = [_SPACE_AFTER_PUNCTUATION.sub("", gap) for gap in draft.gaps]
    elif random_value < 0.28:
        draft.gaps[-1] = _PUNCTUATION.sub("", draft.gaps[-1])
