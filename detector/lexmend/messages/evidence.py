"""Words of earlier messages, as evidence that a later turn's word is meant as typed."""

import re
import sys
from collections.abc import Collection, Iterable
from dataclasses import replace
from string import capwords

from lexmend.protection.scanning import create_word_set
from lexmend.results import Edit, Finding, FindingReason, Repair

MAX_EVIDENCE_CHARS = 200_000
"""Bounds the time that one message can take."""

_WORD = re.compile(r"[^\W_]{2,40}+")
_WORD_AFTER_ESCAPE = re.compile(r"\\[nrt]([^\W_]{2,40}+)")  # in JSON, "\nword" is a line break and a word
_MID_SENTENCE_NAME = re.compile(r"[A-Z](?<=[a-z,] .)[a-z]{1,39}+")
_NAME_PAIR = re.compile(r"([A-Z][a-z]{0,39}+) (?=([A-Z][a-z]{1,39}+))")
_MIN_UNUSUAL_RARITY = 5.0  # under ten occurrences in a million words
_MIN_SURNAME_RARITY = 4.0
# A transposition of one of these is a typo however often it recurs, unless it is capitalized as a name.
_MOST_COMMON_WORDS = create_word_set("and are for from have that the this was what with you")


def extract_words(text: str) -> tuple[str, ...]:
    """Return the distinct words of `text` in lower case, and its names in title case.

    "Tax Form" gives the names "Tax" and "Tax Form", and " Form", whose space marks the tail of a name.
    """
    lowercase = text.lower()
    words = {*_WORD.findall(lowercase), *_WORD_AFTER_ESCAPE.findall(lowercase)}
    tail_starts = set()
    for pair in _NAME_PAIR.finditer(text):
        words |= {f"{pair[1]} {pair[2]}", f" {pair[2]}"}
        tail_starts.add(pair.end())
    words.update(name[0] for name in _MID_SENTENCE_NAME.finditer(text) if name.start() not in tail_starts)
    return tuple(map(sys.intern, words))


def get_lookup_keys(edits: Iterable[Edit]) -> set[str]:
    """Return the entries of `extract_words` that could withdraw one of `edits`."""
    names = [(edit.original.lower(), capwords(edit.original)) for edit in edits]
    return {key for form, name in names for key in (form, name, f" {name}")}


def withdraw_attested_edits(repair: Repair, words: Collection[str], reason: FindingReason) -> Repair:
    """Return `repair` without its edits of the unusual words and names in `words`."""
    if not words:
        return repair
    findings = {finding.start: finding for finding in repair.findings}
    attested = [edit for edit in repair.edits if _is_attested(edit, findings[edit.start], words)]
    return withdraw_edits(repair, attested, reason)


def withdraw_edits(repair: Repair, edits: Iterable[Edit], reason: FindingReason) -> Repair:
    """Return `repair` without `edits`, whose findings get `reason`. Its `text` is not updated."""
    starts = {edit.start for edit in edits}
    if not starts:
        return repair
    return replace(
        repair,
        findings=tuple(
            replace(finding, reason=reason) if finding.start in starts else finding
            for finding in repair.findings
        ),
        edits=tuple(edit for edit in repair.edits if edit.start not in starts),
    )


def _is_attested(edit: Edit, finding: Finding, words: Collection[str]) -> bool:
    if finding.kind != "typo":
        return False
    name = capwords(edit.original)
    if name in words or (f" {name}" in words and finding.rarity > _MIN_SURNAME_RARITY):
        return True
    form, intended = edit.original.lower(), edit.replacement.lower()
    if intended in _MOST_COMMON_WORDS and sorted(form) == sorted(intended):
        return False
    return form in words and finding.rarity > _MIN_UNUSUAL_RARITY
