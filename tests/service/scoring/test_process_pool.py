from functools import partial

import psutil

from lexmend_service.scoring.guard_calls import RequestVocabulary, repair_text
from lexmend_service.scoring.process_pool import LongTextWorker
from tests.support.fake_guard import FakeGuard
from tests.support.server_process import find_long_text_processes, has_ended, wait_until


def test_process_runs_calls_stepwise_and_exits_once_they_are_abandoned():
    initial_processes = find_long_text_processes(psutil.Process())
    worker = LongTextWorker(FakeGuard, "error", idle_timeout=0.01)
    call = partial(repair_text, text="ENDLESS", vocabulary=RequestVocabulary(), all_typed=True)
    calls = [worker.run_stepwise(call) for _ in range(2)]
    assert [next(steps) for steps in calls * 2] == [None] * 4
    [process] = find_long_text_processes(psutil.Process()) - initial_processes
    for steps in calls:
        steps.close()
    wait_until(lambda: has_ended(process))
