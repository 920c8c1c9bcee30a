import random
import subprocess
import sys

import pytest

import lexmend
from lexmend import Guard, SettingError

NOISY = "Waht is teh capital of Peru?"
PROSE = (
    "The village market opens early every Saturday, and farmers bring fresh bread, cheese and apples from "
    "the valley. Children often help their parents carry heavy baskets while visitors stop for coffee near "
    "the old stone bridge before walking back along the river toward the station."
)


def test_public_names():
    assert set(lexmend.__all__) == {
        *("Guard", "prepare", "Report", "Repair", "Finding", "Edit", "Signals", "SkippedSpan", "__version__"),
        *("Conversation", "ConversationReader", "Message", "MessagesRepair", "UserTurn"),
        *(
            "LexmendError",
            "ModelUnavailableError",
            "SettingError",
            "DEFAULT_MIN_CONFIDENCE",
            "DEFAULT_TOKENIZER",
        ),
    }


def test_a_prepared_guard_loads_no_heavy_library_and_opens_no_socket(guard):
    program = f"""
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and sys.exit(event))
from lexmend import Guard
print(Guard().repair({NOISY!r}).text)
print(sorted({{"torch", "transformers", "fastapi", "huggingface_hub", "wordfreq"}} & set(sys.modules)))
"""
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert output.stdout.splitlines() == ["What is the capital of Peru?", "[]"]


def test_findings_and_edits_describe_the_input(guard):
    result = guard.repair(f"😀 {NOISY}")
    assert [(edit.start, edit.end, edit.original, edit.replacement) for edit in result.edits] == [
        (2, 6, "Waht", "What"),
        (10, 13, "teh", "the"),
    ]
    assert [finding.suggestions[0] for finding in result.findings] == ["What", "the"]
    for finding, edit in zip(result.findings, result.edits, strict=True):
        assert 0.9 < edit.confidence <= finding.probability <= 1
        assert finding.rarity > 5
        assert 0 < finding.fragmentation <= 1


@pytest.mark.parametrize("rate", [0, 0.1, 0.2, 0.3])
def test_score_follows_the_share_of_corrupted_words(guard, rate):
    rng, words = random.Random(0), PROSE.split()
    corrupted_indices = rng.sample(
        [index for index, word in enumerate(words) if len(word) > 4], round(rate * len(words))
    )
    for index in corrupted_indices:
        words[index] = words[index][0] + words[index][3] + words[index][2:]
    changed = sum(typed != intended for typed, intended in zip(words, PROSE.split(), strict=True))
    assert guard.score(" ".join(words)).score == pytest.approx(changed / len(words), abs=0.03)


@pytest.mark.parametrize("numeral", ["5$0", "1,00.0", "2O4", "$4,5000"])
def test_a_damaged_numeral_is_a_finding_and_no_edit(guard, numeral):
    result = guard.repair(f"The bill came to {numeral} in all.")
    assert [(finding.word, finding.suggestions) for finding in result.findings] == [(numeral, ())]
    assert result.edits == ()


@pytest.mark.parametrize(
    "numeral", ["1,000.50", "1.000,50", "1,00,000", "4e2", "3x4", "1.2.3", "`5$0`", "12:30"]
)
def test_a_valid_numeral_is_not_reported(guard, numeral):
    assert guard.score(f"The bill came to {numeral} in all.").findings == ()


def test_signals_cover_every_word_and_are_highest_for_the_typo(guard):
    text = "She poured a cup of cofefe and sat down at 9."
    signals = guard.signals(text)
    assert [text[signal.start : signal.end] for signal in signals] == text.rstrip(".").split()
    typo, right = signals[5], guard.signals(text.replace("cofefe", "coffee"))[5]
    assert typo.rarity == 9 > right.rarity
    assert typo.fragmentation > right.fragmentation
    assert typo.surprisal > right.surprisal + 5


def test_vocabulary_is_kept_and_offered():
    guard = Guard(vocabulary=["Reciept Box", "ZentriQ"])
    result = guard.repair("Is my reciept stored in Zentirq or in teh cloud?")
    assert result.text == "Is my reciept stored in ZentriQ or in the cloud?"


def test_call_vocabulary_does_not_persist(guard):
    text = "Where is my reciept?"
    assert guard.repair(text, vocabulary=["reciept"]).text == text
    assert guard.repair(text).text == "Where is my receipt?"


def test_protect_and_min_confidence():
    assert Guard(protect=[r"W\w+"]).repair(NOISY).text == "Waht is the capital of Peru?"
    cautious = Guard(min_confidence=1).repair(NOISY)
    assert (cautious.edits, len(cautious.findings)) == ((), 2)


def test_leaving_a_signal_out_changes_the_decision_and_the_fingerprint(guard):
    text = "A letter form my landlrd arrived todya, with a new leese."
    for signal in ("rarity", "fragmentation", "surprisal"):
        ablated = Guard(without=[signal])
        assert ablated.score(text).score != guard.score(text).score
        assert ablated.fingerprint != guard.fingerprint


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("effort", "fast"),
        ("min_confidence", 80),
        ("min_confidence", float("nan")),
        ("vocabulary", "Acme"),
        ("vocabulary", [3]),
        ("protect", r"\d+"),
        ("protect", ["("]),
        ("threads", 0),
        ("typed_tags", "question"),
        ("context_tags", ["<doc>"]),
        ("max_typed_chars", -1),
        ("without", ["colour"]),
        ("protect", ["\bword\b"]),
    ],
)
def test_an_invalid_setting_raises_with_its_name(setting, value):
    with pytest.raises(SettingError, match=setting):
        Guard(**{setting: value})


def test_each_skipped_span_has_its_reason():
    text = 'Is `ls` like "dir" or Acme at $9.50 now? <doc>a</doc> Proofread this: a txet'
    assert [
        (text[span.start : span.end], span.reason) for span in Guard(protect=["Acme"]).score(text).skipped
    ] == [
        ("`ls`", "code"),
        ('"dir"', "literal"),
        ("Acme", "custom"),
        ("$9.50", "literal"),
        ("<doc>a</doc>", "context"),
        ("a txet", "proofreading"),
    ]


def test_all_typed_checks_what_would_be_context(guard):
    text = f"Observation:\n{NOISY}"
    assert (len(guard.repair(text).edits), len(guard.repair(text, all_typed=True).edits)) == (0, 2)


def test_a_mistyped_request_to_proofread_protects_its_text(guard):
    result = guard.repair("Please tidy up this paragarph: we are plesed to see you")
    assert result.text.endswith("we are plesed to see you")
    assert result.findings[-1].reason == "proofreading"


def test_bytes_are_refused(guard):
    with pytest.raises(TypeError, match="must be a str"):
        guard.repair(b"teh")


def test_only_a_nearby_mention_raises_a_candidates_probability(guard):
    def get_probability(mentioned, sentences_between):
        between = "We went home after that and had some tea. " * sentences_between
        text = f"She bought a new clarinte yesterday. {between}He plays the {mentioned}."
        return guard.repair(text).findings[0].probability

    assert get_probability("clarinet", 10) > get_probability("trombone", 10)
    assert get_probability("clarinet", 100) == get_probability("trombone", 100)
