"""Aggregates replayed prompts in bounded memory."""

import bisect
import heapq
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace

from lexmend.tabular import RowError
from lexmend_service.audit.edit_review import EditInContext
from lexmend_service.audit.replay import ReplayResult
from lexmend_service.audit.summary import HistogramBucket, LineError, ObfuscatedPrompt, Summary, UnknownWord
from lexmend_service.scoring.text_score import CHECKED, compute_mean_score

MAX_LISTED_EDITS = 5000
MAX_LISTED_BAD_LINES = 100
MAX_TRACKED_KEYS = 20_000
"""For edits and for unknown words. Above twice as many the rarest are evicted, so counts can be too low."""
_TOP_LIST_LENGTH = 30
_MAX_LISTED_WORDS = 200
_MAX_DISGUISED_WORDS, _MAX_DISGUISED_WORD_CHARS = 5, 40
_BUCKET_LABELS = {0: "under 1%", 0.01: "1 to 5%", 0.05: "5 to 10%", 0.1: "10 to 20%", 0.2: "20% or more"}


class BoundedTopK[Entry]:
    """A mapping that evicts all but the `capacity` lowest-ranked entries when it has twice as many."""

    def __init__(self, capacity: int, get_rank: Callable[[Entry], tuple[float | str, ...]]) -> None:
        self._capacity = capacity
        self._get_rank = get_rank
        self._entries: dict[object, Entry] = {}

    def get(self, key: object) -> Entry | None:
        return self._entries.get(key)

    def put(self, key: object, entry: Entry) -> None:
        self._entries[key] = entry
        if len(self._entries) > 2 * self._capacity:
            items = self._entries.items()
            self._entries = dict(heapq.nsmallest(self._capacity, items, lambda item: self._get_rank(item[1])))

    def get_top(self, count: int) -> list[Entry]:
        return heapq.nsmallest(count, self._entries.values(), key=self._get_rank)


class AuditAggregator:
    def __init__(self, vocabulary: Iterable[str]) -> None:
        self._vocabulary = {word.lower() for entry in vocabulary for word in entry.split()}
        self._word_count = self._finding_count = self._edit_count = self._edited_prompt_count = 0
        self._only_scored_count = self._without_text_count = self._obfuscated_count = 0
        self.bad_line_count = 0
        self._mistyped_word_count = 0.0
        self._char_counts = Counter[str]()
        self._reason_counts = Counter[str]()
        self._bucket_counts = [0] * len(_BUCKET_LABELS)
        self._first_bad_lines: list[LineError] = []
        self._riskiest_edits = BoundedTopK[EditInContext](MAX_LISTED_EDITS, lambda edit: edit.rank)
        self._commonest_edits = BoundedTopK[EditInContext](
            MAX_TRACKED_KEYS, lambda edit: (-edit.count, edit.confidence)
        )
        self._least_confident_edits = BoundedTopK[EditInContext](
            MAX_TRACKED_KEYS, lambda edit: (edit.confidence, edit.line)
        )
        self._most_obfuscated = BoundedTopK[ObfuscatedPrompt](
            _TOP_LIST_LENGTH, lambda prompt: (-prompt.obfuscation, prompt.line)
        )
        self._unknown_words = BoundedTopK[UnknownWord](
            MAX_TRACKED_KEYS, lambda word: (-word.prompts, word.word.lower())
        )

    def add_error(self, error: RowError) -> None:
        self.bad_line_count += 1
        if self.bad_line_count <= MAX_LISTED_BAD_LINES:
            self._first_bad_lines.append(LineError(*error))

    def add_result(self, result: ReplayResult) -> None:
        self._add_scores(result)
        self._add_obfuscation(result)
        self._add_unknown_words(result)
        self._edited_prompt_count += bool(result.edits)
        for edit in result.edits:
            self._add_edit(edit)

    def build_summary(self, other_record_count: int = 0) -> Summary:
        total_chars = max(1, self._char_counts.total())
        skipped = {
            reason: count for reason, count in self._char_counts.most_common() if count and reason != CHECKED
        }
        return Summary(
            prompts=sum(self._bucket_counts),
            words=self._word_count,
            score=self._mistyped_word_count / max(1, self._word_count),
            findings=self._finding_count,
            edits=self._edit_count,
            edited_prompts=self._edited_prompt_count,
            unedited_pastes=self._only_scored_count,
            without_text=self._without_text_count,
            other_records=other_record_count,
            bad_lines=self.bad_line_count,
            checked_share=self._char_counts[CHECKED] / total_chars,
            skipped_shares={reason: count / total_chars for reason, count in skipped.items()},
            skipped_characters=skipped,
            unedited_findings=dict(self._reason_counts.most_common()),
            obfuscated_prompts=self._obfuscated_count,
            noise=[
                HistogramBucket(start, label, count)
                for (start, label), count in zip(_BUCKET_LABELS.items(), self._bucket_counts, strict=True)
            ],
            riskiest_edits=self._riskiest_edits.get_top(MAX_LISTED_EDITS),
            commonest_edits=[
                edit for edit in self._commonest_edits.get_top(_TOP_LIST_LENGTH) if edit.count > 1
            ],
            least_sure_edits=self._least_confident_edits.get_top(_TOP_LIST_LENGTH),
            most_obfuscated=self._most_obfuscated.get_top(_TOP_LIST_LENGTH),
            unknown_words=[
                word for word in self._unknown_words.get_top(_MAX_LISTED_WORDS) if word.prompts > 1
            ],
            first_bad_lines=self._first_bad_lines,
        )

    def _add_scores(self, result: ReplayResult) -> None:
        for text, repair, text_score, _ in result.messages:
            self._char_counts.update(text_score.char_counts if text_score else {"context": len(text)})
            self._reason_counts.update(finding.reason for finding in repair.findings if finding.reason)
        text_scores = [message.text_score for message in result.messages if message.text_score]
        if not text_scores:
            self._without_text_count += 1
            return
        score = compute_mean_score(text_scores)
        word_count = sum(text_score.word_count for text_score in text_scores)
        self._bucket_counts[bisect.bisect(list(_BUCKET_LABELS), score) - 1] += 1
        self._word_count += word_count
        self._mistyped_word_count += score * word_count
        self._finding_count += sum(text_score.finding_count for text_score in text_scores)
        self._only_scored_count += any(
            message.is_only_scored for message in result.messages if message.text_score
        )

    def _add_obfuscation(self, result: ReplayResult) -> None:
        repairs = (message.repair for message in result.messages)
        repair = max(repairs, key=lambda repair: repair.obfuscation, default=None)
        if repair and repair.obfuscation:
            self._obfuscated_count += 1
            findings = [finding for finding in repair.findings if finding.kind == "obfuscation"]
            words = [finding.word[:_MAX_DISGUISED_WORD_CHARS] for finding in findings[:_MAX_DISGUISED_WORDS]]
            self._most_obfuscated.put(
                self._obfuscated_count, ObfuscatedPrompt(result.line, repair.obfuscation, words)
            )

    def _add_unknown_words(self, result: ReplayResult) -> None:
        replacements = {edit.original.lower(): edit.replacement for edit in result.edits}
        for form, word in {word.lower(): word for word in sorted(result.unknown_words)}.items():
            if form not in self._vocabulary:
                entry = self._unknown_words.get(form) or UnknownWord(word, 0, None)
                edited_to = entry.edited_to or replacements.get(form)
                self._unknown_words.put(form, UnknownWord(entry.word, entry.prompts + 1, edited_to))

    def _add_edit(self, edit: EditInContext) -> None:
        self._edit_count += 1
        word_key = (edit.original.lower(), edit.replacement.lower())
        for ranking, key in (
            (self._riskiest_edits, replace(edit, line=0)),
            (self._commonest_edits, word_key),
            (self._least_confident_edits, word_key),
        ):
            if entry := ranking.get(key):
                example = edit if edit.confidence < entry.confidence else entry
                ranking.put(key, replace(example, count=entry.count + 1))
            else:
                ranking.put(key, edit)
