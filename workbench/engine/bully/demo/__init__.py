"""A schoolyard of our own, in the formats of the game."""
