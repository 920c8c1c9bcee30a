import json
from pathlib import Path

import numpy as np
import pytest
import torch

from lexmend_models.artifact import ASSETS, read_config, verify_files
from lexmend_models.edit_scorer import EditScorer
from lexmend_models.token_features import KEEP
from training import stages, train
from training.corpus.shards import format_document, write_shards
from training.fitting import Schedule
from training.network import SlotRanker
from training.workspace import Workspace

PROMPTS = Path(__file__).parents[3] / "data" / "prompts.jsonl"


def test_the_training_and_the_serving_form_of_the_network_agree():
    torch.manual_seed(0)
    model = SlotRanker((30, 20), (2, 3), 16)
    torch.nn.init.normal_(model.output.weight)
    inputs = torch.randint(30, (4, 5)), torch.randn(4, 2), torch.randint(20, (9, 3)), torch.randn(9, 3)
    owners, results = torch.randint(4, (9,)), []
    for is_training in (True, False):
        logits, _ = model.train(is_training)(*inputs, owners)
        results.append(
            (logits, *torch.autograd.grad(logits.square().sum(), [model.token_table, model.slot_table]))
        )
    torch.testing.assert_close(*results)


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning")  # from torch's exporter
@pytest.mark.slow
def test_a_small_run_writes_an_artifact_that_has_learned_and_resumes(
    tmp_path, monkeypatch, featurizer, index_directory
):
    documents = [format_document(json.loads(line)["text"]) for line in PROMPTS.read_bytes().splitlines()]
    write_shards(tmp_path, "prompts", documents)
    workspace = Workspace(tmp_path, ASSETS, tmp_path / "work")
    workspace.directory.mkdir()
    workspace.index.symlink_to(index_directory)
    monkeypatch.setattr(stages, "_TEXTS_PER_BATCH", 600)
    monkeypatch.setattr(stages, "_TEXTS_PER_READ_BATCH", 8)
    for name, (make_minibatches, _, _) in train.STAGES.items():
        monkeypatch.setitem(train.STAGES, name, (make_minibatches, 1, Schedule(16, 40, 2e-2, 0)))

    train.train_rankers(workspace, worker_count=1)
    train.write_artifact(workspace, "test", tmp_path / "assets")
    verify_files(tmp_path / "assets", read_config(tmp_path / "assets"))
    priors = EditScorer(tmp_path / "assets").score_tokens(featurizer.featurize(["should", "shoudl"]))[
        "priors"
    ]
    right, mistyped = 1 - np.exp(priors[:, KEEP])
    assert mistyped > 3 * right

    monkeypatch.setattr(train, "fit_ranker", lambda *_: pytest.fail("a finished stage was trained again"))
    train.train_rankers(workspace, worker_count=1)
