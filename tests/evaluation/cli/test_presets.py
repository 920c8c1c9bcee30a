from dataclasses import replace

import pytest

from lexmend_eval.config import RuntimeConfig
from lexmend_eval.presets import PRESETS
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.studies.registry import load_study
from lexmend_eval.tasks.builtin import DATA_SETS
from tests.evaluation.support.files import read_summary, write_jsonl
from tests.evaluation.support.public_rows import GSM_IC_ROW, ROWS


@pytest.fixture(scope="module")
def resources(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    for name, source in DATA_SETS.items():
        write_jsonl(
            data / name / f"{source.split}.jsonl", [GSM_IC_ROW if name == "gsm_ic" else ROWS[name][0]]
        )
    resources = ResourceCache(RuntimeConfig(data_dir=data, base_url="http://127.0.0.1:1/v1"), data)
    resources.get_signal_function = lambda tokenizer: lambda text: ()  # planning fits the paper's thresholds
    return resources


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_can_be_planned(name, resources, tiny_model):
    def small(model):
        return f"hf:{tiny_model('llama')}" if model and model.startswith("hf:") else model

    for config in PRESETS[name].configs:
        shrunk = replace(config, models=(small(config.models[0]),), rewriter=small(config.rewriter))
        shrunk = replace(shrunk, prompt="Who wrote it?")  # for `case`, which has no task
        groups = list(load_study(PRESETS[name].study).plan_trials(resources, shrunk))
        assert len(groups) == max(1, len(config.tasks))
        for group in groups:
            assert {trial.condition.defense for trial in group.trials} == {"none", *config.defenses}
            assert {trial.condition.noise for trial in group.trials} > set(config.noises)


def test_options_override_preset_and_its_configs_share_run(
    run_bench_cli, run_arguments, chat_server, output_directory
):
    assert run_bench_cli(*run_arguments, "--preset", "table10", "-n", 2) == 0
    cells = read_summary(output_directory)["cells"]
    assert [(cell["model"], cell["style"], cell["n"]) for cell in cells] == [
        ("openai:mock", "cot", 2),
        ("openai:mock", "direct", 2),
    ]
    assert sum("step by step" in prompt for prompt in chat_server.prompts) == 4
