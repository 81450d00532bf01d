"""The `wb` command that pip puts on PATH. It hands over to the real one."""

import os
import signal
import sys

from wb import COMMAND


def main() -> None:
    # Python ignores these, and the programs that wb runs would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, ["wb", *sys.argv[1:]])


if __name__ == "__main__":
    main()
