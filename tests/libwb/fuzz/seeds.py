"""Writes a few valid files for each parser into FOLDER/PARSER/, for the fuzzer to start from."""
import struct
import sys
import zlib
from pathlib import Path


def png(colour, depth, channels, interlace=0, extra=()):
    def chunk(name, body):
        return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))

    header = struct.pack(">IIBBBBB", 1, 1, depth, colour, 0, 0, interlace)
    pixels = zlib.compress(bytes(1 + (depth * channels + 7) // 8), level=0)
    chunks = [(b"IHDR", header), *extra, (b"IDAT", pixels), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*each) for each in chunks)


def npy(code, order, shape, size):
    header = repr({"descr": code, "fortran_order": order, "shape": shape}).encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + bytes(range(size))


def journal(entry_type):
    entry = struct.pack("<QQiiiHHQII", 5, 48, 0, -1, 7, entry_type, 2, 3, 1, 1) + "fgé\n".encode()
    return b"wbjrnl1\0" + struct.pack("<5Q", 48 + len(entry), 1, 0, 0, 1) + entry


SEEDS = {
    "text": [b"3\n1.\n-2e3\ninf", b"# m\r\n2 2\r\n1\t2\r\n3 +4\r\n", b'sep=;\na;b\n0,25;"1"\n;\n',
             b'\xef\xbb\xbf"1,234.5",2\n3,4,\n', b",a\n0,1\n", b"0.5 1 2\n3 4 5"],
    "netpbm": [b"P1 2 1 01", b"P2 1 2 9 #c\n3 4", b"P3 1 1 255 1 2 3", b"P4 9 1\n\x80\x80",
               b"P5 1 1 65535\r\n\1\2", b"P6\n#c\n1 1\n255\nabc\n", b"S6\n1 1 2\n1\nab"],
    "png": [png(0, 1, 1), png(2, 16, 3), png(6, 8, 4, interlace=1), png(4, 8, 2),
            png(3, 4, 1, extra=[(b"PLTE", b"abc"), (b"tRNS", b"\1")])],
    "npy": [npy("<f4", False, (2,), 8), npy(">i2", True, (2, 2, 2), 16), npy("<u8", False, (), 8)],
    "journal": [journal(0), journal(1)],
}

for parser, files in SEEDS.items():
    folder = Path(sys.argv[1], parser)
    folder.mkdir(parents=True, exist_ok=True)
    for number, content in enumerate(files):
        (folder / f"seed{number}").write_bytes(content)
