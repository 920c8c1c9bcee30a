import itertools
import multiprocessing
import os
import signal
from contextlib import closing

from lexmend import Message
from lexmend.tabular import RowError
from lexmend_service.audit import replay
from lexmend_service.audit.log_reader import Prompt
from lexmend_service.audit.replay import replay_prompts
from lexmend_service.guard_factory import create_guard_factory
from lexmend_service.settings import GuardSettings


def generate_prompts():
    return (Prompt(line, [Message("user", ("Where is teh door?",))], [0]) for line in itertools.count())


def test_workers_match_one_process_and_read_ahead_is_bounded(guard):
    expected = list(itertools.islice(replay_prompts(generate_prompts(), lambda: guard, 1), 200))
    prompts = generate_prompts()
    with closing(replay_prompts(prompts, create_guard_factory(GuardSettings()), 2)) as results:
        assert list(itertools.islice(results, 200)) == expected
    assert [edit.replacement for edit in expected[0].edits] == ["the"]
    assert next(prompts).line < 1000


def test_interrupt_does_not_stop_a_starting_worker():
    def generate_errors():
        other_children = set(multiprocessing.active_children())
        yield from errors
        [worker] = set(multiprocessing.active_children()) - other_children
        os.kill(worker.pid, signal.SIGINT)

    errors = [RowError(line, "invalid") for line in range(replay._MAX_BATCH_ENTRIES)]
    assert list(replay_prompts(generate_errors(), dict, 2)) == errors
