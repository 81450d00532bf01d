"""Runs commands within `wb exec`, in a folder of the test's own."""

import json
import os
import subprocess

from wb_case import WB, WbCase


class ExecCase(WbCase):
    command = WB

    def words(self, script):
        options = ["--device", "cpu", "--report", "report.json"]
        return [self.command, "exec", *options, "--", "sh", "-c", script]

    def exec(self, script, status=0, env=None):
        """Returns the finished process, with its `report`."""
        run = subprocess.run(
            self.words(script),
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        run.report = self.report()
        return run

    def report(self):
        return json.loads((self.folder / "report.json").read_text())
