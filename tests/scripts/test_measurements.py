import json

import numpy as np
import pytest

from scripts import measure_batch, measure_retrieval, pipelines_page
from scripts.measure_retrieval import Question


def embed_keywords(texts):
    """A text without a keyword has the zero vector, and so retrieves the first passage."""
    return np.array(
        [[word in text for word in ("order", "receipt", "capital")] for text in texts], np.float32
    )


def test_recall_counts_the_questions_that_repair_recovers(guard):
    questions = [
        Question("Where is my order? ", "Where is my order?", 0),
        Question("Where is my receipt?", "Where is my reciept?", 1),
        Question("Is my receipt here?", "Is my bill here?", 1),
        Question("What is the capital?", "Waht is the capital?", 2),
    ]
    summary = measure_retrieval.measure_retrieval(
        ["order", "receipt", "capital"], questions, guard, embed_keywords
    )
    recalls = {name: recall["value"] for name, recall in summary["all_questions"]["recall_at_1"].items()}
    assert recalls == {"clean": 1, "mistyped": 0.5, "repaired": 0.75, "clean_repaired": 1}
    assert summary["changed_questions"]["question_count"] == 3
    assert summary["changed_questions"]["gain_from_repair"]["value"] == 0.3333


def test_interval_is_not_narrowed_by_copies_within_a_cluster():
    values, clusters = np.array([0, 1, 1, 0, 1, 1]), np.arange(6)
    expected = measure_retrieval.estimate_mean(values, clusters)
    assert measure_retrieval.estimate_mean(values.repeat(10), clusters.repeat(10)) == expected
    assert expected["interval"][0] < 0.5


def test_noiseqa_reader_pairs_by_id_and_keeps_the_passages_of_both_splits(tmp_path):
    def write_file(name, texts):
        paragraphs = [
            {"context": f"passage {key}", "qas": [{"id": key, "question": texts[key]}]} for key in texts
        ]
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps({"data": [{"paragraphs": paragraphs}]}))

    write_file(measure_retrieval.CLEAN_FILE, {"even": "d", "odd": "a"})  # the parity of the CRC-32
    write_file(measure_retrieval.MISTYPED_FILE, {"odd": "s", "even": "f"})
    assert measure_retrieval.read_noiseqa(tmp_path) == (
        ["passage even", "passage odd"],
        [Question("a", "s", 1)],
    )


def test_batch_measurement_fails_if_the_results_differ(guard, monkeypatch):
    monkeypatch.setattr(measure_batch, "Guard", lambda: guard)
    monkeypatch.setitem(
        measure_batch.METHODS, "repair_batch", lambda guard, texts: map(guard.repair, texts[::-1])
    )
    with pytest.raises(SystemExit, match="results of repair_batch differ"):
        measure_batch.measure_methods(["teh end", "the start"], 1)


def test_batch_sentence_has_the_median_times():
    seconds = {"loop": [90, 80, 200], "repair_batch": [40, 41, 39]}
    summary = {"prompt_count": 10_000, "speedup": 2.25, "seconds": seconds, "machine": "2 CPUs"}
    assert "2.25 times as fast as a loop: 40 s against 90 s" in pipelines_page.render_batch(summary)
