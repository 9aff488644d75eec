"""The running game: what scripts and action trees act on, one frame at a time."""
