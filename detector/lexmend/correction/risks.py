"""Words that may well be meant as typed, for reasons that the rankers cannot see."""

import re

from lexmend.correction.prediction import Prediction
from lexmend_models.lexicon import Lexicon
from lexmend_models.tokenization import get_form

STRICT_TYPO_THRESHOLD = 0.985
"""Such a word is edited only at this probability of a typo. It is a limit on harm, not a fitted value."""

_PRODUCTIVE_PREFIX = re.compile(
    "anti|auto|co|extra|hemi|hyper|hypo|infra|inter|intra|macro|meta|micro|mono|multi|neuro|non|out|over|para"
    "|peri|poly|post|pre|pseudo|re|semi|sub|supra|trans|ultra|under|un"
)
_SUFFIXES = (("ation", "ate"), ("less", ""), ("like", ""), ("wise", ""))
"""Each productive suffix, and the ending of the stem that it replaces."""
_MIN_STEM_LENGTH, _MIN_PART_LENGTH, _MIN_PART_ZIPF = 5, 4, 4.0
_MAX_JARGON_ZIPF, _MIN_JARGON_COUNT = 3.5, 2
_MAX_CONTENT_WORD_ZIPF = 5.2
_MAX_CONTRACTION_DEFICIT = 0.3  # Zipf units


def requires_strict_threshold(prediction: Prediction, lexicon: Lexicon) -> bool:
    typed, intended = get_form(prediction.original), prediction.candidates[0][0]
    if not lexicon.is_lower_case_word(typed):
        return (len(typed) > 2 and lexicon.is_term(typed)) or _is_derived_word(typed, intended, lexicon)
    is_jargon = (
        prediction.nearby_rare_count >= _MIN_JARGON_COUNT and lexicon.get_zipf(typed) < _MAX_JARGON_ZIPF
    )
    # People seldom repeat a content word within a few words, but they do contrast two similar ones.
    is_contrast = intended in prediction.nearby_forms and lexicon.get_zipf(intended) < _MAX_CONTENT_WORD_ZIPF
    return is_jargon or is_contrast or _may_lack_apostrophe(typed, lexicon)


def _is_derived_word(typed: str, intended: str, lexicon: Lexicon) -> bool:
    """Return whether `typed` is a word with an affix, or two words, as unlisted terms often are."""
    return " " not in intended and (_has_affix(typed, lexicon) or _is_compound(typed, lexicon))


def _has_affix(typed: str, lexicon: Lexicon) -> bool:
    stems = [typed[prefix.end() :]] if (prefix := _PRODUCTIVE_PREFIX.match(typed)) else []
    stems += [typed.removesuffix(suffix) + ending for suffix, ending in _SUFFIXES if typed.endswith(suffix)]
    return any(len(stem) >= _MIN_STEM_LENGTH and lexicon.is_lower_case_word(stem) for stem in stems)


def _is_compound(typed: str, lexicon: Lexicon) -> bool:
    def is_common(part: str) -> bool:
        return lexicon.get_zipf(part) >= _MIN_PART_ZIPF and lexicon.is_lower_case_word(part)

    indices = range(_MIN_PART_LENGTH, len(typed) - _MIN_PART_LENGTH + 1)
    return any(is_common(typed[:index]) and is_common(typed[index:]) for index in indices)


def _may_lack_apostrophe(typed: str, lexicon: Lexicon) -> bool:
    contraction = f"{typed[:-1]}'{typed[-1]}"
    return lexicon.get_zipf(contraction) > lexicon.get_zipf(typed) - _MAX_CONTRACTION_DEFICIT
