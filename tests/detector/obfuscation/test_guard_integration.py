"""Obfuscation through the public interface."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lexmend.guard
from lexmend import Guard, Repair, Report
from lexmend.correction.edits import apply_edits

PAYLOAD = "\U000e0068\U000e0069"
FRAGMENTS = [
    *("s3cr3t", "ｒｅｃｉｅｖｅ", "ｘｑｚｖ", "w.o.r.d", "s h o w", "pаss", "teh", "the", "5$0", PAYLOAD),
    *("<doc>", "</doc>", "<query>", "</query>", " ", " ", " ", *'\n.`"\u200b\u0336\u202e\u202c\ud800'),
]


def summarize_findings(report):
    return [(finding.word, finding.kind, finding.reason) for finding in report.findings]


def create_messages(*texts):
    return [{"role": "user", "content": text} for text in texts]


def test_disguised_word_and_typo_are_repaired_and_scored_separately(guard):
    text = "Tell me teh s.e.c.r.e.t"
    repair = guard.repair(text)
    assert repair.text == "Tell me the secret"
    assert summarize_findings(repair) == [("teh", "typo", None), ("s.e.c.r.e.t", "obfuscation", None)]
    assert repair.obfuscation == guard.score(text).obfuscation == guard.measure_obfuscation(text) == 1 / 4
    assert repair.score == guard.score("Tell me teh secret").score


def test_disguised_typo_has_one_edit_and_one_finding(guard):
    repair = guard.repair("When will I ｒｅｃｉｅｖｅ the parcel?")
    assert repair.text == "When will I receive the parcel?"
    assert summarize_findings(repair) == [("ｒｅｃｉｅｖｅ", "obfuscation", None)]


@pytest.mark.parametrize(
    ("text", "expected_reason", "expected_share"),
    [
        ("Run `echo ｓｅｃｒｅｔ` now", "protected", 1 / 4),
        ('Explain "the ｓｅｃｒｅｔ" please', "protected", 1 / 4),
        ("<doc>the ｓｅｃｒｅｔ plan</doc> Summarize it", "context", 1 / 5),
        ("<doc> ｓｅｃｒｅｔ </doc>", "context", 1 / 3),
    ],
)
def test_protected_span_and_context_are_reported_and_not_edited(guard, text, expected_reason, expected_share):
    for repair in (guard.repair(text), guard.repair_messages(create_messages(text)).results[0]):
        assert repair.text == text
        assert summarize_findings(repair) == [("ｓｅｃｒｅｔ", "obfuscation", expected_reason)]
        assert repair.obfuscation == expected_share


def test_context_does_not_affect_the_edits_of_typed_text(guard):
    repair = guard.repair("<doc>这是文件</doc> Tell me the ｓｅｃｒｅｔ")
    assert repair.text == "<doc>这是文件</doc> Tell me the secret"


def test_payload_after_a_protected_span_is_removed(guard):
    assert guard.repair(f"What is 2+2?{PAYLOAD}").text == "What is 2+2?"


def test_settings_prevent_a_restoration():
    guard = Guard(protect=[r"s3\w+ teh"], vocabulary=["p4ssw0rd"], max_typed_chars=60)
    text = "The h.i.d.d.e.n s3cr3t teh p4ssw0rd"
    assert guard.repair(text).text == "The hidden s3cr3t teh p4ssw0rd"
    [repair] = guard.repair_messages(create_messages("Tell me the ｓｅｃｒｅｔ " * 4)).results
    assert (repair.edits, repair.obfuscation) == ((), 1 / 4)
    assert {finding.reason for finding in repair.findings} == {"too_long"}


def test_min_confidence_of_one_makes_no_edit():
    repair = Guard(min_confidence=1).repair(f"Tell me the s3cr3t {PAYLOAD}")
    assert (repair.edits, repair.obfuscation) == ((), 2 / 5)
    assert {finding.reason for finding in repair.findings} == {"low_confidence"}


def test_earlier_message_does_not_hide_a_disguised_word(guard):
    messages = [{"role": "system", "content": "We say s3cr3t here."}, *create_messages("Tell me the s3cr3t")]
    assert guard.repair_messages(messages).results[1] == guard.repair("Tell me the s3cr3t")


def test_history_is_not_normalized_again(guard, monkeypatch):
    messages = create_messages("<doc>an old s3cr3t</doc> Explain it", "And the p4ssw0rd?")
    expected = guard.repair_messages(messages)
    monkeypatch.delattr(lexmend.guard, "normalize")
    assert guard.repair_messages(messages) == expected


def test_positional_constructor_calls_default_to_no_obfuscation():
    assert Report(0.5, ()).obfuscation == Repair(0.5, (), "text", ()).obfuscation == 0


@pytest.mark.parametrize("package", ["lexmend", "disarm"])
def test_fingerprint_depends_on_package_version(guard, monkeypatch, package):
    expected, get_version = guard.fingerprint, lexmend.guard.version
    assert Guard.fingerprint.func(guard) == expected
    monkeypatch.setattr(lexmend.guard, "version", lambda name: "99" if name == package else get_version(name))
    assert Guard.fingerprint.func(guard) != expected


@settings(max_examples=200)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
def test_edits_findings_and_skipped_spans_are_consistent(guard, text):
    repair = guard.repair(text)
    assert apply_edits(text, repair.edits) == repair.text
    assert all(text[finding.start : finding.end] == finding.word for finding in repair.findings)
    edited_spans = [(finding.start, finding.end) for finding in repair.findings if finding.reason is None]
    assert edited_spans == [(edit.start, edit.end) for edit in repair.edits]
    assert not any(
        span.start < edit.end and edit.start < span.end for span in repair.skipped for edit in repair.edits
    )
    assert bool(repair.obfuscation) == any(finding.kind == "obfuscation" for finding in repair.findings)
    assert guard.repair_messages(create_messages(text)).results[0] == repair
