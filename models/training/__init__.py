"""Makes the trained artifact: corpus, word lists, noise, training, export and calibration."""
