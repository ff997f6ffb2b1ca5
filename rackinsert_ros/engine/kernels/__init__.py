"""The arithmetic of a tick, which numba compiles. docs/architecture.md has the rules for it."""
