"""A real LiteLLM proxy with the guardrail config that deploy/ ships."""

import json

import pytest
import yaml

from tests.support.clients import create_anthropic_client, create_openai_client
from tests.support.mock_upstream import MockUpstream
from tests.support.server_process import REAL_COMMAND, ROOT, Server, Service, free_port

pytestmark = pytest.mark.integration

TYPED, EXPECTED = "Waht is teh capital of Peru?", "What is the capital of Peru?"
OTHER = "Waht is teh capital of Chile?"
USER = {"role": "user", "content": TYPED}
KEY = "sk-loopback-only-7c1d0e5b9a"


@pytest.fixture(scope="module")
def upstream():
    with MockUpstream() as upstream:
        yield upstream


@pytest.fixture(scope="module")
def gateway(upstream, tmp_path_factory):
    with Service("--mode", "repair", "--api-key", "guard-key", command=REAL_COMMAND) as lexmend:
        config = yaml.safe_load((ROOT / "deploy/litellm.yaml").read_text())
        config["guardrails"][0]["litellm_params"]["api_base"] = lexmend.url
        config["general_settings"] = {"master_key": KEY}
        config["model_list"] = [
            {
                "model_name": name,
                "litellm_params": {"model": f"{name}/m", "api_base": base, "api_key": "none"},
            }
            for name, base in (("openai", f"{upstream.url}/v1"), ("anthropic", upstream.url))
        ]
        file = tmp_path_factory.mktemp("litellm") / "config.yaml"
        file.write_text(json.dumps(config))
        port = free_port()
        command = [
            ROOT / ".venv-litellm/bin/litellm",
            "--config",
            file,
            "--host",
            "127.0.0.1",
            "--port",
            port,
        ]
        # The second and third keep LiteLLM from downloading its tables at start.
        env = {
            "LEXMEND_API_KEY": "guard-key",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        }
        with Server(command, port, "/health/liveliness", env=env, start_seconds=300) as gateway:
            yield gateway


def count_texts(request):
    return [request.body.count(text.encode()) for text in (EXPECTED, TYPED, OTHER)]


@pytest.mark.parametrize("stream", [False, True])
def test_chat(gateway, upstream, stream):
    call = {"id": "c", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgo="}}
    messages = [
        {"role": "system", "content": OTHER},
        USER,
        {"role": "assistant", "content": TYPED, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": OTHER},
        {"role": "user", "content": [image, {"type": "text", "text": TYPED}]},
    ]
    client = create_openai_client(gateway, api_key=KEY)
    assert list(client.chat.completions.create(model="openai", messages=messages, stream=stream))
    assert upstream.last.texts == [OTHER, EXPECTED, TYPED, OTHER, [image, {"type": "text", "text": EXPECTED}]]


def test_anthropic_messages(gateway, upstream):
    result = {"type": "tool_result", "tool_use_id": "c", "content": [{"type": "text", "text": OTHER}]}
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": OTHER}}
    call = {"type": "tool_use", "id": "c", "name": "f", "input": {}}
    messages = [
        USER,
        {"role": "assistant", "content": [{"type": "text", "text": OTHER}, call]},
        {"role": "user", "content": [result, document, {"type": "text", "text": TYPED}]},
    ]
    client = create_anthropic_client(gateway, api_key=KEY)
    client.messages.create(model="anthropic", max_tokens=9, system=OTHER, messages=messages)
    assert count_texts(upstream.last) == [2, 0, 4]


def test_responses(gateway, upstream):
    items = [USER, {"role": "assistant", "content": OTHER}, USER]
    create_openai_client(gateway, api_key=KEY).responses.create(
        model="openai", instructions=OTHER, input=items
    )
    assert count_texts(upstream.last) == [2, 0, 2]


def test_embeddings_input_is_not_edited(gateway, upstream):
    gateway.http.post("/v1/embeddings", json={"model": "openai", "input": TYPED}, headers={"x-api-key": KEY})
    assert (upstream.last.target, upstream.last.json["input"]) == ("/v1/embeddings", TYPED)


def test_mode_header_disables_repair(gateway, upstream):
    client = create_openai_client(gateway, api_key=KEY, default_headers={"x-lexmend-mode": "off"})
    client.chat.completions.create(model="openai", messages=[USER])
    assert upstream.last.texts == [TYPED]
