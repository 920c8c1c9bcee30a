"""Fetches a model's answers to a sample of edited messages, as typed and as repaired."""

import asyncio
import random
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from tqdm.asyncio import tqdm

from lexmend_service.audit.replay import ReplayResult
from lexmend_service.chat_client import ChatClient
from lexmend_service.errors import CommandError, RequestError
from lexmend_service.proxy.upstream import UpstreamClient
from lexmend_service.results import split_by_edits
from lexmend_service.settings import RequestSettings

_MAX_CONCURRENT_REQUESTS = 4


@dataclass(frozen=True)
class Comparison:
    """The field names are keys of `--json`."""

    line: int
    typed: str
    repaired: str
    stretches: list[tuple[str, str | None]]
    typed_answer: str | None = None
    repaired_answer: str | None = None
    error: str | None = None


class ReservoirSampler:
    """A uniform sample of the edited messages. The same log gives the same sample."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._message_count = 0
        self._rng = random.Random(0)
        self._sample: list[Comparison] = []

    def add_result(self, result: ReplayResult) -> None:
        for text, repair, *_ in result.messages:
            if not repair.edits:
                continue
            self._message_count += 1
            is_full = self._message_count > self._size
            index = self._rng.randrange(self._message_count) if is_full else len(self._sample)
            if index < self._size:
                segments = split_by_edits(text, repair.edits)
                self._sample[index : index + 1] = [Comparison(result.line, text, repair.text, segments)]

    def get_sample(self) -> list[Comparison]:
        return sorted(self._sample, key=lambda comparison: comparison.line)


class AnswerFetcher:
    def __init__(self, base_url: str, settings: RequestSettings, model: str | None) -> None:
        self._base_url = base_url
        self._settings = settings
        self.model = model or asyncio.run(self._get_default_model())

    def fetch_answers(self, sample: Sequence[Comparison]) -> list[Comparison]:
        return asyncio.run(self._fetch_all(sample))

    async def _get_default_model(self) -> str:
        async with self._open_chat_client() as client:
            try:
                return await client.get_default_model()
            except RequestError as error:
                raise CommandError(f"{error.message} See --upstream and --model.") from error

    async def _fetch_all(self, sample: Sequence[Comparison]) -> list[Comparison]:
        semaphore = asyncio.Semaphore(_MAX_CONCURRENT_REQUESTS)

        async def fetch_pair(client: ChatClient, comparison: Comparison) -> Comparison:
            async with semaphore:
                try:
                    answer = await client.complete(self.model, comparison.typed)
                    comparison = replace(comparison, typed_answer=answer)
                    answer = await client.complete(self.model, comparison.repaired)
                    return replace(comparison, repaired_answer=answer)
                except RequestError as error:
                    return replace(comparison, error=error.message)

        async with self._open_chat_client() as client:
            calls = [fetch_pair(client, comparison) for comparison in sample]
            return list(
                await tqdm.gather(*calls, desc="Comparing", unit=" prompts", disable=None, leave=False)
            )

    @asynccontextmanager
    async def _open_chat_client(self) -> AsyncIterator[ChatClient]:
        upstream = UpstreamClient(self._base_url, self._settings)
        try:
            yield ChatClient(upstream, self._settings.upstream_api_key)
        finally:
            await upstream.close()
