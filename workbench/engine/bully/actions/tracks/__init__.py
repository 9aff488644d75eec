"""The tracks, by subject. Offsets are those of the attribute words."""
