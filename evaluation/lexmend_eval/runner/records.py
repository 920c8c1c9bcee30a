"""The stored form of a run: one header, then one record for each trial.

Later releases must read these. A new field needs a default; any other change needs a new `FORMAT`.
"""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict

FORMAT = 1


class RunHeader(BaseModel):
    format: int = FORMAT
    study: str
    grids: list[dict[str, Any]]
    """From `ExperimentConfig.to_dict`."""
    inputs: dict[str, str]
    """The fingerprints of the tasks, models and detectors. A resumed run must have the same."""
    environment: dict[str, str]
    """Versions and hardware. They are not compared."""


class Condition(BaseModel):
    """The labels of one cell of a study."""

    model_config = ConfigDict(frozen=True)

    model: str
    task: str
    noise: str
    rate: float | None
    """None for the noises `clean` and `typed`."""
    letters_only: bool = False
    defense: str
    style: str | None = None
    choices: str | None = None
    reasoning_effort: str | None = None
    intervention: str | None = None

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


type TrialKey = tuple[Condition, int, str]


class TrialRecord(Condition):
    seed: int
    item: str
    cluster: str
    numeral_hit: bool = False
    hit_share: float | None = None
    """Perturbed or inserted words (or Han characters), over those of the item."""
    defense_gave_up: bool = False
    error: str | None = None
    """Why there is no result. Such a record is counted but not scored."""
    restored: bool | None = None
    """The request equals that of the clean item."""
    prompt: str | None = None
    output: str | None = None
    truncated: bool = False
    answer: str | None = None
    """The answer extracted from `output`, or None if there is none."""
    correct: bool | None = None
    measures: dict[str, float] = {}
    series: dict[str, list[float]] = {}
    false_edits: list[tuple[str, str]] = []
    """The correct words that the defense changed, each with its replacement."""

    @property
    def is_unparsed(self) -> bool:
        return self.output is not None and self.answer is None

    @property
    def condition(self) -> Condition:
        return Condition(**{name: getattr(self, name) for name in Condition.model_fields})

    @property
    def key(self) -> TrialKey:
        return self.condition, self.seed, self.item
