"""A reply's text and thinking as blocks. Deltas are only collected, and are worked through when there is time."""

from collections import deque
from functools import partial

from pi_agent.modes.terminal.view.look import Block, Look
from pi_agent.modes.terminal.view.markdown import MarkdownStream, Part
from pi_ai.messages import AssistantMessage

_THINKING_STYLE = "thinkingText italic"
_SLICE_CHARS = 256


class ReplyView:
    def __init__(self) -> None:
        self._waiting: deque[tuple[bool, str]] = deque()
        """Pieces of text, each with whether it is thinking."""
        self._thinking = False
        self._stream = MarkdownStream("text")

    @property
    def behind(self) -> bool:
        return bool(self._waiting)

    def add(self, text: str, *, thinking: bool) -> None:
        self._waiting += [(thinking, text[n : n + _SLICE_CHARS]) for n in range(0, len(text), _SLICE_CHARS)]

    def advance(self, width: int) -> list[Block]:
        """Take the next piece. Gives the blocks that it finishes."""
        thinking, text = self._waiting.popleft()
        blocks = []
        if thinking != self._thinking:
            if not text.strip():
                return []
            blocks = self.finish() + [_thinking_label] * thinking
            self._thinking, self._stream = thinking, MarkdownStream(_THINKING_STYLE if thinking else "text")
        return blocks + self._blocks(self._stream.feed(text, width))

    def finish(self) -> list[Block]:
        return self._blocks(self._stream.finish())

    def open_rows(self, look: Look) -> list[str]:
        return [row for block in self._blocks(self._stream.peek()) for row in block(look)]

    def _blocks(self, parts: list[Part]) -> list[Block]:
        return [partial(_part_rows, part=part, thinking=self._thinking) for part in parts]


def reply_blocks(message: AssistantMessage, width: int) -> list[Block]:
    """Those of a reply that is already whole."""
    view, blocks = ReplyView(), []
    for content in message.content:
        if content.type == "text":
            view.add(f"{content.text}\n\n", thinking=False)
        elif content.type == "thinking" and not content.redacted:
            view.add(f"{content.thinking}\n\n", thinking=True)
    while view.behind:
        blocks += view.advance(width)
    return blocks + view.finish()


def _part_rows(look: Look, part: Part, *, thinking: bool) -> list[str]:
    return [] if thinking and look.hide_thinking else part.rows(look.canvas)


def _thinking_label(look: Look) -> list[str]:
    label = f"Thinking… ({look.keymap.label('app.thinking.toggle')})"
    return ["", look.canvas.row((_THINKING_STYLE, label))] if look.hide_thinking else []
