"""What a branch adds up to: the messages that a model is given, and the model, thinking level, prompt and tools.

Only the entries that are still in the context are read, so the cost follows the context and not the history.
"""

from collections.abc import Callable

import msgspec

from pi_agent.session.entry import Entry, as_blocks, read_message
from pi_agent.session.messages import AgentMessage
from pi_ai.collector import without_collection
from pi_ai.jsonio import JsonObject
from pi_ai.messages import SystemMessage

Warn = Callable[[str], None]
_EDITABLE_ROLES = frozenset({"user", "assistant", "toolResult", "custom"})


class View(msgspec.Struct):
    """It grows in place as entries are appended. A compaction, a context edit or a move gives a new one."""

    messages: list[AgentMessage]
    entry_ids: list[str]
    """The entry that each message came from."""
    system: SystemMessage
    """The system messages, replayed: the current prompt sections and tools."""
    model: tuple[str, str] | None = None
    """Provider and model id, from the latest model change or reply."""
    thinking: str | None = None
    measured: int | None = None
    """The index of the last reply whose usage still describes the context up to it."""
    compacted: bool = False

    def extend(self, entry: Entry) -> None:
        """Take in the next entry of the branch, which is neither a compaction nor a context edit."""
        self.model = _model_of(entry) or self.model
        self.thinking = _thinking_of(entry) or self.thinking
        if message := entry.message:
            self._add(entry, message, usage_holds=True)

    def _add(self, entry: Entry, message: AgentMessage, *, usage_holds: bool = False) -> None:
        if message.role == "system":
            self.system = SystemMessage.replay([self.system, message])
        elif message.role == "assistant" and usage_holds and not message.failed:
            usage = message.usage
            if usage.input or usage.cache_read or usage.cache_write:  # Some servers report nothing.
                self.measured = len(self.messages)
        self.messages.append(message)
        self.entry_ids.append(entry.id)


@without_collection()
def project(branch: list[Entry], warn: Warn) -> View:
    view = View([], [], SystemMessage.replay([]))
    view.model = next(filter(None, map(_model_of, reversed(branch))), None)
    view.thinking = next(filter(None, map(_thinking_of, reversed(branch))), None)
    compaction = _latest_compaction(branch)
    start = 0 if compaction < 0 else _open_with_summary(view, branch, compaction, warn)
    edits = _latest_edits(branch, start)
    stale_until = compaction  # Usage that was counted before the context changed describes another context.
    for position in range(start, len(branch)):
        entry = branch[position]
        if position <= compaction and entry.role in ("system", "compactionSummary"):
            continue  # The latest compaction stands in for these.
        message = entry.message
        if entry.incomplete:
            warn(f"Entry {entry.id} has parts that this version cannot read. They are kept, but not sent to the model.")
        if message and entry.id in edits and message.role in _EDITABLE_ROLES:
            edited_at, replacement = edits[entry.id]
            stale_until = max(stale_until, edited_at)
            message = None if replacement is None else _with_content(message, replacement["content"])
        if message:
            view._add(entry, message, usage_holds=position > stale_until)
    return view


def _model_of(entry: Entry) -> tuple[str, str] | None:
    if entry.type == "model_change":
        match entry.to_json():
            case {"provider": str(provider), "modelId": str(model_id)}:
                return provider, model_id
    elif entry.role == "assistant" and (reply := entry.message) and reply.role == "assistant" and reply.model:
        return reply.provider, reply.model
    return None


def _thinking_of(entry: Entry) -> str | None:
    level = entry.to_json().get("thinkingLevel") if entry.type == "thinking_level_change" else None
    return level if isinstance(level, str) else None


def _latest_compaction(branch: list[Entry]) -> int:
    """Its position, or -1. One whose summary cannot be read replaces nothing."""
    return next((n for n in reversed(range(len(branch))) if branch[n].type == "compaction" and branch[n].message), -1)


def _open_with_summary(view: View, branch: list[Entry], position: int, warn: Warn) -> int:
    """Add the prompt and summary of the compaction at `position`. Gives the position of the first entry it kept."""
    compaction = branch[position]
    stored = compaction.to_json()
    for message in (_checkpoint(stored, branch[:position]), compaction.message):
        if message:
            view._add(compaction, message)
    view.compacted = True
    earlier = range(position, -1, -1)
    start = next((n for n in earlier if branch[n].id == stored.get("firstKeptEntryId")), None)
    if start is None:
        warn(f"The first entry that compaction {compaction.id} kept is missing, so some context may be too.")
        start = next((n for n in earlier if branch[n].relinked), position)  # It was most likely in the latest gap.
    for entry in branch[:start]:
        entry.remember(None)
    return start


def _checkpoint(compaction: JsonObject, before: list[Entry]) -> AgentMessage | None:
    """The prompt and tools as they stood. Older compactions did not store them."""
    stored = compaction.get("systemMessage")
    if isinstance(stored, dict) and (checkpoint := read_message(stored | {"role": "system"})[0]):
        return checkpoint
    changes = [entry.message for entry in before if entry.role == "system"]
    return SystemMessage.replay([m for m in changes if isinstance(m, SystemMessage)]) if changes else None


def _latest_edits(branch: list[Entry], start: int) -> dict[str, tuple[int, JsonObject | None]]:
    """For each edited entry, the position of its last edit and the replacement."""
    edits = {}
    for position in range(start, len(branch)):
        if branch[position].type == "context_edit":
            match branch[position].to_json():
                case {"targetId": str(target), "replacement": None | {"content": str() | list()} as replacement}:
                    edits[target] = (position, replacement)
    return edits


def _with_content(message: AgentMessage, content: object) -> AgentMessage | None:
    needs_blocks = message.role in ("assistant", "toolResult")
    return read_message(message.to_json() | {"content": as_blocks(content) if needs_blocks else content})[0]
