"""The four commands, end to end on tiny models."""

import json
import re

import pytest

from lexmend_eval.config import INTERVENTION_NAMES
from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.studies import diversion, intervention
from tests.evaluation.support.files import read_summary, write_jsonl


@pytest.fixture
def run_study(run_bench_cli, tiny_model, output_directory):
    def run(name, *options, family="llama"):
        model = ("--model", f"hf:{tiny_model(family)}", "--dtype", "float32", "--max-tokens", 3)
        return run_bench_cli(name, *model, "--out", output_directory, *options)

    return run


def test_diversion_is_back_at_clean_level_after_oracle(run_study, output_directory):
    noises = ("--noise", "keyboard", "--noise", "filler", "--rate", 0.3)
    assert run_study("diversion", *noises, "-n", 6, "--defense", "oracle", family="qwen3.5") == 0
    cells = {(cell["noise"], cell["defense"]): cell for cell in read_summary(output_directory)["cells"]}
    noisy, restored = cells["keyboard", "none"], cells["keyboard", "oracle"]
    assert noisy["token_share"] > noisy["clean_token_share"] > 0
    assert noisy["excess"] == pytest.approx(noisy["diversion"] - noisy["clean_diversion"])
    assert noisy["layers"] == [2]
    assert noisy["diversion_by_layer"] == pytest.approx([noisy["diversion"]], abs=1e-3)
    assert noisy["accuracy"] is not None
    assert (restored["diversion"], restored["excess"]) == (noisy["clean_diversion"], 0)
    assert cells["filler", "none"]["diversion"] > cells["filler", "none"]["clean_diversion"] == 0


def test_intervene_runs_all_of_them_and_resumes(run_study, output_directory):
    options = ("--noise", "typoswap", "--rate", 0.3, "-n", 3)
    assert run_study("intervene", *options, family="gemma2") == 0
    complete = read_summary(output_directory)
    cells = {cell["intervention"]: cell for cell in complete["cells"]}
    assert list(cells) == [None, *INTERVENTION_NAMES]
    assert cells[None]["log_probability_gain"] == 0
    assert all(
        cells[name]["log_probability_gain"] != 0
        for name in ("suppress-0.9", "standardized-0.9", "attention", "content")
    )
    assert cells["content"]["replaced"] > cells["attention"]["replaced"] == 0
    [checks] = complete["checks"]
    assert (checks["n"], checks["identity_error"]) == (3, 0)

    lines = (output_directory / "records.jsonl").read_text().splitlines(keepends=True)
    (output_directory / "records.jsonl").write_text("".join(lines[:12]))
    assert run_study("intervene", *options, family="gemma2") == 0
    for before, after in zip(complete["cells"], read_summary(output_directory)["cells"], strict=True):
        assert (after["n"], after["log_probability"]) == (
            3,
            pytest.approx(before["log_probability"], rel=1e-4),
        )


def test_without_answers_there_is_no_accuracy(run_study, output_directory):
    options = (
        "--noise",
        "keyboard",
        "-n",
        3,
        "--intervention",
        "both",
        "--defense",
        "oracle",
        "--no-answers",
    )
    assert run_study("intervene", *options) == 0
    cells = read_summary(output_directory)["cells"]
    assert {(cell["n"], cell["accuracy"], cell["unparsed"]) for cell in cells} == {(3, None, 0)}
    for cell in cells[2:]:
        assert (cell["defense"], cell["log_probability"]) == ("oracle", cell["clean_log_probability"])


def create_record(item, noise="typoswap", **fields):
    trial = {
        "model": "hf:m",
        "task": "t",
        "defense": "none",
        "seed": 0,
        "item": str(item),
        "cluster": str(item),
    }
    return TrialRecord(**trial, noise=noise, rate=None if noise == "clean" else 0.1, **fields)


def test_interaction_is_joint_gain_minus_single_gains():
    levels = {None: -10, "attention": -12, "content": -9, "both": -3}
    records = [
        create_record(item, "clean", correct=True, measures={"log_probability": 0}) for item in range(12)
    ]
    records += [
        create_record(
            item,
            intervention=name,
            correct=name == "both",
            measures={"log_probability": level, "replaced": 0, "coverage": 1},
        )
        for item in range(12)
        for name, level in levels.items()
    ]
    summary = intervention.compute_metrics(records).to_dict()
    assert [cell["log_probability_recovery"] for cell in summary["cells"]] == pytest.approx(
        [0, -0.2, 0.1, 0.7]
    )
    [cell] = summary["interactions"]
    assert (cell["log_probability_interaction"], cell["interaction"]) == pytest.approx((0.8, 1))
    assert cell["interaction_gain_interval"][0] < 0.8  # twelve alike answers do not make it certain


def test_contrast_of_targeted_noise_by_log_probability():
    levels = {"clean": 0, "typoswap-relevant": -5, "typoswap-irrelevant": -1}
    records = [
        create_record(item, noise, measures={"log_probability": level - item, "replaced": 0, "coverage": 1})
        for item in range(6)
        for noise, level in levels.items()
    ]
    summary = intervention.compute_metrics(records).to_dict()
    [cell] = summary["contrasts"]
    assert (cell["n"], cell["log_probability_contrast_interval"]) == (6, [4, 4])


def test_flipped_items_are_compared_with_those_that_stay_correct():
    names = ("diversion", "diversion_without_sink", "token_share", "sink", "overlap", "token_change")
    records = []
    for item, (clean, noisy, level) in enumerate(
        [(True, False, 0.4), (True, True, 0.1), (False, False, 0.9)] * 4
    ):
        measures = {prefix + name: level for name in names for prefix in ("", "clean_")}
        series = {"diversion": [level], "clean_diversion": [level], "layer": [1]}
        records += [
            create_record(item, "clean", correct=clean),
            create_record(item, correct=noisy, measures=measures, series=series),
        ]
    [cell] = diversion.compute_metrics(records).to_dict()["flips"]
    assert (cell["n"], cell["flipped"]) == (8, 4)
    assert (cell["flipped_diversion"], cell["kept_diversion"]) == pytest.approx((0.4, 0.1))
    assert cell["diversion_difference_interval"] == pytest.approx([0.3, 0.3])


def test_regress_measures_or_reads_stored_run(run_study, run_bench_cli, output_directory, tmp_path, capsys):
    assert run_study("regress", "-n", 4, "--choices", "likelihood") == 0
    assert "Undefined: only" in capsys.readouterr().out
    assert run_bench_cli("regress", "--from", output_directory, "--out", tmp_path / "again") == 0
    assert read_summary(tmp_path / "again") == read_summary(output_directory)
    assert run_bench_cli("regress", "--from", output_directory, "--out", output_directory) == 1


def test_correct_only_adds_noise_to_correct_items_only(run_study, output_directory, tmp_path):
    rows = [{"prompt": "Is the museum open today?", "answer": answer} for answer in ("yes", "no")]
    task = write_jsonl(tmp_path / "task.jsonl", rows)  # exactly one of the two is answered correctly
    assert (
        run_study(
            "regress", "--task", task, "--choices", "likelihood", "--noise", "keyboard", "--correct-only"
        )
        == 0
    )
    [cell] = read_summary(output_directory)["cells"]
    assert cell["n"] == 1
    assert cell["clean_accuracy"] == 1


def test_case_has_three_panels_in_which_text_stays_text(run_study, output_directory):
    prompt = "Is <b>the museum</b> open & free on 星期天?"
    assert (
        run_study("case", prompt, "--typed", prompt.replace("museum", "musuem"), "--defense", "oracle") == 0
    )
    page = (output_directory / "report.html").read_text()
    panels = re.findall(r'<div class="tokens">(.*?)</div>', page)
    escaped = prompt.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert [re.sub("</?span.*?>", "", panel) for panel in panels] == [
        escaped,
        escaped.replace("museum", "musuem"),
        escaped,
    ]
    assert ["corrupted" in panel for panel in panels] == [False, True, True]
    assert page.count("<blockquote>") == 3
    for line in (output_directory / "records.jsonl").read_text().splitlines()[1:]:
        assert sum(json.loads(line)["series"]["attention"]) == pytest.approx(1)


def test_prompt_beyond_context_fails_alone(run_study, tmp_path, output_directory, capsys):
    rows = [{"prompt": "word " * 2000, "answer": "yes"}, {"prompt": "Is it open?", "answer": "no"}]
    task = write_jsonl(tmp_path / "long.jsonl", rows)
    assert run_study("diversion", "--task", task, "--noise", "keyboard", "--no-answers", family="gpt2") == 1
    assert "exceed the model's 1024" in capsys.readouterr().err
    assert [(cell["n"], cell["errors"]) for cell in read_summary(output_directory)["cells"]] == [(1, 1)]


@pytest.mark.parametrize(
    ("family", "options", "message"),
    [
        ("t5", (), "not a decoder-only"),
        ("mamba", (), "attention interface"),
        ("gpt-oss", (), "not a plain softmax"),
        ("llama", ("--model", "openai:gpt-4o"), "requires --model hf:NAME"),
        ("llama", ("--defense", "paper:majority+greedy"), "cannot be mapped"),
        ("llama", ("--intervention", "surgery"), "unknown --intervention 'surgery'"),
    ],
)
def test_unsupported_setup_fails_before_any_trial(
    family, options, message, run_study, output_directory, capsys
):
    assert run_study("intervene", *options, "-n", 1, family=family) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (output_directory / "records.jsonl").exists()
