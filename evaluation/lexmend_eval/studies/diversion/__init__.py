"""`diversion`: the share of attention on the tokens of corrupted words (section 5.1)."""

from lexmend_eval.studies.base import Study
from lexmend_eval.studies.diversion.metrics import DiversionCell, compute_metrics
from lexmend_eval.studies.diversion.report import build_report
from lexmend_eval.studies.diversion.trials import plan_trials

STUDY = Study(plan_trials, compute_metrics, build_report, DiversionCell)
