"""The page, in headless Chromium, as a student uses it."""

import shutil
import sys
import unittest

from server import ServerCase, wait_for
from small_lab import SKELETON

try:
    from selenium import webdriver
    from selenium.webdriver import ActionChains, Keys
    from selenium.webdriver.chrome.service import Service
except ImportError:
    webdriver = None

RACY = """
__shared__ float partial[SECTION];
int t = threadIdx.x, i = blockIdx.x * SECTION + t;
partial[t] = (i < length ? input[i] : 0) + (i + BLOCK_SIZE < length ? input[i + BLOCK_SIZE] : 0);
for (int stride = BLOCK_SIZE / 2; stride > 0; stride /= 2) {
// wait here
if (t < stride)
partial[t] += partial[t + stride];
}
if (t == 0) sectionSums[blockIdx.x] = partial[0];"""

MARKUP = "<img src=x onerror=\"top.document.title='ran'\">"
WRONG_AT_1 = f"""#include "solve.h"
#include <stdio.h>
__global__ void twice(float *x) {{
    float value = x[threadIdx.x];
    x[threadIdx.x] = threadIdx.x == 1 ? value + 7 : 2 * value;
}}
void solve(float *x, int length) {{ twice<<<1, length>>>(x); puts(R"x({MARKUP})x"); }}
"""


def setUpModule():
    global browser
    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
                 "--disable-background-networking", "--window-size=1366,800"):
        options.add_argument(flag)
    browser = webdriver.Chrome(options=options, service=Service(shutil.which("chromedriver")))
    unittest.addModuleCleanup(browser.quit)


def find(selector):
    return wait_for(lambda: [each for each in browser.find_elements("css selector", selector)
                             if each.is_displayed()])[0]


def text_of(selector):
    return browser.execute_script("return document.querySelector(arguments[0])?.innerText ?? ''", selector)


def editor(script):
    find(".CodeMirror")
    return browser.execute_script(f"const view = document.querySelector('.CodeMirror').CodeMirror; {script}")


def lines_with(where, name):
    return editor(f"""const lines = [];
        view.eachLine((line) => void (line.{where}?.includes('{name}') && lines.push(line.text.trim())));
        return lines;""")


def type_after(text, typed):
    editor(f"""const line = view.getValue().split('\\n').findIndex((each) => each.includes('{text}'));
        view.focus(); view.setCursor(line, view.getLine(line).length);""")
    ActionChains(browser).send_keys(typed).perform()


def run_by_keyboard(attempt):
    ActionChains(browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
    wait_for(lambda: f"Attempt {attempt}:" in text_of("#verdict") and text_of("#verdict .badge"))
    find("#report")
    return text_of("#verdict .badge")


class Page(ServerCase):
    def tearDown(self):
        browser.get("about:blank")

    def open_lab(self):
        browser.get(f"{self.address}&work=lab")
        find(".CodeMirror")

    def test_a_race_is_marked_and_mended_and_the_first_attempt_comes_back(self):
        browser.get(self.address)
        find("a[href$='work=reduction']").click()
        wait_for(lambda: "Which threads work" in text_of("#handout"))
        self.assertEqual(find(".cm-builtin").text, "__global__")
        source = self.root / "reduction/reduction.cu"

        type_after("Launch sumSections", "\nsumSections<<<sections, BLOCK_SIZE>>>(deviceInput, deviceSums, length);")
        type_after("Add hostSums up", "\nfor (int i = 0; i < sections; i++) total += hostSums[i];")
        type_after("write that to sectionSums", RACY)
        self.assertIn(run_by_keyboard(1), ("wrong-answer", "defect"))
        racy = source.read_text()
        self.assertIn("partial[t] += partial[t + stride];", wait_for(lambda: lines_with("bgClass", "bad")))
        self.assertIn("error: race", find(".CodeMirror .note.bad").text)

        type_after("wait here", "\n__syncthreads()")
        self.assertEqual(run_by_keyboard(2), "compile-error")
        self.assertEqual(wait_for(lambda: lines_with("bgClass", "bad")), ["if (t < stride)"])
        self.assertIn('expected a ";"', find(".CodeMirror .note.bad").text)

        type_after("__syncthreads()", ";")
        self.assertEqual(run_by_keyboard(3), "passed")
        self.assertEqual(lines_with("bgClass", "marked"), [])

        browser.refresh()
        self.assertIn("__syncthreads();", editor("return view.getValue()"))
        find("#panes [data-pane=attempts]").click()
        self.assertRegex(find("#attempt-table tbody tr").text, r"^3 .* passed\s+100 [\d.]+ .s\s")
        find("[aria-label='Compare attempt 1']").click()
        self.assertEqual(find("#changes .good").text.split(), ["+", "__syncthreads();"])
        find("[aria-label='Restore attempt 1']").click()
        self.assertIn("partial[t] += partial[t + stride];", wait_for(lambda: lines_with("bgClass", "bad")))
        self.assertEqual((source.read_text(), editor("return view.getValue()")), (racy, racy))

        find("#home").click()
        self.assertIn("100 of 100", find("a.assignment[href$='work=reduction']").text)

    def test_a_wrong_cell_leads_to_its_thread_and_output_stays_text(self):
        self.start_lab().write_text(WRONG_AT_1)
        self.open_lab()
        self.assertEqual(run_by_keyboard(1), "wrong-answer")
        browser.switch_to.frame(find("#report"))
        wait_for(lambda: MARKUP in text_of("details pre"))
        cells = find("img[data-rows]")
        browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", cells)
        width = cells.size["width"]  # of 16 cells, from the middle
        ActionChains(browser).move_to_element_with_offset(cells, round(width * (1.5 - 8) / 16), 0).click().perform()
        browser.switch_to.default_content()

        self.assertEqual(find("#trace-thread").text, "thread 1 of block 0 of twice")
        self.assertEqual(lines_with("wrapClass", "current-step"), ["float value = x[threadIdx.x];"])
        self.assertIn("loads onDevice[1] = 2", text_of("#step-words"))
        ActionChains(browser).send_keys(Keys.ARROW_RIGHT).perform()
        self.assertIn("stores onDevice[1] = 9", text_of("#step-words"))
        self.assertRegex(lines_with("wrapClass", "current-step")[0], r"^x\[threadIdx.x\] =")
        self.assertNotEqual(browser.title, "ran")

    def test_no_edit_is_lost_to_a_killed_server_or_another_editor(self):
        kernel = self.start_lab()
        kernel.write_bytes(b"\xef\xbb\xbf" + SKELETON.replace("\n", "\r\n").encode())
        self.open_lab()
        self.kill()
        type_after("void solve", " // offline")
        self.assertIn("does not answer", find("#trouble").text)
        browser.get("about:blank")
        self.serve(port=self.port)
        self.open_lab()
        wait_for(lambda: b"offline" in kernel.read_bytes())
        self.assertEqual(kernel.read_bytes(),
                         b'\xef\xbb\xbf#include "solve.h"\r\nvoid solve(float *x, int length) {} // offline\r\n')

        kernel.write_text("// theirs\n")
        wait_for(lambda: editor("return view.getValue()") == "// theirs\n")

        for choice, winner, loser in (("#use-disk", "// newer\n", "// theirs mine\n"),
                                      ("#use-mine", "// newer mine\n", "// newest\n")):
            self.kill()
            type_after("//", " mine")
            on_disk = winner if choice == "#use-disk" else loser
            kernel.write_text(on_disk)
            self.serve(port=self.port)
            self.open_lab()
            find("#conflict")
            self.assertEqual(kernel.read_text(), on_disk)
            find(choice).click()
            wait_for(lambda: text_of("#saved") == "Saved")
            self.assertEqual((kernel.read_text(), editor("return view.getValue()")), (winner, winner))
            kept = self.api("GET", "attempts")[-1]["number"]
            self.assertEqual(self.api("GET", "file", name="kernel.cu", attempt=kept).body.decode(), loser)

        kernel.write_bytes(b"// caf\xe9\n")
        wait_for(lambda: "UTF-8" in text_of("#saved"))
        type_after("//", "x")
        self.assertNotIn("x", editor("return view.getValue()"))


if __name__ == "__main__":
    if not webdriver or not shutil.which("chromedriver"):
        print("Skipped: it needs chromium, chromium-driver and python3-selenium.")
        sys.exit(77)
    unittest.main()
