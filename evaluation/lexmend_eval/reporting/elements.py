"""The elements of a report, and the formatting of numbers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from lexmend_eval.stats.bootstrap import Estimate

type Columns[Row] = Mapping[str, Callable[[Row], object]]


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    label_count: int
    """The first `label_count` columns are text, and the others are numbers."""
    legend: Mapping[str, str] = field(default_factory=dict)
    """Definitions of the terms in the header."""


@dataclass(frozen=True)
class Plot:
    title: str
    note: str
    svg: str


@dataclass(frozen=True)
class HeatmapToken:
    text: str
    opacity: float
    attention_share: float
    is_corrupted: bool


@dataclass(frozen=True)
class TokenHeatmap:
    title: str
    note: str
    tokens: list[HeatmapToken]
    output: str


type Section = Table | Plot | TokenHeatmap


@dataclass(frozen=True)
class Report:
    conclusion: Sequence[str]
    main_tables: Sequence[Table]
    """The command prints these and the conclusion. A table without rows is omitted."""
    details: Sequence[Section]


def build_table[Row](
    title: str,
    note: str,
    rows: Sequence[Row],
    labels: Columns[Row],
    metrics: Columns[Row],
    legend: Mapping[str, str] | None = None,
) -> Table:
    """A label that is equal in all rows is moved to the note."""
    values = {name: {str(get_label(row)) for row in rows} for name, get_label in labels.items()}
    constants = {name: distinct.pop() for name, distinct in values.items() if len(distinct) == 1}
    columns = {name: column for name, column in {**labels, **metrics}.items() if name not in constants}
    prefix = "".join(f"{name}: {value}. " for name, value in constants.items())
    texts = [[str(column(row)) for column in columns.values()] for row in rows]
    return Table(title, prefix + note, list(columns), texts, len(labels) - len(constants), legend or {})


def format_number(number: Estimate | float | None, digits: int, scale: float = 1, unit: str = "") -> str:
    """An estimate is followed by its interval in brackets."""
    estimate = number if isinstance(number, Estimate) else Estimate(number)
    if estimate.value is None:
        return "undefined"
    value, *bounds = (
        f"{scale * value:z.{digits}f}" for value in (estimate.value, *(estimate.interval or ()))
    )
    return f"{value}{unit} [{', '.join(bounds)}]" if bounds else value + unit


def format_percent(fraction: Estimate | float | None, digits: int = 1, unit: str = "") -> str:
    return format_number(fraction, digits, 100, unit)


def make_distinct_labeler[Row](rows: Sequence[Row], labels: Columns[Row]) -> Callable[[Row], str]:
    """Return a function that joins the labels in which `rows` differ, or else the last two."""
    functions = list(labels.values())
    varying = [get_label for get_label in functions if len(set(map(get_label, rows))) > 1] or functions[-2:]
    return lambda row: " · ".join(str(get_label(row)) for get_label in varying)
