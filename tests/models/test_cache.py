import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from lexmend_models.cache import get_cache_directory, get_or_build
from lexmend_models.errors import ModelUnavailableError


def test_cache_dir_overrides_the_environment_variable(monkeypatch, tmp_path):
    monkeypatch.setenv("LEXMEND_CACHE_DIR", str(tmp_path / "variable"))
    assert get_cache_directory() == tmp_path / "variable"
    assert get_cache_directory(tmp_path / "chosen") == tmp_path / "chosen"


BUILDER = """
import sys, time
from pathlib import Path
from lexmend_models.cache import get_or_build

def build(directory):
    with open("builds", "a") as builds:
        builds.write("x")
    time.sleep(0.2)
    (directory / "model").write_text("whole")

print("ready", flush=True)
sys.stdin.read()
print((get_or_build(Path("part"), build) / "model").read_text())
"""


def test_processes_that_start_together_build_once(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        command = [sys.executable, "-c", BUILDER]
        processes = [stack.enter_context(subprocess.Popen(command, cwd=tmp_path, **pipes)) for _ in range(4)]
        assert [process.stdout.readline() for process in processes] == ["ready\n"] * 4
        for process in processes:
            process.stdin.close()
        assert [process.stdout.read() for process in processes] == ["whole\n"] * 4
    assert (tmp_path / "builds").read_text() == "x"


def test_a_failed_build_leaves_no_entry(tmp_path):
    def fail_build(directory):
        (directory / "half").touch()
        raise OSError(28, "No space left on device")

    with pytest.raises(ModelUnavailableError, match=r"No space left on device.*LEXMEND_CACHE_DIR"):
        get_or_build(tmp_path / "part", fail_build)
    directory = get_or_build(tmp_path / "part", lambda directory: (directory / "whole").touch())
    assert {file.name for file in directory.iterdir()} == {"whole", "checksums.json"}


def test_a_download_failure_raises(tmp_path):
    offline = {
        "HF_HUB_OFFLINE": "1",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "LEXMEND_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-c", "import lexmend; lexmend.Guard()"]
    error = subprocess.run(command, env=os.environ | offline, capture_output=True, text=True).stderr
    assert "ModelUnavailableError: cannot fetch" in error.splitlines()[-1]
    assert "lexmend prepare" in error.splitlines()[-1]


@pytest.mark.parametrize("name", ["words.txt", "checksums.json"])
@pytest.mark.parametrize("damage", [lambda data: data[:-3], lambda data: bytes(len(data)), None])
def test_a_damaged_entry_gives_one_line_with_the_file_and_the_remedy(tmp_path, name, damage):
    def build(directory):
        (directory / "words.txt").write_text("one two three")

    path = get_or_build(tmp_path / "entry", build) / name
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(ModelUnavailableError) as raised:
        get_or_build(tmp_path / "entry", build)
    assert str(raised.value) == (
        f"the cached file {path} is missing or damaged. Delete {path.parent} and run `lexmend prepare`."
    )
