"""One module for each `workbench list` command; each defines `command`."""
