from functools import cache

import pytest

from lexmend_eval.cli import main
from tests.evaluation.support.chat_server import QUESTIONS, ChatServer
from tests.evaluation.support.files import write_jsonl


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """Return a function that gives the directory of a tiny model of a family."""
    from tests.evaluation.support.tiny_models import save_tiny_model

    return cache(lambda family: str(save_tiny_model(family, tmp_path_factory.mktemp("model"))))


@pytest.fixture
def chat_server():
    with ChatServer() as server:
        yield server
        server.shutdown()


@pytest.fixture
def task_file(tmp_path):
    """A task file with the questions that the chat server knows."""
    return write_jsonl(tmp_path / "apples.jsonl", ({"prompt": q, "answer": a} for q, a in QUESTIONS.items()))


@pytest.fixture
def output_directory(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run_arguments(chat_server, task_file, output_directory):
    model = ["--model", "openai:mock", "--base-url", chat_server.url]
    return [
        "run",
        *model,
        "--task",
        str(task_file),
        "--noise",
        "keyboard",
        "--seed",
        "42",
        "--out",
        str(output_directory),
    ]


@pytest.fixture
def run_bench_cli():
    """Return a function that runs the command in this process, and returns its exit status."""
    return lambda *arguments: main([str(argument) for argument in arguments])
