"""Runs the detector for requests: the mode, scheduling, caching and failing open."""
