"""Runs a policy that was written for Intrinsic's AI for Industry Challenge. See docs/aic.md."""
