"""The base classes of every study's results, and their flat form in `summary.json`."""

from dataclasses import asdict
from typing import Any, get_args

from pydantic import BaseModel, ConfigDict

from lexmend_eval.runner.records import Condition
from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.calibration import ReliabilityBin


class Result(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True)

    def to_dict(self) -> dict[str, Any]:
        """An `Estimate` becomes `NAME` and `NAME_interval`, and a nested model is inlined.

        A field with the default None is omitted if it is None.
        """
        values: dict[str, Any] = {}
        for name, value in self:
            if isinstance(value, Estimate):
                values |= {name: value.value, f"{name}_interval": value.interval and list(value.interval)}
            elif isinstance(value, Result | Condition):
                values |= value.to_dict() if isinstance(value, Result) else dict(value)
            elif value is not None or type(self).model_fields[name].is_required():
                values[name] = _serialize(value)
        return values

    @classmethod
    def describe_metrics(cls) -> dict[str, str]:
        """Return the description of each numeric key of `to_dict`."""
        descriptions: dict[str, str] = {}
        for name, field in cls.model_fields.items():
            annotation: Any = field.annotation
            value_type = get_args(annotation)[0] if type(None) in get_args(annotation) else annotation
            if value_type in (Estimate, int, float):
                descriptions[name] = field.description or ""
            elif isinstance(value_type, type) and issubclass(value_type, Result):
                descriptions |= value_type.describe_metrics()
        return descriptions


class Cell(Result):
    condition: Condition
    n: int
    """The number of scored trials."""


def _serialize(value: object) -> object:
    if isinstance(value, dict):
        return {key: _serialize(element) for key, element in value.items()}
    if isinstance(value, list):
        return list(map(_serialize, value))
    if isinstance(value, ReliabilityBin):
        return asdict(value)
    return value.to_dict() if isinstance(value, Result) else value
