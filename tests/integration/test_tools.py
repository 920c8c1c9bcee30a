"""The service and the files in deploy/, each checked by a third-party tool."""

import subprocess

import pytest

from tests.support.server_process import REAL_COMMAND, ROOT, Service

pytestmark = pytest.mark.integration

TOOLS = ROOT / ".venv-tools/bin"


def run_command(*command, cwd=ROOT):
    return subprocess.run(command, cwd=cwd, check=False).returncode


def test_schemathesis_finds_nothing_in_the_guard_api(tmp_path):
    with Service(command=REAL_COMMAND) as service:
        options = ("--checks", "all", "--max-examples", "500", "--seed", "1")
        schema = f"{service.url}/guard/v1/openapi.json"
        assert run_command(TOOLS / "schemathesis", "run", schema, *options, cwd=tmp_path) == 0


def test_fuzzer_finds_no_difference_from_the_standard_json_parser(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "service"))
    assert run_command(TOOLS / "python", "-m", "tests.integration.fuzz_json", "-runs=1000000", "-seed=1") == 0


def test_alert_rules():
    assert run_command("promtool", "test", "rules", "deploy/prometheus/alerts_test.yml") == 0


def test_prometheus_config_and_rules():
    assert run_command("promtool", "check", "config", "deploy/prometheus/prometheus.yml") == 0


def test_kubernetes_manifests():
    assert run_command(TOOLS / "kubernetes-validate", "--strict", "deploy/kubernetes/lexmend.yaml") == 0
