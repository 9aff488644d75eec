"""One module for each `workbench engine` command; each defines `command`."""
