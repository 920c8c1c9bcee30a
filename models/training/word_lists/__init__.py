"""Builds the lexicon and the other word lists that the detector and its training use."""
