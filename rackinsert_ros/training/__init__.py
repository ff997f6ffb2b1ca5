"""Trains a policy of `RackInsert-v1` by imitation with corrections. See docs/training.md."""
