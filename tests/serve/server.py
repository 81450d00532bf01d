"""Starts `wb serve` on a test's own folder, and talks to it as its page would."""

import http.client
import json
import os
import re
import subprocess
import time
from urllib.parse import urlencode

from small_lab import write_lab
from wb_case import WB, WbCase


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError("it never happened")
        time.sleep(0.05)
    return value


class ServerCase(WbCase):
    """The course has one more assignment, `lab`, and the student's work is in `self.root`."""

    def setUp(self):
        super().setUp()
        self.root = self.folder / "work"
        write_lab(self, "course/lab")
        self.serve()

    def serve(self, folder=None, port=0):
        self.server = subprocess.Popen(
            [WB, "serve", folder or self.root, "--no-browser", "--port", str(port)],
            env={**os.environ, "WB_PATH": "course", "CUDA_VISIBLE_DEVICES": ""}, cwd=self.folder,
            stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.addCleanup(self.kill, self.server)
        self.address = self.server.stdout.readline().rstrip("\n")
        port, self.token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})",
                                        self.address).groups()
        self.port = int(port)

    def kill(self, server=None):
        server = server or self.server
        server.kill()
        server.wait()
        server.stdout.close()

    def request(self, method, target, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port)
        connection.request(method, target, body,
                           {name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        response.body = response.read()
        connection.close()
        return response

    def api(self, method, route, body=None, version=None, status=200, **query):
        target = f"/{self.token}/api/{route}?{urlencode({'work': 'lab', **query})}"
        response = self.request(method, target, body, **({"If_Match": version} if version else {}))
        self.assertEqual(response.status, status, response.body)
        if response.getheader("Content-Type") == "application/json":
            return json.loads(response.body)
        return response

    def start_lab(self):
        self.assertEqual(self.api("POST", "start", assignment="lab"), {"work": "lab"})
        return self.root / "lab/kernel.cu"
