"""The implementation of `Guard.repair_batch`."""
