"""The reply that is arriving. Deltas are only collected; they are rendered once a frame, within a time limit."""

import time
from collections import deque

from pi_agent.modes.terminal.view.look import Look
from pi_agent.modes.terminal.view.markdown import MarkdownStream
from pi_agent.modes.terminal.view.messages import THINKING_STYLE

_SLICE_CHARS = 256
_Delta = tuple[bool, str]
"""Whether it is thinking, and its text."""


class ReplyView:
    def __init__(self, look: Look) -> None:
        self._look = look
        self._rendered: list[_Delta] = []
        self._waiting: deque[_Delta] = deque()
        self._thinking: bool | None = None
        self._stream: MarkdownStream | None = None
        self._open: list[str] | None = []

    @property
    def behind(self) -> bool:
        return bool(self._waiting)

    def add(self, text: str, *, thinking: bool) -> None:
        self._waiting += [(thinking, text[n : n + _SLICE_CHARS]) for n in range(0, len(text), _SLICE_CHARS)]

    def restart(self) -> None:
        """Render it all again, since the look has changed."""
        self._waiting.extendleft(reversed(self._rendered))
        self._rendered, self._thinking, self._stream, self._open = [], None, None, []

    def advance(self, deadline: float) -> list[str]:
        """The rows that are newly finished."""
        rows = []
        while self._waiting and time.monotonic() < deadline:
            thinking, text = delta = self._waiting.popleft()
            self._rendered.append(delta)
            if thinking != self._thinking and text.strip():
                rows += self._begin(thinking)
            if self._stream and thinking == self._thinking:
                rows += self._stream.feed(text)
            self._open = None
        return rows

    def finish(self) -> list[str]:
        return self._stream.finish() if self._stream else []

    def open_rows(self) -> list[str]:
        if self._open is None:
            self._open = self._stream.open_rows() if self._stream else []
        return self._open

    def _begin(self, thinking: bool) -> list[str]:
        rows, self._thinking = self.finish(), thinking
        if thinking and self._look.hide_thinking:
            self._stream = None
            return rows + self._look.hidden_thinking()
        self._stream = MarkdownStream(self._look.canvas, THINKING_STYLE if thinking else "text")
        return rows
