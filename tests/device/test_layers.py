"""The rules of docs/architecture.md that the compiler does not enforce. Takes the static libraries."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

VGPU = Path(__file__).resolve().parents[2] / "vgpu"
MAY_INCLUDE = {
    "base": {"base"},
    "protocol": {"base", "protocol"},
    "ptx": {"base", "ptx"},
    "exec": {"base", "protocol", "ptx", "exec"},
    "check": {"base", "protocol", "ptx", "exec", "check"},
    "batch": {"base", "protocol", "ptx", "exec", "check", "batch"},
    "device": {"base", "protocol", "ptx", "exec", "check", "batch", "device"},
    "client": {"base", "protocol", "client"},
}


class Layers(unittest.TestCase):
    def test_each_folder_includes_only_what_is_below_it(self):
        for folder, allowed in MAY_INCLUDE.items():
            texts = [path.read_text() for path in (VGPU / folder).rglob("*.[ch]")]
            included = {name for text in texts for name in re.findall(r'#include "(\w+)/', text)}
            self.assertIn(folder, included)
            self.assertLessEqual(included, allowed, folder)

    def test_the_devices_side_has_no_mutable_statics(self):
        table = subprocess.run(["objdump", "-t", *libraries], capture_output=True, text=True, check=True).stdout
        objects = re.findall(r"^\w+ .{6}[O ] (\.[\w.]+|\*COM\*)\t\w+ +(\w.*)$", table, re.MULTILINE)
        self.assertIn("VGPU_PROFILES", [name for _, name in objects])
        writable = re.compile(r"\.t?bss|\.tdata|\.data(?!\.rel\.ro)|\*COM")
        self.assertEqual([name for section, name in objects if writable.match(section)], [])


if __name__ == "__main__":
    libraries = sys.argv[1:]
    unittest.main(argv=sys.argv[:1])
