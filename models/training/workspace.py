"""The work directory of a training run. Each file appears whole, so a run resumes where it stopped."""

import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lexmend_models.token_features import TokenFeaturizer
from training.examples import BatchBuilder
from training.noise.typist import Typist
from training.segments import SegmentSampler


@dataclass(frozen=True)
class Workspace:
    corpus: Path
    word_lists: Path
    directory: Path

    @property
    def index(self) -> Path:
        return self.directory / "index"

    @property
    def artifact(self) -> Path:
        """Holds the files of the artifact, as each is made."""
        return self.directory / "artifact"

    def get_or_compute[Value](self, name: str, compute: Callable[[], Value]) -> Value:
        path = self.directory / f"{name}.pickle"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_suffix(f".{os.getpid()}.partial")  # two workers may compute one value
            partial.write_bytes(pickle.dumps(compute()))
            partial.replace(path)
        value: Value = pickle.loads(path.read_bytes())
        return value


@cache
def load_featurizer(workspace: Workspace) -> TokenFeaturizer:
    return TokenFeaturizer(workspace.word_lists, workspace.index)


@cache
def load_batch_builder(workspace: Workspace) -> BatchBuilder:
    """Return this process's builder, which takes a minute to load."""
    featurizer = load_featurizer(workspace)
    sampler = workspace.get_or_compute("segments", lambda: SegmentSampler(workspace.corpus))
    return BatchBuilder(featurizer, sampler, Typist(featurizer.lexicon))
