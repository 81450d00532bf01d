"""Builds a library if it is missing, and calls it. The argument says whether its kernel waits."""

import ctypes
import os
import subprocess
import sys

if not os.path.exists("reverse.so"):
    flags = "-arch=native -shared -Xcompiler -fPIC -cudart static"
    subprocess.run(["nvcc", *flags.split(), "reverse.cu", "-o", "reverse.so"], check=True)
values = (ctypes.c_int * 64)(*range(64))
ctypes.CDLL("./reverse.so").reverse(values, int(sys.argv[1]))
print("reversed" if list(values) == list(range(63, -1, -1)) else "wrong")
