"""The opt-in record of edits. Unlike the logs, it contains users' words."""

import fcntl
import json
import os
import time
from pathlib import Path

from lexmend_service.files import open_private
from lexmend_service.protocols.user_text import EditsByPath
from lexmend_service.scoring.result import build_edit_list
from lexmend_service.telemetry import metrics
from lexmend_service.telemetry.context import RequestContext
from lexmend_service.telemetry.logs import format_timestamp, log_exception


def append_edits(path: Path, context: RequestContext, edits: EditsByPath, *, is_applied: bool) -> None:
    entry = {
        "time": format_timestamp(time.time()),
        "request_id": context.id,
        "route": context.route,
        "applied": is_applied,
        "edits": build_edit_list(edits),
    }
    try:
        _append_line(path, json.dumps(entry).encode() + b"\n")
    except OSError:
        metrics.LOST_EDIT_RECORDS.inc()
        log_exception("cannot write the edit log", context.id)


def _append_line(path: Path, line: bytes) -> None:
    """Append all of `line` or none of it. The file is opened for each line, so that it can be rotated."""
    with open_private(path, "ab") as file:
        descriptor = file.fileno()
        fcntl.flock(descriptor, fcntl.LOCK_EX)  # against other workers, until the file is closed
        size = os.fstat(descriptor).st_size  # 0 for a pipe or a terminal
        if size and not _ends_with_newline(path):  # a process was killed while it wrote
            line = b"\n" + line
        try:
            while line:
                line = line[os.write(descriptor, line) :]
        except OSError:
            os.ftruncate(descriptor, size)
            raise


def _ends_with_newline(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read(1) == b"\n"
