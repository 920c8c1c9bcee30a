import math

import pytest

from lexmend_eval.runner.records import RunHeader
from lexmend_eval.runner.store import get_configs
from lexmend_eval.stats.bootstrap import Estimate
from scripts import reproduce
from scripts.claims import CLAIMS, POSITIVE
from tests.evaluation.support.files import write_jsonl

EXPERIMENTS = reproduce.load_experiments()


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_experiment_parses_and_its_stored_summary_has_its_settings(name):
    configs, summary = EXPERIMENTS[name].build_configs(), EXPERIMENTS[name].read_summary()
    assert configs
    assert summary is None or get_configs(RunHeader(**summary["runs"][0])) == configs


def test_each_letters_only_recovery_has_twin_with_digits():
    for name, experiment in EXPERIMENTS.items():
        if name.startswith("recovery") and "letters-only" in experiment.options:
            assert EXPERIMENTS[f"{name}-digits"].options | {"letters-only": True} == experiment.options


@pytest.mark.parametrize(
    ("bounds", "interval", "verdict"),
    [
        (POSITIVE, (0.1, 0.2), "reproduced"),
        (POSITIVE, (-0.1, 0.2), "undecided"),
        (POSITIVE, (-0.2, -0.1), "not reproduced"),
        (POSITIVE, None, "undecided"),
        ((-math.inf, 0.025), (0.01, 0.02), "reproduced"),
        ((0.77, 0.81), (0.76, 0.78), "reproduced"),
        ((0.77, 0.81), (0.82, 0.9), "not reproduced"),
    ],
)
def test_verdict_follows_interval(bounds, interval, verdict):
    assert CLAIMS[0]._replace(bounds=bounds).get_verdict(Estimate(0, interval)) == verdict


@pytest.mark.slow
def test_only_missing_or_outdated_experiments_run(tmp_path, monkeypatch, capsys):
    for name in ("a", "b"):
        write_jsonl(tmp_path / f"typos-{name}.jsonl", [{"noisy": f"teh {name}", "clean": f"the {name}"}])
    experiments = (
        '[defaults]\n[tiny]\ncommand = "detect"\nminutes = 1\ndefense = "lexmend"\ntypos = "{data}/typos-*"\n'
    )
    (tmp_path / "experiments.toml").write_text(experiments)
    monkeypatch.setattr(reproduce, "EXPERIMENTS_PATH", tmp_path / "experiments.toml")
    monkeypatch.setattr(reproduce, "RESULTS_DIRECTORY", tmp_path)

    def get_printed_status(*options):
        assert reproduce.main([str(tmp_path), "--work", str(tmp_path / "runs"), *options]) == 0
        return capsys.readouterr().out.removeprefix("tiny: ").partition(",")[0]

    assert [get_printed_status(), get_printed_status()] == ["missing", "current"]
    assert reproduce.load_experiments()["tiny"].read_summary()["cells"][0]["n"] == 2
    monkeypatch.setattr(reproduce, "_get_fingerprint", lambda variant: "retrained")
    assert get_printed_status("--list") == "other detector"
    (tmp_path / "experiments.toml").write_text(f"{experiments}n = 1\n")
    assert get_printed_status("--list") == "other settings"
