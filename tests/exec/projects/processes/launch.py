"""Starts a worker for each argument, all at once, and hides their output and how they ended."""

import subprocess
import sys

hidden = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
workers = [subprocess.Popen(["./worker", *ways.split(",")], **hidden) for ways in sys.argv[1:]]
for worker in workers:
    worker.wait()
