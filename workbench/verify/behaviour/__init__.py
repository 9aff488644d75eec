"""Runs the original function in Unicorn beside its recreation, on the same inputs."""
