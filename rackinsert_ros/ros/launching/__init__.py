"""Starts the nodes, and sees them to their end."""
