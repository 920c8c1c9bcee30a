"""Simulated typing: typos to repair, and unusual spellings to keep. The benchmark has its own noise."""
