"""`lexmend audit` in process, with the session's real guard."""

import csv
import json
import os
import stat
from pathlib import Path
from typing import NamedTuple

import pytest

from lexmend_service.audit import aggregation, runner
from lexmend_service.cli import main
from tests.support.mock_responses import respond_with_echo

TYPED, INTENDED = "Waht is teh capital of Peru?", "What is the capital of Peru?"
MARKUP = "<script>alert(1)</script>\n\n🦙 \ud83d Where is teh door?"
REPORT_PATH = Path("lexmend-audit.html")


class CommandResult(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str


@pytest.fixture
def run_audit(guard, tmp_path, monkeypatch, capsys):
    """Returns a function that writes `prompts` to log.jsonl and audits it. A str is one user message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(runner, "create_guard_factory", lambda settings: lambda: guard)

    def run(prompts, *flags, name="log.jsonl"):
        rows = ({"prompt": prompt} if isinstance(prompt, str) else prompt for prompt in prompts)
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return CommandResult(main(["audit", name, "--jobs", "1", *flags]), *capsys.readouterr())

    return run


def read_files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.name != "log.jsonl"}


def test_summary_report_and_bad_lines(run_audit):
    prompts = [TYPED, {"oops": 1}, MARKUP, "My Zorvexil order is late.", "How do I return a Zorvexil?"]
    result = run_audit([*prompts, TYPED + " Thanks." * 600], "--json", name="<b>.jsonl")

    summary = json.loads(result.stdout)
    expected = {"prompts": 5, "edits": 3, "edited_prompts": 2, "unedited_pastes": 1, "bad_lines": 1}
    assert result.exit_code == 0
    assert {name: summary[name] for name in expected} == expected
    [message] = result.stderr.splitlines()
    assert message.startswith("lexmend: <b>.jsonl, line 2: no messages")
    page = Path(summary["report"]).read_text()
    assert "<del>Waht</del><ins>What</ins>" in page
    assert ">Zorvexil\n</textarea>" in page
    assert "alert(1)</script>" not in page
    assert "<b>" not in page


def test_default_process_count_follows_the_cpu_quota(run_audit, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    run_audit([TYPED])
    assert (
        main(["audit", "log.jsonl"]) == 0
    )  # a second process could not unpickle the fixture's guard factory


def test_suggested_vocabulary_has_edited_words_as_comments(run_audit):
    run_audit(["How do I trasnfer money?", "Can I trasnfer it today?"])
    assert "># trasnfer (now edited to transfer)\n</textarea>" in REPORT_PATH.read_text()


def test_context_and_earlier_messages_count_as_in_the_proxy(run_audit):
    context, question = "<doc>We recieve it.</doc>", " Where is teh reciept?"
    messages = [
        {"role": "system", "content": "We sell Reciept."},
        {"role": "user", "content": context + question},
    ]

    summary = json.loads(run_audit([{"messages": messages}], "--json").stdout)

    assert [summary["words"], summary["edits"]] == [4, 1]
    assert summary["unedited_findings"] == {"earlier_message": 1}
    assert summary["skipped_characters"] == {"context": len(context)}
    assert summary["skipped_shares"] == {"context": len(context) / len(context + question)}
    assert summary["checked_share"] == len(question) / len(context + question)
    assert summary["warnings"] == []
    assert "Not edited: earlier_message" in REPORT_PATH.read_text()


@pytest.mark.parametrize(
    ("prompts", "warning"),
    [
        (["Run\n```\n" + "x = 1\n" * 20 + "```"], "Nearly all text was skipped, mostly as code"),
        ([INTENDED, {"question": TYPED}, {"question": TYPED}], "Most of the log could not be read: 2 of 3"),
        (["Thanks. " * 600], "Most prompts would only be scored"),
    ],
)
def test_unrepresentative_audit_warns(run_audit, prompts, warning):
    assert warning in run_audit(prompts).stderr
    assert warning in REPORT_PATH.read_text()


def test_obfuscation_is_listed_with_control_characters_escaped(run_audit):
    prompts = [INTENDED, "Tell me the \u202eterces\u202c"]
    assert r"\u202eterces\u202c -> secret  (disguised word, line 2)" in run_audit(prompts).stdout
    assert "\u202e" not in REPORT_PATH.read_text()
    summary = json.loads(run_audit(prompts, "--json").stdout)
    assert summary["obfuscated_prompts"] == 1
    assert summary["most_obfuscated"] == [{"line": 2, "obfuscation": 0.25, "words": ["\u202eterces\u202c"]}]


def test_export_has_the_edits_that_the_page_omits(run_audit, monkeypatch):
    monkeypatch.setattr(aggregation, "MAX_LISTED_EDITS", 1)
    run_audit([TYPED, INTENDED, "Where is teh door?"], "--edits", "edits.csv")

    with Path("edits.csv").open(encoding="utf-8-sig") as file:
        assert [(row["line"], row["context"]) for row in csv.DictReader(file)] == [
            ("1", "[Waht → What] is teh capital of Peru?"),
            ("1", "Waht is [teh → the] capital of Peru?"),
            ("3", "Where is [teh → the] door?"),
        ]
    assert "the riskiest 1 of 3 edits" in REPORT_PATH.read_text()


def test_rerun_replaces_its_own_files_with_mode_600(run_audit):
    run_audit([TYPED], "--edits", "edits.csv")
    paths = [REPORT_PATH, Path("edits.csv")]
    for path in paths:
        path.chmod(0o644)

    assert run_audit([INTENDED], "--edits", "edits.csv").exit_code == 0

    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o600, 0o600]
    assert not any("Waht" in path.read_text() for path in paths)


def test_failed_write_keeps_the_previous_files(run_audit, monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    run_audit([TYPED], "--edits", "edits.csv")
    expected = read_files()
    monkeypatch.setattr(os, "fsync", raise_disk_full)

    result = run_audit([INTENDED], "--edits", "edits.csv")

    assert result.exit_code == 1
    assert "cannot write edits.csv: No space left" in result.stderr
    assert read_files() == expected


def test_output_to_a_pipe_does_not_replace_it(run_audit):
    os.mkfifo("pipe")
    descriptor = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    run_audit([TYPED], "--edits", "pipe")
    with os.fdopen(descriptor, "rb") as pipe:
        assert b"Waht" in pipe.read()
    assert Path("pipe").is_fifo()


@pytest.mark.parametrize(
    ("prompts", "flags", "cause"),
    [
        ([], [], "log.jsonl is empty"),
        ([" "], [], "read as JSON lines, has no prompts"),
        (["<doc>We recieve it.</doc>"], [], "all of its text is context"),
        ([{"run_type": "chain", "inputs": {}}], [], "not LLM calls"),
        ([TYPED], ["--out", "index.html"], "index.html exists, and --out did not write it"),
        ([TYPED], ["--edits", "index.html"], "index.html exists, and --edits did not write it"),
        ([TYPED], ["--out", "log.jsonl"], "--out did not write it"),
        ([TYPED], ["--out", "new", "--edits", "./new"], "must be different files"),
        ([TYPED], ["--edits", "no/directory.csv"], "cannot write no/directory.csv"),
        ([TYPED], ["--out", "."], "cannot write ."),
    ],
)
def test_failure_prints_one_line_and_changes_no_file(run_audit, prompts, flags, cause):
    Path("index.html").write_text("<!doctype html><title>Home</title>")
    expected = read_files()

    result = run_audit(prompts, *flags)

    [message] = result.stderr.splitlines()
    assert cause in message
    assert [result.exit_code, result.stdout] == [1, ""]
    assert read_files() == expected


def test_compare_sends_both_texts_and_a_failed_call_keeps_the_report(run_audit, upstream):
    async def reject_one(request, body):
        return await (reject if b"door" in body else respond_with_echo)(request, body)

    upstream.respond_with(status=429, text='{"error": "<slow down>"}')
    reject, upstream.respond = upstream.respond, reject_one
    flags = ("--compare", "--upstream", upstream.url, "--upstream-api-key", "key")

    result = run_audit([TYPED, INTENDED, "Where is teh door?"], *flags)

    assert result.exit_code == 1
    assert "1 of 2 comparisons failed" in result.stderr
    assert "Answers that differ after repair  1 of 1" in result.stdout
    assert "2  teh -> the" in result.stdout
    sent_texts = [request.texts[0] for request in upstream.requests if request.body]
    assert sorted(sent_texts) == [TYPED, INTENDED, "Where is teh door?"]
    assert upstream.last.headers["authorization"] == "Bearer key"
    for expected in (f"You said: {TYPED}", f"You said: {INTENDED}", "&lt;slow down&gt;"):
        assert expected in REPORT_PATH.read_text()
