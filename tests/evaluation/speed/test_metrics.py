import json
from importlib import import_module

import pytest

from lexmend_eval.errors import BenchError
from lexmend_eval.speed.http.load import TimedResponse, require_success
from lexmend_eval.speed.metrics import TableRow, Target, Timings
from lexmend_eval.speed.settings import PARTS
from lexmend_eval.speed.summary import Summary


@pytest.mark.parametrize(
    ("value", "bound", "met"),
    [(4, "at_least", True), (3.9, "at_least", False), (4.1, "at_most", False), (None, "at_most", None)],
)
def test_target_is_met_missed_or_not_measured(value, bound, met):
    assert Target("ratio", value, "", **{bound: 4}).met is met


def test_p99_is_by_nearest_rank():
    assert Timings(range(200, 0, -1)).p99 == 198
    assert Timings([7]).p99 == 7


@pytest.mark.parametrize(
    "bad",
    [
        TimedResponse(1, 502),
        TimedResponse(1, "cut"),
        TimedResponse(1, 200, "overloaded"),
        TimedResponse(1, 200, "no_text"),
    ],
)
def test_failed_response_raises_error(bad):
    with pytest.raises(BenchError, match="requests failed"):
        require_success([TimedResponse(5, 200, "scored"), bad])


def save(output_directory, part, *measurements):
    summary = Summary(output_directory)
    summary.replace(part, {"machine": "here"}, measurements)
    return summary.write()


def test_part_that_is_run_again_replaces_only_its_own_rows(tmp_path):
    save(
        tmp_path,
        "relay",
        Target("old", 1, "", at_least=2),
        TableRow("Relay", {"side": "bare", "ms": 1.23456}),
    )
    save(
        tmp_path, "chat", Target("turns", 3, "", at_most=2), TableRow("Chat", {"side": "ours", "ms": 2.34567})
    )
    printed = save(tmp_path, "relay", Target("new", 3, "", at_least=2))

    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [(row["measure"], row["met"]) for row in summary["targets"]] == [("new", True), ("turns", False)]
    assert summary["cells"] == [{"part": "chat", "table": "Chat", "side": "ours", "ms": 2.346}]
    assert "missed" in printed
    assert "2.35" in (tmp_path / "report.html").read_text()


def test_another_runs_directory_is_refused(tmp_path):
    (tmp_path / "summary.json").write_text('{"study": "run", "runs": [], "cells": []}')
    with pytest.raises(BenchError, match="another kind of run"):
        Summary(tmp_path)


@pytest.mark.parametrize("part", PARTS)
def test_part_module_defines_measure(part):
    assert callable(import_module(f"lexmend_eval.speed.parts.{part}").measure)
