"""Pictures of the world: the only part of this engine that needs numba."""
