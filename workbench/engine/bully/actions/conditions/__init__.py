"""The conditions, by subject. Offsets are those of the object, 4 less than in a record."""
