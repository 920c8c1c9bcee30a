import json
import os

import pytest

from tests.support.in_process import track_metric_delta

pytestmark = pytest.mark.anyio


async def test_failed_write_leaves_whole_lines_and_is_counted(create_service, tmp_path, monkeypatch):
    def write_part_and_fail(descriptor, data, write=os.write):
        write(descriptor, data[:10])
        raise OSError("No space left on device")

    path = tmp_path / "edits"
    service = await create_service(mode="repair", edit_log=path)
    get_lost_count = track_metric_delta("edit_log_lost_records_total")
    await service.chat("teh", headers={"x-request-id": "first"})
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", write_part_and_fail)
        assert (await service.chat("teh")).is_success
    await service.chat("teh", headers={"x-request-id": "last"})

    assert [json.loads(line)["request_id"] for line in path.read_text().splitlines()] == ["first", "last"]
    assert get_lost_count() == 1


async def test_record_after_a_killed_writer_starts_a_new_line(create_service, tmp_path):
    path = tmp_path / "edits"
    path.write_text('{"time": "20')
    await (await create_service(mode="repair", edit_log=path)).chat("teh")
    assert json.loads(path.read_text().splitlines()[1])["edits"][0]["original"] == "teh"
