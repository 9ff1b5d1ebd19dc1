"""The conversation on its way to the scrollback, as blocks that can be drawn in any look.

What has scrolled off the screen is the user's, and is never touched. A new look replaces the blocks that are still
wholly on the screen. Anything else that the user asks to see is written again, below a divider.
"""

import time
from collections import deque
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from pi_agent.extensions.ui import Level
from pi_agent.modes.terminal.view.figures import plural
from pi_agent.modes.terminal.view.look import Block, Look
from pi_agent.modes.terminal.view.messages import ending_rows, entry_blocks, note_rows
from pi_agent.modes.terminal.view.reply import ReplyView
from pi_agent.runtime.runtime import Runtime
from pi_agent.session import Entry
from pi_ai.errors import describe
from pi_ai.messages import AssistantMessage

OPENED_ROWS = 1000
"""About how much is written of a session that is opened."""
REPEATED_ROWS = 200
"""About how far back it goes when what the scrollback already has is written again."""
_KEPT_BLOCKS = 1000


class _Note(msgspec.Struct, frozen=True):
    text: str
    level: Level = "info"

    def __call__(self, look: Look) -> list[str]:
        return note_rows(look.canvas, self.text, self.level)


class _History(msgspec.Struct, frozen=True):
    branch: list[Entry]
    most_rows: int


class Transcript:
    def __init__(self, runtime: Runtime, look: Look) -> None:
        self._runtime, self._look = runtime, look
        self._queue: deque[Block | ReplyView | _History] = deque()
        """What is yet to be written, in order. A reply that is still arriving holds back what is behind it."""
        self._reply: ReplyView | None = None
        self._reply_rows: list[str] | None = None
        self._written: deque[tuple[Block, int]] = deque(maxlen=_KEPT_BLOCKS)
        """The latest blocks, each with the number of rows that it took."""

    @property
    def behind(self) -> bool:
        """Whether there is more to write at once."""
        return bool(self._queue) and (self._queue[0] is not self._reply or self._reply.behind)

    def note(self, text: str, level: Level = "info") -> None:
        self.show(_Note(text, level))

    def show(self, block: Block, *, urgent: bool = False) -> None:
        """An `urgent` block does not wait for the end of a reply."""
        self._queue.insert(self._queue.index(self._reply) if urgent and self._reply else len(self._queue), block)

    def show_branch(self, heading: Block, most_rows: int) -> None:
        """Show the end of the session's branch. Notes that are waiting go after it, where they will be seen."""
        notes = [each for each in self._queue if isinstance(each, _Note)]
        others = [each for each in self._queue if not isinstance(each, _Note)]
        self._queue = deque([*others, heading, _History(self._runtime.session.branch(), most_rows), *notes])

    def show_leaf(self) -> None:
        """Show the entry that the session has just gained."""
        entry = self._runtime.session.get(self._runtime.session.leaf_id or "")
        assert entry
        if self._reply and isinstance(reply := entry.message, AssistantMessage):
            self._reply = None
            self.show(lambda look: ending_rows(look.canvas, reply))
        else:
            self._queue += entry_blocks(entry, self._runtime.host, self._look.canvas.width)

    def stream(self, text: str, *, thinking: bool) -> None:
        if self._reply is None:
            self._reply = ReplyView()
            self._queue.append(self._reply)
        self._reply.add(text, thinking=thinking)

    def end_stream(self) -> None:
        self._reply = None

    def take(self, deadline: float) -> list[str]:
        """The rows that are ready for the scrollback, as many as there is time for."""
        rows = []
        while self.behind and time.monotonic() < deadline:
            first, self._reply_rows = self._queue[0], None
            if isinstance(first, ReplyView) and first.behind:
                rows += self._write(first.advance(self._look.canvas.width))
                continue
            self._queue.popleft()
            if isinstance(first, _History):
                rows += self._write_history(first)
            else:
                rows += self._write(first.finish() if isinstance(first, ReplyView) else [first])
        return rows

    def open_rows(self) -> list[str]:
        """The end of the reply that is arriving, and the last note that waits behind it."""
        if not (self._queue and isinstance(first := self._queue[0], ReplyView)):
            return []
        if self._reply_rows is None:
            self._reply_rows = _draw(first.open_rows, self._look)
        last = self._queue[-1]
        return self._reply_rows + (last(self._look) if isinstance(last, _Note) else [])

    def rewrite(self, before: Look, rows_on_screen: int) -> tuple[int, list[str]]:
        """For a change of look: how many of the last rows to erase, and what to write in their place."""
        blocks, erased, self._reply_rows = deque[Block](), 0, None
        while self._written and erased + self._written[-1][1] <= rows_on_screen:
            block, size = self._written.pop()
            blocks.appendleft(block)
            erased += size
        if repeated := self._refolded(before, cut_by_the_top=erased < rows_on_screen):
            self._written.clear()
            return erased, self._write([divider("Shown again"), *repeated, *blocks])
        return erased, self._write(blocks)

    def _refolded(self, before: Look, *, cut_by_the_top: bool) -> list[Block]:
        """The blocks that have left the screen, from the first that the user now wants folded differently."""
        now, before = self._look, replace(before, canvas=self._look.canvas)
        if now == before:
            return []
        unfolding = now.expanded > before.expanded or now.hide_thinking < before.hide_thinking
        room, blocks, wanted = REPEATED_ROWS if unfolding else int(cut_by_the_top), list[Block](), 0
        for block, _ in reversed(self._written):
            if room <= 0:
                break
            rows = _draw(block, before)
            blocks.append(block)
            room -= len(rows)
            if rows != _draw(block, now):
                wanted = len(blocks)
        return blocks[:wanted][::-1]

    def _write(self, blocks: Iterable[Block]) -> list[str]:
        return self._record([(block, _draw(block, self._look)) for block in blocks])

    def _write_history(self, history: _History) -> list[str]:
        branch, room, drawn = list(history.branch), history.most_rows, deque[tuple[Block, list[str]]]()
        while branch and room > 0:
            for block in reversed(entry_blocks(branch.pop(), self._runtime.host, self._look.canvas.width)):
                drawn.appendleft((block, _draw(block, self._look)))
                room -= len(drawn[0][1])
        if earlier := sum(entry.role not in (None, "system") for entry in branch):
            note = _Note(f"… {plural(earlier, 'earlier message')}. /tree and /export have them all.")
            drawn.appendleft((note, note(self._look)))
        return self._record(list(drawn))

    def _record(self, drawn: list[tuple[Block, list[str]]]) -> list[str]:
        self._written += [(block, len(rows)) for block, rows in drawn]
        return [row for _, rows in drawn for row in rows]


def divider(label: str) -> Block:
    """Says that what follows does not continue what is above."""
    return lambda look: ["", look.canvas.row(("accent bold", f"━━ {label} ━━"))]


def _draw(block: Block, look: Look) -> list[str]:
    """One block that cannot be drawn must not end the program, or keep a session from opening."""
    try:
        return block(look)
    except Exception as error:
        return note_rows(look.canvas, f"This part cannot be shown; /export has it. {describe(error)}", "error")
