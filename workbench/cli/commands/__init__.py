"""One module for each top-level command; each defines `command`."""
