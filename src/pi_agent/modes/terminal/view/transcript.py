"""The conversation on its way to the scrollback.

It keeps no history. To draw again, after a resize or a move, it reads the session's branch; all that it adds are the
notes, which belong to no entry.
"""

import time
from collections import deque
from collections.abc import Callable

from pi_agent.extensions.ui import Level
from pi_agent.modes.terminal.view.figures import plural
from pi_agent.modes.terminal.view.look import Look
from pi_agent.modes.terminal.view.messages import ending_rows, entry_rows, note_rows
from pi_agent.modes.terminal.view.reply import ReplyView
from pi_agent.runtime.runtime import Runtime
from pi_ai.messages import AssistantMessage

Block = Callable[[Look], list[str]]

_REDRAWN_ROWS, _REDRAWN_EXPANDED_ROWS = 1000, 10_000
_KEPT_NOTES = 200


class Transcript:
    def __init__(self, runtime: Runtime, look: Look) -> None:
        self._runtime, self._look = runtime, look
        self.header: Block = lambda look: []
        self._queue: deque[Block | ReplyView] = deque()
        """What is yet to be written, in order. A reply that is still arriving holds back what is behind it."""
        self._reply: ReplyView | None = None
        self._notes: deque[tuple[str | None, Block]] = deque(maxlen=_KEPT_NOTES)
        """Each with the entry that it follows."""

    @property
    def behind(self) -> bool:
        """Whether there is more to write at once."""
        return bool(self._queue) and (self._queue[0] is not self._reply or self._reply.behind)

    def note(self, text: str, level: Level = "info") -> None:
        self.show(lambda look: note_rows(look.canvas, text, level))

    def show(self, block: Block, *, keep: bool = True) -> None:
        """Without `keep`, the block is not drawn again, because the session will have an entry for it."""
        self._queue.append(block)
        if keep:
            self._notes.append((self._runtime.session.leaf_id, block))

    def show_leaf(self) -> None:
        """Show the entry that the session has just gained."""
        entry = self._runtime.session.get(self._runtime.session.leaf_id or "")
        assert entry
        if self._reply and isinstance(reply := entry.message, AssistantMessage):
            self._reply = None
            self._queue.append(lambda look: ending_rows(look.canvas, reply))
        else:
            self._queue.append(lambda look: entry_rows(look, entry, self._runtime.host))

    def stream(self, text: str, *, thinking: bool) -> None:
        if self._reply is None:
            self._reply = ReplyView(self._look)
            self._queue.append(self._reply)
        self._reply.add(text, thinking=thinking)

    def end_stream(self) -> None:
        self._reply = None

    def forget_notes(self) -> None:
        """Notes that the user has not seen yet stay, and follow the session's last entry."""
        unseen = [block for _, block in self._notes if block in self._queue]
        self._notes.clear()
        self._notes += [(self._runtime.session.leaf_id, block) for block in unseen]

    def take(self, deadline: float) -> list[str]:
        """The rows that are ready for the scrollback, as many as there is time for."""
        rows = []
        while self.behind and time.monotonic() < deadline:
            first = self._queue[0]
            if not isinstance(first, ReplyView):
                self._queue.popleft()
                rows += first(self._look)
                continue
            rows += first.advance(deadline)
            if first is not self._reply and not first.behind:
                self._queue.popleft()
                rows += first.finish()
        return rows

    def open_rows(self) -> list[str]:
        """The end of the reply that is arriving, and the last note that waits behind it."""
        if not (self._queue and isinstance(first := self._queue[0], ReplyView)):
            return []
        last = self._queue[-1]
        return first.open_rows() + ([] if self.behind or isinstance(last, ReplyView) else last(self._look))

    def redraw(self) -> list[str]:
        """The latest part of the whole conversation, in place of all that was written."""
        self._queue.clear()
        if self._reply:
            self._reply.restart()
            self._queue.append(self._reply)
        notes: dict[str | None, list[Block]] = {}
        for entry_id, note in self._notes:
            notes.setdefault(entry_id, []).append(note)

        def notes_after(entry_id: str | None) -> list[str]:
            return [row for note in notes.get(entry_id, ()) for row in note(self._look)]

        branch, blocks = self._runtime.session.branch(), deque[list[str]]()
        room = _REDRAWN_EXPANDED_ROWS if self._look.expanded else _REDRAWN_ROWS
        while branch and room > 0:
            entry = branch.pop()
            blocks.appendleft(entry_rows(self._look, entry, self._runtime.host) + notes_after(entry.id))
            room -= len(blocks[0])
        if earlier := sum(entry.role not in (None, "system") for entry in branch):
            text = f"… {plural(earlier, 'earlier message')}. /tree and /export have them all."
            blocks.appendleft(note_rows(self._look.canvas, text))
        return [*self.header(self._look), *notes_after(None), *(row for block in blocks for row in block)]
