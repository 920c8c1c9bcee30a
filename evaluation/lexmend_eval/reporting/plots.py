"""Line and bar charts as SVG."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from statistics import fmean
from typing import NamedTuple

import matplotlib
from matplotlib.figure import Figure

from lexmend_eval.stats.bootstrap import Estimate
from lexmend_eval.stats.grouping import group_by

_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "font.size": 9,
    "axes.titlesize": 9,
    "text.parse_math": False,  # a user's names may contain dollar signs
    "svg.fonttype": "none",  # the browser's fonts cover every script
    "svg.hashsalt": "lexmend",
}
_PANELS_PER_ROW = 3


class Point(NamedTuple):
    panel: str
    series: str
    x: float
    y: float
    interval: Sequence[float] | None = None


class Bar(NamedTuple):
    group: str
    series: str
    estimate: Estimate


def plot_lines(points: Sequence[Point], x_label: str, y_label: str, *, share_y: bool = True) -> str:
    """Points with the same panel, series and x are averaged."""
    panels, names = group_by(points, lambda point: point.panel), list(dict.fromkeys(p.series for p in points))
    column_count = min(len(panels), _PANELS_PER_ROW)
    row_count = -(-len(panels) // column_count)
    svg = io.StringIO()
    with _create_figure(svg, width=1.5 + 2.8 * column_count, height=0.5 + 2.8 * row_count) as figure:
        for index, (title, panel) in enumerate(panels.items()):
            shared_axes = figure.axes[0] if share_y and index else None
            axes = figure.add_subplot(row_count, column_count, index + 1, sharey=shared_axes)
            for name, series in group_by(panel, lambda point: point.series).items():
                by_x = group_by(sorted(series, key=lambda point: point.x), lambda point: point.x)
                ys = [fmean(point.y for point in same_x) for same_x in by_x.values()]
                color, marker = f"C{names.index(name)}", "osD^v"[names.index(name) % 5]
                axes.plot(
                    list(by_x),
                    ys,
                    marker=marker,
                    markersize=4 if len(ys) < 12 else 2,
                    color=color,
                    label=name,
                )
                if band := sorted((point.x, *point.interval) for point in series if point.interval):
                    xs, lows, highs = zip(*band, strict=True)
                    axes.fill_between(xs, lows, highs, color=color, alpha=0.2, linewidth=0)
            axes.set(title=title, xlabel=x_label, ylabel=y_label if index % column_count == 0 else "")
            axes.grid(alpha=0.3)
    return svg.getvalue()


def plot_bars(bars: Iterable[Bar], x_label: str, *, scale: float = 100) -> str:
    """Draw horizontal bars, with a line for each interval."""
    bars = list(bars)
    groups, names = group_by(bars, lambda bar: bar.group), list(dict.fromkeys(bar.series for bar in bars))
    svg = io.StringIO()
    with _create_figure(
        svg, width=7, height=1.1 + 0.17 * (len(bars) + len(groups) + len(names) / 2)
    ) as figure:
        axes, top, centers = figure.add_subplot(), 0, []
        for members in groups.values():
            for y, (_, series, estimate) in enumerate(members, top):
                axes.barh(y, scale * (estimate.value or 0), color=f"C{names.index(series)}", label=series)
                if estimate.interval:
                    axes.plot(
                        [scale * bound for bound in estimate.interval], [y, y], color="#222", linewidth=1
                    )
            centers.append(top + (len(members) - 1) / 2)
            top += len(members) + 1
        axes.set_yticks(centers, list(groups))
        axes.set(xlabel=x_label, ylim=(top - 1, -1))
        axes.axvline(0, color="#222", linewidth=0.8)
        axes.grid(axis="x", alpha=0.3)
    return svg.getvalue()


@contextmanager
def _create_figure(svg: io.StringIO, width: float, height: float) -> Iterator[Figure]:
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        entries = (zip(*axes.get_legend_handles_labels(), strict=True) for axes in figure.axes)
        handles = {label: handle for entry in entries for handle, label in entry}
        figure.legend(
            list(handles.values()), list(handles), loc="outside lower center", ncols=2, frameon=False
        )
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
