"""The library's entry point."""

import copy
import json
import re
from collections.abc import Collection, Generator, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from hashlib import sha256
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

from lexmend.batch.progress import show_progress
from lexmend.batch.scheduling import map_texts
from lexmend.batch.validation import validate_texts
from lexmend.correction.corrector import Corrector, prepare_models
from lexmend.correction.edits import apply_edits
from lexmend.correction.vocabulary import Vocabulary
from lexmend.messages.cache import DigestCache, compute_key
from lexmend.messages.context_words import find_context_words
from lexmend.messages.conversation import DEFAULT_CACHE_SIZE, DEFAULT_MAX_TYPED_CHARS, ConversationReader
from lexmend.messages.evidence import get_lookup_keys, withdraw_attested_edits, withdraw_edits
from lexmend.messages.instructions import has_proofreading_instruction
from lexmend.messages.openai_format import apply_message_edits, parse_messages
from lexmend.messages.sections import split_sections
from lexmend.messages.steps import Steps, run_steps
from lexmend.messages.typed_text import TypedText
from lexmend.obfuscation.normalization import normalize
from lexmend.obfuscation.normalized_text import NormalizedText, compute_share
from lexmend.obfuscation.reporting import ObfuscationReporter
from lexmend.protection.numerals import find_damaged_numerals
from lexmend.protection.rules import find_proofread_edits, find_protected_spans
from lexmend.protection.spans import ProtectedSpans
from lexmend.results import Edit, Finding, MessagesRepair, Repair, Report, Signals
from lexmend.settings import Effort, ModelSettings, Signal, compile_patterns, resolve_path
from lexmend_models.errors import SettingError
from lexmend_models.target_tokenizer import DEFAULT_TOKENIZER
from lexmend_models.thresholds import DEFAULT_MIN_CONFIDENCE

_TRANSIENT_ATTRIBUTES = frozenset({"_corrector", "_reporter", "_reader", "_cache", "_scan_cache"})


class _ContextScan(NamedTuple):
    findings: tuple[Finding, ...]
    """The disguised spans of a message's context."""
    obfuscation: float
    """The share of disguised words in the whole message."""

    def merge_into(self, repair: Repair) -> Repair:
        if not self.obfuscation:
            return repair
        findings = sorted(repair.findings + self.findings, key=lambda finding: finding.start)
        return replace(repair, findings=tuple(findings), obfuscation=self.obfuscation)


class Guard:
    """Scores and repairs prompts. Construction loads the models, so create one instance.

    It is thread-safe, and can be pickled for other processes.

    Args:
        vocabulary: Your own words, such as products and people: never edited, and offered as repairs.
        protect: Regular expressions; a word that overlaps a match is never edited.
        effort: "thorough" runs the language model on more words, with more context.
        min_confidence: The minimum probability that an edit is correct.
        tokenizer: The target model's Hugging Face name or tokenizer.json, for `fragmentation`.
        cache_dir: The model cache; by default LEXMEND_CACHE_DIR, or else the user's cache directory.
        threads: The thread count for one pass of the language model. It never changes a result.
        without: Signals to withhold from the decision, for ablations.
        typed_tags: Names of the tags around typed text, instead of the conventional ones.
        context_tags: Names of tags around context, even if conventionally typed or left unclosed.
        max_typed_chars: In `repair_messages`, a message with more typed text is only scored.
        cache_size: The capacity of the `repair_messages` cache; a short message costs about 1.
    """

    def __init__(
        self,
        *,
        vocabulary: Iterable[str] = (),
        protect: Iterable[str | re.Pattern[str]] = (),
        effort: Effort = "standard",
        min_confidence: float = DEFAULT_MIN_CONFIDENCE,
        tokenizer: str | Path = DEFAULT_TOKENIZER,
        cache_dir: str | Path | None = None,
        threads: int | None = None,
        without: Collection[Signal] = (),
        typed_tags: Iterable[str] = (),
        context_tags: Iterable[str] = (),
        max_typed_chars: int = DEFAULT_MAX_TYPED_CHARS,
        cache_size: int = DEFAULT_CACHE_SIZE,
    ) -> None:
        if isinstance(without, str):
            raise SettingError(f"without must be a list of signals, such as [{without!r}], not one string")
        self._model_settings = ModelSettings(
            effort=effort,
            min_confidence=min_confidence,
            without=tuple(sorted(without)),
            tokenizer=resolve_path(tokenizer) if Path(tokenizer).expanduser().exists() else str(tokenizer),
            cache_dir=resolve_path(cache_dir) if cache_dir else None,
            threads=threads,
        )
        self._vocabulary = Vocabulary(vocabulary)
        self._protect = compile_patterns(protect)
        self._max_typed_chars, self._cache_size = max_typed_chars, cache_size
        self._create_reader(typed_tags, context_tags)
        self._create_caches()
        self._corrector = self._model_settings.load_corrector()

    def __getstate__(self) -> dict[str, Any]:
        """Return the settings, without models or caches. Equal settings give equal pickles.

        The fingerprint is included so that a cache keyed by the pickle misses after a model upgrade.
        """
        state = {name: value for name, value in vars(self).items() if name not in _TRANSIENT_ATTRIBUTES}
        state |= {"_vocabulary": json.dumps(self._vocabulary.identity), "fingerprint": self.fingerprint}
        return dict(sorted(state.items()))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        del self.fingerprint  # this installation may have another model
        self._vocabulary = Vocabulary()
        for layer in reversed(json.loads(state["_vocabulary"])):
            self._vocabulary = Vocabulary([spelling for _, spelling in layer], self._vocabulary)
        self._create_reader(*self._tags)
        self._create_caches()

    def __copy__(self) -> Self:
        """Return a guard that shares the loaded models, which `__getstate__` would drop."""
        guard = object.__new__(type(self))
        vars(guard).update(vars(self), _corrector=self._corrector)
        return guard

    def score(self, text: str, *, vocabulary: Iterable[str] = (), all_typed: bool = False) -> Report:
        """Return the score and the findings of `text`. The arguments are those of `repair`."""
        repair = self.repair(text, vocabulary=vocabulary, all_typed=all_typed)
        return Report(repair.score, repair.findings, skipped=repair.skipped, obfuscation=repair.obfuscation)

    def repair(self, text: str, *, vocabulary: Iterable[str] = (), all_typed: bool = False) -> Repair:
        """Return `text` with the confident edits applied, and all that `score` returns.

        Args:
            vocabulary: Adds to the guard's own, for this call.
            all_typed: Treat all of `text` as typed by a person, and skip context detection.
        """
        return run_steps(self.repair_stepwise(text, vocabulary=vocabulary, all_typed=all_typed))

    def repair_batch(
        self,
        texts: Iterable[str],
        *,
        vocabulary: Iterable[str] = (),
        all_typed: bool = False,
        processes: int | None = None,
        progress: bool = False,
    ) -> Generator[Repair]:
        """Yield what `repair` returns for each of `texts`, in order, using worker processes for large inputs.

        Args:
            texts: May be unbounded; the read-ahead is bounded.
            processes: The maximum number of processes, this one included. By default, the available CPUs.
            progress: Show a progress bar on stderr.

        Raises:
            TypeError: An element is not a str. A list or an array is checked by this call, and any other
                iterable as it is read, after the results of the elements before it.
        """
        if processes is not None and (not isinstance(processes, int) or processes < 1):
            raise SettingError(f"processes must be an integer of at least 1, or None, not {processes!r}")
        guard = self.extend_vocabulary(vocabulary)
        worker_guard = copy.copy(guard)
        worker_guard._model_settings = replace(self._model_settings, threads=1)
        repairs = map_texts(
            partial(guard._repair_chunk, all_typed=all_typed),
            partial(worker_guard._repair_chunk, all_typed=all_typed),
            validate_texts(texts),
            processes,
        )
        return show_progress(repairs, texts) if progress else repairs

    def repair_stepwise(
        self, text: str, *, vocabulary: Iterable[str] = (), all_typed: bool = False
    ) -> Steps[Repair]:
        """Return what `repair` returns, as a generator that yields between the sections of a long text."""
        if not isinstance(text, str):
            raise TypeError(f"text must be a str, not {type(text).__name__}")
        call_vocabulary = Vocabulary(vocabulary, self._vocabulary)
        # 1. Select the typed text. `_repair_typed_text` has steps 2 to 6.
        spans = [(0, len(text))]
        if not all_typed:
            spans = self._reader.selector.select(text, spans).spans
        typed = TypedText(text, spans)
        repair = yield from self._repair_typed_text(typed.text, call_vocabulary)
        if repair.edits and has_proofreading_instruction(text, spans):
            repair = withdraw_edits(repair, repair.edits, "proofreading")
        if repair.edits and typed.context_length:
            identifiers = find_context_words(typed, get_lookup_keys(repair.edits)).identifiers
            repair = withdraw_attested_edits(repair, identifiers, "name")
        repair = typed.map_repair(repair)
        if typed.context_length:
            return self._scan_context(typed, call_vocabulary).merge_into(repair)
        return repair

    def repair_messages(
        self, messages: Iterable[Mapping[str, Any]], *, vocabulary: Iterable[str] = ()
    ) -> MessagesRepair:
        """Repair the user turns of OpenAI-style `messages`, each given the messages before it."""
        if isinstance(messages, str | Mapping):
            raise TypeError(f"messages must be a list of dicts, not {type(messages).__name__}")
        messages = list(messages)
        parsed, indices = parse_messages(messages)
        entries = vocabulary if isinstance(vocabulary, str) else list(vocabulary)  # Vocabulary rejects a str
        call_vocabulary = Vocabulary(entries, self._vocabulary)
        vocabulary_key = compute_key(*entries).hex()
        conversation = self._reader.read(parsed)
        repairs = {}
        for turn in conversation.turns:
            key = compute_key(vocabulary_key, turn.typed.text)
            repairs[turn.message_index] = self._cache.get(key) or self._cache.put(
                key, run_steps(self._repair_typed_text(turn.typed.text, call_vocabulary))
            )
        resolved = conversation.resolve(repairs)
        for turn in conversation.turns:
            if turn.typed.context_length:
                key = vocabulary_key.encode() + turn.digest
                scan = self._scan_cache.get(key) or self._scan_cache.put(
                    key, self._scan_context(turn.typed, call_vocabulary)
                )
                resolved[turn.message_index] = scan.merge_into(resolved[turn.message_index])
        results = tuple(map(resolved.get, indices))
        repaired_messages = [
            apply_message_edits(message, parsed[index], result.edits if result else ())
            for message, index, result in zip(messages, indices, results, strict=True)
        ]
        restrictions = {turn.message_index: turn.restriction for turn in conversation.turns}
        return MessagesRepair(repaired_messages, results, tuple(map(restrictions.get, indices)))

    def extend_vocabulary(self, vocabulary: Iterable[str]) -> Guard:
        """Return a guard that shares this one's models and adds `vocabulary` to every call."""
        guard = copy.copy(self)
        guard._vocabulary = Vocabulary(vocabulary, self._vocabulary)
        guard._create_caches()
        vars(guard).pop("fingerprint", None)
        return guard

    def measure_obfuscation(self, *texts: str) -> float:
        """Return the share of the words of all `texts` that are disguised, without running the typo model."""
        return compute_share([normalize(text, self._corrector.lexicon, self._vocabulary) for text in texts])

    def signals(self, text: str) -> tuple[Signals, ...]:
        """Return the rarity, fragmentation and surprisal of every word, protected or not."""
        return tuple(self._corrector.compute_signals(text))

    def pieces(self, text: str) -> tuple[tuple[int, int], ...]:
        """Return the span of each target tokenizer token. The tokens of one character have equal spans."""
        return tuple(self._corrector.get_pieces(text))

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the versions and settings. Guards with equal fingerprints make equal edits."""
        versions = (version("lexmend"), self._corrector.model_digest, version("disarm"))
        patterns = [(pattern.pattern, pattern.flags) for pattern in self._protect]
        model = self._model_settings
        options = (model.effort, model.min_confidence, list(model.without), self._tags, self._max_typed_chars)
        settings = (self._vocabulary.identity, patterns, options)
        return sha256(ascii((versions, settings)).encode()).hexdigest()[:16]

    @cached_property
    def _corrector(self) -> Corrector:
        """Set by `__init__`. An unpickled guard loads on first use: an error in unpickling hangs a `Pool`."""
        return self._model_settings.get_shared_corrector()

    @cached_property
    def _reporter(self) -> ObfuscationReporter:
        min_confidence = self._model_settings.min_confidence
        return ObfuscationReporter(self._corrector.create_numeral_finding, min_confidence)

    def _create_reader(self, typed_tags: Iterable[str], context_tags: Iterable[str]) -> None:
        self._reader = ConversationReader(
            typed_tags=typed_tags,
            context_tags=context_tags,
            max_typed_chars=self._max_typed_chars,
            cache_size=self._cache_size,
        )
        self._tags = (sorted(self._reader.selector.typed_tags), sorted(self._reader.selector.context_tags))

    def _repair_chunk(self, texts: list[str], *, all_typed: bool) -> Iterator[Repair]:
        if len(texts) > 1:
            self._corrector.prefetch_tokens(texts)
        return (self.repair(text, all_typed=all_typed) for text in texts)

    def _create_caches(self) -> None:
        self._cache = DigestCache[Repair](self._cache_size, _get_cache_cost)
        self._scan_cache = DigestCache[_ContextScan](self._cache_size, _get_scan_cost)

    def _repair_typed_text(self, typed_text: str, vocabulary: Vocabulary) -> Steps[Repair]:
        corrector = self._corrector
        # 2. Normalise. Until step 6, offsets refer to the plain text.
        normalized = normalize(typed_text, corrector.lexicon, vocabulary)
        text = normalized.text

        # 3. Protect.
        protected = self._find_protected_spans(normalized)

        # 4. Predict, and 5. select edits.
        numerals = [
            corrector.create_numeral_finding(text, *span) for span in find_damaged_numerals(text, protected)
        ]
        typo_count, findings, edits = yield from self._correct_sections(text, protected, vocabulary)
        typo_count += sum(finding.probability for finding in numerals)

        # 6. Apply them to the plain text, then to the input together with the restorations.
        repair = Repair(
            score=min(typo_count / len(text.split()), 1.0) if typo_count else 0.0,
            findings=tuple(sorted(findings + numerals, key=lambda finding: finding.start)),
            text=apply_edits(text, edits),
            edits=tuple(edits),
            skipped=tuple(protected.get_skipped_spans()),
        )
        if edits and (proofread_edits := find_proofread_edits(repair.text, edits)):
            repair = withdraw_edits(repair, proofread_edits, "proofreading")
            repair = replace(repair, text=apply_edits(text, repair.edits))
        return self._reporter.map_repair(normalized, repair, protected)

    def _correct_sections(
        self, text: str, protected: ProtectedSpans, vocabulary: Vocabulary
    ) -> Steps[tuple[float, list[Finding], list[Edit]]]:
        """Return the expected number of typos, the findings and the edits. Other languages get protected."""
        typo_count, findings, edits = 0.0, list[Finding](), list[Edit]()
        for start, end in split_sections(text):
            if end - start < len(text):
                yield
            predictions = self._corrector.predict(text[start:end], protected.slice(start, end), vocabulary)
            protected.add(
                ((start + span[0], start + span[1]) for span in predictions.foreign_spans), "language"
            )
            section_findings, section_edits = self._corrector.select_edits(predictions)
            typo_count += predictions.typo_count
            findings += _shift_spans(section_findings, start)
            edits += _shift_spans(section_edits, start)
        return typo_count, findings, edits

    def _find_protected_spans(self, normalized: NormalizedText) -> ProtectedSpans:
        """The `protect` patterns apply to the input as well as to the plain text."""
        protected = find_protected_spans(normalized.text, self._corrector.lexicon, self._protect)
        if normalized.spans:
            matches = chain.from_iterable(
                pattern.finditer(normalized.input_text) for pattern in self._protect
            )
            protected.add((normalized.locate_span(*match.span()) for match in matches if match[0]), "custom")
        return protected

    def _scan_context(self, typed: TypedText, vocabulary: Vocabulary) -> _ContextScan:
        """The context is normalised separately, so that its wording affects no edit of the typed text."""
        context, lexicon = typed.extract_context(), self._corrector.lexicon
        normalized = normalize(context.text, lexicon, vocabulary)
        return _ContextScan(
            tuple(context.map_findings(self._reporter.create_context_findings(normalized))),
            compute_share([normalize(typed.text, lexicon, vocabulary), normalized]),
        )


def prepare(*, cache_dir: str | Path | None = None, tokenizer: str | Path = DEFAULT_TOKENIZER) -> Path:
    """Download and convert the models, so that a `Guard` needs no network. Return the cache directory."""
    return prepare_models(cache_dir, tokenizer)


def _shift_spans[Item: (Finding, Edit)](items: list[Item], offset: int) -> list[Item]:
    if not offset:
        return items
    return [replace(item, start=item.start + offset, end=item.end + offset) for item in items]


def _get_cache_cost(repair: Repair) -> int:
    return 1 + len(repair.findings) + len(repair.skipped) // 4 + len(repair.text) // 1000


def _get_scan_cost(scan: _ContextScan) -> int:
    return 1 + sum(1 + len(finding.word) // 1000 for finding in scan.findings)
