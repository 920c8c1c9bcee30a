"""Finds the user's text in a request body and splices edits into it. No I/O."""
