"""Picks the thresholds on the development split of labelled typos, and writes them to the config."""

import argparse
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import Path
from random import Random
from typing import get_args

import numpy as np

from lexmend import Edit, Guard
from lexmend_models.artifact import ASSETS, read_config, write_config
from lexmend_models.bundle import ModelBundle
from lexmend_models.cache import get_cache_directory
from lexmend_models.thresholds import DEFAULT_MIN_CONFIDENCE, WordClass, classify_word
from lexmend_models.tokenization import get_form, split_words
from training.noise.keying import add_keying_error

_UNCERTAINTIES = (0.1, 0.07, 0.05, 0.035, 0.025, 0.015)
_PRIOR_STRENGTH = 2.0
_SIMULATED_RATE, _SIMULATION_STEP = 0.12, 2

type Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Outcome:
    original: str
    typo_probability: float
    gain: int
    """How many more words agree with the intended text; negative if the word was right as typed."""


def read_development_pairs(paths: Sequence[Path]) -> list[Pair]:
    """Return the typed and the intended text of the rows whose intended text has an even CRC-32."""
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return [(row["noisy"], row["clean"]) for row in rows if zlib.crc32(row["clean"].encode()) % 2 == 0]


def add_keying_errors(texts: Sequence[str]) -> list[Pair]:
    """Real prompts have too few dense typos to show what reading less costs there."""
    rng = Random(0)

    def retype_word(match: re.Match[str]) -> str:
        return add_keying_error(match[0], rng) if rng.random() < _SIMULATED_RATE else match[0]

    return [(re.sub(r"\b[a-z]{2,}\b", retype_word, text), text) for text in texts]


def collect_outcomes(guard: Guard, pairs: Sequence[Pair]) -> list[Outcome]:
    outcomes = []
    for typed, intended in pairs:
        result = guard.repair(typed)
        probabilities = {
            finding.start: finding.probability for finding in result.findings if finding.kind == "typo"
        }
        outcomes += [
            Outcome(edit.original, probabilities[edit.start], measure_gain(typed, edit, intended))
            for edit in result.edits
            if edit.confidence >= DEFAULT_MIN_CONFIDENCE and edit.start in probabilities
        ]
    return outcomes


def measure_gain(typed: str, edit: Edit, intended: str) -> int:
    """Return how many more words `edit` makes agree with `intended`, ignoring letter case and punctuation."""

    def count_matches(text: str) -> int:
        words, expected = ([get_form(word) for word in split_words(version)] for version in (text, intended))
        return sum(
            block.size for block in SequenceMatcher(None, words, expected, False).get_matching_blocks()
        )

    return count_matches(typed[: edit.start] + edit.replacement + typed[edit.end :]) - count_matches(typed)


def fit_threshold(outcomes: Sequence[Outcome], precision: float) -> float:
    """Return the typo probability at which an edited word was mistyped with probability `precision`.

    The sets hold too few doubtful edits to count them by threshold, so this is Platt scaling, with a prior
    that the rankers are calibrated as they are.
    """
    probabilities = np.array([outcome.typo_probability for outcome in outcomes]).clip(0.005, 0.995)
    inputs = np.column_stack([np.log(probabilities / (1 - probabilities)), np.ones(len(outcomes))])
    targets, identity = np.array([outcome.gain >= 0 for outcome in outcomes]), np.array([1.0, 0.0])
    weights = np.zeros(2)
    for _ in range(50):  # Newton's method
        fitted = 1 / (1 + np.exp(-inputs @ weights))
        gradient = inputs.T @ (fitted - targets) + _PRIOR_STRENGTH * (weights - identity)
        hessian = (inputs.T * fitted * (1 - fitted)) @ inputs + _PRIOR_STRENGTH * np.eye(2)
        weights -= np.linalg.solve(hessian, gradient)
    log_odds = (np.log(precision / (1 - precision)) - weights[1]) / max(weights[0], 0.1)
    return round(float(np.clip(1 / (1 + np.exp(-log_odds)), DEFAULT_MIN_CONFIDENCE, 0.99)), 3)


def calibrate(pairs: Sequence[Pair], precision: float, name_precision: float, retention: float) -> None:
    config, lexicon = read_config(ASSETS), ModelBundle(get_cache_directory(), threads=1).lexicon

    simulated = add_keying_errors([intended for _, intended in pairs[::_SIMULATION_STEP]])

    def store_thresholds(**thresholds: float) -> None:
        write_config(ASSETS, replace(config, thresholds=replace(config.thresholds, **thresholds)))

    def count_repairs(guard: Guard) -> int:
        return sum(int(np.sign(outcome.gain)) for outcome in collect_outcomes(guard, [*pairs, *simulated]))

    outcomes = collect_outcomes(Guard(effort="thorough", min_confidence=0), pairs)
    thresholds = {}
    for word_class in get_args(WordClass.__value__):
        selected = [outcome for outcome in outcomes if classify_word(outcome.original, lexicon) == word_class]
        thresholds[word_class] = fit_threshold(
            selected, name_precision if word_class == "name" else precision
        )
        print(f"{word_class}: {thresholds[word_class]}, from {len(selected)} edits")

    store_thresholds(**thresholds)
    thorough_count = count_repairs(Guard(effort="thorough"))
    for uncertainty in _UNCERTAINTIES:
        store_thresholds(**thresholds, uncertainty=uncertainty)
        if (count := count_repairs(Guard())) >= retention * thorough_count:
            break
    print(f"uncertainty: {uncertainty}, with {count} of the {thorough_count} net repairs of thorough effort")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("typos", type=Path, nargs="+", help="JSON Lines with `noisy` and `clean`")
    parser.add_argument("--precision", type=float, default=0.7, help="of the least certain edit that is made")
    parser.add_argument("--name-precision", type=float, default=0.8, help="the same for a possible name")
    parser.add_argument(
        "--retention",
        type=float,
        default=0.995,
        help="share of thorough effort's repairs that standard makes",
    )
    options = parser.parse_args()
    calibrate(
        read_development_pairs(options.typos), options.precision, options.name_precision, options.retention
    )


if __name__ == "__main__":
    main()
