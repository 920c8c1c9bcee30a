import numpy as np
import pytest
from scipy.special import expit

from lexmend_eval.runner.records import TrialRecord
from lexmend_eval.stats.logistic import RegressionError, fit_logistic
from lexmend_eval.studies.regression import compute_metrics


def test_planted_effects_are_recovered_from_records():
    rng, records = np.random.default_rng(0), []
    for item in range(1500):
        for model, level in (("hf:strong", -2.0), ("hf:weak", 0.5)):
            hit, share = rng.random() < 0.3, rng.normal()
            # The weak model diverts more, so without fixed effects diversion would seem to matter.
            diversion = rng.normal() + level
            measures = {"token_share": share, "diversion": diversion, "tokens": 50 + rng.integers(9)}
            measures |= {"fragmentation": rng.random(), "overlap": rng.random(), "token_change": 0}
            flipped = rng.random() < expit(level + 2 * hit + 0.7 * share)
            trial = {"model": model, "task": "sums", "defense": "none", "seed": 0}
            trial |= {"item": str(item), "cluster": str(item)}
            records += [
                TrialRecord(
                    **trial, noise="clean", rate=None, correct=item % 10 > 0, measures={"tokens": 50}
                ),
                TrialRecord(
                    **trial,
                    noise="typoswap",
                    rate=0.1,
                    numeral_hit=hit,
                    correct=not flipped,
                    measures=measures,
                ),
            ]
    summary = compute_metrics(records).to_dict()
    fits = {(row["fit"], row["predictor"]): row for row in summary["fits"]}
    for name, planted in (("numeral hit", 2), ("corrupted fraction", 0.7), ("diversion", 0)):
        row = fits["with numerals", name]
        assert row["beta"] == pytest.approx(planted, abs=0.2)
        assert row["odds_ratio"] == pytest.approx(np.exp(row["beta"]))
        assert row["n"] == 2700
    assert fits["alone", "diversion"]["beta_interval"][0] > 0.3
    assert abs(fits["with length", "fragmentation"]["beta"]) < 0.15
    assert [cell["n"] for cell in summary["flips"]] == [1350, 1350]
    hit, spared = summary["flip_rates"]
    assert hit["flip_rate_interval"][0] > spared["flip_rate_interval"][1]


def test_repeating_every_prompt_does_not_narrow_interval():
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    flipped = rng.random(300) < expit(x)
    once = fit_logistic(flipped, {"x": x}, range(300))["x"]
    often = fit_logistic(np.tile(flipped, 9), {"x": np.tile(x, 9)}, [*range(300)] * 9)["x"]
    assert often.beta.interval == pytest.approx(once.beta.interval, rel=0.01)


EVERY_OTHER = np.arange(40) % 2 == 0


@pytest.mark.parametrize(
    ("flipped", "predictors", "message"),
    [
        (np.arange(40) > 20, {"size": np.arange(40.0)}, "separation: some values of size "),
        (
            EVERY_OTHER | (np.arange(40) < 8),
            {"hit": np.arange(40) < 8, "size": np.arange(40.0) % 7},
            "of hit always",
        ),
        (EVERY_OTHER, {"size": np.ones(40)}, "size is constant"),
        (EVERY_OTHER, {"a": np.arange(40.0), "b": -np.arange(40.0)}, "collinear"),
        (np.zeros(40), {"size": np.arange(40.0)}, "no answers flip"),
        (EVERY_OTHER[:6], {"size": np.arange(6.0)}, "only 6 prompts"),
    ],
)
def test_degenerate_data_raises_regression_error(flipped, predictors, message):
    with pytest.raises(RegressionError, match=message):
        fit_logistic(flipped, predictors, range(len(flipped)))
