"""One module for each `workbench query` command; each defines `command`."""
