"""Detects character-level obfuscation, restores the plain text and maps it back to the input."""
