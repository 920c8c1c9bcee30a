"""`regress`: the predictors of a flip from correct to incorrect. Its trials are those of `diversion`."""

from lexmend_eval.studies.accuracy.metrics import AccuracyCell
from lexmend_eval.studies.base import Study
from lexmend_eval.studies.diversion.trials import plan_trials
from lexmend_eval.studies.regression.metrics import compute_metrics
from lexmend_eval.studies.regression.report import build_report

STUDY = Study(plan_trials, compute_metrics, build_report, AccuracyCell)
