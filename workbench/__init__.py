"""Index an old game's executable, and check a recreation of its engine against it."""

__version__ = "0.1.0"
