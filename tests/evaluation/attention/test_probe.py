"""The probe against each family's own eager attention, and appendix K's checks."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCausalLM

from lexmend_eval.attention import probe
from lexmend_eval.attention.backend import PatchedRequest
from lexmend_eval.attention.checks import compute_errors, compute_masses, run_checks
from lexmend_eval.attention.interventions import INTERVENTIONS
from lexmend_eval.attention.probe import Patch, Probe
from lexmend_eval.backends.attention import compute_attention_logits
from lexmend_eval.errors import BenchError
from tests.evaluation.support.tiny_models import DECODERS

parametrize_family = pytest.mark.parametrize("family", DECODERS)


@parametrize_family
def test_attention_equals_eager_attention(family, create_pair, tiny_model):
    pair = create_pair(family)
    stock = AutoModelForCausalLM.from_pretrained(tiny_model(family), attn_implementation="eager")
    with torch.inference_mode():
        own = stock(torch.tensor([pair.corrupted.ids]), output_attentions=True).attentions
    weights = torch.cat([layer for layer in own if layer is not None]).mean(dim=1)
    attention = pair.backend.compute_attention(pair.corrupted.ids)
    assert attention.layers == ([1] if family == "qwen3.5" else [0, 1])
    torch.testing.assert_close(attention.received, weights[:, 1:].mean(dim=1), atol=1e-5, rtol=0)
    torch.testing.assert_close(attention.from_last, weights[:, -1], atol=1e-5, rtol=0)


@parametrize_family
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_five_checks_pass(family, dtype, create_pair):
    results = run_checks(create_pair(family, dtype=dtype))
    assert results["identity_error"] == results["causality_error"] == 0
    assert results["normalisation_error"] < 1e-5
    assert results["mass_error"] < 1e-3


@parametrize_family
def test_leaving_out_minus_log_k_inflates_mass(family, create_pair):
    pair = create_pair(
        family, typed="The museum closes at five on wekedyas", clean="The museum closes at five on weekdays"
    )
    mass = compute_masses(pair)
    assert mass["uncorrected_mass"] > mass["restored_mass"]
    uncorrected = replace(pair.backend.build_patch(INTERVENTIONS["attention"](pair)), source_bias=0.0)
    assert compute_errors(pair, uncorrected)["mass"] > 0.01


def test_reversed_map_stays_causal(create_pair):
    pair = create_pair("llama")
    backwards = PatchedRequest("", clean_ids=pair.clean.ids, positions=pair.position_map.positions[::-1])
    assert compute_errors(pair, pair.backend.build_patch(backwards))["causality"] == 0


def test_low_coverage_raises_error(create_pair):
    pair = create_pair("llama", typed="Who " + "um " * 30 + "wrote it?", clean="Who wrote it?")
    with pytest.raises(BenchError, match="the coverage check"):
        run_checks(pair)


def test_failed_check_stops_run(create_pair, monkeypatch):
    pair = create_pair("llama")
    assert pair.backend.model  # loaded while attention is still sound
    monkeypatch.setattr(probe, "compute_attention_weights", lambda logits, mask: logits.softmax(dim=-1))
    with pytest.raises(BenchError, match="the causality check"):
        run_checks(pair)


@parametrize_family
def test_restored_logits_are_clean_ones_through_map(family, create_pair):
    """With no fragment, and so no minus log K, all attention is the clean prompt's."""
    pair = create_pair(family)
    clean = pair.clean.ids
    other = tuple(token + 1 for token in clean)
    patch = pair.backend.build_patch(PatchedRequest("", clean_ids=clean, positions=tuple(range(len(clean)))))
    expected = pair.backend.compute_attention(clean).received
    assert not torch.allclose(pair.backend.compute_attention(other).received, expected)
    torch.testing.assert_close(pair.backend.compute_attention(other, patch).received, expected)


def test_key_bias_renormalizes_and_key_scale_does_not(create_pair):
    pair = create_pair("llama")
    factors = torch.linspace(0.2, 1, len(pair.corrupted.ids))
    seen = []
    for patch in (None, Patch(key_bias=factors.log()), Patch(key_scale=factors)):
        pair.backend.run_prompt(pair.corrupted.ids, lambda layer, q, k, weights: seen.append(weights), patch)
    scaled = seen[0] * factors
    torch.testing.assert_close(seen[2], scaled / scaled.sum(dim=-1, keepdim=True))
    torch.testing.assert_close(seen[4], scaled)


@parametrize_family
def test_patches_follow_their_rows_through_padded_batch(family, create_pair):
    """Against one uncached pass for each token, with rows that end at different times."""
    pairs = create_pair(family), create_pair(family, typed="Who woret it?", clean="Who wrote it?")
    backend = pairs[0].backend
    requests = [
        replace(INTERVENTIONS[name](pair), max_tokens=limit)
        for pair, limits in zip(pairs, ((10, 4, 3), (2, 6, 9)), strict=True)
        for name, limit in zip(("standardized-0.9", "both", "suppress-0.5"), limits, strict=True)
    ]
    replies = dict(backend.generate(requests))
    scores = dict(
        backend.score_choices([replace(request, choices=("the honey bees",)) for request in requests])
    )
    for request in requests:
        output_ids = []
        while len(output_ids) < request.max_tokens and backend.tokenizer.eos_token_id not in output_ids:
            output_ids.append(int(compute_next_logits(backend, request, output_ids).argmax()))
        assert replies[request].text == backend.tokenizer.decode(output_ids, skip_special_tokens=True)
        gold = backend.encode_choice(request, "the honey bees")
        total = sum(
            compute_next_logits(backend, request, gold[:n]).log_softmax(-1)[gold[n]] for n in range(len(gold))
        )
        assert scores[replace(request, choices=("the honey bees",))] == pytest.approx(
            [float(total)], rel=1e-3
        )


@torch.inference_mode()
def compute_next_logits(backend, request, output_ids):
    prompt, patch = list(request.token_ids or backend.encode(request).ids), backend.build_patch(request)

    class Uncached(Probe):
        def compute_weights(self, layer, query, key, mask, *options):
            logits, size = compute_attention_logits(query, key, *options), len(prompt)
            if patch.source_activations:
                source = compute_attention_logits(*patch.source_activations[layer], *options)
                logits[..., :size, :size] = source + patch.source_bias
            if patch.key_bias is not None:
                logits[..., :size] += patch.key_bias
            weights = (logits + mask).softmax(dim=-1)
            if patch.key_scale is not None:
                weights[..., :size] *= patch.key_scale
            return weights

    return backend.model(torch.tensor([prompt + output_ids]), probe=Uncached([patch])).logits[0, -1]
