"""The CUDA path against the CPU's, in float32."""

from dataclasses import replace

import pytest
import torch

from lexmend_eval.attention.backend import PatchedRequest, ProbedBackend
from lexmend_eval.backends.base import Request
from lexmend_eval.backends.huggingface import HuggingFaceBackend
from tests.evaluation.support.tiny_models import DECODERS, FAMILIES

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="requires a CUDA device")

REQUESTS = [Request("Who?", 3), Request("The museum closes at five.", 45), Request("Bees collect nectar", 9)]


def assert_same_outputs(cpu, cuda, requests):
    assert dict(cuda.generate(requests)) == dict(cpu.generate(requests))
    assert cuda.model.device.type == "cuda"
    scoring_requests = [replace(request, choices=("the", "honey bees")) for request in requests]
    expected = dict(cpu.score_choices(scoring_requests))
    for request, scores in cuda.score_choices(scoring_requests):
        assert scores == pytest.approx(expected[request], rel=1e-3)


@pytest.mark.parametrize("family", FAMILIES)
def test_completions_and_scores_equal_cpu(family, tiny_model):
    backends = (
        HuggingFaceBackend(tiny_model(family), device=device, dtype="float32") for device in ("cpu", "cuda")
    )
    assert_same_outputs(*backends, REQUESTS)


@pytest.mark.parametrize("family", DECODERS)
def test_attention_and_patches_equal_cpu(family, tiny_model):
    cpu, cuda = (
        ProbedBackend(tiny_model(family), device=device, dtype="float32") for device in ("cpu", "cuda")
    )
    prompt = REQUESTS[1].prompt
    ids = cpu.encode(REQUESTS[1]).ids
    factors = tuple(torch.linspace(0.2, 1, len(ids)).tolist())
    requests = [
        PatchedRequest(prompt, 4, key_bias=factors),
        PatchedRequest(prompt, 9, key_scale=factors),
        PatchedRequest(prompt, 6, clean_ids=ids, positions=tuple(index // 2 for index in range(len(ids)))),
    ]
    assert_same_outputs(cpu, cuda, requests)
    torch.testing.assert_close(
        cuda.compute_attention(ids).received, cpu.compute_attention(ids).received, atol=1e-4, rtol=0
    )
    torch.testing.assert_close(
        cuda.compute_middle_states(ids), cpu.compute_middle_states(ids), atol=1e-2, rtol=1e-3
    )


def test_defaults_select_cuda_and_generate(tiny_model):
    backend = HuggingFaceBackend(tiny_model("llama"))
    assert all(completion.text for _, completion in backend.generate(REQUESTS))
    assert backend.model.device.type == "cuda"
