from types import SimpleNamespace

import pytest
import transformers

from lexmend_eval.backends.base import Completion, Request, RequestFailure
from lexmend_eval.backends.reader import ReaderBackend
from lexmend_eval.runner.store import read_run
from tests.evaluation.support.files import write_jsonl

VOCABULARY = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "new", "york", "in", "ann", "lives", "where"]


@pytest.fixture(scope="module")
def model_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reader")
    config = transformers.DistilBertConfig(
        vocab_size=len(VOCABULARY), dim=8, n_layers=1, n_heads=1, hidden_dim=8
    )
    transformers.DistilBertForQuestionAnswering(config).save_pretrained(directory)
    vocabulary = {token: index for index, token in enumerate(VOCABULARY)}
    transformers.DistilBertTokenizer(vocab=vocabulary).save_pretrained(directory)
    return str(directory)


@pytest.mark.parametrize("filler_count", [0, 700])
def test_best_span_comes_from_context_in_any_window(filler_count, model_directory):
    def point_at_new_york(input_ids, **_):
        start, end = ((input_ids == VOCABULARY.index(token)).float() for token in ("new", "york"))
        return SimpleNamespace(start_logits=start, end_logits=end)

    backend = ReaderBackend(model_directory, device="cpu")
    backend.model.forward = point_at_new_york
    request = Request(f"{'in ' * filler_count}Ann lives in New  York.\n\nWhere in new york?")
    assert dict(backend.generate([request])) == {request: Completion("New  York")}


def test_prompt_without_context_fails(model_directory):
    [(_, result)] = ReaderBackend(model_directory, device="cpu").generate([Request("Where?")])
    assert isinstance(result, RequestFailure)


def test_run_sends_reader_no_instruction(model_directory, run_bench_cli, tmp_path, output_directory):
    row = {"context": "Ann lives in York.", "prompt": "Where is Ann?", "answer": "York"}
    options = ("--task", write_jsonl(tmp_path / "task.jsonl", [row]), "--defense", "none")
    assert (
        run_bench_cli("run", "--model", f"reader:{model_directory}", *options, "--out", output_directory) == 0
    )
    record = next(record for record in read_run(output_directory).records if record.noise == "clean")
    assert record.prompt == "Ann lives in York.\n\nWhere is Ann?"
    assert record.output in row["context"]
