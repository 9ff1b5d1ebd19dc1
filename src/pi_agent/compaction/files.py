"""The files that a stretch of history read and changed. A model may forget them, so they are listed by us."""

import re
from collections.abc import Iterable, Sequence
from typing import Self

import msgspec

from pi_agent.session import Entry
from pi_agent.session.messages import AgentMessage
from pi_ai.jsonio import JsonObject


class Files(msgspec.Struct, frozen=True):
    """Each in the order of last use."""

    read: list[str]
    """And not modified."""
    modified: list[str]

    @classmethod
    def touched(cls, messages: Sequence[AgentMessage], entries: Iterable[Entry]) -> Self:
        """By the calls in `messages` that did not fail, and according to the earlier summaries among `entries`."""
        read, modified = [], []
        for entry in entries:
            if entry.type in ("compaction", "branch_summary") and not (stored := entry.to_json()).get("fromHook"):
                match stored.get("details"):
                    case {"readFiles": list(earlier_read), "modifiedFiles": list(earlier_modified)}:
                        read += earlier_read
                        modified += earlier_modified
        paths: dict[str, object] = {}
        for message in messages:
            if message.role == "assistant":
                paths = {call.id: call.arguments.get("path") for call in message.tool_calls}
            elif message.role == "toolResult" and not message.is_error:
                if message.tool_name == "read":
                    read.append(paths.get(message.tool_call_id))
                elif message.tool_name in ("write", "edit"):
                    modified.append(paths.get(message.tool_call_id))
        changed = _distinct(modified)
        unchanged = set(_distinct(read)).difference(changed)
        return cls([path for path in _distinct(read) if path in unchanged], changed)

    def to_json(self) -> JsonObject:
        return {"readFiles": self.read, "modifiedFiles": self.modified}

    def listing(self, limit_chars: int) -> str:
        """The lists that end a summary. Each has the latest files that fit the limit."""
        text = ""
        for tag, paths in (("read-files", self.read), ("modified-files", self.modified)):
            lines = "\n".join(paths)
            if len(lines) > limit_chars:
                lines = "(earlier files left out)\n" + lines[-limit_chars:].partition("\n")[2]
            text += f"\n\n<{tag}>\n{lines}\n</{tag}>" if lines else ""
        return text


def without_listing(summary: str) -> str:
    return re.sub(r"\s?\s?<(read|modified)-files>\n[^<]*</\1-files>", "", summary)


def _distinct(paths: Sequence[object]) -> list[str]:
    return list(dict.fromkeys(path for path in reversed(paths) if isinstance(path, str)))[::-1]
