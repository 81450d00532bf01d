"""libwb on the virtual GPU, whose runtime stands where the driver would."""
import json
import subprocess
import unittest

from wb_case import ROOT, WbCase


class OnTheVirtualGpu(WbCase):
    def test_timers_wait_and_a_crash_keeps_both_reports(self):
        self.wb("build", "--device", "cpu", ROOT / "tests/libwb/programs/virtual_timers.cu", "-o", "lab", status=0)
        self.write("seven.raw", "1\n7\n")
        run = subprocess.run(["./lab", "-e", "seven.raw"], cwd=self.folder, capture_output=True, text=True)
        logs = json.loads(run.stdout)["logger"]["elements"]
        self.assertEqual([log["message"] for log in logs], ["0", "7", "True"])
        self.assertNotEqual(run.returncode, 0)
        self.assertIn("virtual_timers.cu:22", run.stderr)


if __name__ == "__main__":
    unittest.main()
