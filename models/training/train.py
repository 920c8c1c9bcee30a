"""Trains the three rankers and writes the artifact. Run it again with the same --work to resume."""

import argparse
import logging
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from lexmend_models.arrays import save_arrays
from lexmend_models.artifact import ASSETS, ArtifactConfig, compute_checksum, write_config
from lexmend_models.cache import get_or_build
from lexmend_models.context_features import CONTEXT_RANKER_FILE
from lexmend_models.edit_scorer import EDIT_SCORER_FILE
from lexmend_models.ngrams import NGRAM_TABLE
from lexmend_models.surprisal_features import SURPRISAL_RANKER_FILE
from lexmend_models.thresholds import Thresholds
from lexmend_models.token_features import build_index
from lexmend_models.word_pieces import VOCABULARY_FILE
from training.count_ngrams import build_ngram_table
from training.fitting import Minibatch, Schedule, export_ranker, fit_ranker
from training.parallel import map_in_parallel
from training.stages import make_context_minibatches, make_edit_minibatches, make_surprisal_minibatches
from training.workspace import Workspace

WORD_LISTS = ("lexicon.tsv.xz", "pairs.tsv.xz", "foreign.tsv.xz", "confusions.tsv.xz", VOCABULARY_FILE)
_UNCALIBRATED = Thresholds(unknown_word=0.8, dictionary_word=0.8, name=0.8, uncertainty=0.03)

type MinibatchMaker = Callable[[Workspace, int], list[Minibatch]]

STAGES: dict[str, tuple[MinibatchMaker, int, Schedule]] = {
    EDIT_SCORER_FILE: (make_edit_minibatches, 160, Schedule(128, 1, 4e-3, 0.02)),
    CONTEXT_RANKER_FILE: (make_context_minibatches, 160, Schedule(96, 2, 3e-3, 0.03)),
    SURPRISAL_RANKER_FILE: (make_surprisal_minibatches, 159, Schedule(64, 10, 2.5e-3, 0.3)),
}
"""In order: how each ranker's examples are made, from how many batches of texts, and its schedule."""

logger = logging.getLogger(__name__)


def train_rankers(workspace: Workspace, worker_count: int) -> None:
    get_or_build(workspace.index, partial(build_index, workspace.word_lists))
    workspace.artifact.mkdir(exist_ok=True)
    count_ngrams = partial(build_ngram_table, workspace.corpus, workspace.index, worker_count)
    save_arrays(workspace.artifact, {NGRAM_TABLE: workspace.get_or_compute(NGRAM_TABLE, count_ngrams)})
    for name, (make_minibatches, batch_count, schedule) in STAGES.items():
        if (workspace.artifact / name).exists():
            continue
        logger.info("%s: making examples", name)
        parts = map_in_parallel(partial(make_minibatches, workspace), range(batch_count), worker_count)
        minibatches = [minibatch for part in parts for minibatch in part]
        export_ranker(fit_ranker(minibatches, schedule), minibatches[0].inputs, workspace.artifact / name)


def write_artifact(workspace: Workspace, version: str, output_directory: Path) -> None:
    sources = [workspace.word_lists / name for name in WORD_LISTS]
    sources += [workspace.artifact / name for name in (f"{NGRAM_TABLE}.npy", *STAGES)]
    output_directory.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copyfile(source, output_directory / source.name)
    checksums = {source.name: compute_checksum(source) for source in sources}
    write_config(output_directory, ArtifactConfig(version, _UNCALIBRATED, checksums))


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m training.train", description=__doc__)
    parser.add_argument("--corpus", type=Path, required=True, help="the output of training.corpus")
    parser.add_argument("--word-lists", type=Path, required=True, help="the output of training.word_lists")
    parser.add_argument("--work", type=Path, required=True, help="a directory for about 4 GB of examples")
    parser.add_argument("--version", required=True, help="the artifact's version")
    parser.add_argument("--out", type=Path, default=ASSETS, help="default: the package's assets")
    parser.add_argument("--workers", type=int, default=2, help="processes that make examples")
    options = parser.parse_args(arguments)
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    logger.setLevel(logging.INFO)
    workspace = Workspace(options.corpus, options.word_lists, options.work)
    train_rankers(workspace, options.workers)
    write_artifact(workspace, options.version, options.out)


if __name__ == "__main__":
    main()
