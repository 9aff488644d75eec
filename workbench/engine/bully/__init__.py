"""Bully: Scholarship Edition."""
