"""Logistic regression with cluster-robust standard errors."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linprog
from statsmodels.discrete.discrete_model import Logit

from lexmend_eval.stats.bootstrap import Estimate

_MIN_CLUSTER_COUNT = 10  # with fewer clusters, the standard errors are far too small


class RegressionError(Exception):
    """The data allow no estimate. The message gives the reason."""


class Effect(NamedTuple):
    beta: Estimate
    p_value: float


def fit_logistic(
    flipped: ArrayLike,
    predictors: Mapping[str, ArrayLike],
    clusters: Sequence[Hashable],
    strata: Sequence[str] | None = None,
) -> dict[str, Effect]:
    """Non-Boolean predictors are standardized. Each stratum has its own intercept."""
    outcome = np.asarray(flipped, dtype=bool)
    cluster_indices = {cluster: index for index, cluster in enumerate(dict.fromkeys(clusters))}
    if (count := len(cluster_indices)) < _MIN_CLUSTER_COUNT:
        raise RegressionError(
            f"only {count} prompts are correct when clean; {_MIN_CLUSTER_COUNT} are required"
        )
    labels = np.array(strata or [""] * len(outcome))
    intercepts = {label: labels == label for label in np.unique(labels)}
    for label, mask in intercepts.items():
        if len(set(outcome[mask])) < 2:
            raise RegressionError(
                f"{'all' if outcome[mask][0] else 'no'} answers{label and f' of {label}'} flip"
            )
    columns = {name: _standardize(name, np.asarray(values)) for name, values in predictors.items()}
    design = np.column_stack([*columns.values(), *intercepts.values()]).astype(float)
    if np.linalg.matrix_rank(design) < design.shape[1]:
        raise RegressionError(f"{' and '.join(columns)} are collinear")
    if _has_separation(design, outcome):
        names = [
            name
            for name, column in columns.items()
            if _has_separation(np.column_stack([column, *intercepts.values()]), outcome)
        ]
        raise RegressionError(
            f"separation: some values of {' and '.join(names or columns)} always or never occur with a flip, "
            "so the odds ratio is infinite; increase -n"
        )
    groups = np.array([cluster_indices[cluster] for cluster in clusters])
    fit = Logit(outcome.astype(float), design).fit(
        disp=False, maxiter=200, cov_type="cluster", cov_kwds={"groups": groups}
    )
    return {
        name: Effect(Estimate(float(beta), (float(low), float(high))), float(p_value))
        for name, beta, (low, high), p_value in zip(
            columns, fit.params, fit.conf_int(), fit.pvalues, strict=False
        )
    }


def _standardize(name: str, values: NDArray[np.generic]) -> NDArray[np.float64]:
    numbers: NDArray[np.float64] = values.astype(float)
    if np.ptp(numbers) == 0:
        raise RegressionError(f"{name} is constant")
    return numbers if values.dtype == bool else (numbers - float(numbers.mean())) / float(numbers.std())


def _has_separation(design: NDArray[np.float64], outcome: NDArray[np.bool_]) -> bool:
    """statsmodels detects only complete separation, and returns huge coefficients for the partial kind."""
    signed = design * np.where(outcome, 1.0, -1.0)[:, None]
    solution = linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(solution.success and -solution.fun > 1e-4)
