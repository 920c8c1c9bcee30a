"""The README and docs/ held to the product.

A `python` or `pycon` block is run. A `console` block is run, and must print what it shows. A `toml` block is
loaded as settings. In an `sh` block, a command that ends by itself on this machine is run; one that serves,
benchmarks or needs a model of the reader's has its arguments checked.
"""

import doctest
import gc
import os
import re
import runpy
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from lexmend_eval.options import build_parser
from lexmend_service import cli
from scripts import generate_docs
from tests.support.server_process import ROOT, TIMEOUT_SECONDS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
ADDRESS = re.compile(r"http://(127\.0\.0\.1|localhost):8080")
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def find_blocks(*languages):
    return [
        pytest.param(block[2], id=f"{page.name}:{len(text[: block.end(1)].splitlines())}")
        for page in PAGES
        for text in [page.read_text()]
        for block in BLOCK.finditer(text)
        if block[1] in languages
    ]


@pytest.fixture
def example_environment(start_service, guard, shared_guards, tmp_path, monkeypatch):
    """Changes to a directory with the files that examples name, and points them at a running service."""
    monkeypatch.chdir(tmp_path)
    Path("requests.jsonl").write_text('{"messages": [{"role": "user", "content": "Waht is teh time?"}]}\n')
    Path("prompts.csv").write_text("id,question\n1,Waht is teh time?\n")
    Path("vocabulary.txt").write_text("Zyxel\n")
    Path("data").symlink_to(ROOT / "data")
    get_url = cache(lambda: start_service(mode="repair", create_guard=lambda: guard).url)
    return lambda code: ADDRESS.sub(lambda _: get_url(), code)


def run_shell(command):
    bash = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.check_output(bash, env=ENVIRONMENT, input="", text=True, timeout=5 * TIMEOUT_SECONDS)


def load_settings(argv):
    arguments = cli.parse_arguments(argv)
    return cli.config.load_settings(cli.COMMANDS[arguments.command].settings_class, arguments)


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # an example leaves its client open
@pytest.mark.parametrize("code", find_blocks("python", "pycon"))
def test_python_examples(code, example_environment):
    source = example_environment(code)
    if source.startswith(">>>"):
        example = doctest.DocTestParser().get_doctest(source, {}, "example", None, 0)
        assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed
    else:
        Path("example.py").write_text(source)
        runpy.run_path("example.py", run_name="__main__")  # its own assertions raise
        gc.collect()


@pytest.mark.slow
@pytest.mark.parametrize("session", find_blocks("console"))
def test_console_examples_print_what_they_show(session, example_environment):
    for step in re.split(r"^\$ ", session.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        printed = run_shell(example_environment(command.removeprefix(".venv/bin/")))
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert doctest.OutputChecker().check_output(shown, printed, flags), printed


@pytest.mark.slow
@pytest.mark.parametrize("script", find_blocks("sh", "bash"))
def test_shell_examples(script, example_environment, monkeypatch):
    for line in script.replace("\\\n", "").replace(".venv/bin/", "").splitlines():
        words = shlex.split(line, comments=True)
        while words and re.match(r"[A-Z_]+=", words[0]):
            monkeypatch.setenv(*words.pop(0).split("=", 1))
        match words:
            case ["lexmend", *arguments] if "serve" in arguments or "--compare" in arguments:
                assert load_settings(arguments)
            case ["lexmend", *_] | ["echo", *_]:
                assert run_shell(line)
            case ["curl", *_] if ADDRESS.search(line):
                assert run_shell(
                    example_environment(line.replace("curl", "curl --silent --fail-with-body", 1))
                )
            case ["lexmend-bench", *arguments] if "$" not in line:
                assert build_parser().parse_args(arguments).command
            case ["make", target, *_]:
                assert re.search(rf"^{target}:", (ROOT / "Makefile").read_text(), re.MULTILINE)
            case ["python", "-m", module, *_] if module.startswith("scripts."):
                assert list(ROOT.glob(module.replace(".", "/") + "*"))


@pytest.mark.parametrize("settings", find_blocks("toml"))
def test_settings_examples(settings, example_environment):
    Path("lexmend.toml").write_text(settings)
    assert load_settings(["serve", "--config", "lexmend.toml"]).model_fields_set


def find_anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in find_anchors(target)):
            broken.append(link)
    assert broken == []


@pytest.mark.parametrize("page", generate_docs.PAGES, ids=lambda page: page.name)
def test_generated_pages_are_current(page):
    assert page.read_text() == generate_docs.render_page(page), "run: make docs"
