"""Many distinct prompts through one worker in repair mode."""

import pytest

from tests.support.load import SERVED, generate_prompts, send_chats
from tests.support.mock_upstream import MockUpstream
from tests.support.server_process import REAL_COMMAND, Service, wait_until

pytestmark = pytest.mark.stress

PROMPT_COUNT = 50_000
SAMPLE_COUNT = 20
MAX_GROWTH = 0.02
# At the default size, the caches' hash tables reach their final size only after about 45,000 prompts.
SMALL_CACHE = ("--cache-size", "2000")


def test_memory_levels_off_and_no_request_fails():
    memory_samples = []
    with (
        MockUpstream(record=False) as upstream,
        Service(
            "--upstream", upstream.url, "--mode", "repair", *SMALL_CACHE, command=REAL_COMMAND
        ) as service,
    ):
        [worker] = service.children()

        def sample_memory(response_count):
            if response_count % (PROMPT_COUNT // SAMPLE_COUNT) == 0:
                memory = worker.memory_info()
                # Without the mapped files, whose pages the kernel loads and evicts by itself.
                memory_samples.append(memory.rss - memory.shared)

        results = send_chats(service.url, generate_prompts(PROMPT_COUNT), clients=8, after_each=sample_memory)
        wait_until(lambda: service.get_metric("prompts_total") == PROMPT_COUNT)

        assert set(results) <= SERVED
        assert service.get_metric("requests_total", outcome="ok") == upstream.count == PROMPT_COUNT
        assert service.get_metric("cache_misses_total") == PROMPT_COUNT
        assert service.get_metric("fail_open_total") == 0
        assert [entry for entry in service.read_log_entries() if entry["level"] != "info"] == []
        assert service.children() == [worker]

    print("private memory in MiB:", [round(size / 2**20) for size in memory_samples])
    halfway, *later = memory_samples[SAMPLE_COUNT // 2 - 1 :]
    assert max(later) < halfway * (1 + MAX_GROWTH)
