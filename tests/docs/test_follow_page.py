import tempfile
import unittest
from pathlib import Path

from follow_page import follow


def problem_with(text):
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "page.md")
        page.write_text(text)
        return follow(page, Path(folder), Path(folder, "nvcc"))


class FollowPage(unittest.TestCase):
    def test_wrong_pages_fail(self):
        for text in [
            "```sh\nfalse\ntrue\n```\n",
            "```console\n$ (exit 2)\n$ true\n```\n",
            "```console\n$ no-such-command\n```\n",
            "```console exact\n$ echo 12\n1\n```\n",
            "[a page](missing.md#part)\n",
            "# Parts\n[a heading](page.md#part)\n",
            "[a comment](#part)\n```sh\n# Part\n```\n",
        ]:
            with self.subTest(text):
                self.assertTrue(problem_with(text))

    def test_a_right_page_passes(self):
        text = (
            "```sh file=lab/greet\n#!/bin/sh\necho \"it's $1\"; exit 1\n```\n"
            "```sh\ncd lab\n```\n"
            "```console exact\n$ ./greet \\\n  here\n...\nit's here\n```\n"
            "```sh no-run\nfalse\n```\n"
            "## The GPU's `part`\n[this page](page.md), and [a part](#the-gpus-part)\n"
        )
        self.assertEqual(problem_with(text), "")


class Contents(unittest.TestCase):
    def test_the_readme_leads_to_every_page(self):
        source = Path(__file__).resolve().parents[2]
        contents = (source / "README.md").read_text().split("## Documentation")[1]
        for page in source.glob("docs/*.md"):
            self.assertIn(f"(docs/{page.name})", contents)


if __name__ == "__main__":
    unittest.main()
