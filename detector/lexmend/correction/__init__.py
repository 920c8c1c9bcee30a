"""Typo prediction and edit selection."""
