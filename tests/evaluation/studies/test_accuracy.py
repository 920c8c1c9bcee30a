import numpy as np
import pytest

from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.bootstrap import Bootstrap, Estimate
from lexmend_eval.stats.calibration import compute_calibration_error, compute_reliability
from lexmend_eval.studies.accuracy import compute_metrics


def test_interval_matches_naive_bootstrap():
    rng = np.random.default_rng(1)
    clusters = rng.integers(60, size=200)
    gap = rng.random(200) + clusters / 30
    gain = gap * rng.random(200) * (clusters % 2)
    ratios = []
    for _ in range(4000):
        rows = np.concatenate(
            [np.flatnonzero(clusters == c) for c in rng.choice(np.unique(clusters), len(set(clusters)))]
        )
        ratios.append(gain[rows].sum() / gap[rows].sum())
    estimate = Bootstrap(clusters.tolist()).estimate_ratio(gain, gap)
    assert estimate.value == pytest.approx(gain.sum() / gap.sum())
    assert estimate.interval == pytest.approx(np.percentile(ratios, [2.5, 97.5]), abs=0.008)


def test_copies_of_problem_do_not_narrow_interval():
    values = [0, 1, 1, 0, 1, 1, 1, 0]
    assert Bootstrap([*range(8)] * 3).estimate_mean(values * 3) == Bootstrap(range(8)).estimate_mean(values)


def test_too_little_data_is_undefined():
    assert Bootstrap([]).estimate_mean([]) == Estimate(None, None)
    assert Bootstrap(["one", "one"]).estimate_mean([0, 1]) == Estimate(0.5, None)
    assert [Bootstrap(range(n)).is_positive([1] * n) for n in (2, 5, 6)] == [False, False, True]


def test_interval_allows_unobserved_outcome():
    undefended, cell = summarize(create_records(["1011"] * 12 + ["1111"] * 108))["cells"]
    assert cell["recovery_interval"][0] == pytest.approx(0.735, abs=0.001)  # the exact bound for 12 of 12
    assert cell["clean_change_interval"] == pytest.approx([-0.03, 0.03], abs=0.001)
    assert undefended["recovery_interval"] == undefended["gain_interval"] == [0, 0]


def test_calibration_error():
    bins = compute_reliability([0.25] * 4 + [1.0, 0.9], [1, 0, 0, 0, 1, 0])
    assert compute_calibration_error(bins) == pytest.approx(2 * 0.45 / 6)
    assert compute_calibration_error(compute_reliability([], [])) is None


def summarize(records):
    return compute_metrics(records).to_dict()


def create_records(patterns, noise="keyboard", task="t"):
    """A pattern says whether an item is right when clean, corrupted, defended, and defended when clean."""
    trials = [("clean", "none"), (noise, "none"), (noise, "lexmend"), ("clean", "lexmend")]
    return [
        TrialRecord(
            **{
                "model": "m",
                "task": task,
                "noise": model_class,
                "rate": None if model_class == "clean" else 0.1,
                "defense": defense,
            },
            **{"seed": 42, "item": str(item), "cluster": str(item), "correct": right == "1"},
            numeral_hit=model_class != "clean" and pattern == "1001",
        )
        for item, pattern in enumerate(patterns)
        for (model_class, defense), right in zip(trials, pattern, strict=True)
    ]


def test_recovery_is_share_of_gap():
    _, cell = summarize(create_records(["1011"] * 30 + ["1001"] * 10 + ["1111"] * 55 + ["1110"] * 5))["cells"]
    expected_metrics = [
        cell[name]
        for name in ("clean_accuracy", "corrupted_accuracy", "accuracy", "recovery", "clean_change")
    ]
    assert expected_metrics == pytest.approx([1, 0.6, 0.9, 0.75, -0.05])
    assert cell["recovery_interval"] == pytest.approx([0.61, 0.88], abs=0.02)  # the binomial one for 30 of 40
    assert {name: (part["n"], part["recovery"]) for name, part in cell["numerals"].items()} == {
        "hit": (10, 0),
        "spared": (90, 1),
    }


@pytest.mark.parametrize(
    "patterns", [["1011"] * 8 + ["0100"] * 5 + ["1111"] * 50, ["0100"] * 20, ["1111"] * 20]
)
def test_recovery_is_undefined_without_significant_gap(patterns):
    _, cell = summarize(create_records(patterns))["cells"]
    assert (cell["recovery"], cell["recovery_interval"]) == (None, None)


def test_pooling_adds_up_gains_and_gaps():
    summary = summarize(
        create_records(["1011"] * 10, task="a") + create_records(["1001"] * 30, "typoswap", task="b")
    )
    assert [(pool["defense"], pool["n"], pool["recovery"]) for pool in summary["pooled"]] == [
        ("none", 40, 0),
        ("lexmend", 40, 0.25),
    ]


def test_contrast_of_targeted_noise():
    relevant = create_records(["1001"] * 6 + ["1111"] * 4, "typoswap-relevant")
    irrelevant_span = create_records(["1001"] * 1 + ["1111"] * 9, "typoswap-irrelevant")
    assert summarize(relevant + irrelevant_span)["contrasts"][0]["contrast"] == pytest.approx(0.5)
