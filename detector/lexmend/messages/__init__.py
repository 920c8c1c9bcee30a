"""Typed text and context in a user turn, and evidence from earlier messages. No model is needed."""
