import pytest

from tests.support.server_process import wait_until

PATH = "/beta/litellm_basic_guardrail_api"


def build_message(role, *texts):
    content = texts[0] if len(texts) == 1 else [{"type": "text", "text": text} for text in texts]
    return {"role": role, "content": content}


def post_call(service, texts, messages, **fields):
    body = {"input_type": "request", "texts": texts, "structured_messages": messages, "images": None}
    return service.http.post(PATH, json=body | fields)


@pytest.mark.parametrize(
    ("texts", "messages", "expected"),
    [
        pytest.param(
            ["teh", "", "teh", "teh", "captal"],
            [
                build_message("system", "teh"),
                build_message("user", ""),
                build_message("assistant", None),
                build_message("assistant", "teh"),
                build_message("user", "teh", "captal"),
            ],
            ["teh", "", "teh", "the", "capital"],
            id="aligned messages give the roles",
        ),
        pytest.param(
            ["teh a", "teh b", "teh c", "teh b"],
            [
                build_message("system", "rules"),
                build_message("user", "teh a"),
                build_message("user", "teh b"),
                build_message("assistant", "teh b"),
            ],
            ["the a", "teh b", "teh c", "teh b"],
            id="otherwise only texts that occur in no other role",
        ),
        pytest.param(
            ["captal", "teh", "captal", "unlisted"],
            [
                build_message("user", "captal"),
                build_message("assistant", "No captal."),
                build_message("user", "teh", "captal"),
            ],
            ["capital", "the", "captal", "unlisted"],
            id="a repeated text is paired in order, and earlier messages count",
        ),
    ],
)
def test_only_user_texts_change_and_keep_their_indices(repair_service, texts, messages, expected):
    assert post_call(repair_service, texts, messages).json() == {
        "action": "GUARDRAIL_INTERVENED",
        "texts": expected,
    }


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("fine", {}),
        ("teh", {"texts": None}),
        ("teh", {"input_type": "response"}),
        ("teh", {"request_headers": {"X-Lexmend-Mode": "off"}}),
        ("teh", {"request_headers": {"x-lexmend-mode": "[present]"}}),
        ("teh", {"images": ["x" * 200_000]}),
        pytest.param("teh " * 1001, {}, id="pasted"),
        ("teh CRASH", {}),
    ],
)
def test_no_action_without_a_repair(low_limit_service, text, fields):
    body = {"input_type": "request", "texts": [text], "structured_messages": [build_message("user", text)]}
    assert low_limit_service.http.post(PATH, json=body | fields).json() == {"action": "NONE"}


def test_texts_without_messages_are_repaired_only_with_litellm_bare_texts(repair_service, start_service):
    assert post_call(repair_service, ["teh?"], None).json() == {"action": "NONE"}
    service = start_service(mode="repair", litellm_bare_texts=True)
    assert post_call(service, ["teh?", "teh end of"], None).json()["texts"] == ["the?", "teh end of"]


def test_score_mode_only_counts(score_service):
    get_finding_count = score_service.track_metric_delta("findings_total", route="litellm")
    assert post_call(score_service, ["teh"], [build_message("user", "teh")]).json() == {"action": "NONE"}
    wait_until(lambda: get_finding_count() == 1)


def test_failure_under_signed_thinking_is_a_503(repair_service):
    signed = {"role": "assistant", "thinking_blocks": [{"type": "thinking", "signature": "c2ln"}]}
    assert post_call(repair_service, ["CRASH"], [build_message("user", "CRASH"), signed]).status_code == 503


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b"{", "JSON"), (b"{}", "input_type"), (b'{"input_type": "request", "texts": [1]}', "texts")],
)
def test_malformed_call_error_names_the_cause(score_service, body, cause):
    response = score_service.http.post(PATH, content=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
