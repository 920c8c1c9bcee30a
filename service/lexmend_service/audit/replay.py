"""Runs the detector over a stream of prompts, in input order and in bounded memory."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from typing import NamedTuple

from lexmend import Guard, Repair
from lexmend.interrupts import block_interrupts
from lexmend.tabular import RowError
from lexmend_service.audit.edit_review import EditInContext, describe_edits
from lexmend_service.audit.log_reader import Prompt
from lexmend_service.audit.unknown_words import find_unknown_words
from lexmend_service.errors import CommandError
from lexmend_service.processes import create_guard_pool, get_process_guard
from lexmend_service.scoring.text_score import TextScore, remove_context

_MAX_BATCH_ENTRIES = 32
_MAX_BATCH_CHARS = 20_000
_PENDING_BATCHES_PER_WORKER = 8
"""Keeps the other workers busy behind one slow batch."""


class ReplayedMessage(NamedTuple):
    text: str
    repair: Repair
    text_score: TextScore | None
    """None if the message has only context."""
    is_only_scored: bool


class ReplayResult(NamedTuple):
    line: int
    messages: list[ReplayedMessage]
    """The record's new user turns."""
    edits: list[EditInContext]
    unknown_words: set[str]


def replay_prompts(
    entries: Iterable[Prompt | RowError], create_guard: Callable[[], Guard], process_count: int
) -> Generator[ReplayResult | RowError]:
    if process_count == 1:
        guard = create_guard()
        yield from (_replay_entry(guard, entry) for entry in entries)
        return
    pool = create_guard_pool(create_guard, process_count)
    pending: deque[Future[list[ReplayResult | RowError]]] = deque()
    try:
        for batch in _split_batches(entries):
            with block_interrupts():  # any task may start a worker
                pending.append(pool.submit(_replay_batch, batch))
            if len(pending) > _PENDING_BATCHES_PER_WORKER * process_count:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        raise CommandError("a worker process was killed, perhaps for lack of memory; lower --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _split_batches(entries: Iterable[Prompt | RowError]) -> Iterator[list[Prompt | RowError]]:
    batch, char_count = [], 0
    for entry in entries:
        batch.append(entry)
        if isinstance(entry, Prompt):
            char_count += sum(len(message.text) for message in entry.messages)
        if len(batch) == _MAX_BATCH_ENTRIES or char_count >= _MAX_BATCH_CHARS:
            yield batch
            batch, char_count = [], 0
    if batch:
        yield batch


def _replay_batch(batch: list[Prompt | RowError]) -> list[ReplayResult | RowError]:
    guard = get_process_guard()
    return [_replay_entry(guard, entry) for entry in batch]


def _replay_entry(guard: Guard, entry: Prompt | RowError) -> ReplayResult | RowError:
    if isinstance(entry, RowError):
        return entry
    try:
        repaired = guard.repair_messages(
            {"role": message.role, "content": [{"type": "text", "text": part} for part in message.parts]}
            for message in entry.messages
        )
    except Exception as error:  # as in the proxy, one prompt's failure does not affect the others
        return RowError(entry.line, f"scoring failed with {type(error).__name__}")
    result = ReplayResult(entry.line, [], [], set())
    for index in entry.new_indices:
        if repair := repaired.results[index]:
            text = entry.messages[index].text
            typed_text = remove_context(text, repair).strip()
            text_score = TextScore.from_repair(text, repair, keep_repair=False) if typed_text else None
            result.messages.append(
                ReplayedMessage(text, repair, text_score, bool(repaired.restrictions[index]))
            )
            result.edits.extend(describe_edits(text, repair, entry.line))
            result.unknown_words.update(find_unknown_words(typed_text))
    return result
