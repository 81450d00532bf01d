"""Saving, running and going back, without a browser."""

import html
import pathlib
import re
import unittest

from server import ServerCase, wait_for
from small_lab import SKELETON, SOLUTION, write_lab

WAITS = """#include "solve.h"
#include <stdio.h>
#include <unistd.h>
void solve(float *x, int length) {
    FILE *file = fopen("%s", "w");
    fprintf(file, "%%d\\n", getpid());
    fclose(file);
    sleep(600);
}
"""


class Work(ServerCase):
    def setUp(self):
        super().setUp()
        self.kernel = self.start_lab()

    def finish(self, attempt):
        wait_for(lambda: not self.api("GET", "progress", attempt=attempt)["is_running"])
        return self.api("GET", "progress", attempt=attempt)["events"]

    def test_an_edit_made_elsewhere_is_never_overwritten(self):
        version = self.api("GET", "file", name="kernel.cu").getheader("ETag")
        version = self.api("PUT", "file", "one", version, name="kernel.cu").getheader("ETag")
        version = self.api("PUT", "file", "two", version, name="kernel.cu").getheader("ETag")
        self.kernel.write_text("twO")
        self.api("PUT", "file", "three", version, name="kernel.cu", status=412)
        self.api("PUT", "file", "three", name="kernel.cu", status=412)
        self.assertEqual(self.kernel.read_text(), "twO")

    def test_restoring_first_keeps_work_that_is_in_no_attempt(self):
        self.api("POST", "keep")
        self.kernel.write_bytes(b"caf\xe9\r\n")
        self.api("POST", "restore", attempt=1)
        self.assertEqual(self.kernel.read_text(), SKELETON)
        self.api("POST", "restore", attempt=2)
        self.assertEqual(self.kernel.read_bytes(), b"caf\xe9\r\n")
        self.assertEqual([each["number"] for each in self.api("GET", "attempts")], [1, 2])
        self.api("POST", "restore", attempt=3, status=500)

    def test_a_score_belongs_to_the_code_that_is_kept_and_outlives_the_server(self):
        self.kernel.write_text(SOLUTION)
        attempt = self.api("POST", "run")["attempt"]
        self.kernel.write_text("an edit while it compiles")
        self.assertEqual([(each["event"], each.get("status")) for each in self.finish(attempt)],
                         [("start", None), ("case", "passed"), ("result", "passed")])
        self.kill()
        self.serve()
        (row,) = [row for row in self.api("GET", "course")["assignments"] if row["name"] == "lab"]
        self.assertEqual((row["attempts"], row["best"]["score"]), (1, 100))
        self.assertEqual(self.api("GET", "file", name="kernel.cu", attempt=1).body.decode(), SOLUTION)

    def test_cancelling_or_killing_the_server_stops_the_program(self):
        note = self.folder / "pid"
        self.kernel.write_text(WAITS % note)
        for stop in (lambda: self.api("POST", "cancel"), self.kill):
            note.write_text("")
            self.api("POST", "run")
            program = pathlib.Path("/proc", wait_for(note.read_text).strip())
            stop()
            wait_for(lambda: not program.exists(), seconds=5)
        self.serve()
        self.assertEqual([("result" in each) for each in self.api("GET", "attempts")], [False, False])
        self.assertFalse(self.api("GET", "progress", attempt=2)["is_running"])

    def test_one_assignment_s_own_folder_can_be_served(self):
        self.serve(self.root / "lab")
        self.assertEqual([row["work"] for row in self.api("GET", "course")["assignments"]], ["."])
        self.assertEqual(self.api("GET", "datasets", work="."), [{"name": "0", "label": ""}])

    def test_a_picture_is_found_beside_its_handout_whatever_the_work_is_called(self):
        write_lab(self, "course/lab", handout="text/task.md")
        self.write("course/lab/text/task.md", "![a](my%20figure.png)")
        self.write("course/lab/text/my figure.png", b"picture")
        self.kernel.parent.rename(self.root / "c++ & #2")
        address = re.search('src="(.*?)"', self.api("GET", "work", work="c++ & #2")["handout"])[1]
        self.assertEqual(self.request("GET", f"/{self.token}/{html.unescape(address)}").body, b"picture")

    def test_starting_never_overwrites_work(self):
        mine = self.write("work/scan/scan.cu", "mine")
        self.assertIn(b"may be your work", self.api("POST", "start", assignment="scan", status=400).body)
        self.assertEqual(mine.read_text(), "mine")


if __name__ == "__main__":
    unittest.main()
