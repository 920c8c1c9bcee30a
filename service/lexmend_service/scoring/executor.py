"""Runs body parsing and the detector off the event loop, behind the scheduler and a bounded cache."""

import threading
from bisect import bisect_left
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from functools import partial
from time import monotonic
from typing import Any, NamedTuple

from cachetools import LRUCache

from lexmend import Guard, Repair, UserTurn
from lexmend_service.errors import InternalError, OverloadedError, PayloadTooLargeError, RequestError
from lexmend_service.protocols.body import RequestBody
from lexmend_service.scoring import guard_calls
from lexmend_service.scoring.guard_calls import GuardCall, RequestVocabulary, compute_digest
from lexmend_service.scoring.process_pool import LongTextWorker
from lexmend_service.scoring.scheduler import Job, Scheduler, SchedulingOptions
from lexmend_service.scoring.steps import create_single_step
from lexmend_service.scoring.text_score import TextScore
from lexmend_service.settings import ServeSettings
from lexmend_service.telemetry import metrics

MAX_THREAD_CHARS = 32_000
"""A longer text goes to the `LongTextWorker`. In this many, no regular expression takes over about 1 ms."""
MAX_EDITABLE_THREAD_CHARS = 128_000
"""The same for a turn that may be edited, such as a question with a long code block.

The `LongTextWorker` takes longer to start than the default `repair_timeout`.
"""
SCAN_SPEEDUP = 8
"""This many characters that are only scanned for obfuscation cost as much as one that is scored."""
MAX_INLINE_BYTES = 8 * 1024
"""A smaller body is parsed on the event loop, which blocks it for at most a few milliseconds."""
BODY_SIZE_CLASSES = (128 * 1024, 2**20)
"""Upper bounds in bytes. Each class has a thread, since one step of a much larger body can take seconds."""
_CHARS_PER_STEP = 2000


class _Work[Result](NamedTuple):
    call: GuardCall[Result]
    char_count: int
    key: Hashable = None
    """Work in flight that has the same key runs once."""
    is_cacheable: bool = True
    max_thread_chars: int = MAX_THREAD_CHARS

    @property
    def is_long(self) -> bool:
        return self.char_count > self.max_thread_chars


class ScoringExecutor:
    def __init__(self, guard: Guard, long_text_worker: LongTextWorker, settings: ServeSettings) -> None:
        self._guard, self._long_text_worker, self._settings = guard, long_text_worker, settings
        # Two threads, so that one can run Python while the other is in a model pass, which releases the GIL.
        self._text_scheduler = Scheduler("text", 2, settings.max_queue)
        self._long_text_scheduler = Scheduler("long-text", 1, settings.max_queue)
        # One thread each, so that one large body at a time has its peak memory.
        self._body_schedulers = [
            Scheduler("body", 1, settings.max_queue) for _ in range(len(BODY_SIZE_CLASSES) + 1)
        ]
        self._cache: LRUCache[Hashable, Any] = LRUCache(settings.cache_size, getsizeof=_get_cache_cost)
        self._cache_lock = threading.Lock()

    def close(self) -> None:
        for scheduler in (self._text_scheduler, self._long_text_scheduler, *self._body_schedulers):
            scheduler.close()
        self._long_text_worker.close()

    def check_text_size(self, texts: Iterable[str]) -> None:
        limit = self._settings.max_text_chars
        if sum(map(len, texts)) > limit:
            raise PayloadTooLargeError(f"more than {limit:,} characters of text")

    async def run_body_steps[Result](
        self, body: RequestBody, steps: Generator[None, None, Result], options: SchedulingOptions
    ) -> Result:
        """Run `steps`, whose cost grows with the size of `body`."""
        size = 0 if body.read_error else body.estimate_size(BODY_SIZE_CLASSES[-1])
        if size <= MAX_INLINE_BYTES:
            try:
                while True:
                    next(steps)
            except StopIteration as stop:
                result: Result = stop.value
                return result
        # The cost of a body is unknown at admission, so a job that starts too late is shed too.
        steps = _shed_if_late(steps, monotonic() + (options.timeout or options.max_wait))
        options = options._replace(timeout=self._settings.fail_closed_timeout)
        scheduler = self._body_schedulers[bisect_left(BODY_SIZE_CLASSES, size)]
        return unwrap_results(await scheduler.run([Job(steps)], options))[0]

    async def run_body_function[Result](
        self, body: RequestBody, function: Callable[[], Result], options: SchedulingOptions
    ) -> Result:
        return await self.run_body_steps(body, create_single_step(function), options)

    async def score_turns(
        self, turns: Sequence[UserTurn], vocabulary: RequestVocabulary, options: SchedulingOptions
    ) -> list[TextScore | RequestError]:
        """Return each turn's score or error. A cached score is returned whatever happens to the others."""
        if not turns:
            return []
        work = []
        for turn in turns:
            text = turn.typed.text
            # Keyed by the text alone where possible, so that a restriction does not cause a cache miss.
            keep_repair = not turn.restriction or len(text) <= self._settings.max_typed_chars
            call = partial(
                guard_calls.score_typed_text, text=text, vocabulary=vocabulary, keep_repair=keep_repair
            )
            key = (compute_digest([text]), vocabulary.digest, keep_repair)
            max_thread_chars = MAX_THREAD_CHARS if turn.restriction else MAX_EDITABLE_THREAD_CHARS
            work.append(_Work(call, len(text), key, max_thread_chars=max_thread_chars))
        results = self._get_cached_results(work)
        miss_count = len({item.key for item, result in zip(work, results, strict=True) if not result})
        if miss_count:
            metrics.CACHE_MISSES.inc(miss_count)
        if miss_count < len(work):
            metrics.CACHE_HITS.inc(len(work) - miss_count)
        try:
            self.check_text_size(turn.typed.text for turn in turns)
        except PayloadTooLargeError as error:
            return [result or error.detach() for result in results]
        return await self._complete_results(work, results, options)

    async def measure_turns(self, turns: Sequence[UserTurn], options: SchedulingOptions) -> list[float]:
        """Return the obfuscation of each turn, including its context."""
        groups = [(turn.typed.text, turn.typed.extract_context().text) for turn in turns]
        return await self._measure_groups(groups, [turn.digest for turn in turns], options)

    async def measure_texts(self, texts: Sequence[str], options: SchedulingOptions) -> list[float]:
        return await self._measure_groups([(text,) for text in texts], [None] * len(texts), options)

    async def repair_texts(
        self,
        texts: Sequence[str],
        vocabulary: RequestVocabulary,
        options: SchedulingOptions,
        *,
        all_typed: bool = False,
    ) -> list[tuple[Repair, TextScore]]:
        """Return the library's whole results, which are not cached."""
        self.check_text_size(texts)
        repair = partial(guard_calls.repair_text, vocabulary=vocabulary, all_typed=all_typed)
        work = [
            _Work(
                partial(repair, text=text),
                len(text),
                (text, vocabulary.digest, all_typed),
                is_cacheable=False,
            )
            for text in texts
        ]
        return await self._run_uncached(work, options)

    async def find_token_spans(
        self, texts: Sequence[str], options: SchedulingOptions
    ) -> list[Sequence[tuple[int, int]]]:
        work = [_Work(partial(guard_calls.find_token_spans, text=text), len(text)) for text in texts]
        return await self._run_uncached(work, options)

    async def _measure_groups(
        self, groups: Sequence[Sequence[str]], cache_keys: Sequence[Hashable], options: SchedulingOptions
    ) -> list[float]:
        if not groups:
            return []
        lengths = [sum(map(len, texts)) for texts in groups]
        limit = SCAN_SPEEDUP * self._settings.max_text_chars
        if sum(lengths) > limit:
            raise PayloadTooLargeError(f"more than {limit:,} characters of text and context")
        work = [
            _Work(partial(guard_calls.measure_obfuscation, texts=texts), length // SCAN_SPEEDUP, key)
            for texts, length, key in zip(groups, lengths, cache_keys, strict=True)
        ]
        return unwrap_results(await self._complete_results(work, self._get_cached_results(work), options))

    async def _run_uncached[Result](
        self, work: Sequence[_Work[Result]], options: SchedulingOptions
    ) -> list[Result]:
        """For the routes whose response is the result. There a scoring failure is an internal error."""
        outcomes = await self._complete_results(work, [None] * len(work), options)
        if any(isinstance(outcome, RequestError) and outcome.code == "error" for outcome in outcomes):
            raise InternalError
        return unwrap_results(outcomes)

    def _get_cached_results[Result](self, work: Sequence[_Work[Result]]) -> list[Result | None]:
        with self._cache_lock:
            return [self._cache.get(item.key) for item in work]

    async def _complete_results[Result](
        self, work: Sequence[_Work[Result]], cached: Sequence[Result | None], options: SchedulingOptions
    ) -> list[Result | RequestError]:
        """Return `cached` with each None replaced by the outcome of its item of `work`."""
        results: list[Any] = list(cached)
        for scheduler, is_long in ((self._text_scheduler, False), (self._long_text_scheduler, True)):
            jobs = {
                index: Job(self._run_work(item), 1 + item.char_count // _CHARS_PER_STEP, item.key)
                for index, item in enumerate(work)
                if results[index] is None and item.is_long == is_long
            }
            if jobs:
                outcomes = await scheduler.run(list(jobs.values()), options)
                for index, outcome in zip(jobs, outcomes, strict=True):
                    results[index] = outcome
        return results

    def _run_work[Result](self, work: _Work[Result]) -> Generator[None, None, Result]:
        """The result is cached here, so that a step which outlasts its request is not wasted."""
        if work.is_long:
            result = yield from self._long_text_worker.run_stepwise(work.call)
        else:
            result = yield from work.call(self._guard)
        if work.is_cacheable and work.key is not None and _get_cache_cost(result) <= self._cache.maxsize:
            with self._cache_lock:
                self._cache[work.key] = result
        return result


def unwrap_results[Result](outcomes: Iterable[Result | RequestError]) -> list[Result]:
    """Return `outcomes`, or raise the first error among them."""
    results = []
    for outcome in outcomes:
        if isinstance(outcome, RequestError):
            raise outcome.detach()
        results.append(outcome)
    return results


def _shed_if_late[Result](
    steps: Generator[None, None, Result], deadline: float
) -> Generator[None, None, Result]:
    if monotonic() > deadline:
        raise OverloadedError
    return (yield from steps)


def _get_cache_cost(result: object) -> int:
    if not (isinstance(result, TextScore) and (repair := result.repair)):
        return 1
    # A hidden payload is one finding of any length.
    return 1 + sum(1 + len(finding.word) // 1000 for finding in repair.findings) + len(repair.skipped) // 4
