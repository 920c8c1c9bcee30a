"""`intervene`: the effect of changing the embeddings or attention of a corrupted prompt."""

from lexmend_eval.studies.base import Study
from lexmend_eval.studies.intervention.metrics import InterventionCell, compute_metrics
from lexmend_eval.studies.intervention.report import build_report
from lexmend_eval.studies.intervention.trials import plan_trials

STUDY = Study(plan_trials, compute_metrics, build_report, InterventionCell)
