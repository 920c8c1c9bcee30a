import numpy as np
import onnx
import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoTokenizer

from lexmend_models.cache import get_cache_directory
from lexmend_models.language_model.masked_model import (
    CACHE_ENTRY,
    MASK,
    REPOSITORY,
    REVISION,
    SHORTLIST_SIZE,
    MaskedLanguageModel,
)


@pytest.fixture(scope="module")
def model():
    return MaskedLanguageModel(get_cache_directory(), threads=1)


def test_the_int8_graph_agrees_with_the_published_model(model):
    pieces = list(
        model.encode("Tom walked to the shop on Sunday and bought two bottles of milk for his mother.")
    )
    masked = [3, 8, 12]
    for index in masked:
        pieces[index] = MASK
    published = AutoModelForMaskedLM.from_pretrained(REPOSITORY, revision=REVISION).eval()
    with torch.inference_mode():
        logits = published(torch.tensor([[0, *pieces, 2]])).logits[0, 1:][masked, :SHORTLIST_SIZE]
    expected = logits.log_softmax(1).topk(10)

    states = model.predict_masks(pieces)
    words = [(piece,) for piece in expected.indices.ravel().tolist()]
    actual, _ = model.score_words(states, np.arange(3).repeat(10), words)
    assert np.abs(actual - expected.values.numpy().ravel()).mean() < 0.5
    assert states.log_normalizers == pytest.approx(logits.logsumexp(1).numpy(), abs=0.8)


def test_weights_cannot_saturate_a_processor_without_vnni(model):
    graph = onnx.load(get_cache_directory() / CACHE_ENTRY / "encoder.onnx").graph
    weights = [
        onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer if tensor.data_type == tensor.INT8
    ]
    # AVX2 adds two products of a uint8 and an int8 in an int16.
    assert 0 < 2 * 255 * max(int(np.abs(matrix).max()) for matrix in weights) < 2**15


def test_a_typed_mask_token_is_text(model):
    assert MASK not in model.encode(" <mask>")


def test_pieces_are_the_published_tokenizers(model):
    published = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    for text in (" the", "the", " Recieved", " tHe", " pneumonoultramicroscopic", " don't", " café", "  a"):
        assert list(model.encode(text)) == published.encode(text, add_special_tokens=False)
