"""The second process of a worker, which scores long texts."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from lexmend_service.guard_factory import create_guard_factory
from lexmend_service.settings import GuardSettings
from tests.support.server_process import (
    TIMEOUT_SECONDS,
    Service,
    find_long_text_processes,
    has_ended,
    wait_until,
)

pytestmark = pytest.mark.slow

PADDING = " pasted" * 5000


@pytest.fixture
def find_new_processes():
    """Returns a function that lists the second processes of the test's own in-process service."""
    initial_processes = find_long_text_processes(psutil.Process())
    return lambda: list(find_long_text_processes(psutil.Process()) - initial_processes)


def post_repair(service, text):
    return service.http.post("/guard/v1/repair", json={"text": text})


def test_process_starts_on_demand_and_is_replaced_if_killed(score_service, find_new_processes):
    assert post_repair(score_service, "teh short").json()["text"] == "the short"
    assert find_new_processes() == []

    assert post_repair(score_service, "teh" + PADDING).json()["text"] == "the" + PADDING
    [first_process] = find_new_processes()
    assert first_process.nice() == min(psutil.Process().nice() + 5, 19)

    first_process.kill()
    assert post_repair(score_service, "Waht" + PADDING).json()["text"] == "What" + PADDING
    assert find_new_processes() not in ([], [first_process])


def test_crash_is_logged_with_its_stack_and_without_the_text(score_service, find_new_processes, capfd):
    assert post_repair(score_service, "CRASH SECRET" + PADDING).is_server_error
    [process] = find_new_processes()
    output = capfd.readouterr().err
    [entry] = [
        entry for entry in map(json.loads, output.splitlines()) if entry.get("error") == "RuntimeError"
    ]
    assert entry["stack"][-1].endswith(" repair_stepwise")
    assert "SECRET" not in output

    assert post_repair(score_service, "teh" + PADDING).is_success
    assert find_new_processes() == [process]


def test_process_exits_when_its_worker_is_killed(barrier):
    with Service() as service, ThreadPoolExecutor() as pool:
        pool.submit(post_repair, service, barrier.word + PADDING)
        wait_until(barrier.is_reached)
        [worker] = service.children()
        [process] = find_long_text_processes(worker)
        worker.kill()
        assert wait_until(lambda: has_ended(process), TIMEOUT_SECONDS / 2)


def test_background_text_does_not_block_shutdown(upstream, barrier):
    with Service("--upstream", upstream.url) as service:
        assert service.chat(barrier.word + PADDING).headers["x-lexmend-status"] == "pending"
        wait_until(barrier.is_reached)
        [process] = find_long_text_processes(service.children()[0])
        service.http.close()
        service.process.terminate()
        assert service.process.wait(TIMEOUT_SECONDS / 2) == 0
        assert has_ended(process)


def test_process_returns_the_library_result_and_loads_no_web_framework(
    start_service, guard, find_new_processes, shared_guards
):
    text = "Waht is teh capital of Peru?" + " " * 40_000 + "How far is it form the coast?"
    expected = guard.repair(text)
    result = post_repair(start_service(create_guard=create_guard_factory(GuardSettings())), text).json()
    assert expected.edits
    assert (result["text"], result["score"]) == (expected.text, expected.score)

    if sys.platform == "linux":  # only Linux lists another process's libraries
        [process] = find_new_processes()
        libraries = " ".join(mapped.path for mapped in process.memory_maps())
        assert "onnxruntime" in libraries
        assert [name for name in ("pydantic", "aiohttp", "uvloop", "torch") if f"/{name}" in libraries] == []
