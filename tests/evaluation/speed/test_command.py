"""The parts at their smallest, with real servers. No time is asserted."""

import json

import pytest

from lexmend_eval.speed.baselines import generate_loop
from lexmend_eval.speed.parts import chat, interfaces

pytestmark = pytest.mark.slow


@pytest.fixture
def speed(run_bench_cli, output_directory):
    def run(part, *options):
        assert (
            run_bench_cli(
                "speed",
                "--part",
                part,
                "--scale",
                0.005,
                "--longest",
                100,
                "--out",
                output_directory,
                *options,
            )
            == 0
        )
        summary = json.loads((output_directory / "summary.json").read_text())
        return summary["targets"], summary["cells"]

    return run


def test_library_is_timed_beside_its_baselines(speed, tiny_model):
    targets, cells = speed("library", "--bert", tiny_model("llama"))
    assert [target["at_least"] for target in targets if target["value"] is not None] == [50, 8]
    assert {"lexmend, standard", "symspellpy", "BERT pass"} <= {cell["side"] for cell in cells}


def test_each_step_in_size_has_measurement_for_time_and_memory(speed):
    targets, cells = speed("sizes")
    assert [target["value"] > 0 for target in targets] == [True, True]
    assert all(
        cell["edits_in_100_words"] for cell in cells if (cell["text"], cell["words"]) == ("noisy", 100)
    )


def test_missing_baseline_is_not_measured(speed, tmp_path):
    targets, cells = speed("proxy", "--litellm", tmp_path / "absent")
    assert [(target["value"], target["met"]) for target in targets] == [(None, None)] * 6
    assert {cell["cache"] for cell in cells} == {"unseen", "unseen, 20% noisy", "seen before"}


def test_overload_reports_each_third_of_run(speed):
    targets, cells = speed("overload", "--scale", 0.03)
    assert [cell["seconds"] for cell in cells] == ["0 to 0.45", "0.45 to 0.9", "0.9 to 1.35"]
    assert len(targets) == 2


def test_one_large_body_is_read_and_stays_within_memory_target(speed):
    [target], cells = speed("bodies")
    assert [cell["statuses"] for cell in cells if cell["content"] == "image"][-1] == "1 repaired"
    assert target["met"]


def test_both_relays_carry_same_loads(speed):
    _, cells = speed("relay")
    counts = [cell["n"] for cell in cells if cell["table"] == "Relay"]
    assert counts == [50, 50, 5, 5]


@pytest.mark.parametrize(("part", "rows"), [("chat", (1, 6)), ("start", (5, 0))])
def test_part_has_measurement_for_each_of_its_targets(speed, monkeypatch, part, rows):
    monkeypatch.setattr(chat, "_TURNS", 2)
    targets, cells = speed(part)
    assert (len(targets), len(cells)) == rows
    assert all(target["value"] > 0 for target in targets)


def test_one_replica_is_sized_at_each_share_of_noisy_prompts(speed):
    _, cells = speed("sizing")
    assert [cell["noisy_prompts"] for cell in cells if cell["replicas"] == "1"] == ["0%", "20%", "100%"]


def test_every_route_finds_text_that_it_is_sent(speed, monkeypatch):
    monkeypatch.setattr(interfaces, "EFFORTS", ("standard",))
    _, cells = speed("interfaces")
    repairs = [cell for cell in cells if (cell.get("mode"), cell.get("text")) == ("repair", "noisy")]
    statuses = {cell["interface"]: cell["status"] for cell in repairs if cell["words"] == 100}
    assert statuses == dict.fromkeys(interfaces.ROUTES, "repaired") | {"command": ""}


@pytest.mark.parametrize("family", ["llama", "t5"])
def test_generate_loop_equals_backend(tiny_model, capsys, family):
    from lexmend_eval.backends.base import Request
    from lexmend_eval.backends.huggingface import HuggingFaceBackend

    model, prompt = tiny_model(family), "Where does the ferry sail?"
    [(_, reply)] = HuggingFaceBackend(model, device="cpu").generate([Request(prompt, 2)])
    generate_loop.main(model, 2, [prompt] * 2)
    assert json.loads(capsys.readouterr().out)["replies"] == [reply.text] * 2


@pytest.mark.parametrize("option", ["--scale", "--longest", "--first-port"])
def test_bad_setting_is_one_line(run_bench_cli, output_directory, capsys, option):
    assert run_bench_cli("speed", option, 0, "--out", output_directory) == 1
    assert capsys.readouterr().err.startswith(f"lexmend-bench: {option} must be")
