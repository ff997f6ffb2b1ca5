"""The `visual` controller, and the classical vision with which it finds the port."""
