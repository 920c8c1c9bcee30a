"""Context and earlier messages, through the proxy."""

from tests.support.server_process import CHAT


def post_messages(service, *messages):
    return service.http.post(
        CHAT, json={"messages": [{"role": role, "content": text} for role, text in messages]}
    )


def test_context_is_kept_and_counts_toward_no_limit_but_its_own_metric(low_limit_service, upstream):
    checked, skipped = (
        low_limit_service.track_metric_delta("characters_total", state=state)
        for state in ("checked", "context")
    )
    context = f"<file>{'teh ' * 6000}</file>"
    parts = [{"type": "text", "text": text} for text in (context, "🦙 teh end")]

    response = low_limit_service.chat(parts)

    assert [part["text"] for part in upstream.last.texts[0]] == [context, "🦙 the end"]
    assert response.headers["x-lexmend-score"] == "0.3333"
    assert (checked(), skipped()) == (len("\n🦙 teh end"), len(context))


def test_turn_that_is_all_context_has_no_text(repair_service, upstream):
    assert repair_service.chat("Observation:\nteh end").headers["x-lexmend-status"] == "no_text"
    assert upstream.last.texts == ["Observation:\nteh end"]


def test_word_of_an_earlier_message_is_kept_from_then_on(repair_service, upstream):
    post_messages(repair_service, ("user", "teh captal"), ("tool", "table: captal"), ("user", "teh captal"))
    assert upstream.last.texts == ["the capital", "table: captal", "the captal"]


def test_turns_after_a_spelling_request_are_only_scored(repair_service, upstream):
    response = post_messages(
        repair_service, ("user", "teh end"), ("user", "Quiz my spelling."), ("user", "teh")
    )
    assert upstream.last.texts == ["the end", "Quiz my spelling.", "teh"]
    assert response.headers["x-lexmend-score"] == "0.3333"


def test_long_code_block_does_not_stop_the_repair_of_a_text_that_was_scored_before(repair_service, upstream):
    code = f"```\n{'x = 1\n' * 1000}```\n"
    repair_service.chat(f"{code}teh end", headers={"x-lexmend-mode": "score"})
    repair_service.chat(f"{code}teh end")
    assert upstream.last.texts == [f"{code}the end"]
