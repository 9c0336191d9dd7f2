"""Argument parsing and file I/O: one module a tool, each with `add_arguments` and `run`."""
