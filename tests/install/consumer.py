"""What the tests of an installed or fetched wb share."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


class ConsumerTest(unittest.TestCase):
    """Works in a copy of course/, outside the checkout."""

    process_options = {}

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        shutil.copytree(Path(__file__).parent / "course", self.folder, dirs_exist_ok=True)
        self.folder.chmod(0o777)

    def shell(self, command, status=0):
        done = subprocess.run(
            ["bash", "-ec", command],
            cwd=self.folder,
            capture_output=True,
            text=True,
            **self.process_options,
        )
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stdout

    def assert_negates(self, program):
        report = self.shell(f"{program} -i input.raw -e output.raw -t vector")
        self.assertTrue(json.loads(report)["solution"]["correctq"])
