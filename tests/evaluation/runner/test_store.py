import json
import re

import pytest

from tests.evaluation.support.files import FIXTURES, read_summary, write_jsonl

STORED_RUN = FIXTURES / "run-format-1.jsonl"


@pytest.mark.parametrize(
    ("study", "defense", "expected_metrics"),
    [
        ("run", "spellcheck", {"n": 4, "corrupted_accuracy": 0.5, "accuracy": 1}),
        ("detect", "lexmend", {"corrupted": 10, "right_words": 91, "f1": 1}),
        ("tokens", "none", {"tokens": 32.75}),
    ],
)
def test_records_of_format_1_still_open(study, defense, expected_metrics, run_bench_cli, output_directory):
    assert run_bench_cli("report", FIXTURES / f"{study}-format-1.jsonl", "--out", output_directory) == 0
    cells = read_summary(output_directory)["cells"]
    [cell] = [cell for cell in cells if (cell["noise"], cell["defense"]) == ("typoswap", defense)]
    assert {name: cell[name] for name in expected_metrics} == pytest.approx(expected_metrics)


def test_run_from_before_setting_existed_resumes(run_bench_cli, run_arguments, output_directory):
    assert run_bench_cli(*run_arguments, "-n", 2, "--defense", "none") == 0
    header, *records = map(json.loads, (output_directory / "records.jsonl").read_text().splitlines())
    del header["grids"][0]["interventions"]
    write_jsonl(output_directory / "records.jsonl", [header, *records])
    assert run_bench_cli(*run_arguments, "-n", 2, "--defense", "none") == 0


def test_halves_are_not_joined_and_no_other_run_is_overwritten(
    run_bench_cli, run_arguments, tmp_path, output_directory, capsys
):
    halves = [tmp_path / half for half in ("test", "development")]
    for half in halves:
        assert run_bench_cli(*run_arguments, "--defense", "none", "--half", half.name, "--out", half) == 0
    assert run_bench_cli("report", *halves, "--out", output_directory) == 1
    assert run_bench_cli("report", halves[0], "--out", halves[1]) == 1
    assert re.search("(?s)differ in their half.*holds another run", capsys.readouterr().err)


def test_share_of_words_really_hit_is_reported(run_bench_cli, run_arguments, output_directory, capsys):
    assert (
        run_bench_cli(*run_arguments, "--noise", "zh-keyboard", "--rate", 0.5, "--defense", "none", "-n", 2)
        == 0
    )
    assert [cell["hit_share"] for cell in read_summary(output_directory)["cells"]] == [0.5, 0]
    assert "'zh-keyboard' changes no item" in capsys.readouterr().err


def test_later_format_is_refused(run_bench_cli, tmp_path, capsys):
    (tmp_path / "records.jsonl").write_text('{"format": 2}\n')
    assert run_bench_cli("report", tmp_path) == 1
    assert "upgrade" in capsys.readouterr().err


def test_damaged_line_is_named(run_bench_cli, tmp_path, capsys):
    header, _, *rest = STORED_RUN.read_text().splitlines(keepends=True)
    (tmp_path / "records.jsonl").write_text("".join([header, "{\n", *rest]))
    assert run_bench_cli("report", tmp_path) == 1
    assert "line 2" in capsys.readouterr().err


def test_runs_are_joined_only_where_they_agree(run_bench_cli, tmp_path, output_directory, capsys):
    header, first, *_ = STORED_RUN.read_text().splitlines()
    record = json.loads(first)
    (tmp_path / "other.jsonl").write_text(
        f"{header}\n{json.dumps(record | {'correct': not record['correct']})}\n"
    )
    assert run_bench_cli("report", STORED_RUN, STORED_RUN, "--out", output_directory) == 0
    assert {cell["n"] for cell in read_summary(output_directory)["cells"]} == {4}
    assert run_bench_cli("report", STORED_RUN, tmp_path / "other.jsonl", "--out", output_directory) == 1
    assert (
        run_bench_cli("report", STORED_RUN, FIXTURES / "tokens-format-1.jsonl", "--out", output_directory)
        == 1
    )
    assert re.search("(?s)disagree.*different studies", capsys.readouterr().err)


def test_report_is_rebuilt_from_records_alone_and_needs_no_other_file(
    run_bench_cli, run_arguments, output_directory, tmp_path
):
    run_bench_cli(
        *run_arguments,
        "--model",
        "openai:other",
        "--rate",
        0.1,
        "--rate",
        0.3,
        "--defense",
        "noise-aware",
        "-n",
        8,
    )
    assert run_bench_cli("report", output_directory / "records.jsonl", "--out", tmp_path / "again") == 0
    for name in ("summary.json", "report.html", "report.md"):
        assert (tmp_path / "again" / name).read_text() == (output_directory / name).read_text()
    page = (output_directory / "report.html").read_text()
    assert re.findall(r'<img alt="(.*?)"', page) == [
        "Gain over no defense",
        "Accuracy by rate",
        "Accuracy by model",
        "Drop by task",
    ]
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', page))
