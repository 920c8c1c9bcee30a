"""The tasks, back ends and guards of a run, each loaded once."""

from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from lexmend import DEFAULT_TOKENIZER, Guard
from lexmend_eval.backends.base import Backend
from lexmend_eval.backends.cache import CompletionCache
from lexmend_eval.config import ExperimentConfig, RuntimeConfig
from lexmend_eval.defenses.paper.defense import SignalFunction
from lexmend_eval.defenses.paper.signals import SignalExtractor
from lexmend_eval.errors import BenchError
from lexmend_eval.runner.provenance import Provenance
from lexmend_eval.tasks.base import Task
from lexmend_eval.tasks.registry import load_task
from lexmend_eval.tasks.template import apply_template

_SIGNAL_CACHE_SIZE = 4096


class ResourceCache:
    def __init__(self, runtime: RuntimeConfig, output_directory: Path) -> None:
        self.runtime = runtime
        self.provenance = Provenance()
        self._cache_path = runtime.replies or output_directory / "replies.sqlite"
        self._backends: dict[object, Backend] = {}
        self._load_task = cache(load_task)
        self.get_guard = cache(self._create_guard)
        self.get_signal_function = cache(self._create_signal_function)

    @cached_property
    def completions(self) -> CompletionCache:
        return CompletionCache(self._cache_path)

    def get_opened_cache(self) -> CompletionCache | None:
        return vars(self).get("completions")

    def get_tasks(self, config: ExperimentConfig) -> list[Task]:
        tasks = [self._load_task(name, self.runtime.data_dir) for name in config.tasks or ("sample",)]
        if config.template:
            tasks = [apply_template(task, config.template) for task in tasks]
        return list(map(self.provenance.register_task, tasks))

    def get_backend(
        self,
        model: str,
        config: ExperimentConfig,
        *,
        base_url: str | None = None,
        role: str = "model",
        hf_class: Any = None,
    ) -> Backend:
        """`hf_class` replaces `HuggingFaceBackend` for an hf: model."""
        key = (model, config.dtype, config.reasoning_effort, config.max_tokens, base_url, hf_class)
        if key not in self._backends:
            self._backends[key] = self._create_backend(
                model, config, base_url or self.runtime.base_url, hf_class
            )
        effort = f" at effort {config.reasoning_effort}" if config.reasoning_effort else ""
        self.provenance.inputs[f"{role} {model}{effort}"] = self._backends[key].identity
        return self._backends[key]

    def release_models(self) -> None:
        for backend in self._backends.values():
            backend.release()

    def _create_backend(
        self, model: str, config: ExperimentConfig, base_url: str | None, hf_class: Any
    ) -> Backend:
        # The imports are deferred, since an openai: model does not need torch.
        scheme, _, name = model.partition(":")
        runtime = self.runtime
        if config.choices == "likelihood" and scheme != "hf":
            raise BenchError("--choices likelihood requires an hf: model")
        if scheme == "openai":
            from lexmend_eval.backends.openai_api import OpenAIBackend

            return OpenAIBackend(
                name,
                base_url=base_url,
                reasoning_effort=config.reasoning_effort,
                max_tokens=config.max_tokens,
                concurrency=runtime.concurrency,
            )
        if config.reasoning_effort is not None:
            raise BenchError(
                "--reasoning-effort requires an openai: model; for an hf: model, use --style cot"
            )
        from lexmend_eval.backends.huggingface import HuggingFaceBackend
        from lexmend_eval.backends.reader import ReaderBackend

        backend_class = ReaderBackend if scheme == "reader" else hf_class or HuggingFaceBackend
        backend: Backend = backend_class(
            name,
            device=runtime.device,
            dtype=config.dtype,
            batch_size=runtime.batch_size,
            threads=runtime.threads,
        )
        return backend

    def _create_guard(self, service_config: Path | None, **options: Any) -> Guard:
        if service_config:
            from lexmend_eval.defenses.service_config import load_service_guard

            guard = load_service_guard(service_config)
        else:
            guard = Guard(threads=self.runtime.threads, **options)
        self.provenance.inputs[_format_input_name("detector", options)] = guard.fingerprint
        return guard

    def _create_signal_function(self, tokenizer: str | None) -> SignalFunction:
        """The result is memoized, since all variants of the paper's defense read the same texts."""
        extractor = SignalExtractor(tokenizer or DEFAULT_TOKENIZER, threads=self.runtime.threads)
        name = _format_input_name("signals", {"tokenizer": tokenizer} if tokenizer else {})
        self.provenance.record_digest(name, extractor.get_identity())
        return lru_cache(_SIGNAL_CACHE_SIZE)(extractor.compute_signals)


def _format_input_name(name: str, options: dict[str, Any]) -> str:
    return " ".join((name, *(f"{option}={value}" for option, value in options.items())))
