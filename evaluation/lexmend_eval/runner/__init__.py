"""Planning, evaluating and storing the trials of a run."""
