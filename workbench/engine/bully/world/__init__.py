"""The things in the world, where they are, and what they bump into."""
