"""Turns what formats 1 and 2 stored into what today's does. No other code knows of them.

This happens in memory, as a run is read. Its files never change.
"""
