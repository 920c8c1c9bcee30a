"""Retypes a text as one of several kinds of typist would."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from random import Random

from lexmend_models.lexicon import Lexicon
from lexmend_models.style_variants import is_style_variant
from lexmend_models.symbols import MAX_WORD_LENGTH
from training.noise.draft import Draft, Typo, parse_draft
from training.noise.keying import add_keying_error, add_ocr_error, substitute_adjacent_key, transpose_letters
from training.noise.misspelling import Misspeller
from training.noise.novel_words import NovelWords
from training.noise.real_words import RealWordConfuser
from training.noise.spacing import Spacer, shift_space
from training.noise.styles import Stylist, vary_case_and_punctuation

NOISE_DATA = Path(__file__).parents[1] / "word_lists" / "data"


@dataclass(frozen=True, slots=True)
class Profile:
    share: float
    """Of all texts."""
    rates: tuple[float, float]
    """The range of typos per word, which is drawn from log-uniformly."""
    families: dict[str, float]
    habit_share: float = 0.45
    """Of these typists, those who confuse homophones and compounds however carefully they type."""


PROFILES = (
    Profile(0.20, (1e-9, 1e-9), {"keying": 1}, habit_share=0.25),
    Profile(
        0.35,
        (0.012, 0.10),
        {"keying": 44, "spelling": 20, "real_word": 21, "break": 3, "merge": 4, "shift": 1},
    ),
    Profile(0.13, (0.02, 0.16), {"keying": 16, "spelling": 58, "real_word": 21, "break": 2.5, "merge": 2.5}),
    Profile(
        0.11,
        (0.08, 0.30),
        {"keying": 72, "spelling": 13, "real_word": 10, "break": 1, "merge": 3, "shift": 1},
    ),
    Profile(0.11, (0.05, 0.30), {"adjacent_key": 1}, habit_share=0),
    Profile(0.09, (0.05, 0.30), {"transposition": 1}, habit_share=0),
    Profile(0.01, (0.03, 0.25), {"scanner": 92, "keying": 3, "break": 3, "merge": 2}),
)
_REPEATED_MISSPELLING_RATE = 0.6
_COMPOUND_BREAK_RATE, _MAX_HABIT_RATE = 0.1, 0.15


class Typist:
    def __init__(self, lexicon: Lexicon, noise_data: Path = NOISE_DATA) -> None:
        self._lexicon = lexicon
        self._misspeller = Misspeller(noise_data / "misspellings.tsv.xz", lexicon)
        self._stylist = Stylist(lexicon, NovelWords(lexicon, self._misspeller))
        self._spacer, self._confuser = Spacer(lexicon), RealWordConfuser(noise_data, lexicon)
        # For each family of one word's typos: a word's relative probability of one, and the typo.
        self._families: dict[str, tuple[Callable[[str], float], Callable[[str, Random], str]]] = {
            "keying": (lambda word: min(len(word), 11) ** 0.9 if len(word) > 1 else 0.15, add_keying_error),
            "spelling": (self._get_misspelling_propensity, self._misspeller.misspell),
            "real_word": (self._confuser.get_propensity, self._confuser.draw_confusion),
            "break": (self._spacer.get_break_propensity, self._spacer.break_word),
            "adjacent_key": (lambda word: len(word) > 1, substitute_adjacent_key),
            "transposition": (lambda word: len(word) > 1, transpose_letters),
            "scanner": (lambda word: len(word) - 1, add_ocr_error),
        }

    def retype(self, text: str, rng: Random) -> tuple[str, list[Typo]]:
        """Return the text as typed, and its typos."""
        draft = parse_draft(text)
        self._stylist.vary_words(draft, rng)
        forms, corrections = [word.lower() for word in draft.words], self._misspeller.corrections
        draft.intended = {
            index: corrections[form]
            for index, form in enumerate(forms)
            if form in corrections and self._is_typo(form, corrections[form])
        }

        profile = rng.choices(PROFILES, [profile.share for profile in PROFILES])[0]
        lowest, highest = profile.rates
        indices = draft.list_editable()
        typo_count = rng.binomialvariate(len(indices), lowest * (highest / lowest) ** rng.random())
        families = rng.choices(list(profile.families), list(profile.families.values()), k=typo_count)
        for family in dict.fromkeys(families):
            add_typos = self._add_word_typos if family in self._families else self._add_pair_typos
            add_typos(draft, forms, indices, family, families.count(family), rng)
        if rng.random() < profile.habit_share:
            self._add_habitual_errors(draft, forms, indices, rng)
        vary_case_and_punctuation(draft, rng)
        return draft.render()

    def _add_habitual_errors(self, draft: Draft, forms: list[str], indices: list[int], rng: Random) -> None:
        """Unlike slips, these have a rate for each use of a word, whatever else the text has."""
        words, spacer = draft.words, self._spacer
        for index in indices:
            form, random_value = forms[index], rng.random()
            if random_value > _MAX_HABIT_RATE or index in draft.intended or not words[index]:
                continue
            if random_value < self._confuser.get_homophone_rate(form):
                typed = self._confuser.draw_homophone(form, rng)
            elif random_value < _COMPOUND_BREAK_RATE and spacer.is_compound(form):
                typed = spacer.break_word(form, rng)
            else:
                if index + 1 in indices and spacer.is_written_as_one_word(form, forms[index + 1]):
                    self._add_pair_typo(draft, forms, index, "merge", rng)
                continue
            if self._is_typo(typed, form):
                words[index], draft.intended[index] = _copy_case(words[index], typed, rng), form

    def _get_misspelling_propensity(self, word: str) -> float:
        """Long and rare words are the ones that people cannot spell, if they are words at all."""
        zipf = self._lexicon.get_zipf(word)
        rarity_factor = min(max(6.5 - zipf, 0.3), 3) if self._lexicon.get_suggestible_id(word) else 0.3
        return float(min(len(word) - 1, 9) ** 1.3 * rarity_factor)

    def _add_word_typos(
        self, draft: Draft, forms: list[str], indices: list[int], family: str, count: int, rng: Random
    ) -> None:
        get_propensity, make_typo = self._families[family]
        weights = [get_propensity(forms[index]) for index in indices]
        if family in ("keying", "spelling", "real_word"):
            weights = [
                weight * _get_case_factor(draft.words[i]) for i, weight in zip(indices, weights, strict=True)
            ]
        for index in rng.choices(indices, weights, k=count) if any(weights) else ():
            word = forms[index]
            typed = make_typo(word, rng)
            if not self._is_typo(typed, word):
                continue
            is_repeated = family == "spelling" and rng.random() < _REPEATED_MISSPELLING_RATE
            for target in [other for other in indices if forms[other] == word] if is_repeated else [index]:
                if target not in draft.intended and draft.words[target]:
                    draft.words[target] = _copy_case(draft.words[target], typed, rng)
                    draft.intended[target] = word

    def _add_pair_typos(
        self, draft: Draft, forms: list[str], indices: list[int], family: str, count: int, rng: Random
    ) -> None:
        editable = set(indices)
        firsts = [index for index in indices if index + 1 in editable]
        weights = [
            self._spacer.get_merge_propensity(forms[index], forms[index + 1])
            if family == "merge"
            else min(len(forms[index]), len(forms[index + 1])) > 1
            for index in firsts
        ]
        for index in rng.choices(firsts, weights, k=count) if any(weights) else ():
            self._add_pair_typo(draft, forms, index, family, rng)

    def _add_pair_typo(self, draft: Draft, forms: list[str], index: int, family: str, rng: Random) -> None:
        words, following = draft.words, index + 1
        is_untouched = (
            draft.intended.keys().isdisjoint((index, following)) and words[index] and words[following]
        )
        if not is_untouched or draft.gaps[following] != " ":
            return
        if family == "merge":
            words[index] = self._spacer.merge_words(words[index], words[following], rng)
            words[following] = draft.gaps[following] = ""
            draft.intended[index] = f"{forms[index]} {forms[following]}"
        else:
            words[index], words[following] = shift_space(words[index], words[following], rng)
            draft.intended |= {index: forms[index], following: forms[following]}

    def _is_typo(self, typed: str, word: str) -> bool:
        if not 0 < len(typed) <= MAX_WORD_LENGTH or typed[0] == "'" or typed[-1] in ",;['" or typed.isdigit():
            return False
        return not is_style_variant(typed, word, self._lexicon)


def _get_case_factor(word: str) -> float:
    """People take more care over acronyms and identifiers."""
    return 1 if word.islower() or word.istitle() else 0.2


def _copy_case(original: str, typed: str, rng: Random) -> str:
    if original.islower():
        return typed
    if original.isupper() and len(original) > 1:
        return typed.upper()
    initial = original[0].lower()
    if typed[:2] == original[1::-1].lower() and rng.random() < 0.8:  # the shift key moved with the letter
        return typed[0] + typed[1:].capitalize()
    if typed == original[1:].lower() and rng.random() < 0.85:
        return typed
    if typed[:2] == initial * 2 and rng.random() < 0.5:
        return typed[:2].upper() + typed[2:]
    return typed.capitalize()
