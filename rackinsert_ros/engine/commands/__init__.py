"""The kinds of command: each checks a `Command`, and drives the actuators for a period."""
