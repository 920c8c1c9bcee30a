import itertools
import tracemalloc

import pytest

from lexmend import Edit, Finding, Repair
from lexmend_service.audit import aggregation
from lexmend_service.audit.comparison import ReservoirSampler
from lexmend_service.audit.edit_review import describe_edits
from lexmend_service.audit.replay import ReplayedMessage, ReplayResult
from lexmend_service.audit.unknown_words import find_unknown_words
from lexmend_service.scoring.text_score import TextScore


def build_result(line, word, replacement=None, confidence=0.9, template="See {} right here"):
    """Return the result of one message with the unknown `word`."""
    text, start = template.format(word), template.index("{")
    edits = (Edit(start, start + len(word), word, replacement, confidence),) if replacement else ()
    findings = tuple(Finding(edit.start, edit.end, word, 1, 9, 1, None, ()) for edit in edits)
    repair = Repair(len(edits) / 4, findings, template.format(replacement or word), edits)
    message = ReplayedMessage(text, repair, TextScore.from_repair(text, repair, keep_repair=False), False)
    return ReplayResult(line, [message], describe_edits(text, repair, line), {word})


def build_summary(results, vocabulary=()):
    aggregator = aggregation.AuditAggregator(vocabulary)
    for result in results:
        aggregator.add_result(result)
    return aggregator.build_summary()


def test_summary_counts_and_ranks_edits():
    edits = [("teh", "the", 0.99), ("Teh", "The", 0.8), ("adn", "and", 0.7), ("fine",)]
    summary = build_summary(build_result(line, *edit) for line, edit in enumerate(edits, 1))
    assert [summary.prompts, summary.edits, summary.edited_prompts] == [4, 3, 3]
    assert summary.score == 3 / 16
    assert [bucket.prompts for bucket in summary.noise] == [1, 0, 0, 0, 3]
    assert [(edit.original, edit.count, edit.line) for edit in summary.commonest_edits] == [("Teh", 2, 2)]
    edit = summary.least_sure_edits[0]
    assert [edit.before, edit.original, edit.after] == ["See ", "adn", " right here"]


def test_riskiest_edits_list_names_first_and_include_confident_single_edits():
    edits = [("teh", "the", 1.0), ("adn", "and", 0.6), ("Dalen", "Dale", 0.99), ("adn", "and", 0.6)]
    summary = build_summary(build_result(line, *edit) for line, edit in enumerate(edits, 1))
    assert [(edit.original, edit.risk, edit.count, edit.line) for edit in summary.riskiest_edits] == [
        ("Dalen", "name", 1, 3),
        ("adn", "low_confidence", 2, 2),
        ("teh", "ordinary", 1, 1),
    ]


@pytest.mark.parametrize(
    ("template", "word", "expected"),
    [
        ("I met {} today", "Dalen", "name"),
        ("{}'s order is late", "Dalen", "name"),
        ("wire $15 to {}", "dalen", "name"),
        ("a dog named {}", "spott", "name"),
        ("drop the column {}", "totl", "literal"),
        ("set {} = 3", "totl", "literal"),
        ("see {} now", "t0tal", "literal"),
        ("Fine. {} is it?", "Waht", "ordinary"),
        ("WHERE IS {} DOOR", "TEH", "ordinary"),
        ("I want to {} it", "recieve", "ordinary"),
    ],
)
def test_risk_depends_on_the_context(template, word, expected):
    [edit] = build_result(1, word, "replacement", template=template).edits
    assert edit.risk == expected


def test_unknown_words_recur_and_are_not_in_the_vocabulary():
    words = [("Zorvex",), ("zorvex",), ("Zorvex",), ("recieev", "receive"), ("recieev",), ("once",)]
    summary = build_summary(
        [build_result(1, *word) for word in [*words, ("Acme",), ("Acme",)]], ["ACME Cloud"]
    )
    assert [(entry.word, entry.prompts, entry.edited_to) for entry in summary.unknown_words] == [
        ("Zorvex", 3, None),
        ("recieev", 2, "receive"),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is (Zorvex's) plan better than the one from Quillby?", {"Zorvex", "Quillby"}),
        ("Call `zorvex` or zorvex() in src/zorvex.py as here:\n```\nzorvex = 1\n```", set()),
        ("Wieviele Brötchen verkauft Gudrun täglich?", set()),
    ],
)
def test_unknown_words_come_from_english_prose_only(text, expected):
    assert find_unknown_words(text) == expected


def test_memory_is_bounded_and_top_entries_are_kept(monkeypatch):
    monkeypatch.setattr(aggregation, "MAX_TRACKED_KEYS", 50)
    monkeypatch.setattr(aggregation, "MAX_LISTED_EDITS", 50)

    def measure_peak(count):
        results = (build_result(line, f"w{line}" if line % 10 else "teh", "the") for line in range(2, count))
        tracemalloc.start()
        summary = build_summary(itertools.chain([build_result(1, "Unsure", "Unsafe", 0.6)], results))
        peak_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak_bytes, summary

    small_peak, _ = measure_peak(300)
    # tracemalloc also counts what other threads and the interpreter's own tables allocate meanwhile.
    large_peak, summary = min((measure_peak(1500) for _ in range(2)), key=lambda result: result[0])
    assert large_peak < 2 * small_peak
    assert (summary.commonest_edits[0].original, summary.commonest_edits[0].count) == ("teh", 149)
    assert summary.least_sure_edits[0].original == summary.riskiest_edits[0].original == "Unsure"


def test_sample_has_edited_messages_from_the_whole_log():
    sampler = ReservoirSampler(20)
    for line in range(1000):
        sampler.add_result(build_result(line, "teh", "the" if line % 2 else None))
    lines = [comparison.line for comparison in sampler.get_sample()]
    assert len(set(lines)) == sum(line % 2 for line in lines) == 20
    assert lines[0] < 250 < 750 < lines[-1]
    assert sampler.get_sample()[0].repaired == "See the right here"
