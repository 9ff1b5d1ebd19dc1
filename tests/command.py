"""Running the real `pi` from a test."""

import subprocess
import sys

PI = [sys.executable, "-m", "pi_agent"]


def run_pi(*arguments, cwd, stdin=b"", **options):
    return subprocess.run([*PI, *map(str, arguments)], input=stdin, capture_output=True, cwd=cwd, timeout=60, **options)


def start_pi(*arguments, cwd, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([*PI, *map(str, arguments)], cwd=cwd, **pipes | options)
