import json

import pytest

from tests.support.fake_guard import DISGUISED_WORD

pytestmark = pytest.mark.anyio

PATH = "/guard/v1/portkey"


def build_call(text, **fields):
    messages = [{"role": "system", "content": "teh"}, {"role": "user", "content": text}]
    request = {"json": {"seed": 9007199254740993, "messages": messages}, "text": text}
    return {"eventType": "beforeRequestHook", "requestType": "chatComplete", "request": request} | fields


async def test_response_has_the_whole_request_with_only_the_edits_changed(create_service):
    service = await create_service(mode="repair")
    response = await service.http.post(PATH, content=json.dumps(build_call("teh 🦙")))
    expected = build_call("the 🦙")["request"]["json"]
    assert response.json() == {"verdict": True, "transformedData": {"request": {"json": expected}}}


@pytest.mark.parametrize(
    "call",
    [
        build_call("fine"),
        build_call("teh CRASH"),
        build_call("teh", eventType="afterRequestHook"),
        build_call("teh", requestType="embed"),
        build_call("teh", metadata={"x-lexmend-mode": "score"}),
        build_call("teh", metadata={"x-lexmend-vocabulary": "teh"}),
    ],
    ids=["clean", "crash", "response", "embedding", "mode", "vocabulary"],
)
async def test_request_without_edits_passes_unchanged(create_service, call):
    service = await create_service(mode="repair")
    assert (await service.http.post(PATH, json=call)).json() == {"verdict": True}


async def test_request_above_max_obfuscation_fails_the_check(create_service):
    service = await create_service(max_obfuscation=0.1)
    assert (await service.http.post(PATH, json=build_call(DISGUISED_WORD))).json()["verdict"] is False


@pytest.mark.parametrize(
    ("call", "cause"), [({}, "eventType"), (build_call("a", request={}), "request.json")]
)
async def test_malformed_call_is_refused_with_the_cause(create_service, call, cause):
    response = await (await create_service()).http.post(PATH, json=call)
    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
