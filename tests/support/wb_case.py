"""What end-to-end tests share. CTest sets WB to the command, and PYTHONPATH to this folder."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

WB = os.environ["WB"]
ROOT = pathlib.Path(__file__).resolve().parents[2]


def wb(*arguments, cwd=None, env=None):
    return subprocess.run(
        [WB, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )


def write(path, content):
    """Writes text, bytes or JSON, making the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


class WbCase(unittest.TestCase):
    """Each test runs wb in an empty folder of its own."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, content):
        return write(self.folder / name, content)

    def wb(self, *arguments, status, env=None):
        run = wb(*arguments, cwd=self.folder, env=env)
        self.assertEqual(run.returncode, status, run.stdout + run.stderr)
        return run

    def record(self, *arguments, status, env=None):
        """The result of `wb test --json` on the virtual GPU."""
        run = self.wb("test", "--json", "--device", "cpu", *arguments, status=status, env=env)
        return json.loads(run.stdout)
