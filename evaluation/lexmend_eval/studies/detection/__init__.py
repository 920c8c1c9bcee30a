"""`detect`: word-level detection and repair by each defense, without an LLM."""

from lexmend_eval.studies.base import Study
from lexmend_eval.studies.detection.metrics import DetectionCell, compute_metrics
from lexmend_eval.studies.detection.report import build_report
from lexmend_eval.studies.detection.trials import plan_trials

STUDY = Study(plan_trials, compute_metrics, build_report, DetectionCell)
