"""Builds the training corpus from clones of openly licensed repositories."""
