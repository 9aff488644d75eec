"""Jinja templates and what feeds them."""
