"""The `board` cell of release 1. Its scene text, its draws and their order never change."""
