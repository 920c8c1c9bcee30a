"""lexmend installed as a user would install it, in a new environment outside the checkout."""

import json
import re
import subprocess
import sys
from importlib.metadata import distributions

import pytest

from tests.support.mock_upstream import MockUpstream
from tests.support.server_process import ROOT, Service

pytestmark = pytest.mark.wheel

TYPED, EXPECTED = "Waht is teh capital of Peru?", "What is the capital of Peru?"
PACKAGES = ("lexmend", "lexmend_eval", "lexmend_models", "lexmend_service")


class Environment:
    def __init__(self, directory):
        self.directory = directory
        self.bin = directory / "venv/bin"
        subprocess.run([sys.executable, "-m", "venv", self.bin.parent], check=True)

    def get_stdout(self, program, *arguments):
        return subprocess.check_output([self.bin / program, *arguments], cwd=self.directory, text=True)

    def get_stderr(self, program, *arguments):
        command = [self.bin / program, *arguments]
        return subprocess.run(command, cwd=self.directory, text=True, capture_output=True, check=False).stderr

    def install(self, *requirements):
        self.get_stdout("pip", "install", "-q", "--no-compile", *requirements)

    @property
    def packages(self):
        [directory] = self.bin.parent.glob("lib/*/site-packages")
        return directory

    def get_requirements(self, name):
        """What the installed lexmend requires for this extra."""
        [lexmend] = distributions(name="lexmend", path=[str(self.packages)])
        lines = (line.partition(";") for line in lexmend.requires)
        return [requirement for requirement, _, marker in lines if re.search(f"extra == .{name}.", marker)]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    environment = Environment(tmp_path_factory.mktemp("wheel"))
    environment.get_stdout("pip", "wheel", "-q", "--no-deps", ROOT)
    environment.install(*environment.directory.glob("*.whl"))
    (environment.directory / "log.txt").write_text(TYPED)
    return environment


@pytest.fixture
def upstream():
    with MockUpstream() as upstream:
        yield upstream


def test_wheel_has_four_typed_packages_and_needs_no_torch(environment):
    assert [name for name in PACKAGES if not (environment.packages / name / "py.typed").exists()] == []
    assert not (environment.packages / "torch").exists()


def test_library(environment):
    program = f"from lexmend import Guard; print(Guard().repair({TYPED!r}).text)"
    assert environment.get_stdout("python", "-c", program) == EXPECTED + "\n"


def test_audit(environment):
    assert json.loads(environment.get_stdout("lexmend", "audit", "log.txt", "--json"))["edits"] == 2


def test_proxy_and_playground(environment, upstream):
    flags, command = ("--upstream", upstream.url, "--mode", "repair"), (environment.bin / "lexmend", "serve")
    with Service(*flags, command=command, cwd=environment.directory) as service:
        assert service.chat(TYPED).is_success
        assert upstream.last.texts == [EXPECTED]
        assert "<title>lexmend playground" in service.http.get("/").text


def test_missing_extras_name_their_install_command_and_bench_needs_no_torch(environment, upstream):
    model = ("--model", "openai:m", "--base-url", f"{upstream.url}/v1")
    bench = ("lexmend-bench", "run", *model, "--task", "sample", "-n", "2", "--out", "run")
    local = ("lexmend", "audit", "log.txt", "--compare", "--upstream", "local")
    assert "pip install '.[bench]'" in environment.get_stderr(*bench)
    assert "pip install '.[local]'" in environment.get_stderr(*local)

    environment.install(
        *(name for name in environment.get_requirements("bench") if not name.startswith("torch"))
    )
    environment.get_stdout(*bench)
    assert json.loads((environment.directory / "run/summary.json").read_text())["cells"]
