"""The server runs code, so it must answer its own user alone, about its own folder alone."""

import pathlib
import unittest

from server import ServerCase

ROUTES = [("GET", "main.js"), ("GET", "vendor/codemirror.js"), ("GET", "api/course"),
          ("GET", "api/file?work=lab&name=kernel.cu"), ("PUT", "api/file?work=lab&name=kernel.cu"),
          ("POST", "api/run?work=lab"), ("POST", "api/start?assignment=scan"), ("POST", "api/cancel")]


class Callers(ServerCase):
    def test_it_listens_on_loopback_alone(self):
        rows = [row.split() for table in ("tcp", "tcp6") if pathlib.Path(f"/proc/net/{table}").exists()
                for row in pathlib.Path(f"/proc/net/{table}").read_text().splitlines()[1:]]
        listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{self.port:04X}")]
        self.assertEqual(listening, [f"0100007F:{self.port:04X}"])

    def test_every_request_needs_the_token(self):
        self.start_lab()
        near = self.token[:-1] + ("0" if self.token[-1] != "0" else "1")
        for token in ("", near, self.token[:-1], self.token + "0"):
            self.assertEqual(self.request("GET", f"/?token={token}").status, 403)
            for method, route in ROUTES:
                self.assertEqual(self.request(method, f"/{token}/{route}").status, 403, route)
        for target in ("/", "/main.js", "/api/course", f"/{self.token}"):
            self.assertEqual(self.request("GET", target).status, 403, target)
        self.assertEqual(sorted(path.name for path in self.root.iterdir()), ["lab"])
        self.assertFalse((self.root / "lab/.wb").exists())
        self.assertEqual(self.request("GET", f"/?token={self.token}").status, 200)

    def test_each_start_has_another_token(self):
        first = self.token
        self.serve()
        self.assertNotEqual(self.token, first)

    def test_the_host_must_be_loopback_on_any_port_of_a_tunnel(self):
        page = f"/?token={self.token}"
        for host in ("wb.example", f"wb.example:{self.port}", "localhost.example", "127.0.0.1.example",
                     "a.localhost", "localhost:1@wb.example", ""):
            self.assertEqual(self.request("GET", page, Host=host).status, 403, host)
        for host in ("localhost:9000", "127.0.0.1:9000", "[::1]:9000", "localhost"):
            self.assertEqual(self.request("GET", page, Host=host, Origin=f"http://{host}").status, 200)

    def test_another_origin_is_refused_even_with_the_token(self):
        start = f"/{self.token}/api/start?assignment=lab"
        for origin in ("https://wb.example", "null", f"http://127.0.0.1:{self.port + 1}"):
            self.assertEqual(self.request("POST", start, Origin=origin).status, 403, origin)
        self.assertFalse((self.root / "lab").exists())

    def test_the_page_may_load_nothing_from_elsewhere_and_may_not_be_framed(self):
        policy = self.request("GET", f"/?token={self.token}").getheader("Content-Security-Policy")
        for rule in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"):
            self.assertIn(rule, policy)

    def test_a_port_that_is_taken_is_named(self):
        run = self.wb("serve", "--no-browser", "--port", self.port, status=2)
        self.assertIn(f"cannot listen on port {self.port}: Address already in use", run.stderr)


class Files(ServerCase):
    def setUp(self):
        super().setUp()
        self.start_lab()
        self.lab = self.root / "lab"
        self.secret = self.write("outside/secret.cu", "secret")

    def test_no_name_leads_outside(self):
        (self.lab / "link.cu").symlink_to(self.secret)
        (self.lab / "door").symlink_to(self.secret.parent)
        (self.lab / "nowhere.cu").symlink_to(self.secret.with_name("new.cu"))
        for name in ("../../outside/secret.cu", str(self.secret), "link.cu", "door/secret.cu",
                     "door/new.cu", "nowhere.cu", "absent/../../../outside/new.cu", ".wb.json"):
            self.api("GET", "file", name=name, status=404)
            self.api("PUT", "file", "x", version='"none"', name=name, status=404)
            self.api("POST", "keep", "x", name=name, status=404)
        self.assertEqual(list(self.secret.parent.iterdir()), [self.secret])
        self.assertEqual(self.secret.read_text(), "secret")
        self.assertEqual([file["name"] for file in self.api("GET", "files")],
                         ["include/solve.h", "kernel.cu", "main.c"])
        self.api("POST", "keep")
        self.assertFalse((self.lab / ".wb/attempts/1/files/link.cu").exists())

    def test_a_link_within_the_folder_is_followed(self):
        (self.lab / "same.cu").symlink_to("kernel.cu")
        self.assertIn(b"solve", self.api("GET", "file", name="same.cu").body)

    def test_no_other_folder_can_be_opened(self):
        self.write("outside/.wb.json", {"format": 1, "assignment": "lab"})
        (self.root / "linked").symlink_to(self.secret.parent)
        for work in ("..", "../outside", str(self.secret.parent), "linked", ""):
            self.api("GET", "file", work=work, name="secret.cu", status=404)
        self.assertEqual([row["work"] for row in self.api("GET", "course")["assignments"] if "work" in row],
                         ["lab"])
        self.api("POST", "start", assignment="../course/lab", status=400)

    def test_attempts_are_not_kept_or_read_through_a_link(self):
        self.write("outside/attempts/1/run.html", "secret")
        (self.lab / ".wb").symlink_to(self.secret.parent)
        self.api("POST", "keep", status=500)
        self.api("GET", "report", attempt=1, status=404)

    def test_only_the_page_s_own_files_are_served(self):
        script = self.write("outside/other.js", "secret")
        for path in (f"{'../' * 20}{script}", f"{'%2e%2e/' * 20}{script}", script, "index.html"):
            self.assertEqual(self.request("GET", f"/{self.token}/{path}").status, 404, path)

    def test_a_handout_shows_only_its_own_pictures(self):
        self.write("course/lab/figure.png", b"picture")
        self.write("outside/photo.png", b"secret")
        self.assertEqual(self.api("GET", "picture", name="figure.png").body, b"picture")
        self.write("course/lab/solutions/plot.png", b"secret")
        for name in ("../../outside/photo.png", "solution.cu", "solutions/plot.png"):
            self.api("GET", "picture", name=name, status=404)
        (self.folder / "course/lab/README.md").unlink()
        (self.folder / "course/lab/README.md").symlink_to(self.secret)
        self.assertNotIn("handout", self.api("GET", "work"))

    def test_html_in_a_handout_stays_text(self):
        self.write("course/lab/README.md",
                   "\ufeff# Title\r\n\r\n<script>alert(1)</script>\r\n\r\nA vector<float> <img src=x onerror=alert(1)>"
                   " [link](javascript:alert(1)) ![a](figure.png)\r\n\r\n| a |\r\n|---|\r\n| b |\r\n")
        html = self.api("GET", "work")["handout"]
        for wanted in ("<h1>Title</h1>", "&lt;script&gt;alert(1)", "vector&lt;float&gt; &lt;img", "<td>b</td>",
                       '<a href="">link', 'src="api/picture?work=lab&amp;name=figure.png"'):
            self.assertIn(wanted, html)
        self.write("course/lab/README.md", "# Title".encode("utf-16"))
        self.assertIn("is not UTF-8", self.api("GET", "work")["handout_problem"])

    def test_too_large_a_file_is_refused(self):
        before = self.api("GET", "file", name="kernel.cu")
        self.api("PUT", "file", b"x" * (4 << 20 | 1), before.getheader("ETag"), name="kernel.cu", status=413)
        self.assertEqual((self.lab / "kernel.cu").read_bytes(), before.body)


if __name__ == "__main__":
    unittest.main()
