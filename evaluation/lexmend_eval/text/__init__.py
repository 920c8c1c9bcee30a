"""Spans, word alignment and token counts."""
