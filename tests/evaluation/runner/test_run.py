import io
import re
import subprocess
import sys
import threading

import pytest

from lexmend_eval.files import lock_directory
from lexmend_eval.runner.store import read_run
from tests.evaluation.support.chat_server import QUESTIONS, answer_if_clean, build_response
from tests.evaluation.support.files import FIXTURES, read_summary

ORACLE = ("--defense", "oracle")


def read_cells(output_directory):
    return {cell["defense"]: cell for cell in read_summary(output_directory)["cells"]}


def test_oracle_recovers_gap_without_extra_requests(
    run_bench_cli, run_arguments, chat_server, output_directory
):
    assert run_bench_cli(*run_arguments, *ORACLE) == 0
    none, oracle = read_cells(output_directory).values()
    assert (none["n"], none["clean_accuracy"], none["accuracy"], none["recovery"], none["restored"]) == (
        20,
        1,
        0,
        0,
        0,
    )
    assert (oracle["accuracy"], oracle["recovery"], oracle["recovery_interval"], oracle["restored"]) == (
        1,
        1,
        [1, 1],
        1,
    )
    assert len(chat_server.prompts) == len(set(chat_server.prompts)) == 40
    assert (
        len({prompt.partition("\n\n")[2] for prompt in chat_server.prompts}) == 1
    )  # the instruction is never hit
    assert "apples remain" not in (output_directory / "summary.json").read_text()


def test_log_gets_ten_lines_of_progress_and_terminal_bar(
    run_bench_cli, run_arguments, tmp_path, capsys, monkeypatch
):
    assert run_bench_cli(*run_arguments, *ORACLE) == 0
    _, *progress = capsys.readouterr().err.splitlines()
    assert progress == [f"{done} of 80 trials" for done in range(8, 81, 8)]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert run_bench_cli(*run_arguments, *ORACLE, "--out", tmp_path / "watched") == 0
    assert "80/80" in capsys.readouterr().err


def test_finished_run_sends_no_request(run_bench_cli, run_arguments, chat_server, output_directory):
    assert run_bench_cli(*run_arguments, *ORACLE) == 0
    before = (
        (output_directory / "records.jsonl").read_bytes(),
        read_summary(output_directory),
        len(chat_server.bodies),
    )
    assert run_bench_cli(*run_arguments, *ORACLE, "--concurrency", 2) == 0
    assert (
        (output_directory / "records.jsonl").read_bytes(),
        read_summary(output_directory),
        len(chat_server.bodies),
    ) == before


def test_runs_can_share_replies(run_bench_cli, run_arguments, chat_server, tmp_path):
    shared = ("--replies", tmp_path / "replies.sqlite")
    assert run_bench_cli(*run_arguments, *ORACLE, *shared, "-n", 5) == 0
    assert run_bench_cli(*run_arguments, *ORACLE, *shared, "-n", 8, "--out", tmp_path / "larger") == 0
    assert len(chat_server.prompts) == 16


@pytest.mark.slow
def test_killed_run_resumes_with_nothing_lost_or_doubled(
    run_bench_cli, run_arguments, chat_server, output_directory, tmp_path
):
    stalled, killed = threading.Event(), threading.Event()

    def stall_on_tenth_request(prompt):
        if len(chat_server.bodies) >= 10:
            stalled.set()
            killed.wait(60)
        return answer_if_clean(prompt)

    chat_server.respond = stall_on_tenth_request
    with subprocess.Popen(
        [sys.executable, "-m", "lexmend_eval", *run_arguments, *ORACLE, "--concurrency", "1"]
    ) as run:
        assert stalled.wait(120)
        run.kill()
    killed.set()
    with (output_directory / "records.jsonl").open("a") as records:
        records.write('{"model": "openai:mock", "ta')
    kept = read_run(output_directory).records
    asked = len(chat_server.prompts)

    assert run_bench_cli(*run_arguments, *ORACLE) == 0
    resumed = read_run(output_directory).records
    assert resumed[: len(kept)] == kept
    assert len(resumed) == len({record.key for record in resumed}) == 80
    assert {record.prompt for record in kept}.isdisjoint(chat_server.prompts[asked:])
    assert run_bench_cli(*run_arguments, *ORACLE, "--out", tmp_path / "unbroken") == 0
    assert read_cells(output_directory) == read_cells(tmp_path / "unbroken")


@pytest.mark.parametrize(
    "change",
    [
        ("--seed", 7),
        ("--letters-only",),
        ("--style", "direct"),
        ("--system", "Be brief."),
        ("--base-url", "http://127.0.0.1:1/v1"),
    ],
)
def test_other_settings_are_refused(change, run_bench_cli, run_arguments, output_directory, capsys):
    assert run_bench_cli(*run_arguments, *ORACLE, "-n", 2) == 0
    before = (output_directory / "records.jsonl").read_bytes()
    assert run_bench_cli(*run_arguments, *ORACLE, "-n", 2, *change) == 1
    assert "does not match the stored value" in capsys.readouterr().err
    assert (output_directory / "records.jsonl").read_bytes() == before


def test_changed_data_is_refused(run_bench_cli, run_arguments, task_file, capsys):
    assert run_bench_cli(*run_arguments, *ORACLE, "-n", 2) == 0
    task_file.write_text(task_file.read_text().replace("wooden", "woven"))
    assert run_bench_cli(*run_arguments, *ORACLE, "-n", 2) == 1
    assert "task apples=" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name", ["records.jsonl", "summary.json", "report.md", "report.html", "accuracy-by-rate.svg"]
)
@pytest.mark.parametrize("command", ["run", "report"])
def test_foreign_file_in_output_directory_is_not_overwritten(
    command, name, run_bench_cli, run_arguments, output_directory
):
    output_directory.mkdir()
    (output_directory / name).write_text('{"mine": 1}\n')
    arguments = (*run_arguments, *ORACLE) if command == "run" else ("report", FIXTURES / "run-format-1.jsonl")
    assert run_bench_cli(*arguments, "--out", output_directory) == 1
    assert (output_directory / name).read_text() == '{"mine": 1}\n'


def test_run_without_new_calls_says_so(run_bench_cli, run_arguments, tmp_path, capsys):
    arguments = (*run_arguments, *ORACLE, "-n", 2, "--replies", tmp_path / "replies.sqlite")
    notices = []
    for name in ("first", "first", "second"):
        assert run_bench_cli(*arguments, "--out", tmp_path / name) == 0
        notices.append(re.findall("No new call was made: all (results|replies)", capsys.readouterr().err))
    assert notices == [[], ["results"], ["replies"]]


def test_two_runs_cannot_share_directory(run_bench_cli, run_arguments, output_directory, capsys):
    with lock_directory(output_directory, "run"):
        assert run_bench_cli(*run_arguments, *ORACLE) == 1
    assert "another run" in capsys.readouterr().err


def test_failed_call_is_no_wrong_answer_and_is_retried(
    run_bench_cli, run_arguments, chat_server, output_directory
):
    failing_question = next(iter(QUESTIONS))
    chat_server.respond = lambda prompt: (400, {}) if failing_question in prompt else answer_if_clean(prompt)
    assert run_bench_cli(*run_arguments, *ORACLE) == 1
    cell = read_cells(output_directory)["oracle"]
    assert (cell["n"], cell["errors"], cell["clean_accuracy"]) == (19, 1, 1)

    chat_server.respond = answer_if_clean
    assert run_bench_cli(*run_arguments, *ORACLE) == 0
    assert (
        read_cells(output_directory)["oracle"]["n"],
        len(read_run(output_directory).records),
        len(chat_server.prompts),
    ) == (
        20,
        80,
        41,
    )


def test_report_is_written_when_all_requests_fail(
    run_bench_cli, run_arguments, chat_server, output_directory
):
    chat_server.respond = lambda prompt: (404, {})
    assert run_bench_cli(*run_arguments, *ORACLE) == 1
    assert (read_cells(output_directory)["none"]["n"], read_cells(output_directory)["none"]["accuracy"]) == (
        0,
        None,
    )


def test_unparsable_answers_are_counted_and_shown_as_text(
    run_bench_cli, run_arguments, chat_server, output_directory
):
    chat_server.respond = lambda prompt: build_response("<script>x</script> | [a](b)")
    assert run_bench_cli(*run_arguments, *ORACLE, "-n", 3) == 0
    assert read_cells(output_directory)["none"]["unparsed"] == 3
    assert "&lt;script&gt;x" in (output_directory / "report.html").read_text()
    assert r"\<script\>x\</script\> \| [a]\(b)" in (output_directory / "report.md").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--model", "gpt-4o"), "hf:NAME, openai:NAME"),
        (("--task", "gsm9k"), "unknown --task 'gsm9k'"),
        (("--task", "absent.csv"), "cannot read absent.csv"),
        (("--noise", "static"), "unknown --noise 'static'"),
        (("--rate", 10), "(0, 1]"),
        (("-n", 0), "at least 1"),
        (("--defense", "magic"), "unknown --defense 'magic'"),
        (("--defense", "paper:majority+magic"), "paper:DETECTOR+REPAIR"),
        (("--defense", "paper:majority+characters"), "token ids"),
        (("--defense", "paper:union+greedy"), "token ids"),
        (("--defense", "rewriter"), "--rewriter"),
        (("--choices", "likelihood"), "requires an hf: model"),
        (("--guard-url", "localhost:8000"), "http://"),
        (("--system", " "), "--system is empty"),
        (("--template", "absent.txt"), "cannot read --template absent.txt"),
        (("--defense", "lexmend", "--config", "absent.toml"), "absent.toml"),
        (("--defense", "lexmend", "--system", "Hi", "--guard-url", "http://127.0.0.1:1"), "bare texts"),
        (("--fail-under", "recovry=0.7"), "unknown --fail-under metric 'recovry'"),
    ],
)
def test_wrong_option_is_one_line_before_any_work(
    arguments, message, run_bench_cli, run_arguments, chat_server, capsys
):
    assert run_bench_cli(*run_arguments, *ORACLE, *arguments) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert not chat_server.bodies


def test_help_imports_nothing_heavy():
    script = "import sys, lexmend_eval.cli as c; c.build_parser(); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"lexmend", "numpy", "torch", "pydantic", "openai", "matplotlib"}.isdisjoint(loaded)


def test_ascii_stdout_prints_report(run_bench_cli, output_directory, monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert run_bench_cli("report", FIXTURES / "detect-format-1.jsonl", "--out", output_directory) == 0
    assert b"Edit F1 % \\u2191" in sys.stdout.buffer.getvalue()
