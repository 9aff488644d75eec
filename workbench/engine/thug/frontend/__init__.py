"""The running game: its Data folder, start-up, screen elements and picture."""
