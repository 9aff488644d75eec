"""The game's Lua runtime: script objects, their threads, and the engine functions."""
