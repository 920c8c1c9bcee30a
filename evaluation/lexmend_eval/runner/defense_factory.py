"""Building a defense from its name."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from lexmend_eval.backends.base import Backend, TokenBackend
from lexmend_eval.config import DEFENSE_NAMES, ExperimentConfig
from lexmend_eval.defenses import guard, prompting
from lexmend_eval.defenses.base import RETOKENIZATIONS, Defense, DefenseResult, as_batch_defense
from lexmend_eval.defenses.paper import defense as paper
from lexmend_eval.defenses.paper.thresholds import fit_thresholds, select_held_out_items
from lexmend_eval.defenses.spellcheck import apply_spellcheck
from lexmend_eval.errors import BenchError
from lexmend_eval.runner.resources import ResourceCache
from lexmend_eval.tasks.base import Task

ORACLE = "oracle"
"""It is not a `Defense`, since it needs the clean text; `apply_defenses` handles it."""

GUARD_VARIANTS: dict[str, dict[str, Any]] = {"": {}, "thorough": {"effort": "thorough"}} | {
    f"no-{signal}": {"without": (signal,)} for signal in paper.SIGNALS
}


@dataclass(frozen=True)
class DefenseFactory:
    """`model` and `backend` are those under test, or None in a study without a model."""

    resources: ResourceCache
    config: ExperimentConfig
    task: Task
    model: str | None = None
    backend: Backend | None = None

    def build_defenses(self) -> dict[str, Defense]:
        return {name: self._build_defense(name) for name in ("none", *self.config.defenses) if name != ORACLE}

    def _build_defense(self, name: str) -> Defense:
        match name.partition(":"):
            case ("none", "", ""):
                return as_batch_defense(DefenseResult)
            case ("spellcheck", "", ""):
                return as_batch_defense(apply_spellcheck)
            case ("lexmend", _, variant) if variant in GUARD_VARIANTS:
                return self._build_guard_defense(variant)
            case ("paper", _, variant):
                return self._build_paper_defense(variant)
            case ("noise-aware" | "self-repair" | "rewriter", "", ""):
                return self._build_prompting_defense(name)
        raise BenchError(f"unknown --defense '{name}': choose from {DEFENSE_NAMES}")

    def _build_guard_defense(self, variant: str) -> Defense:
        config, guard_url = self.config, self.resources.runtime.guard_url
        if variant and (guard_url or config.service_config):
            raise BenchError(f"lexmend:{variant} has its own settings: omit --guard-url and --config")
        is_chat = config.system or config.template or config.service_config
        if guard_url and is_chat:
            raise BenchError(
                "--guard-url takes bare texts, not --system, --template or --config: use --config alone"
            )
        if guard_url:
            url = self.resources.provenance.inputs["guard service"] = guard_url.rstrip("/")
            return as_batch_defense(partial(guard.repair_over_http, url))
        instance = self.resources.get_guard(config.service_config, **GUARD_VARIANTS[variant])
        return as_batch_defense(
            partial(guard.repair_message, instance, config.system)
            if is_chat
            else partial(guard.repair_text, instance)
        )

    def _build_paper_defense(self, variant: str) -> Defense:
        detector, _, repair = variant.partition("+")
        detector, repair = detector or "majority", repair or "distance2"
        if detector not in paper.DETECTORS or repair not in paper.REPAIRS:
            raise BenchError(
                f"unknown --defense 'paper:{variant}': in paper:DETECTOR+REPAIR, DETECTOR is one of "
                f"{', '.join(paper.DETECTORS)}, and REPAIR one of {', '.join(paper.REPAIRS)}"
            )
        if repair in RETOKENIZATIONS and self.backend and not isinstance(self.backend, TokenBackend):
            raise BenchError(f"the repair '{repair}' produces token ids, which require an hf: model")
        tokenizer = self.config.get_tokenizer_name(self.model)
        compute_signals = self.resources.get_signal_function(tokenizer)
        items, source = select_held_out_items(self.config, self.task)
        thresholds = fit_thresholds(compute_signals, items)
        values = ", ".join(f"{signal} {value:.3g}" for signal, value in thresholds.items())
        inputs = self.resources.provenance.inputs
        inputs[f"thresholds for {self.task.name}{f' under {tokenizer}' if tokenizer else ''}"] = (
            f"{values}; from {len(items)} {source}"
        )
        if repair in {"distance2", "conservative"}:  # in 0.1.0 these names meant nearest2 and nearest1
            inputs["paper repair"] = "as in appendix O"
        return as_batch_defense(partial(paper.apply_defense, compute_signals, thresholds, detector, repair))

    def _build_prompting_defense(self, name: str) -> Defense:
        resources, config, backend = self.resources, self.config, self.backend
        if self.model is None or backend is None or self.model.startswith("reader:"):
            raise BenchError(f"--defense {name} requires `lexmend-bench run` with an hf: or openai: model")
        if name == "noise-aware":
            return as_batch_defense(prompting.add_noise_warning)
        if name == "rewriter":
            if config.rewriter is None:
                raise BenchError("--defense rewriter requires --rewriter MODEL")
            url, rewriter_config = resources.runtime.rewriter_url, ExperimentConfig(dtype=config.dtype)
            backend = resources.get_backend(config.rewriter, rewriter_config, base_url=url, role="rewriter")
        elif isinstance(backend, TokenBackend):  # it applies each request's own token limit
            resources.provenance.inputs[f"self-repair by {self.model}"] = backend.identity
        else:  # --max-tokens limits answers, not rewrites
            backend = resources.get_backend(
                self.model, replace(config, max_tokens=None), role="self-repair by"
            )
        return partial(prompting.rewrite_texts, resources.completions, backend)
