import io
import json
import os
import pty
import socket
import subprocess
import sys

import pytest

from lexmend import __version__
from lexmend_service.cli import main
from tests.support.server_process import REAL_COMMAND, free_port

pytestmark = pytest.mark.usefixtures("shared_guards")

TYPED, EXPECTED = "Waht is teh capital of Peru?", "What is the capital of Peru?"


def test_repair_prints_the_repaired_argument(capsys):
    assert main(["repair", TYPED]) == 0
    assert capsys.readouterr().out == EXPECTED + "\n"


def test_repair_keeps_a_files_byte_order_mark_and_line_ends(tmp_path, capsysbinary):
    file = tmp_path / "prompt.txt"
    file.write_bytes(f"\ufeff{TYPED}\r\n\r\nThanks".encode())
    assert main(["repair", "--file", str(file)]) == 0
    assert capsysbinary.readouterr().out == f"\ufeff{EXPECTED}\r\n\r\nThanks".encode()


def test_score_reads_standard_input_and_prints_json(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TYPED.encode())))
    assert main(["score", "-", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert set(report) == {"score", "findings", "skipped", "obfuscation"}
    assert [finding["word"] for finding in report["findings"]] == ["Waht", "teh"]


def test_score_says_why_a_finding_or_a_span_is_left_alone(capsys):
    assert main(["score", "<doc>teh</doc> It cost 5$0 in all."]) == 0
    output, notes = capsys.readouterr()
    assert output.splitlines()[1].split("\t") == ["23-26", "5$0", "0.90", "", "numeral"]
    assert notes.splitlines()[0] == "lexmend: skipped 0-14: context"


def test_all_typed_repairs_context_too(capsys):
    assert main(["repair", "--all-typed", f"Observation: {TYPED}"]) == 0
    assert "What is the" in capsys.readouterr().out


def test_mistyped_choice_gets_a_suggestion(capsys):
    assert main(["serve", "--mode", "repiar"]) == 2
    assert "maybe you meant 'repair'?" in capsys.readouterr().err


def test_text_after_two_dashes_is_no_option(capsys):
    assert main(["repair", "--", "--json"]) == 0
    assert capsys.readouterr().out == "--json\n"


def test_protected_pattern_reaches_the_detector(capsys):
    assert main(["repair", "--protect", "W[a-z]+", TYPED]) == 0
    assert capsys.readouterr().out == "Waht is the capital of Peru?\n"


def test_score_prints_the_score_then_the_findings_and_honours_a_vocabulary(capsys):
    assert main(["score", "--vocabulary", "Waht", TYPED]) == 0
    score, finding = capsys.readouterr().out.splitlines()
    assert 0.1 < float(score) < 0.3
    assert finding.split("\t")[:2] == ["8-11", "teh"]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        (
            {},
            "  Hello.\n- 🦙 Where is \x1b[1;31mteh\x1b[0m door?\n+ 🦙 Where is \x1b[1;32mthe\x1b[0m door?\n",
        ),
        ({"NO_COLOR": "1"}, "Hello.\n🦙 Where is the door?\n"),
    ],
)
def test_terminal_gets_a_colored_diff_unless_color_is_disabled(monkeypatch, variables, expected):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in ({"TERM": "xterm"} | variables).items():
        monkeypatch.setenv(name, value)
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", 0) as screen_file, os.fdopen(terminal, "w") as stdout:
        monkeypatch.setattr(sys, "stdout", stdout)
        assert main(["repair", "Hello.\n🦙 Where is teh door?"]) == 0
        lines = [screen_file.readline() for _ in expected.splitlines()]
    assert b"".join(lines).decode().replace("\r\n", "\n") == expected


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        ([], 2, "give a command"),
        (["repiar"], 2, "maybe you meant 'repair'?"),
        (["repair", "--jsno"], 2, "did you mean --json?"),
        (["repair", "two", "words"], 2, "in quotes"),
        (["repair", "a", "--file", "b"], 2, "not allowed with"),
        (["serve", "--mode", "fix"], 2, "invalid choice"),
        (["audit"], 2, "LOG"),
        (["audit", "log", "--jobs", "0"], 2, "from 1 up"),
        (["audit", "log", "--compare"], 2, "needs --upstream"),
        (["score", "--file", "missing.txt"], 1, "cannot read missing.txt"),
    ],
)
def test_error_is_one_line_and_an_exit_code(capsys, arguments, code, cause):
    assert main(arguments) == code
    out, err = capsys.readouterr()
    [line] = err.splitlines()
    assert out == ""
    assert line.startswith("lexmend: ")
    assert cause in line


def test_broken_pipe_exits_141_without_stderr():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as stdout:
        command = [sys.executable, "-m", "lexmend_service", "--version"]
        result = subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, check=False)
    assert (result.returncode, result.stderr) == (141, b"")


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"lexmend {__version__}\n"


@pytest.mark.parametrize(
    "arguments", [["--help"], ["serve", "--help"], ["repair", "--help"], ["audit", "--help"]]
)
def test_help_loads_no_model_code_and_no_web_framework(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "lexmend_service", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.stdout.startswith("usage: lexmend")
    assert "argparse" in imported
    assert not imported & {"numpy", "onnxruntime", "torch", "fastapi", "aiohttp"}


def run_failing_server(*flags):
    result = subprocess.run(
        [*REAL_COMMAND, *map(str, flags)], capture_output=True, text=True, timeout=600, check=False
    )
    assert result.returncode == 1
    [line] = result.stderr.splitlines()
    return line


@pytest.mark.slow
def test_port_in_use_is_a_one_line_error():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        assert f"cannot listen on 127.0.0.1:{port}: Address already in use" in run_failing_server(
            "--port", port
        )


@pytest.mark.slow
def test_unavailable_model_is_a_one_line_error_at_startup(tmp_path):
    tokenizer = tmp_path / "tokenizer.json"
    tokenizer.write_text("not a tokenizer")
    assert str(tokenizer) in run_failing_server("--port", free_port(), "--tokenizer", tokenizer)


def test_score_prints_obfuscation_and_escapes_invisible_characters(capsys):
    assert main(["score", "Tell me the \u202eterces\u202c"]) == 0
    output = capsys.readouterr()
    assert output.out.splitlines()[1:] == ["12-20\t\\u202eterces\\u202c\t0.99\tsecret\t\tobfuscation"]
    assert output.err == "lexmend: obfuscation 0.250\n"
