"""The paper's claims, each with the estimate that tests it."""

import math
from collections.abc import Callable
from statistics import fmean
from typing import Any, NamedTuple

from lexmend_eval.stats.bootstrap import Estimate

type Summary = dict[str, Any]
type Selector = Callable[[Summary], Estimate]

POSITIVE, NEGATIVE = (0, math.inf), (-math.inf, 0)


class Claim(NamedTuple):
    text: str
    paper_value: str
    experiment: str
    measure: str
    select: Selector
    bounds: tuple[float, float]
    """The values that agree with the claim."""
    digits: int = 2

    def get_verdict(self, estimate: Estimate) -> str:
        """A stated range must overlap the interval. A direction must hold over the whole interval."""
        if estimate.interval is None:
            return "undecided"
        (low, high), (minimum, maximum) = estimate.interval, self.bounds
        if high < minimum or low > maximum:
            return "not reproduced"
        return (
            "reproduced"
            if math.isfinite(maximum - minimum) or minimum < low <= high < maximum
            else "undecided"
        )


def find_row(rows: list[dict[str, Any]], **labels: object) -> dict[str, Any]:
    [row] = [row for row in rows if all(row[name] == value for name, value in labels.items())]
    return row


def get_estimate(row: dict[str, Any], metric: str) -> Estimate:
    interval = row[f"{metric}_interval"]
    return Estimate(row[metric], interval and tuple(interval))


def select(table: str, metric: str, **labels: object) -> Selector:
    return lambda summary: get_estimate(find_row(summary[table], **labels), metric)


def subtract(first: Selector, second: Selector) -> Selector:
    """The half-widths are added in quadrature, which is conservative for positively correlated estimates."""

    def select_difference(summary: Summary) -> Estimate:
        left, right = first(summary), second(summary)
        value = left.value - right.value
        half_width = math.hypot(*((high - low) / 2 for low, high in (left.interval, right.interval)))
        return Estimate(value, (value - half_width, value + half_width))

    return select_difference


def _select_diversion(metric: str, noise: str = "keyboard", rate: float = 0.1) -> Selector:
    return select("pooled", metric, noise=noise, rate=rate)


def _select_peak_layers(summary: Summary) -> Estimate:
    """The layers at the relative depth of Llama's 11 to 15 and 30 to 32. Averaged bounds are conservative."""
    row = find_row(summary["pooled"], noise="keyboard", rate=0.1)
    depths = [32 * layer / row["layers"][-1] for layer in row["layers"]]
    indices = [index for index, depth in enumerate(depths) if 11 <= depth <= 15 or depth >= 30]
    low, high = map(
        fmean, zip(*(row["diversion_by_layer_interval"][index] for index in indices), strict=True)
    )
    return Estimate(fmean(row["diversion_by_layer"][index] for index in indices), (low, high))


def _select_gain(intervention: str) -> Selector:
    return select("cells", "log_probability_gain", intervention=intervention)


def _select_loss(noise: str) -> Selector:
    return select("cells", "log_probability_gap", noise=noise, intervention=None)


def _select_beta(predictor: str, fit: str = "alone") -> Selector:
    return select("fits", "beta", fit=fit, predictor=predictor)


def _select_repair(table: str, metric: str, defense: str) -> Selector:
    return select(table, metric, noise="typoswap", defense=defense)


_DIVERSION, _FLIPS, _INTERVENTIONS = "mechanism-diversion", "mechanism-flips", "mechanism-interventions"
_GAIN = "gain, nats"

CLAIMS = [
    Claim(
        "Keyboard noise fragments few tokens (table 18)",
        "0.039",
        "tokens-english",
        "fragmentation at r = 0.1",
        select("pooled", "fragmentation", noise="keyboard", rate=0.1),
        (0.039, 0.039),
        3,
    ),
    Claim(
        "It fragments more than filler (table 18)",
        "+0.024",
        "tokens-english",
        "difference",
        subtract(
            *(select("pooled", "fragmentation", noise=noise, rate=0.1) for noise in ("keyboard", "filler"))
        ),
        POSITIVE,
        3,
    ),
    Claim(
        "So it does in Chinese (table 19)",
        "+0.074",
        "tokens-chinese",
        "difference",
        subtract(
            *(
                select("pooled", "fragmentation", noise=noise, rate=0.1)
                for noise in ("zh-keyboard", "zh-filler")
            )
        ),
        POSITIVE,
        3,
    ),
    Claim(
        "Diversion grows with the rate (table 14)",
        "+0.041",
        _DIVERSION,
        "r = 0.2 minus r = 0.1",
        subtract(_select_diversion("diversion", rate=0.2), _select_diversion("diversion")),
        POSITIVE,
        3,
    ),
    Claim(
        "A word gets more attention when mistyped (5.1)",
        "more",
        _DIVERSION,
        "excess",
        _select_diversion("excess"),
        POSITIVE,
        3,
    ),
    Claim(
        "Fragments attract more than their share (5.1)",
        "over 1",
        _DIVERSION,
        "attraction",
        _select_diversion("attraction"),
        (1, math.inf),
    ),
    Claim(
        "Swaps divert more than keyboard errors (table 14)",
        "+0.024",
        _DIVERSION,
        "difference",
        subtract(_select_diversion("diversion", "typoswap"), _select_diversion("diversion")),
        POSITIVE,
        3,
    ),
    Claim(
        "Filler diverts little (5.1)",
        "under 0.025",
        _DIVERSION,
        "diversion",
        _select_diversion("diversion", "filler"),
        (-math.inf, 0.025),
        3,
    ),
    Claim(
        "Diversion peaks in middle and last layers (figure 3)",
        "higher",
        _DIVERSION,
        "those minus all layers",
        subtract(_select_peak_layers, _select_diversion("diversion")),
        POSITIVE,
        3,
    ),
    Claim(
        "Fragmentation predicts a flip (table 15)",
        "+0.66",
        _FLIPS,
        "β",
        _select_beta("fragmentation"),
        POSITIVE,
    ),
    Claim("Overlap protects (table 15)", "-0.54", _FLIPS, "β", _select_beta("overlap"), NEGATIVE),
    Claim(
        "Token count change predicts a flip (table 15)",
        "+0.25",
        _FLIPS,
        "β",
        _select_beta("n_delta"),
        POSITIVE,
    ),
    Claim(
        "Diversion predicts a flip (table 15, figure 9)",
        "+0.23",
        _FLIPS,
        "β",
        _select_beta("diversion"),
        POSITIVE,
    ),
    Claim(
        "Fragmentation does so at equal length (table 16)",
        "+1.04",
        _FLIPS,
        "β",
        _select_beta("fragmentation", "with length"),
        POSITIVE,
    ),
    Claim(
        "A changed numeral predicts a flip (table 6)",
        "+2.56",
        "mechanism-numerals",
        "β",
        _select_beta("numeral hit", "with numerals"),
        POSITIVE,
    ),
    Claim(
        "Typos cost more than equal padding (table 4)",
        "+2.0 points",
        "mechanism-length",
        "difference, nats",
        subtract(_select_loss("keyboard"), _select_loss("padding")),
        POSITIVE,
    ),
    Claim(
        "Typos cost more than filler (table 4)",
        "+4.4 points",
        "mechanism-length",
        "difference, nats",
        subtract(_select_loss("keyboard"), _select_loss("filler")),
        POSITIVE,
    ),
    Claim(
        "Noise harms more in the relevant span (table 7)",
        "+18.5 points",
        "mechanism-span",
        "contrast, nats",
        select("contrasts", "log_probability_contrast", intervention=None),
        POSITIVE,
    ),
    Claim(
        "Embedding replacement helps (I)",
        "26% of the gap",
        _INTERVENTIONS,
        _GAIN,
        _select_gain("embedding"),
        POSITIVE,
    ),
    Claim(
        "Suppression harms (J)",
        "up to -31 points",
        _INTERVENTIONS,
        _GAIN,
        _select_gain("suppress-0.9"),
        NEGATIVE,
    ),
    Claim(
        "Calibration harms (N)",
        "-1 to -4 points",
        _INTERVENTIONS,
        _GAIN,
        _select_gain("calibration"),
        NEGATIVE,
    ),
    Claim(
        "Prompt restoration harms (N)",
        "-3 to -18 points",
        _INTERVENTIONS,
        _GAIN,
        _select_gain("restoration"),
        NEGATIVE,
    ),
    Claim(
        "Clean attention alone harms (table 5)",
        "-25% to -164%",
        _INTERVENTIONS,
        _GAIN,
        _select_gain("attention"),
        NEGATIVE,
    ),
    Claim(
        "Clean content alone recovers a part at most (table 5)",
        "-0.27 to 0.56",
        _INTERVENTIONS,
        "recovery",
        select("cells", "log_probability_recovery", intervention="content"),
        (-0.27, 0.56),
    ),
    Claim(
        "Both together recover about half (table 5)",
        "0.45 to 0.71",
        _INTERVENTIONS,
        "recovery",
        select("cells", "log_probability_recovery", intervention="both"),
        (0.45, 0.71),
    ),
    Claim(
        "The two are super-additive (table 5)",
        "+54% to +132%",
        _INTERVENTIONS,
        "interaction, nats",
        select("interactions", "log_probability_interaction_gain"),
        POSITIVE,
    ),
    Claim(
        "A majority of signals detects typos (O)",
        "0.77 to 0.81",
        "detect-paper",
        "F1",
        _select_repair("pooled", "f1", "paper"),
        (0.77, 0.81),
        3,
    ),
    Claim(
        "So does fragmentation alone (O)",
        "0.70 to 0.75",
        "detect-paper",
        "F1",
        _select_repair("pooled", "f1", "paper:fragmentation"),
        (0.70, 0.75),
        3,
    ),
    Claim(
        "The commonest word within two edits repairs them (O)",
        "0.670",
        "repair-paper",
        "restored",
        _select_repair("cells", "restored", "paper"),
        (0.67, 0.67),
        3,
    ),
    Claim(
        "The same, in our variant `nearest2`",
        "0.670",
        "repair-paper",
        "restored",
        _select_repair("cells", "restored", "paper:majority+nearest2"),
        (0.67, 0.67),
        3,
    ),
    Claim(
        "The commonest word within one edit repairs them (O)",
        "0.699",
        "repair-paper",
        "restored",
        _select_repair("cells", "restored", "paper:majority+conservative"),
        (0.699, 0.699),
        3,
    ),
    Claim(
        "Many repairs change a correct word (6.1)",
        "0.22 to 0.25",
        "repair-paper",
        "false repair rate",
        _select_repair("cells", "false_repair_rate", "paper"),
        (0.22, 0.25),
        3,
    ),
]
