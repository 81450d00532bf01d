"""The page of `wb test --html`."""

import base64
import html.parser
import unittest

from behaviours import PROGRAM, line_of, make_assignment
from wb_case import ROOT, WbCase


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, **dict(attributes)})

    def handle_data(self, data):
        self.text += data

    def having(self, key):
        return [element for element in self.elements if key in element]


class Pages(WbCase):
    def page(self, assignment, source, *options):
        self.wb(
            "test", assignment, source, "--html", "page.html", "--device", "cpu", *options, status=1
        )
        page = Page(self.folder / "page.html")
        for element in page.having("src"):
            self.assertTrue(element["src"].startswith("data:image/png;base64,"), element)
            self.assertEqual(
                base64.b64decode(element["src"].split(",")[1], validate=True)[1:4], b"PNG"
            )
        self.assertTrue(all(link["href"].startswith("#") for link in page.having("href")))
        return page

    def test_markup_stays_text(self):
        make_assignment(
            self.folder / "lab", ["short", "overrun", "<u id=label>"], title="<u id=title>"
        )
        page = self.page("lab", self.write("<u id=name>.cu", PROGRAM.read_text()))
        for markup in [
            '<script>alert("source")</script>',
            "</pre><script>alert('output')</script>",
            "<img src=log onerror=alert(1)>",
            '"><b id=timer>',
            "<u id=label>",
            "<u id=title>",
            "<u id=name>",
        ]:
            self.assertIn(markup, page.text)
        self.assertFalse({"script", "u"} & {element["tag"] for element in page.elements})
        ids = {element["id"] for element in page.having("id")} - {"origin"}
        self.assertTrue(all(name.startswith("L0-") for name in ids))
        self.assertIn("Wrong cells", [picture["alt"] for picture in page.having("src")])
        self.assertIn(
            {"tag": "div", "class": "line bad", "id": f"L0-{line_of('doubling')}"}, page.elements
        )

    def test_an_image_has_four_pictures(self):
        page = self.page("blur", ROOT / "skel/blur/skeleton.cu", "--case", "3")
        self.assertEqual(
            [picture["alt"] for picture in page.having("src")],
            ["Input", "Expected", "Actual", "Difference"],
        )


if __name__ == "__main__":
    unittest.main()
