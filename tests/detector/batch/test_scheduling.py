"""`map_texts` with real worker processes, and functions that need no model."""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import closing
from itertools import count, islice

import loky
import psutil
import pytest

from lexmend.batch import workers
from lexmend.batch.scheduling import map_texts

TIMEOUT_SECONDS = 60
PADDING = " " * 1000


@pytest.fixture(autouse=True)
def wait_for_workers(monkeypatch):
    """These functions are so fast that the parent would otherwise finish before a worker starts."""
    monkeypatch.setattr(workers.WorkerPool, "is_starting", lambda _: False)


def create_texts(text_count=None):
    return (f"{index}{PADDING}" for index in islice(count(), text_count))


def create_parser(failing_index=None, fatal_index=None):
    """Return a closure, which loky pickles by value. Only a worker exits at `fatal_index`."""
    parent_pid = os.getpid()

    def parse(text):
        index = int(text or -1)
        if index == failing_index:
            raise ValueError(f"failed at {index}")
        if index == fatal_index and os.getpid() != parent_pid:
            os._exit(1)
        return index, os.getpid()

    return lambda chunk: map(parse, chunk)


def run_parser(texts, process_count=2, **options):
    return map_texts(create_parser(**options), create_parser(**options), texts, process_count)


def collect_indices(results, indices):
    indices.extend(index for index, _ in results)


def test_unbounded_input_is_streamed_in_order_and_close_stops_the_worker():
    texts = create_texts()
    results = run_parser(texts)
    indices, pids = zip(*islice(results, 2000), strict=True)
    assert indices == tuple(range(2000))
    assert int(next(texts)) < 2000 + 250
    [worker_pid] = set(pids) - {os.getpid()}
    results.close()
    assert not psutil.pid_exists(worker_pid)


@pytest.mark.parametrize("container", [list, iter])
def test_small_input_starts_no_process(container, monkeypatch):
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda *_, **__: pytest.fail("a pool was created"))
    assert list(run_parser(container(create_texts(20)))) == [(index, os.getpid()) for index in range(20)]


def test_input_error_is_raised_after_every_earlier_result():
    def read_texts():
        yield from create_texts(200)
        raise OSError("connection lost")

    indices = []
    with pytest.raises(OSError, match="connection lost"):
        collect_indices(run_parser(read_texts()), indices)
    assert indices == list(range(200))


def test_function_error_is_raised_after_every_earlier_result():
    indices = []
    with pytest.raises(ValueError, match="failed at 7"):
        collect_indices(run_parser(list(create_texts(200)), failing_index=7), indices)
    assert indices == list(range(7))


def test_killed_worker_loses_no_result():
    with pytest.warns(RuntimeWarning, match="continues in one process"):
        results = list(run_parser(list(create_texts(300)), fatal_index=4))
    assert [index for index, _ in results] == list(range(300))


def test_pool_that_cannot_start_loses_no_result(monkeypatch):
    def fail(*_args, **_kwargs):
        raise OSError("no semaphores")

    monkeypatch.setattr(loky, "ProcessPoolExecutor", fail)
    with pytest.warns(RuntimeWarning, match="no semaphores"):
        assert len(list(run_parser(list(create_texts(100))))) == 100


def test_worker_count_follows_the_cpu_limit(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda _: 3)
    assert workers.get_max_worker_count(None) == 2
    assert workers.get_max_worker_count(8) == 7


def test_daemonic_process_gets_no_worker():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(workers.get_max_worker_count, (8,)) == 0


def test_interrupt_does_not_stop_a_starting_worker():
    with closing(workers.WorkerPool(lambda _: [os.getpid()], 1)) as pool:
        [pid] = pool._executor._processes
        os.kill(pid, signal.SIGINT)
        assert pool.submit([""]).result(TIMEOUT_SECONDS) == [pid]
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, ())


def test_worker_exits_when_the_parent_is_killed():
    program = """
import os, sys
from lexmend.batch.workers import WorkerPool
pool = WorkerPool(lambda _: [os.getpid()], 1)
print(*pool.submit([""]).result(), flush=True)
sys.stdin.read()
"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        assert int(parent.stdout.readline()) != parent.pid
        parent.kill()
        assert parent.wait() == -signal.SIGKILL
        parent.communicate(timeout=TIMEOUT_SECONDS)  # the worker holds the pipes open until it exits
