"""System messages: the leading one, and changes to the prompt or the tools in mid-history."""

from pi_ai.compat import Compat
from pi_ai.messages import Message, SystemMessage, UserMessage, text_of
from pi_ai.transform.target import Target, changed
from pi_ai.transform.text import is_blank


def update_text(change: SystemMessage) -> str:
    """How a model is told of a change to its prompt in mid-conversation."""
    parts = [text_of(change.content)]
    for name, text in (change.sections or {}).items():
        news = "no longer applies." if text is None else f"now reads:\n\n{text}"
        parts.append(f'The part of your instructions named "{name}" {news}')
    return "\n\n".join(part for part in parts if not is_blank(part))


def fold_system_messages(messages: list[Message], target: Target) -> list[Message]:
    """Put one system message first. It takes in whatever the model cannot be told later."""
    start = next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))
    changes = [message for message in messages if message.role == "system"]
    rest = messages[start:]
    if len(changes) == start:
        return [SystemMessage.replay(changes), *rest]
    if not target.compat.supports_mid_convo_system_messages:
        target.report(f"folded {len(changes) - start} later system message(s) into the leading prompt")
        return [SystemMessage.replay(changes), *(message for message in rest if message.role != "system")]
    leading, later = SystemMessage.replay(changes[:start]), changes[start:]
    if not _tools_can_change_in_place(leading, later, target.compat):
        target.report("moved changes to the tools into the leading tool list")
        leading = changed(leading, tools_added=SystemMessage.replay(changes).tools_added)
        rest = [changed(m, tools_added=None, tools_removed=None) if m.role == "system" else m for m in rest]
    return [leading, *(m for m in rest if m.role != "system" or m.tools_added or m.tools_removed or update_text(m))]


def _tools_can_change_in_place(leading: SystemMessage, later: list[SystemMessage], compat: Compat) -> bool:
    added = [tool.name for change in later for tool in change.tools_added or ()]
    removes = any(change.tools_removed for change in later)
    if not (added or removes):
        return True
    if not leading.tools_added:
        return False
    if compat.supports_mid_convo_tool_changes:
        return True
    names = added + [tool.name for tool in leading.tools_added]
    only_adds = not removes and len(set(names)) == len(names)
    can_add = (
        compat.supports_mid_convo_tool_additions or compat.supports_additional_tools or compat.supports_tool_search
    )
    return only_adds and can_add


def place_system_messages(messages: list[Message], target: Target) -> list[Message]:
    """Where a later system message is refused for its neighbours, move it or let the user say it."""
    placement = target.compat.system_message_placement
    if placement == "anywhere":
        return messages
    placed, waiting = messages[:1], list[Message]()
    for message in messages[1:]:
        if message.role == "system" and placement == "as-user":
            target.report("sent a system message as user text")
            placed.append(UserMessage(content=update_text(message), timestamp=message.timestamp))
        elif message.role == "system":
            (waiting if placed[-1].role == "assistant" else placed).append(message)
        elif waiting and message.role == "user":
            target.report("moved a system message after the user's turn")
            placed += [message, *waiting]
            waiting = []
        else:
            placed += [*waiting, message]
            waiting = []
    return placed + waiting
