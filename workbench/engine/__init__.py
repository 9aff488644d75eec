"""The recreated engines. They import nothing of the workbench but `claims`."""
