"""Readers and writers of the graphics, animation and collision files."""
