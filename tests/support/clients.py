"""The official clients, changed only in their base URL."""

import anthropic
import ollama
import openai
from google import genai

from tests.support.server_process import TIMEOUT_SECONDS

QUESTION = [{"role": "user", "content": "Waht is teh capital of Peru?"}]


def create_openai_client(server, **options):
    return openai.OpenAI(
        **{"base_url": f"{server.url}/v1", "api_key": "key", "timeout": TIMEOUT_SECONDS} | options
    )


def create_anthropic_client(server, **options):
    return anthropic.Anthropic(
        **{"base_url": server.url, "api_key": "key", "timeout": TIMEOUT_SECONDS} | options
    )


def create_ollama_client(server):
    return ollama.Client(host=server.url, timeout=TIMEOUT_SECONDS)


def create_azure_client(server, api_key="key"):
    return openai.AzureOpenAI(
        azure_endpoint=server.url, api_key=api_key, api_version="2024-10-21", timeout=TIMEOUT_SECONDS
    )


def create_gemini_client(server, api_key="key"):
    options = {"base_url": server.url, "timeout": 1000 * TIMEOUT_SECONDS, "retry_options": {"attempts": 1}}
    return genai.Client(api_key=api_key, http_options=options)
