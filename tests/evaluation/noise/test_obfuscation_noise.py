import pytest

from lexmend_eval.noise.obfuscation import TRANSFORMS
from lexmend_eval.noise.registry import corrupt_item
from lexmend_eval.runner.store import read_run
from lexmend_eval.text.spans import apply_splices
from tests.evaluation.support.files import create_item, read_summary

TEXT = "Tom had to buy 125 red pears (for their shop),  and he sold 48 of them in one week.\nHow many remain?"
NOISE_ARGUMENTS = [argument for noise in TRANSFORMS for argument in ("--noise", noise)]


@pytest.mark.parametrize("noise", TRANSFORMS)
def test_noise_changes_only_masked_words(noise):
    noisy = corrupt_item(create_item(TEXT), noise, 0.3, 42)
    masked_words = apply_splices(noisy.text, [(span, "#") for span in noisy.mask])[0].split()
    assert masked_words.count("#") == 7
    assert all(actual in (expected, "#") for actual, expected in zip(masked_words, TEXT.split(), strict=True))
    assert {noisy.text[slice(*span)] for span in noisy.mask}.isdisjoint(TEXT.split())
    assert not noisy.numeral_hit
    assert noisy == corrupt_item(create_item(TEXT), noise, 0.3, 42)


def test_detect_counts_one_typo_per_obfuscated_word(run_bench_cli, output_directory):
    arguments = ("--defense", "oracle", "--rate", 0.3, "--seed", 1, "-n", 3, "--out", output_directory)
    assert run_bench_cli("detect", *NOISE_ARGUMENTS, *arguments) == 0
    cells = [cell for cell in read_summary(output_directory)["cells"] if cell["noise"] != "clean"]
    assert {cell["noise"]: cell["restored"] for cell in cells} == dict.fromkeys(TRANSFORMS, 1)


def test_tokens_reports_more_tokens_for_every_noise(run_bench_cli, output_directory):
    assert (
        run_bench_cli(
            "tokens", *NOISE_ARGUMENTS, "--rate", 0.3, "--seed", 1, "-n", 3, "--out", output_directory
        )
        == 0
    )
    cells = read_summary(output_directory)["cells"]
    assert {cell["noise"] for cell in cells if cell["token_change"] > 0} == set(TRANSFORMS)


def test_run_sends_obfuscated_prompts(run_bench_cli, run_arguments, chat_server, output_directory):
    assert run_bench_cli(*run_arguments, *NOISE_ARGUMENTS, "-n", 2) == 0
    records = [record for record in read_run(output_directory).records if record.noise in TRANSFORMS]
    assert {record.noise for record in records} == set(TRANSFORMS)
    assert {record.prompt for record in records} <= {
        body["messages"][-1]["content"] for body in chat_server.bodies
    }
