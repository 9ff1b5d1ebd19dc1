"""What decides how the conversation is drawn."""

from collections.abc import Callable

import msgspec

from pi_agent.modes.terminal.device.keymap import Keymap
from pi_agent.modes.terminal.view.canvas import Canvas
from pi_agent.modes.terminal.view.figures import plural


class Look(msgspec.Struct):
    canvas: Canvas
    keymap: Keymap
    expanded: bool = False
    hide_thinking: bool = False

    def left_out(self, lines: int, which: str = "more") -> str:
        """The row that stands for folded lines."""
        hint = "" if self.expanded else f" ({self.keymap.label('app.tools.expand')})"
        return self.canvas.row(("dim", f"  … {plural(lines, f'{which} line'.strip())}{hint}"))


Block = Callable[[Look], list[str]]
"""A part of the conversation, which gives its rows in any look."""
