"""The entries of a log as a sound tree, whatever state the file is in.

A parent always comes before its child, so there are no cycles. Repairs are made here, in memory, and are reported;
the file keeps its bytes.
"""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import BinaryIO

from pi_agent.session.entry import Entry
from pi_agent.session.head import Head, read_head
from pi_agent.session.log import Log
from pi_agent.session.stats import Stats
from pi_ai import jsonio
from pi_ai.errors import PiError

_MAX_LINE_BYTES = 256 << 20
_MAX_LINES_BEFORE_AN_ENTRY = 1000
# Quotes inside a JSON string are escaped, so text in a message cannot match this.
_ENTRY_START = rb'\{"type": ?"\w+", ?"id": ?"([\w-]+)", ?"parentId": ?(?:"([\w-]+)"|null)'


def lines_of(file: BinaryIO) -> Iterator[bytes]:
    for line in iter(partial(file.readline, _MAX_LINE_BYTES), b""):
        if len(line) == _MAX_LINE_BYTES:
            raise PiError(f"{file.name} has a line of over {_MAX_LINE_BYTES >> 20} MB, so it cannot be a session.")
        yield line


class Index:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.entries: list[Entry] = []
        self.by_id: dict[str, Entry] = {}
        self.labels: dict[str, str] = {}
        self.label_times: dict[str, str] = {}
        self.name: str | None = None
        self.stats = Stats()
        self.damaged_lines = 0
        self._parent_of_lost: dict[str, Entry | None] = {}
        self._renamed: set[Entry] = set()

    def scan(self) -> None:
        """Take in every line from the log's position on."""
        offset = self.log.data.tell()
        for line in lines_of(self.log.data):
            if head := read_head(line):
                self._take(head, offset, line)
            elif not line.isspace():
                self._salvage(line, offset)
            offset += len(line)
        if self._renamed:
            for entry in self.entries:
                entry.relinked |= entry in self._renamed or entry.parent in self._renamed

    def add(self, head: Head, offset: int, line: bytes) -> Entry:
        parent = None if head.parent_id is None else self.by_id.get(head.parent_id)
        entry = Entry(head, parent, self.log, offset, len(line))
        if parent is None and head.parent_id is not None:
            entry.parent = self._parent_of_lost.get(head.parent_id, self.entries[-1] if self.entries else None)
            entry.relinked = True
        self.entries.append(entry)
        self.by_id[head.id] = entry
        self.stats.count(head)
        if head.type in ("label", "session_info"):
            self._note(head, line)
        return entry

    def _take(self, head: Head, offset: int, line: bytes) -> None:
        if head.type == "session":  # Files that were joined end to end have several.
            return
        earlier = self.by_id.get(head.id)
        if earlier and self._repeats(earlier, line):
            return
        self.add(head, offset, line)
        if earlier:  # The later entry keeps the id, as it does in the original.
            earlier.id, earlier.relinked = f"{earlier.id}-{offset}", True
            self.by_id[earlier.id] = earlier
            self._renamed.add(earlier)

    def _repeats(self, earlier: Entry, line: bytes) -> bool:
        position = self.log.data.tell()
        same = earlier.line() == line.strip()
        self.log.data.seek(position)
        return same

    def _salvage(self, line: bytes, offset: int) -> None:
        """Find whole entries in a damaged line: a crash leaves runs of NULs, or one entry glued to a torn one."""
        self.damaged_lines += 1
        if self.damaged_lines > _MAX_LINES_BEFORE_AN_ENTRY and not self.entries:
            raise PiError(f"{self.log.path} is not a session file.")
        for run in re.finditer(rb"[^\0]{20,}", line):  # No entry is shorter.
            starts = [] if read_head(run[0]) else re.finditer(_ENTRY_START, run[0])
            for start, end in pairwise(sorted({0, *(match.start() for match in starts), len(run[0])})):
                piece = run[0][start:end]
                if head := read_head(piece):
                    self._take(head, offset + run.start() + start, piece)
                elif lost := re.match(_ENTRY_START, piece):
                    self._note_lost(lost[1].decode(), lost[2].decode() if lost[2] else None)

    def _note_lost(self, entry_id: str, parent_id: str | None) -> None:
        """Where a torn entry still shows its parent, its children need not be given to the entry above them."""
        if parent_id is None or parent_id in self.by_id:
            self._parent_of_lost[entry_id] = self.by_id[parent_id] if parent_id else None
        elif parent_id in self._parent_of_lost:
            self._parent_of_lost[entry_id] = self._parent_of_lost[parent_id]

    def _note(self, head: Head, line: bytes) -> None:
        match jsonio.loads(line):
            case {"type": "session_info"} as stored:
                name = stored.get("name")
                self.name = (name.strip() or None) if isinstance(name, str) else None
            case {"targetId": str(target), "label": str(label)} if label:
                self.labels[target], self.label_times[target] = label, head.timestamp
            case {"targetId": str(target)}:
                self.labels.pop(target, None)
