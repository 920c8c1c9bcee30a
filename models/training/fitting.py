"""Fits a ranker to labelled inputs, and writes it as ONNX."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor

from lexmend_models.arrays import Array, Flags, Floats, Integers
from lexmend_models.ranker import MASKED_LOG_PROBABILITY, RankerInputs
from lexmend_models.token_features import KEEP, UNKNOWN
from training.network import SlotRanker

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Minibatch:
    inputs: RankerInputs
    labels: Integers
    weights: Floats
    label_noise: Floats


@dataclass(frozen=True, slots=True)
class Schedule:
    width: int
    epoch_count: int
    learning_rate: float
    weight_decay: float


def select_tokens(inputs: RankerInputs, is_selected: Flags) -> RankerInputs:
    """Return the inputs of the selected tokens, in half the memory."""
    has_slot = is_selected[inputs.slot_mask.nonzero()[0]]
    return RankerInputs(
        inputs.tokens[is_selected],
        inputs.slot_mask[is_selected],
        inputs.token_categories[is_selected].astype(np.int16),
        inputs.token_numbers[is_selected].astype(np.float16),
        inputs.slot_categories[has_slot].astype(np.int16),
        inputs.slot_numbers[has_slot].astype(np.float16),
    )


def create_minibatch(
    inputs: RankerInputs, labels: Integers, weights: Array, label_noise: Floats
) -> Minibatch:
    """The arrays have a row for each of `inputs.tokens`. A label whose slot is not open becomes `UNKNOWN`."""
    slot_mask = inputs.slot_mask[np.arange(len(labels)), labels % inputs.slot_mask.shape[1]]
    labels = np.where(slot_mask & (labels < inputs.slot_mask.shape[1]), labels, UNKNOWN)
    return Minibatch(inputs, labels, weights.astype(np.float32), label_noise)


def fit_ranker(minibatches: Sequence[Minibatch], schedule: Schedule) -> SlotRanker:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # the gradients of improbable slots are denormal, which is slow
    rng, first = np.random.default_rng(0), minibatches[0].inputs
    table_sizes = [
        max(int(getattr(minibatch.inputs, name).max()) for minibatch in minibatches) + _SPARE_CATEGORIES
        for name in ("token_categories", "slot_categories")
    ]
    number_counts = first.token_numbers.shape[1], first.slot_numbers.shape[1]
    model = SlotRanker((table_sizes[0], table_sizes[1]), number_counts, schedule.width)
    optimizer = torch.optim.AdamW(
        model.parameters(), betas=(0.9, 0.99), weight_decay=schedule.weight_decay, fused=True
    )
    order = np.concatenate([rng.permutation(len(minibatches)) for _ in range(schedule.epoch_count)])
    losses = []
    for step, index in enumerate(order.tolist(), 1):
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * min(
            step / 50, 1, 1.3 * (1.01 - step / len(order))
        )
        loss = compute_loss(model, minibatches[index])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if len(losses) > len(order) // 10 or step == len(order):
            logger.info("step %d of %d: loss %.5f", step, len(order), np.mean(losses))
            losses = []
    return model.eval()


_SPARE_CATEGORIES = 64
"""More than the last categorical column has values, some of which the examples may lack."""


def compute_loss(model: SlotRanker, minibatch: Minibatch) -> Tensor:
    """Cross-entropy with forward correction for the corpus's own typos, which are labelled `KEEP`."""
    slot_mask = torch.from_numpy(minibatch.inputs.slot_mask)
    labels, weights, label_noise = map(
        torch.from_numpy, (minibatch.labels, minibatch.weights, minibatch.label_noise)
    )
    logits, _ = model(*_convert_inputs(minibatch.inputs).values())
    log_probabilities = (
        torch.full(slot_mask.shape, MASKED_LOG_PROBABILITY).masked_scatter(slot_mask, logits).log_softmax(1)
    )
    log_likelihoods = log_probabilities.gather(1, labels[:, None]).squeeze(1)
    kept = (label_noise + (1 - label_noise) * log_probabilities[:, KEEP].exp() + 1e-9).log()
    return -(torch.where(labels == KEEP, kept, log_likelihoods) * weights).mean()


def export_ranker(model: SlotRanker, example: RankerInputs, path: Path) -> None:
    inputs = _convert_inputs(example)
    token_count, slot_count = torch.export.Dim("tokens"), torch.export.Dim("slots")
    program = torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        dynamic_shapes=tuple({0: token_count if name.startswith("token") else slot_count} for name in inputs),
        verbose=False,
    )
    assert program is not None
    exported = program.model_proto
    graph = exported.graph
    # The exporter annotates the graph with stack traces, which have the paths of this checkout.
    for part in (graph, *graph.node, *graph.initializer, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]
    onnx.save(exported, path.with_suffix(".partial"), format="protobuf")
    path.with_suffix(".partial").replace(path)


def _convert_inputs(inputs: RankerInputs) -> dict[str, Tensor]:
    return {
        "token_categories": torch.from_numpy(inputs.token_categories).int(),
        "token_numbers": torch.from_numpy(inputs.token_numbers).float(),
        "slot_categories": torch.from_numpy(inputs.slot_categories).int(),
        "slot_numbers": torch.from_numpy(inputs.slot_numbers).float(),
        "owners": torch.from_numpy(inputs.slot_mask.nonzero()[0].copy()),
    }
