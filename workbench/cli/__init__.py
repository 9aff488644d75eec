"""Thin commands over the library. All printing is here."""
