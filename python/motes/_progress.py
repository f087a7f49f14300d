"""A line that shows how far a long call has come."""

import sys


class Bar:
    def __init__(self, is_shown: bool | None) -> None:
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self.is_shown = is_watched if is_shown is None else is_shown
        self.width = 0

    def show(self, fraction: float, time: float, seconds: float) -> None:
        if self.is_shown and seconds > 0.5 and fraction > 0:
            left = seconds * (1 - fraction) / fraction
            bar = ("█" * round(30 * fraction)).ljust(30, "░")
            self._write(f"{bar} {fraction:4.0%}  {left:.0f} s left  t = {time:.4g}")

    def clear(self) -> None:
        if self.width:
            self._write("")

    def _write(self, line: str) -> None:
        print("\r" + line.ljust(self.width), end="" if line else "\r", file=sys.stderr, flush=True)
        self.width = len(line)
