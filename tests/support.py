"""Helpers that tests in every folder share."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def run_workbench(*words, status=0, **options):
    command = [sys.executable, "-m", "workbench", *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stderr
    return done


def json_rows(*words, **options):
    return json.loads(run_workbench(*words, "--json", **options).stdout)


def refusal(*words, **options):
    """The single line with which the command refuses bad input."""
    (line,) = run_workbench(*words, status=2, **options).stderr.splitlines()
    return line


def analysed(folder, binary, backend="builtin"):
    """Make the folder a project with the binary's index."""
    run_workbench("-C", folder, "init")
    run_workbench("-C", folder, "analyze", binary, "--backend", backend)
    return folder
