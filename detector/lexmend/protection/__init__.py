"""Spans that are never edited. Each module holds one rule."""
