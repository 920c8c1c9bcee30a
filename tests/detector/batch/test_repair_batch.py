import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from lexmend import SettingError

TEXTS = ["Waht is teh capital of Peru?", "", "Where is my reciept?", "Observation:\nteh end"]


@pytest.mark.parametrize("container", [list, iter, np.array, pd.Series])
def test_results_equal_those_of_repair(guard, container):
    assert list(guard.repair_batch(container(TEXTS))) == list(map(guard.repair, TEXTS))


def test_script_without_main_guard_gets_equal_results_from_workers(tmp_path):
    """The script exits with an unfinished generator, whose worker must not block the exit."""
    script = tmp_path / "script.py"
    script.write_text(f"""
import itertools, os
from lexmend import Guard

class TracingGuard(Guard):
    def repair(self, text, **options):
        return super().repair(text, **options), os.getpid()

print("started")
guard, texts = TracingGuard(vocabulary=["Waht"]), {TEXTS!r}
options = dict(vocabulary=["reciept"], all_typed=True)
expected = [guard.repair(text, **options)[0] for text in texts]
results = guard.repair_batch(itertools.cycle(texts), processes=2, **options)
worker_result_count = 0
for (repair, pid), expected_repair in zip(results, itertools.cycle(expected)):
    assert repair == expected_repair
    if (worker_result_count := worker_result_count + (pid != os.getpid())) == 8:
        break
print([len(repair.edits) for repair in expected])
""")
    process = subprocess.run(
        [sys.executable, script], capture_output=True, text=True, timeout=120, check=False
    )
    assert process.stderr == ""
    assert process.stdout.splitlines() == ["started", "[1, 0, 0, 1]"]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("teh", "not one str; call repair"),
        (b"teh", "not one bytes"),
        (None, "not iterable"),
        ({"question": TEXTS}, "not a dict; pass one column"),
        (pd.DataFrame({"question": TEXTS}), "not a DataFrame; pass one column"),
        (["teh", None], "position 1 must be a str, not None; drop or fill"),
        (pd.Series(["teh", None]), "position 1 must be a str, not nan; drop or fill"),
        (pd.Series(["teh", None], dtype="string"), "position 1 must be a str, not <NA>; drop or fill"),
        (("teh", 3), "position 1 must be a str, not int"),
    ],
)
def test_invalid_texts_raise_before_any_repair(guard, texts, message):
    with pytest.raises(TypeError, match=message):
        guard.repair_batch(texts)


def test_invalid_element_of_an_iterator_raises_at_its_position(guard):
    results = guard.repair_batch(iter([TEXTS[0], None]))
    assert next(results) == guard.repair(TEXTS[0])
    with pytest.raises(TypeError, match="position 1"):
        next(results)


@pytest.mark.parametrize("processes", [0, -1, 1.5])
def test_invalid_process_count_raises(guard, processes):
    with pytest.raises(SettingError, match="processes"):
        guard.repair_batch(TEXTS, processes=processes)


def test_progress_bar_is_shown_only_on_request(guard, capsys):
    expected = list(guard.repair_batch(TEXTS))
    assert capsys.readouterr().err == ""
    assert list(guard.repair_batch(TEXTS, progress=True)) == expected
    assert "4/4" in capsys.readouterr().err
