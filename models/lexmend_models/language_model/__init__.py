"""distilroberta-base, which the second stage reads uncertain words with."""
