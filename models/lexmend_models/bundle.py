"""Loads the trained artifact, the arrays that are derived from it, and the language model."""

from collections.abc import Collection, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from lexmend_models.arrays import Array
from lexmend_models.artifact import ASSETS, ArtifactConfig, read_config, verify_files
from lexmend_models.cache import get_or_build, report_progress
from lexmend_models.edit_scorer import EditScorer
from lexmend_models.first_stage import FirstStage
from lexmend_models.foreign_words import ForeignWords, build_foreign_words
from lexmend_models.language_model.masked_model import MaskedLanguageModel
from lexmend_models.ranker import Ranker
from lexmend_models.surprisal_features import SURPRISAL_RANKER_FILE
from lexmend_models.token_features import (
    SIGNAL_COLUMNS,
    TokenFeaturizer,
    TokenKey,
    build_index,
    withhold_signals,
)
from lexmend_models.token_store import TokenStore, build_token_table


class ModelBundle:
    def __init__(self, cache_directory: Path, threads: int, without: Collection[str] = ()) -> None:
        self.language_model = MaskedLanguageModel(cache_directory, threads)
        self.config, index_directory = prepare_artifact(cache_directory)
        featurizer = TokenFeaturizer(ASSETS, index_directory)
        self.lexicon = featurizer.lexicon
        self.foreign_words = ForeignWords(index_directory)
        self.first_stage = FirstStage(ASSETS, self.lexicon)
        self.surprisal_ranker = Ranker(ASSETS / SURPRISAL_RANKER_FILE)
        score_tokens = partial(_score_tokens, featurizer, self.first_stage.edit_scorer, without)
        # The table's records were computed with every signal.
        self.tokens = TokenStore(score_tokens, None if SIGNAL_COLUMNS.keys() & without else index_directory)


def prepare_artifact(cache_directory: Path) -> tuple[ArtifactConfig, Path]:
    """Verify the artifact, and return its config and the directory of its derived arrays."""
    config = read_config(ASSETS)
    verify_files(ASSETS, config)
    name = f"index-{version('lexmend')}-{config.compute_files_digest()}"
    return config, get_or_build(cache_directory / name, _build_derived_arrays)


def _score_tokens(
    featurizer: TokenFeaturizer, scorer: EditScorer, without: Collection[str], keys: Sequence[TokenKey]
) -> Array:
    records = featurizer.featurize(keys)
    withhold_signals(records["features"], without)
    return scorer.score_tokens(records)


def _build_derived_arrays(directory: Path) -> None:
    report_progress("indexing the lexicon")
    build_index(ASSETS, directory)
    build_foreign_words(directory)
    featurizer = TokenFeaturizer(ASSETS, directory)
    build_token_table(
        partial(_score_tokens, featurizer, EditScorer(ASSETS), ()), featurizer.lexicon, directory
    )
