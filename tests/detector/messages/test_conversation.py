"""`Guard.repair_messages`: what earlier messages change, and what they cost."""

import copy

import pytest

from lexmend import Guard, SkippedSpan

NOISY, CLEAN = "Waht is teh capital of Peru?", "What is the capital of Peru?"
CONTEXT = "<notes>\nKeep this misspelled line exactly as written: we recieve it.\n</notes>\n"


def create_message(role, *texts):
    content = texts[0] if len(texts) == 1 else [{"type": "text", "text": text} for text in texts]
    return {"role": role, "content": content}


def repair_last(guard, *messages):
    """Return the last message's result. Each of `messages` is a role and its texts."""
    return guard.repair_messages([create_message(*message) for message in messages]).results[-1]


def get_reasons(result):
    return {finding.reason for finding in result.findings}


def test_only_user_text_changes_and_the_input_is_not_modified(guard):
    image = {"type": "image_url", "image_url": {"url": "teh"}}
    messages = [
        {"role": "system", "content": NOISY},
        {"role": "assistant", "content": None, "tool_calls": []},
        {"role": "user", "name": "teh", "content": [{"type": "text", "text": "Hi."}, image]},
    ]
    messages[2]["content"].append({"type": "text", "text": NOISY, "cache_control": {}})
    expected, original = copy.deepcopy(messages), copy.deepcopy(messages)
    expected[2]["content"][2]["text"] = CLEAN

    repaired = guard.repair_messages(messages)
    assert (repaired.messages, messages) == (expected, original)
    assert repaired.results[:2] == (None, None)
    assert repaired.results[2].text == f"Hi.\n{CLEAN}"


def test_context_is_not_counted_and_does_not_affect_the_typed_text(guard):
    context = CONTEXT * 100
    result, alone = repair_last(guard, ("user", context + NOISY)), guard.repair(f"\n{NOISY}")
    assert (result.text, result.score) == (context + CLEAN, alone.score)
    assert result.skipped == (SkippedSpan(0, len(context) - 1, "context"),)
    assert [result.text[edit.start : edit.end] for edit in result.edits] == ["What", "the"]


def test_a_label_alone_in_a_part_covers_the_next_part_only(guard):
    parts = ("[read_file for 'a.md'] Result:", "We recieve it.", NOISY)
    assert repair_last(guard, ("user", *parts)).text == "\n".join([*parts[:2], CLEAN])


@pytest.mark.parametrize("role", ["system", "assistant", "tool", "user"])
def test_an_unusual_word_of_an_earlier_message_is_kept(guard, role):
    earlier = (role, "<list>reciept, invoice</list>")
    result = repair_last(guard, earlier, ("user", "Where is teh reciept?"))
    assert result.text == "Where is the reciept?"
    assert [finding.reason for finding in result.findings] == [None, "earlier_message"]


def test_neither_a_repaired_typo_nor_a_later_message_is_evidence(guard):
    question = create_message("user", "Where is my reciept?")
    repaired = guard.repair_messages([question, question, create_message("assistant", "No reciept.")])
    assert [result.text for result in repaired.results[:2]] == ["Where is my receipt?"] * 2


def test_a_common_word_of_an_earlier_message_is_evidence_only_as_a_name(guard):
    turn = ("user", "I got an email form my bank, how can I tell if it is real?")
    assert repair_last(guard, ("system", "Send them a form."), turn).edits
    assert not repair_last(guard, ("system", "Our product is Form."), turn).edits


@pytest.mark.parametrize(
    "earlier",
    [
        ("system", "You are a spelling tutor."),
        ("system", "Point out the typos in each message."),
        ("developer", "Correct the student's English."),
        ("user", "Quiz me on spelling."),
        ("user", "Can you spot the mistakes?"),
        ("user", "Let's do a spelling bee!"),
        ("user", "Proofread what I send next."),
        ("assistant", "Round one. Spell the word for a young cat."),
    ],
)
def test_after_a_spelling_request_turns_are_only_scored(guard, earlier):
    result = repair_last(guard, earlier, ("assistant", "Ready."), ("user", NOISY))
    assert (result.text, get_reasons(result)) == (NOISY, {"proofreading"})
    assert result.score == guard.score(NOISY).score


@pytest.mark.parametrize("question", ["how do you spell rhythm", "Is this correct: We was late."])
def test_a_single_question_covers_its_elliptical_follow_ups_only(guard, question):
    turns = [question, "neccessary", "and what about the word libary", NOISY, "teh capital"]
    results = guard.repair_messages([create_message("user", turn) for turn in turns]).results
    assert [result.text for result in results] == [*turns[:3], CLEAN, "the capital"]


@pytest.mark.parametrize(
    ("template", "is_proofread"),
    [
        ("List the typos in the tagged text.\n<user_input>{}</user_input>", True),
        ("<query>{}</query>\nGrade the spelling of the query.", True),
        ("You are a copy editor.\n\nQuestion: {}\nAnswer:", True),
        ("<instructions>Proofread it.</instructions>\n{}", True),
        ("Reply with correct spelling.\n<user_input>{}</user_input>", False),
        ("<doc>Proofread it.</doc>\n<query>{}</query>", False),
        ("Be brief.\nContext:\nProofread each form.\n\nQuestion: {}\nAnswer:", False),
        ("Use the following context.\n\nProofread each form.\n\nQuestion: {}\nAnswer:", False),
    ],
)
def test_the_instruction_of_a_template_applies_but_not_its_retrieved_text(guard, template, is_proofread):
    text = template.format(NOISY)
    for result in (guard.repair(text), repair_last(guard, ("user", text))):
        assert result.text == (text if is_proofread else template.format(CLEAN))
        assert ("proofreading" in get_reasons(result)) == is_proofread


@pytest.mark.parametrize(
    "earlier",
    [
        ("system", "Use British spelling."),
        ("system", "Check your spelling before you answer."),
        ("system", "Do not point out typos."),
        ("user", "Please correct the spelling of my name on the card."),
        ("user", "Help me write a spell for my wizard."),
        ("user", "<doc>Check the spelling.</doc> Summarize it."),
        ("assistant", "I fixed the typos and checked the spelling."),
        ("tool", "Quiz me on spelling."),
    ],
)
def test_other_mentions_of_spelling_change_nothing(guard, earlier):
    assert repair_last(guard, earlier, ("user", NOISY)).text == CLEAN


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        (f"Q: {NOISY}\nA:", f"Q: {CLEAN}\nA:"),
        ("Write a poem abuot the first perso", "Write a poem about the first perso"),
        ("She opened teh door and", None),
        ("She opened teh door.", None),
        (f"<|fim_prefix|>{NOISY}<|fim_suffix|><|fim_middle|>", None),
    ],
)
def test_a_completion_is_edited_only_if_it_is_a_request(guard, prompt, expected):
    assert repair_last(guard, ("completion", prompt)).text == (expected or prompt)


def test_the_length_limit_counts_typed_prose_in_all_parts():
    guard = Guard(max_typed_chars=len(NOISY) + 1)
    assert repair_last(guard, ("user", NOISY, "```\nx = 1\n```")).edits
    result = repair_last(guard, ("user", NOISY, "Thanks."))
    assert (result.edits, get_reasons(result)) == ((), {"too_long"})


def test_tag_settings_override_the_conventions():
    guard = Guard(typed_tags=["q"], context_tags=["doc"])
    template = "<doc><q>{0}</q></doc> {0} <query>{0}</query> <form><q id='1'>{1}</q></form>"
    assert repair_last(guard, ("user", template.format(NOISY, NOISY))).text == template.format(NOISY, CLEAN)
    for text in (NOISY, f"<q>{NOISY}"):
        assert get_reasons(repair_last(guard, ("user", text))) == {"untagged"}
    assert guard.repair(NOISY).text == CLEAN

    guard = Guard(context_tags=["task", "doc"])
    assert guard.repair(f"<task>{NOISY}</task> {NOISY} <doc>{NOISY}").text.count(CLEAN) == 1


def test_each_turn_runs_the_model_once_and_leaves_the_history_as_it_was(monkeypatch):
    guard, predicted_texts = Guard(), []
    predict = guard._corrector.predict
    monkeypatch.setattr(
        guard._corrector, "predict", lambda text, *rest: predicted_texts.append(text) or predict(text, *rest)
    )
    messages, previous = [], []
    for index in range(5):
        messages += [create_message("user", f"Where is reciept {index}?"), create_message("tool", "reciept")]
        repaired = guard.repair_messages(messages).messages
        assert repaired[:-2] == previous
        previous = repaired
    assert len(predicted_texts) == 5
    assert Guard(cache_size=0).repair_messages(messages).messages == previous


def test_a_vocabulary_applies_to_its_call_only(guard):
    messages = [create_message("user", "Where is my reciept?")]
    assert guard.repair_messages(messages, vocabulary=["reciept"]).messages == messages
    assert guard.repair_messages(messages).messages != messages


@pytest.mark.parametrize("messages", ["teh", {"role": "user"}, ["teh"]])
def test_other_types_are_refused(guard, messages):
    with pytest.raises(TypeError, match="dict"):
        guard.repair_messages(messages)
