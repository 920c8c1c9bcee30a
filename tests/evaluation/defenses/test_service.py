"""The benchmark against a real `lexmend serve`."""

import pytest

from lexmend_eval.runner.store import read_run
from tests.evaluation.support.chat_server import ChatServer
from tests.evaluation.support.files import read_summary
from tests.support.server_process import REAL_COMMAND, Service

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def service():
    with ChatServer() as upstream:
        flags = ("--upstream", upstream.url.removesuffix("/v1"), "--mode", "repair")
        with Service(*flags, command=REAL_COMMAND, start_seconds=300) as running:
            yield running
        upstream.shutdown()


def test_service_repairs_equal_library_repairs(run_bench_cli, service, tmp_path):
    detect = ("detect", "--noise", "keyboard", "--rate", 0.2, "-n", 12, "--defense", "lexmend")
    assert run_bench_cli(*detect, "--out", tmp_path / "library") == 0
    assert run_bench_cli(*detect, "--guard-url", service.url, "--out", tmp_path / "service") == 0
    in_process, over_http = (read_run(tmp_path / name).records for name in ("library", "service"))
    assert over_http == in_process
    assert sum(record.output != record.prompt for record in over_http) >= 10


def test_proxy_repairs_prompts_for_model(run_bench_cli, run_arguments, service, output_directory):
    proxy = ("--base-url", f"{service.url}/v1", "--concurrency", 1)
    assert run_bench_cli(*run_arguments, *proxy, "--letters-only", "--defense", "none") == 0
    [cell] = read_summary(output_directory)["cells"]
    assert cell["accuracy"] > 0.5  # without the proxy it is 0


def test_unreachable_guard_is_error(run_bench_cli, chat_server, output_directory, capsys):
    chat_server.shutdown()
    chat_server.server_close()
    assert (
        run_bench_cli(
            "detect",
            "-n",
            2,
            "--defense",
            "lexmend",
            "--guard-url",
            chat_server.url,
            "--out",
            output_directory,
        )
        == 1
    )
    assert "6 trials failed" in capsys.readouterr().err
