"""Reads and writes the run folder. docs/runs.md gives the format."""
