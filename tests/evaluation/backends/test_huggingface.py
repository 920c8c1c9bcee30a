from copy import copy
from types import SimpleNamespace
from unittest.mock import Mock

import psutil
import pytest
import torch

from lexmend_eval.backends.base import Completion, Request, RequestFailure
from lexmend_eval.backends.batch import CausalBatch, EncoderDecoderBatch
from lexmend_eval.backends.huggingface import HuggingFaceBackend
from lexmend_eval.defenses.paper.retokenization import Retokenizer
from lexmend_eval.errors import BenchError
from lexmend_eval.tasks.extraction import FINAL_ANSWER_LINE
from tests.evaluation.support.tiny_models import FAMILIES, save_tiny_model

PROMPTS = [
    "Who?",
    "The museum closes at five on weekdays.",
    "Bees collect nectar",
    "What did Peter lose, and where?",
]


@pytest.fixture
def load_backend(tiny_model):
    return lambda family: HuggingFaceBackend(tiny_model(family), device="cpu", dtype="float32")


@pytest.mark.parametrize("family", FAMILIES)
def test_batch_equals_unbatched_generate(family, load_backend):
    backend = load_backend(family)
    # Rows end at different steps, and the longest outgrows the cache's spare room.
    requests = [Request(prompt, limit) for prompt, limit in zip(PROMPTS, (3, 45, 1, 9), strict=True)]
    replies = dict(backend.generate(requests))
    for request in requests:
        ids = torch.tensor([backend.encode(request).ids])
        output = backend.model.generate(ids, max_new_tokens=request.max_tokens, do_sample=False)[0]
        new = output if family == "t5" else output[ids.shape[1] :]
        assert replies[request].text == backend.tokenizer.decode(new, skip_special_tokens=True)
    assert len({reply.text for reply in replies.values()}) > 2


@pytest.mark.parametrize("family", FAMILIES)
def test_likelihoods_are_those_of_plain_passes(family, load_backend):
    backend = load_backend(family)
    choices = ("the", "a much longer ending than that", "honey bees")
    requests = [
        Request(prompt, choices=choices[n % 2 :], use_chat_template=False) for n, prompt in enumerate(PROMPTS)
    ]
    replies = dict(backend.generate(requests))
    for request, scores in backend.score_choices(requests):
        ids = list(backend.encode(request).ids)
        expected = {choice: compute_log_likelihood(backend, ids, choice) for choice in request.choices}
        assert scores == pytest.approx(list(expected.values()), rel=1e-3)
        assert replies[request].text == max(expected, key=lambda choice: expected[choice] / len(choice))


def compute_log_likelihood(backend, ids, choice):
    if backend.model.config.is_encoder_decoder:
        ending = backend.tokenizer.encode(choice)
        inputs, labels = ids, ending
    else:
        ending = backend.tokenizer.encode(f" {choice}")
        inputs, labels = ids + ending, [-100] * len(ids) + ending
    return -backend.model(torch.tensor([inputs]), labels=torch.tensor([labels])).loss.item() * len(ending)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("#### 14\nNext: #### 30\n", "#### 14\n"),
        ("<think>#### 1\n</think>#### 2\nBye", "<think>#### 1\n</think>#### 2\n"),
    ],
)
def test_generation_stops_after_final_answer_line(output, expected, load_backend, monkeypatch):
    backend = load_backend("llama")
    monkeypatch.setattr(backend, "_end_token_ids", set())
    monkeypatch.setattr(backend, "tokenizer", copy(backend.tokenizer))
    backend.tokenizer.decode = lambda ids, **_: output[: len(ids)]
    [(_, completion)] = backend.generate([Request("Who?", 40, FINAL_ANSWER_LINE)])
    assert completion == Completion(expected)


@pytest.mark.parametrize(
    ("family", "expected"),
    [("llama", "<system>Be brief.<end><user>Who?<end><bot>"), ("gpt2", "Be brief.\n\nWho?")],
)
def test_system_prompt_precedes_user_message(family, expected, load_backend):
    backend = load_backend(family)
    encoding = backend.encode(Request("Who?", system="Be brief."))
    assert backend.tokenizer.decode(encoding.ids) == expected
    assert 0 in {start for start, _ in encoding.spans[1:]}


def test_model_larger_than_memory_is_refused_before_loading(load_backend, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1000))
    with pytest.raises(BenchError, match=r"needs \d+ GiB in float32.*openai:NAME"):
        list(load_backend("llama").generate([Request("Who?", 2)]))


def test_allocation_failure_raises_bench_error(load_backend, monkeypatch):
    backend = load_backend("llama")
    monkeypatch.setattr(
        backend.model, "forward", Mock(side_effect=torch.OutOfMemoryError("CUDA out of memory."))
    )
    with pytest.raises(BenchError, match="out of memory: lower --batch-size"):
        list(backend.generate([Request("Who?", 2)]))


def test_offsets_point_into_prompt_through_chat_template(load_backend):
    backend = load_backend("llama")
    encoded = backend.encode(Request("  The museum closes"))
    assert backend.tokenizer.decode(encoded.ids) == "<user>The museum closes<end><bot>"
    assert encoded.spans[1] == (2, 5)


def test_prompt_beyond_context_fails_alone(load_backend):
    long, short = Request("word " * 2000, 4), Request("Who?", 4)
    replies = dict(load_backend("gpt2").generate([long, short]))
    assert "exceed the model's 1024" in replies[long].reason
    assert not isinstance(replies[short], RequestFailure)


def test_directory_without_model_is_one_line(tmp_path):
    with pytest.raises(BenchError, match=r"\Acannot load [^\n]*\Z"):
        HuggingFaceBackend(str(tmp_path))


def test_character_fallback_changes_ids_and_not_text(load_backend):
    backend = load_backend("llama")
    tokenizer, encoded = backend.tokenizer, backend.encode(Request("The museum closes"))
    ids = Retokenizer(tokenizer.get_vocab(), tokenizer.all_special_ids).retokenize(
        encoded, [(4, 10)], "characters"
    )
    assert tokenizer.convert_ids_to_tokens(ids)[1:9] == ["The", *"Ġmuseum"]
    assert tokenizer.decode(ids) == tokenizer.decode(encoded.ids)
    requests = [Request("The museum closes", 8), Request("The museum closes", 8, token_ids=ids)]
    assert len({reply.text for _, reply in backend.generate(requests)}) == 2


def test_overwritten_weights_change_identity(tmp_path):
    before = HuggingFaceBackend(str(save_tiny_model("gpt2", tmp_path))).identity
    assert HuggingFaceBackend(str(tmp_path)).identity == before
    save_tiny_model("gpt2", tmp_path)
    assert HuggingFaceBackend(str(tmp_path)).identity != before


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-3), ("bfloat16", 0.5)])
def test_tuning_for_cpu_changes_only_rounding(family, dtype, tolerance, tiny_model):
    tuned = HuggingFaceBackend(tiny_model(family), device="cpu", dtype=dtype).model
    stock = type(tuned).from_pretrained(tiny_model(family), dtype=dtype)
    prompts, token = [[5, 6, 7, 8], [9, 10]], torch.tensor([[11], [12]])
    batch_class = EncoderDecoderBatch if family == "t5" else CausalBatch
    with torch.inference_mode():
        actual, baseline = (batch_class(model, prompts).step(token) for model in (tuned, stock))
    torch.testing.assert_close(actual, baseline, atol=tolerance * baseline.std().item(), rtol=0)
