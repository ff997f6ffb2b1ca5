"""Sweeps: a run for each controller and each value of some keys, all on the same seeds."""
