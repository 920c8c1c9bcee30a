"""Bootstrap intervals, calibration and logistic regression."""
