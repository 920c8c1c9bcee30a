import pytest

from lexmend import Edit, Finding, Repair
from lexmend_eval.defenses.base import DefenseResult
from lexmend_eval.noise.registry import CorruptedText
from lexmend_eval.studies.detection.scoring import score_repair
from tests.evaluation.support.files import read_summary, write_jsonl

TYPOS = [
    {"id": "a", "noisy": "Teh cat sat on teh mat.", "clean": "The cat sat on the mat."},
    {"id": "b", "noisy": "we met to gether in march", "clean": "We met together in March."},
    {"id": "c", "noisy": "It is rainig here.", "clean": "It is raining here."},
]
OUTPUTS = [
    {"id": "a", "other": "Ten cat sat on the hat."},
    {"id": "b", "other": "We met together in March!"},
    {"id": "c", "other": "It is rainig here."},
]


def test_detection_metrics_match_reference(run_bench_cli, tmp_path, output_directory):
    typos, stored = (
        write_jsonl(tmp_path / "typos.jsonl", TYPOS),
        write_jsonl(tmp_path / "other.jsonl", OUTPUTS),
    )
    assert (
        run_bench_cli(
            "detect", "--typos", typos, "--stored", stored, "--defense", "oracle", "--out", output_directory
        )
        == 0
    )
    other, oracle = read_summary(output_directory)["cells"]
    # Four typos in five of 16 words. Of four edits, two are right, one wrong and one hits a right word.
    expected = {
        "precision": 4 / 5,
        "recall": 4 / 5,
        "restored": 2 / 4,
        "restored_lower_case": 2 / 3,
        "edit_f1": 4 / 8,
    }
    expected |= {"false_repair_rate": 1 / 4, "changes_per_1000": 1000 / 11, "whole_texts": 1 / 3}
    assert other["defense"] == "stored:other"
    assert {name: other[name] for name in expected} == pytest.approx(expected)
    assert "mat → hat" in (output_directory / "report.html").read_text()
    assert "hat" not in (output_directory / "summary.json").read_text()
    assert (oracle["f1"], oracle["restored"], oracle["changes_per_1000"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("outputs", "message"), [(OUTPUTS[:2], "for the id c"), ([{"id": "z"}], "share its ids")]
)
def test_stored_outputs_must_cover_their_file(
    outputs, message, run_bench_cli, tmp_path, output_directory, capsys
):
    typos, stored = (
        write_jsonl(tmp_path / "typos.jsonl", TYPOS),
        write_jsonl(tmp_path / "other.jsonl", outputs),
    )
    assert (
        run_bench_cli(
            "detect", "--typos", typos, "--stored", stored, "--defense", "none", "--out", output_directory
        )
        == 1
    )
    assert message in capsys.readouterr().err


def test_probabilities_are_paired_with_outcomes():
    findings = tuple(
        Finding(*span, "", p, 0, 0, None, ()) for span, p in (((0, 3), 0.9), ((4, 7), 0.2), ((8, 11), 0.7))
    )
    edits = (Edit(0, 3, "teh", "the", 0.9), Edit(8, 11, "sta", "star", 0.6))
    defended = DefenseResult(
        "the cat star down", ((0, 3), (8, 11)), repair=Repair(0.4, findings, "the cat star down", edits)
    )
    measures, series, _ = score_repair(
        CorruptedText("teh cat sta down", ((0, 3), (8, 11))), "the cat sat down", defended, is_exact=True
    )
    assert measures["score_error"] == pytest.approx(0.1)
    assert (series["edit_probability"], series["edit_right"]) == ([0.9, 0.6], [True, False])
    assert (series["finding_probability"], series["finding_right"]) == ([0.9, 0.2, 0.7], [True, False, True])


def test_lexmend_on_task_and_on_both_kinds_of_file(run_bench_cli, tmp_path, output_directory):
    typos = write_jsonl(tmp_path / "typos.jsonl", TYPOS)
    clean = write_jsonl(tmp_path / "prompts.jsonl", [{"text": "What is the capital of Peru?"}])
    inputs = ("--task", "sample", "--noise", "typoswap", "-n", 10, "--typos", typos, "--clean", clean)
    assert (
        run_bench_cli(
            "detect",
            *inputs,
            "--defense",
            "lexmend",
            "--defense",
            "lexmend:no-surprisal",
            "--out",
            output_directory,
        )
        == 0
    )
    summary = read_summary(output_directory)
    cells = {(cell["task"], cell["noise"]): cell for cell in summary["cells"] if cell["defense"] == "lexmend"}
    assert set(cells) == {
        ("sample", "clean"),
        ("sample", "typoswap"),
        ("typos", "typed"),
        ("prompts", "clean"),
    }
    assert cells["sample", "typoswap"]["f1"] > 0.8
    assert cells["prompts", "clean"]["changes_per_1000"] == 0
    assert [(pool["defense"], pool["n"]) for pool in summary["calibration"]] == [
        ("lexmend", 4),
        ("lexmend:no-surprisal", 4),
    ]
    assert (
        len({value for name, value in summary["runs"][0]["inputs"].items() if name.startswith("detector")})
        == 2
    )
