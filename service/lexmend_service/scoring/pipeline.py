"""Scores and repairs one request. It blocks only on work that can change or refuse it."""

import asyncio
from collections.abc import Coroutine, Generator, Mapping, Sequence
from time import perf_counter
from typing import Any, NamedTuple

from lexmend import ConversationReader, UserTurn
from lexmend_service.errors import ObfuscationLimitError, PayloadTooLargeError, RequestError, ScoringError
from lexmend_service.protocols.prompt import Prompt, PromptRequest
from lexmend_service.protocols.turns import MAX_TEXTS
from lexmend_service.protocols.user_text import EditsByPath, RequestConversation
from lexmend_service.scoring.executor import ScoringExecutor, unwrap_results
from lexmend_service.scoring.guard_calls import RequestVocabulary
from lexmend_service.scoring.memory import MemoryBudget, Reservation
from lexmend_service.scoring.mode import Mode, ModeDecision, assign_canary_cohort, build_conversation_key
from lexmend_service.scoring.policy import SchedulingPolicy
from lexmend_service.scoring.result import ScoringResult, ScoringStatus
from lexmend_service.scoring.scheduler import SchedulingOptions
from lexmend_service.scoring.steps import merge_steps
from lexmend_service.scoring.text_score import TextScore
from lexmend_service.settings import ServeSettings
from lexmend_service.telemetry.context import RequestContext
from lexmend_service.telemetry.edit_log import append_edits
from lexmend_service.telemetry.logs import log_exception

SHUTDOWN_TIMEOUT_SECONDS = 5


class PipelineOutput(NamedTuple):
    result: ScoringResult
    body: bytes | None = None
    """The rewritten body; None if there are no edits."""
    error: RequestError | None = None
    """Set if the request must be refused."""
    is_within_limit: bool = False
    """Whether the request has passed the check against `max_obfuscation`."""
    background_task: asyncio.Task[None] | None = None
    """While `result` is pending: the task that will record the final one in the request's context."""


class _ParsedRequest(NamedTuple):
    prompt: Prompt
    """Without its `turns`, which would keep the parsed body alive."""
    conversation: RequestConversation
    vocabulary: RequestVocabulary


class ScoringPipeline:
    def __init__(self, executor: ScoringExecutor, memory: MemoryBudget, settings: ServeSettings) -> None:
        self._executor, self._memory, self._settings = executor, memory, settings
        # Separate, so that texts which wait only for a score cannot use up the memory of other requests.
        self._background_memory = MemoryBudget(memory.capacity // 4)
        self._rejects = settings.on_failure == "reject"
        self._has_limit = settings.max_obfuscation is not None
        self.reader = ConversationReader(
            typed_tags=settings.typed_tags,
            context_tags=settings.context_tags,
            max_typed_chars=settings.max_typed_chars,
            cache_size=settings.cache_size,
        )
        self._background_tasks: set[asyncio.Task[None]] = set()

    async def process(
        self,
        request: PromptRequest,
        decision: ModeDecision,
        vocabulary: Sequence[str],
        context: RequestContext,
    ) -> PipelineOutput:
        """Return once the request can be forwarded or refused. Its result is recorded in `context`."""
        started, words = perf_counter(), RequestVocabulary.from_entries(vocabulary)
        context.set_result(ScoringResult(decision))
        try:
            if decision.may_repair or self._rejects or self._has_limit:
                return await self._process_blocking(request, decision, words, context)
            task = self._start_task(self._process_in_background(request, decision, words, context))
            return PipelineOutput(ScoringResult(decision), background_task=task)
        finally:
            context.add_latency(perf_counter() - started)

    async def close(self) -> None:
        """Wait briefly for the results that only the metrics need."""
        if self._background_tasks:
            await asyncio.wait(self._background_tasks, timeout=SHUTDOWN_TIMEOUT_SECONDS)

    async def _process_blocking(
        self,
        request: PromptRequest,
        decision: ModeDecision,
        vocabulary: RequestVocabulary,
        context: RequestContext,
    ) -> PipelineOutput:
        policy = SchedulingPolicy(self._settings, context)
        output, parsed, scores = PipelineOutput(ScoringResult(decision)), None, dict[int, TextScore]()
        try:
            with Reservation(self._memory) as reservation:
                options = policy.for_blocking(fails_open=not (self._rejects or self._has_limit))
                parsed = await self._parse_request(request, vocabulary, reservation, options)
                result = ScoringResult(self._finalize_decision(decision, parsed))
                output = PipelineOutput(result)
                if self._has_limit:
                    output = await self._check_obfuscation(result, parsed.conversation, policy)
                if not output.error and result.decision.mode is Mode.REPAIR and parsed.prompt.is_editable:
                    output, scores = await self._repair_request(request, parsed, output, policy)
                if not output.error and self._rejects:
                    options = policy.for_blocking(fails_open=False)
                    output = output._replace(
                        result=await self._score_rest(parsed, output.result, scores, options)
                    )
        except Exception as error:
            output = output._replace(error=_convert_error(error, context))

        if output.error:
            output = self._handle_failure(output, output.error, request, parsed)
        self._record_result(output.result, context, logs_applied_edits=True)
        if parsed and output.result.status is ScoringStatus.PENDING:
            task = self._start_task(self._complete_in_background(parsed, output.result, scores, context))
            return output._replace(background_task=task)
        return output

    async def _process_in_background(
        self,
        request: PromptRequest,
        decision: ModeDecision,
        vocabulary: RequestVocabulary,
        context: RequestContext,
    ) -> None:
        result, options = ScoringResult(decision), SchedulingPolicy(self._settings, context).for_background()
        try:
            with Reservation(self._memory) as reservation:
                parsed = await self._parse_request(request, vocabulary, reservation, options)
        except Exception as error:
            self._record_result(_fail_open(result, _convert_error(error, context)), context)
            return
        del request  # scoring can outlast the request by far, and needs only its text
        await self._complete_in_background(parsed, result, {}, context)

    async def _complete_in_background(
        self,
        parsed: _ParsedRequest,
        result: ScoringResult,
        scores: Mapping[int, TextScore],
        context: RequestContext,
    ) -> None:
        try:
            with Reservation(self._background_memory) as reservation:
                self._executor.check_text_size(turn.typed.text for turn in parsed.conversation.user_turns)
                reservation.resize(parsed.conversation.estimate_bytes())
                options = SchedulingPolicy(self._settings, context).for_background()
                result = await self._score_rest(parsed, result, scores, options)
        except Exception as error:
            result = _fail_open(result, _convert_error(error, context))
        self._record_result(result, context)

    async def _parse_request(
        self,
        request: PromptRequest,
        vocabulary: RequestVocabulary,
        reservation: Reservation,
        options: SchedulingOptions,
    ) -> _ParsedRequest:
        def parse_stepwise() -> Generator[None, None, _ParsedRequest]:
            prompt = request.parse_prompt(reservation.resize)
            conversation = yield from merge_steps(
                RequestConversation.read_stepwise(prompt.turns, self.reader)
            )
            return _ParsedRequest(prompt._replace(turns=()), conversation, vocabulary)

        if not request.body.read_error:
            reservation.resize(len(request.body.content))
        return await self._executor.run_body_steps(request.body, parse_stepwise(), options)

    def _finalize_decision(self, decision: ModeDecision, parsed: _ParsedRequest) -> ModeDecision:
        if decision.is_provisional and (turns := parsed.conversation.typed_turns):
            key = build_conversation_key(parsed.prompt.identity, turns[0].typed.text)
            return assign_canary_cohort(key, self._settings.canary or 0)
        return decision

    async def _check_obfuscation(
        self, result: ScoringResult, conversation: RequestConversation, policy: SchedulingPolicy
    ) -> PipelineOutput:
        verbatim_texts, options = conversation.get_verbatim_texts(), policy.for_blocking(fails_open=False)
        if len(verbatim_texts) > MAX_TEXTS:
            raise PayloadTooLargeError(f"more than {MAX_TEXTS:,} texts")
        shares = await self._executor.measure_texts(verbatim_texts, options)
        shares += await self._executor.measure_turns(conversation.user_turns, options)
        result = result._replace(obfuscation=max(shares, default=None))
        if result.obfuscation and result.obfuscation > (self._settings.max_obfuscation or 0):
            return PipelineOutput(result, error=ObfuscationLimitError(result.obfuscation))
        return PipelineOutput(result, is_within_limit=True)

    async def _repair_request(
        self, request: PromptRequest, parsed: _ParsedRequest, output: PipelineOutput, policy: SchedulingPolicy
    ) -> tuple[PipelineOutput, dict[int, TextScore]]:
        """Apply the edits of every editable turn that has a result, even if another turn has an error."""
        fails_open = not (self._rejects or parsed.prompt.uses_signed_thinking)
        turns = [turn for turn in parsed.conversation.typed_turns if not turn.restriction]
        options = policy.for_blocking(fails_open=fails_open)
        scores, error = {}, None
        for turn, outcome in zip(
            turns, await self._executor.score_turns(turns, parsed.vocabulary, options), strict=True
        ):
            if isinstance(outcome, RequestError):
                error = error or outcome
            else:
                scores[turn.message_index] = outcome
        if (fails_open or not error) and (edits := _resolve_edits(parsed.conversation, scores)):
            options = policy.for_completion()
            body = await self._executor.run_body_function(
                request.body, lambda: request.rewrite(edits), options
            )
            output = output._replace(result=output.result._replace(edits=edits), body=body)
        return output._replace(error=error), scores

    async def _score_rest(
        self,
        parsed: _ParsedRequest,
        result: ScoringResult,
        known_scores: Mapping[int, TextScore],
        options: SchedulingOptions,
    ) -> ScoringResult:
        """Return the final result, after scoring the turns that are not in `known_scores`."""
        conversation, executor = parsed.conversation, self._executor
        executor.check_text_size(turn.typed.text for turn in conversation.user_turns)
        turns = [turn for turn in conversation.typed_turns if turn.message_index not in known_scores]
        scores = dict(known_scores)
        if turns:
            outcomes = await executor.score_turns(turns, parsed.vocabulary, options)
            scores |= _index_by_turn(turns, unwrap_results(outcomes))
        context_turns = [turn for turn in conversation.user_turns if turn.typed.context_length]
        if (obfuscation := result.obfuscation) is None:
            shares = {index: score.obfuscation for index, score in scores.items()}
            if context_turns:
                shares |= _index_by_turn(context_turns, await executor.measure_turns(context_turns, options))
            obfuscation = max(shares.values(), default=None)
        has_shadow_edits = result.decision.mode is Mode.SCORE and parsed.prompt.is_editable
        return result._replace(
            obfuscation=obfuscation,
            shadow_edits=_resolve_edits(conversation, scores) if has_shadow_edits else {},
            context_length=sum(turn.typed.context_length for turn in context_turns),
        ).complete(list(scores.values()))

    def _handle_failure(
        self,
        output: PipelineOutput,
        error: RequestError,
        request: PromptRequest,
        parsed: _ParsedRequest | None,
    ) -> PipelineOutput:
        """Return `output` as a refusal, or without its error if the request may be forwarded."""
        decision = output.result.decision
        # Forwarded with other edits than on its earlier turns, it would invalidate its thinking blocks.
        needs_all_edits = decision.may_repair and (
            parsed.prompt.uses_signed_thinking if parsed else request.may_use_signed_thinking()
        )
        if self._rejects or needs_all_edits or (self._has_limit and not output.is_within_limit):
            result = output.result._replace(status=ScoringStatus(error.code), edits={})
            return output._replace(result=result, body=None)
        return output._replace(result=_fail_open(output.result, error), error=None)

    def _record_result(
        self, result: ScoringResult, context: RequestContext, *, logs_applied_edits: bool = False
    ) -> None:
        context.record_result(result)
        if (path := self._settings.edit_log) and result.shadow_edits:
            append_edits(path, context, result.shadow_edits, is_applied=False)
        elif path and logs_applied_edits and result.edits:
            append_edits(path, context, result.edits, is_applied=True)

    def _start_task(self, coroutine: Coroutine[Any, Any, None]) -> asyncio.Task[None] | None:
        """Return None if `coroutine` ends without suspending, as it does when every result is cached."""
        task = asyncio.Task(coroutine, loop=asyncio.get_running_loop(), eager_start=True)
        if task.done():
            return task.result()
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)
        return task


def _resolve_edits(conversation: RequestConversation, scores: Mapping[int, TextScore]) -> EditsByPath:
    repairs = {index: score.repair for index, score in scores.items() if score.repair and score.repair.edits}
    return conversation.resolve_edits(repairs)


def _index_by_turn[Value](turns: Sequence[UserTurn], values: Sequence[Value]) -> dict[int, Value]:
    return {turn.message_index: value for turn, value in zip(turns, values, strict=True)}


def _convert_error(error: Exception, context: RequestContext) -> RequestError:
    """Call this while `error` is being handled."""
    if isinstance(error, RequestError):
        return error.detach()
    log_exception("scoring failed", context.id)
    return ScoringError()


def _fail_open(result: ScoringResult, error: RequestError) -> ScoringResult:
    return result._replace(status=ScoringStatus(error.code), has_failed_open=True)
