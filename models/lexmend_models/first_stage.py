"""The first stage: the context-free scorer, and the ranker that adds n-gram context."""

from functools import cached_property
from pathlib import Path

from lexmend_models.arrays import Array
from lexmend_models.context_features import CONTEXT_RANKER_FILE, describe_contexts
from lexmend_models.edit_scorer import EditScorer
from lexmend_models.lexicon import Lexicon
from lexmend_models.ngrams import NgramTable
from lexmend_models.ranker import Ranker, RankerInputs, Scores


class FirstStage:
    def __init__(self, directory: Path, lexicon: Lexicon) -> None:
        self.edit_scorer = EditScorer(directory)
        self._directory, self._lexicon, self._table = directory, lexicon, NgramTable(directory)

    @cached_property
    def _context_ranker(self) -> Ranker:
        """Loaded on first use, since it is trained on the output of `describe_contexts`."""
        return Ranker(self._directory / CONTEXT_RANKER_FILE)

    def describe_contexts(self, records: Array, positions: Array) -> RankerInputs:
        return describe_contexts(records, positions, self._lexicon, self._table)

    def score_contexts(self, records: Array, positions: Array) -> Scores:
        """Return a row for each token. A token with no plausible candidate is meant as typed."""
        return self._context_ranker.score_slots(self.describe_contexts(records, positions), len(records))
