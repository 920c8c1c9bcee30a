"""The `openai:` back end: any server that implements OpenAI's chat completions."""

import os
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

import openai

from lexmend_eval.backends.base import Completion, Request, RequestFailure, Response, build_messages
from lexmend_eval.backends.redaction import Redactor

_MAX_RETRIES = 5  # the client backs off exponentially and honours Retry-After
_MAX_CONSECUTIVE_FAILURES = 8
_SERVER_WIDE_ERRORS = (
    openai.APIConnectionError,
    openai.AuthenticationError,
    openai.PermissionDeniedError,
    openai.NotFoundError,
)
_QUOTA_ERROR = "insufficient_quota"
# OpenAI's, vLLM's and SGLang's, and DeepSeek's.
_FAILED_FINISH_REASONS = {"content_filter", "error", "abort", "insufficient_system_resource"}


class OpenAIBackend:
    """There is no token limit unless `max_tokens` is set: a reasoning model would spend it on thinking."""

    def __init__(
        self,
        name: str,
        *,
        base_url: str | None = None,
        reasoning_effort: str | None = None,
        max_tokens: int | None = None,
        concurrency: int = 8,
    ) -> None:
        api_key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._client = openai.OpenAI(
            base_url=base_url,
            api_key=api_key or "none",  # the client requires a key, and local servers do not
            max_retries=_MAX_RETRIES,
            http_client=openai.DefaultHttpxClient(event_hooks={"response": [_disable_quota_retries]}),
        )
        url = self._client.base_url
        self._redactor = Redactor([api_key, url.password, *url.params.values()])
        self._concurrency = concurrency
        self._consecutive_failures: list[RequestFailure] = []
        self._quota_failure: RequestFailure | None = None
        self._options: dict[str, Any] = {"model": name}
        if reasoning_effort is not None:
            self._options["reasoning_effort"] = reasoning_effort
        if reasoning_effort in {None, "none"}:  # OpenAI rejects a temperature while a model reasons
            self._options["temperature"] = 0
        if max_tokens is not None:
            # OpenAI's newer models accept only the new name, and many other servers only the old one.
            self._options["max_completion_tokens" if url.host == "api.openai.com" else "max_tokens"] = (
                max_tokens
            )
        # The user information and the query may contain credentials.
        self.identity = f"{url.copy_with(userinfo=b'', query=None)} {self._options}"

    def generate(self, requests: Sequence[Request]) -> Iterator[Response]:
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            futures = {pool.submit(self._complete, request): request for request in requests}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def release(self) -> None:
        """The weights are the server's."""

    def _complete(self, request: Request) -> Completion | RequestFailure:
        if self._quota_failure:
            return self._quota_failure
        if len(failures := self._consecutive_failures) >= _MAX_CONSECUTIVE_FAILURES:
            return failures[-1]
        try:
            response = self._send(request)
        except (openai.OpenAIError, ValueError) as error:
            failure = RequestFailure(self._redactor.redact_error(f"{type(error).__name__}: {error}")[:300])
            if isinstance(error, openai.RateLimitError) and _QUOTA_ERROR in error.response.text:
                self._quota_failure = failure
            elif isinstance(error, _SERVER_WIDE_ERRORS):
                self._consecutive_failures.append(failure)
            return failure
        self._consecutive_failures = []
        return self._parse_response(response)

    def _send(self, request: Request) -> Any:
        options = dict(self._options)
        try:
            return self._client.chat.completions.create(
                messages=build_messages(request.prompt, request.system), **options
            )
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if "temperature" not in options or "temperature" not in error.response.text.lower():
                raise
        if self._options.pop("temperature", None) is not None:
            print(
                f"Warning: {options['model']} rejects temperature=0, so its replies are sampled.",
                file=sys.stderr,
            )
        return self._send(request)

    def _parse_response(self, response: Any) -> Completion | RequestFailure:
        """The client does not validate a response with status 200."""
        try:
            choice = response.choices[0]
            text = choice.message.content or ""
            if isinstance(text, list):  # Mistral's reasoning models send parts of type "thinking" and "text"
                text = "".join(part["text"] for part in text if part["type"] == "text")
            if choice.finish_reason in _FAILED_FINISH_REASONS:
                return RequestFailure(f"the server ended the reply with finish_reason={choice.finish_reason}")
            text = text.encode(errors="replace").decode()  # SQLite rejects an unpaired surrogate
        except AttributeError, LookupError, TypeError:
            return RequestFailure("the server's response is not a chat completion")
        return Completion(self._redactor.redact_output(text), truncated=choice.finish_reason == "length")


def _disable_quota_retries(response: Any) -> None:
    """The client retries every 429 unless this header is set, but an exhausted quota is permanent."""
    if response.status_code == 429 and _QUOTA_ERROR.encode() in response.read():
        response.headers["x-should-retry"] = "false"
