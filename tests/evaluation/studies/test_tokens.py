from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from lexmend_eval.text.tokens import compare_tokens
from tests.evaluation.support.files import read_summary


def test_token_measures_match_reference():
    pieces = Tokenizer(
        models.WordPiece({piece: id for id, piece in enumerate(["the", "cat", "saw", "c", "##t", "##a"])})
    )
    pieces.pre_tokenizer = pre_tokenizers.Whitespace()
    measures = compare_tokens(
        PreTrainedTokenizerFast(tokenizer_object=pieces), "the cat saw the", "the cta saw the"
    )
    assert measures == {"tokens": 6, "token_change": 2 / 4, "fragmentation": 3 / 4, "overlap": 2 / 3}


def test_typos_reduce_overlap_more_than_padding(run_bench_cli, tiny_model, output_directory):
    noises = ("--noise", "keyboard", "--noise", "padding", "--rate", 0.1, "--rate", 0.3)
    assert (
        run_bench_cli(
            "tokens", "--model", f"hf:{tiny_model('llama')}", *noises, "-n", 20, "--out", output_directory
        )
        == 0
    )
    cells = {(cell["noise"], cell["rate"]): cell for cell in read_summary(output_directory)["cells"]}
    assert (cells["clean", None]["fragmentation"], cells["clean", None]["n"]) == (0, 60)
    assert (
        cells["keyboard", 0.3]["overlap"]
        < cells["keyboard", 0.1]["overlap"]
        < cells["padding", 0.3]["overlap"]
    )
    assert (output_directory / "tokens-by-rate.svg").exists()
