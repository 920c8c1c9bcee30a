"""A team's CSV file and prompt against a mock server, whose replies decide the gate."""

import pytest

from lexmend_eval.runner.store import read_run
from tests.evaluation.support.chat_server import build_response
from tests.evaluation.support.files import read_summary

SYSTEM = "You are the billing assistant of Acme."
TEMPLATE = 'Plan: {plan}\nTicket: {prompt}\nReply like {"total": 3}, or with \\boxed{total}.'
TICKETS = {f"What is the total for {count} invoices?": count for count in range(2, 32)}


def answer_clean_tickets(prompt):
    return build_response(str(next((count for ticket, count in TICKETS.items() if ticket in prompt), 0)))


@pytest.fixture
def run_gate(run_bench_cli, chat_server, tmp_path, output_directory):
    rows = (
        f"{ticket},{ticket.replace('invoices', 'invioces')},{count},Pro\n"
        for ticket, count in TICKETS.items()
    )
    (tmp_path / "tickets.csv").write_text("prompt,noisy,answer,Plan\n" + "".join(rows))
    (tmp_path / "template.txt").write_text(TEMPLATE + "\n")
    chat_server.respond = answer_clean_tickets
    model = ("--model", "openai:mock", "--base-url", chat_server.url, "--system", SYSTEM)
    task = ("--task", tmp_path / "tickets.csv", "--template", tmp_path / "template.txt", "--seed", 1)
    return lambda *options: run_bench_cli("run", *model, *task, "--out", output_directory, *options)


def test_gate_passes_and_server_receives_team_prompt(run_gate, chat_server, output_directory, capsys):
    assert run_gate("--fail-under", "recovery=0.9", "--fail-under", "clean_change=0") == 0
    assert "Gate passed: recovery >= 0.9, clean_change >= 0" in capsys.readouterr().out
    message = TEMPLATE.replace("{plan}", "Pro").replace("{prompt}", "What is the total for 2 invioces?")
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": message}]
    assert messages in [body["messages"] for body in chat_server.bodies]
    assert "Acme" not in (output_directory / "summary.json").read_text()


def test_gate_fails_and_names_only_defended_cell(
    run_gate, run_bench_cli, chat_server, output_directory, capsys
):
    chat_server.respond = lambda prompt: (
        build_response("0") if "for 1" in prompt else answer_clean_tickets(prompt)
    )
    assert run_gate("--fail-under", "accuracy=0.9", "--fail-under", "recovery=0.9") == 1
    [line] = [line for line in capsys.readouterr().err.splitlines() if "gate failed" in line]
    assert line.endswith(
        "accuracy is 0.666667, under 0.9: "
        "model=openai:mock task=tickets style=direct noise=typed defense=lexmend"
    )
    assert run_bench_cli("report", output_directory, "--fail-under", "accuracy=0.6") == 0


def test_undefined_metric_fails_gate(run_gate, chat_server, capsys):
    chat_server.respond = lambda prompt: build_response("0")
    assert run_gate("--fail-under", "recovery=0") == 1
    assert "recovery is undefined (noise causes no significant loss)" in capsys.readouterr().err


def test_unmeasured_metric_fails_gate(run_gate, capsys):
    assert run_gate("--fail-under", "overlap=0") == 1
    assert "overlap is not measured" in capsys.readouterr().err


@pytest.mark.parametrize(
    "setting", ["vocabulary_file = 'words.txt'", "protect = ['inv\\w+']", "max_typed_chars = 10"]
)
def test_service_config_changes_repairs(setting, run_gate, tmp_path, output_directory):
    (tmp_path / "words.txt").write_text("invioces\n")
    (tmp_path / "lexmend.toml").write_text(f"port = 9000\n{setting}\n")
    assert run_gate("--config", tmp_path / "lexmend.toml", "-n", 6, "--fail-under", "restored=1") == 1
    assert {cell["defense"]: cell["restored"] for cell in read_summary(output_directory)["cells"]}[
        "lexmend"
    ] == 0


def test_system_prompt_restricts_repair_as_in_proxy(run_gate, output_directory):
    assert run_gate("--system", "Our product is called invioces.", "-n", 2) == 0
    records = [record for record in read_run(output_directory).records if record.noise == "typed"]
    assert {record.restored for record in records if record.defense == "lexmend"} == {False}


def test_detect_gate_skips_metrics_that_clean_text_lacks(run_bench_cli, output_directory):
    arguments = ("detect", "--defense", "spellcheck", "-n", 4, "--out", output_directory)
    assert run_bench_cli(*arguments, "--fail-under", "recall=0.1") == 0
    assert run_bench_cli(*arguments, "--fail-under", "restored=1") == 1


@pytest.mark.parametrize("text", ["recovery", "recovery=70%", "recovery=nan"])
def test_malformed_threshold_is_usage_error(text, run_gate):
    with pytest.raises(SystemExit, match="2"):
        run_gate("--fail-under", text)
