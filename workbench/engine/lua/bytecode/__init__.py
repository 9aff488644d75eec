"""Compiled functions: their instructions, their file format, checks and listings."""
