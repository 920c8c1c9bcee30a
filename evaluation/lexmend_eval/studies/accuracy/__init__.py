"""`run`: the accuracy that noise costs a model, and the fraction that each defense recovers."""

from lexmend_eval.studies.accuracy.metrics import AccuracyCell, compute_metrics
from lexmend_eval.studies.accuracy.report import build_report
from lexmend_eval.studies.accuracy.trials import plan_trials
from lexmend_eval.studies.base import Study

STUDY = Study(plan_trials, compute_metrics, build_report, AccuracyCell)
