"""The only code that writes to the terminal.

Finished rows are written once and scroll away. Below them is the live region, which is never taller than the window,
and of which only the rows that changed are written again.
"""

import base64
import os
from collections.abc import Sequence
from contextlib import suppress

from pi_agent.text import printable

CURSOR = "\0"
"""Put in a live row where the cursor belongs. No text can hold it, as it is a control character."""

UNBROKEN = "\x1b[?7h"
"""Put before a finished row that the terminal itself should wrap, so that it can be clicked or copied as one line."""

# Each frame is one synchronized update, with wrapping off so that a misjudged width cannot shift the rows.
_BEGIN, _END = "\x1b[?2026h\x1b[?25l\x1b[?7l", "\x1b[?7h\x1b[?2026l"
_SAVE_CURSOR, _RESTORE_CURSOR, SHOW_CURSOR = "\x1b7", "\x1b8", "\x1b[?25h"
_CLEAR_ALL = "\x1b[H\x1b[2J\x1b[3J"
_USUAL_SIZE = os.terminal_size((80, 24))


class Screen:
    def __init__(self) -> None:
        self.width, self.height = _size()
        self._live: list[str] = []
        self._cursor_row = 0
        self._rows_above: int | None = 0
        """How many finished rows lie directly above the live region. `None` when that can no longer be known."""
        self._prelude = ""

    def measure(self) -> bool:
        """Take up the window's size. Says whether the terminal has moved our rows about, so that we must restart."""
        width, height = self.width, self.height
        self.width, self.height = _size()
        if moved := self.width != width or len(self._live) > self.height:
            self._rows_above = None
        elif self.height != height:  # The rows below the cursor may be gone.
            self._erase_live()
        return moved

    def restart(self) -> None:
        """Have the next frame replace all that was written. The scrollback is cleared only if that reached into it."""
        if self._rows_above is not None and self._rows_above + len(self._live) < self.height:
            self._prelude += _up(self._rows_above + self._cursor_row) + "\r\x1b[J"
        else:
            self._prelude = _CLEAR_ALL
        self._live, self._cursor_row, self._rows_above = [], 0, 0

    def paint(self, finished: Sequence[str], live: Sequence[str]) -> None:
        live = list(live[-self.height :]) or [""]
        if any(row.startswith(UNBROKEN) for row in finished):
            self._erase_live()
            self._rows_above = None
        rows, before = [*finished, *live], self._live
        written = [
            "" if before[n : n + 1] == [row] else "\x1b[2K" + row.replace(CURSOR, "") for n, row in enumerate(rows)
        ]
        if len(before) > len(rows):
            written[-1] += f"{_SAVE_CURSOR}\r\x1b[B\x1b[J{_RESTORE_CURSOR}"
        parts = [_BEGIN, self._prelude, _up(self._cursor_row), "\r", "\r\n".join(written)]
        self._cursor_row = next((n for n, row in enumerate(live) if CURSOR in row), len(live) - 1)
        up_to_cursor, shown, _ = live[self._cursor_row].partition(CURSOR)
        # Writing the start of the row again lets the terminal find the column, by its own idea of each width.
        parts += [_up(len(live) - 1 - self._cursor_row), "\r", up_to_cursor + SHOW_CURSOR if shown else "", _END]
        self._live, self._prelude = live, ""
        if self._rows_above is not None:
            self._rows_above += len(finished)
        write("".join(parts))

    def leave(self) -> None:
        """Erase the live region, since something else is about to write."""
        self.paint([], [CURSOR])
        self._live, self._rows_above = [], None

    def _erase_live(self) -> None:
        self._prelude += _up(self._cursor_row) + "\r\x1b[J"
        self._live, self._cursor_row = [], 0


def write(text: str) -> None:
    """A terminal that has gone away is not an error here: its hang-up ends the program."""
    data = memoryview(text.encode(errors="replace"))
    with suppress(OSError):
        os.set_blocking(1, True)  # A child process that shares the terminal may have changed this.
        while data:
            data = data[os.write(1, data) :]


def set_title(title: str) -> None:
    write(f"\x1b]2;{' '.join(printable(title).split())}\x07")


def set_clipboard(text: str) -> None:
    write(f"\x1b]52;c;{base64.b64encode(text.encode(errors='replace')).decode()}\x07")


def ask_for_background() -> None:
    write("\x1b]11;?\x07")


def _up(rows: int) -> str:
    return f"\x1b[{rows}A" if rows else ""


def _size() -> os.terminal_size:
    try:
        size = os.get_terminal_size(1)
    except OSError:
        return _USUAL_SIZE
    return size if all(size) else _USUAL_SIZE
