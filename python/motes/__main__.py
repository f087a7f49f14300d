"""The `motes` command, and `python -m motes`."""

import signal
import sys

from ._native import command_line


def main() -> None:
    # Python's own handler would wait for the command to return.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(command_line(["motes", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
