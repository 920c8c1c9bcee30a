"""Builds the table of confusions that writers are known to make."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from training.word_lists.misspellings import Misspelling

CONFUSION_GROUPS_PATH = Path(__file__).parent / "data" / "confusion_groups.txt"


def read_confusion_groups(path: Path = CONFUSION_GROUPS_PATH) -> list[list[str]]:
    """Return the words of each line of `path` that is not a comment."""
    lines = path.read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and not line.startswith("#")]


def build_homophones(
    groups: Iterable[list[str]],
    sound_alikes: Mapping[str, set[str]],
    misspellings: Iterable[Misspelling],
) -> dict[str, set[str]]:
    """Map each intended word to the words that are typed in its place.

    These are the pairs within `groups`, their inflections that still sound alike, and the sound-alikes that a
    published list of misspellings records.
    """
    homophones = defaultdict(set)
    for group in groups:
        for intended, typed in itertools.permutations(group, 2):
            homophones[intended].add(typed)
            for inflected_intended, inflected_typed in _inflect_pair(intended, typed):
                if inflected_typed in sound_alikes.get(inflected_intended, ()):
                    homophones[inflected_intended].add(inflected_typed)
    for typed, intended, _is_learner in misspellings:
        if typed in sound_alikes.get(intended, ()):
            homophones[intended].add(typed)
    return dict(homophones)


def subtract_confusions(
    confusions: Mapping[str, set[str]], excluded: Mapping[str, set[str]]
) -> dict[str, set[str]]:
    """Return the pairs of `confusions` that `excluded` lacks."""
    remaining = {word: others - excluded.get(word, set()) for word, others in confusions.items()}
    return {word: others for word, others in remaining.items() if others}


def _inflect_pair(first: str, second: str) -> Iterator[tuple[str, str]]:
    yield f"{first}s", f"{second}s"
    for suffix in ("ed", "ing"):
        yield first.removesuffix("e") + suffix, second.removesuffix("e") + suffix
