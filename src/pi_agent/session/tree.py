"""A session's entries by parent. Nothing here recurses, because a session is mostly one very long chain."""

from collections.abc import Iterator

import msgspec

from pi_agent.session.entry import Entry
from pi_agent.session.index import Index
from pi_ai import jsonio


class Tree:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._children: dict[Entry | None, list[Entry]] = {}
        for entry in index.entries:
            self._children.setdefault(entry.parent, []).append(entry)

    def children(self, parent: Entry | None) -> list[Entry]:
        """Oldest first. The children of `None` are the roots."""
        return self._children.get(parent, [])

    def walk(self) -> Iterator[tuple[Entry, int]]:
        """Each entry before its children, with the number of its ancestors."""
        stack = [(root, 0) for root in reversed(self.children(None))]
        while stack:
            entry, depth = stack.pop()
            yield entry, depth
            stack += [(child, depth + 1) for child in reversed(self.children(entry))]

    def to_json(self) -> msgspec.Raw:
        """The nodes of RPC's `get_tree`, already encoded: they nest deeper than an encoder will go."""
        parts, open_nodes = [b"["], 0
        for entry, depth in self.walk():
            if depth < open_nodes:
                parts.append(b"]}" * (open_nodes - depth) + b",")
            parts += [b'{"entry":', entry.line()]
            if label := self._index.labels.get(entry.id):
                time = self._index.label_times[entry.id]
                parts += [b',"label":', jsonio.dumps(label), b',"labelTimestamp":', jsonio.dumps(time)]
            parts.append(b',"children":[')
            open_nodes = depth + 1
        return msgspec.Raw(b"".join([*parts, b"]}" * open_nodes, b"]"]))
