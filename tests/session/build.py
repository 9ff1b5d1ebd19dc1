"""Short ways to make messages, sessions and session files."""

import json

from pi_agent.session import Session
from pi_ai.messages import AssistantMessage, TextContent, ToolCall, ToolResultMessage, Usage, UserMessage

WHEN = "2025-01-02T03:04:05.000Z"
HEADER = {"type": "session", "version": 3, "id": "s1", "timestamp": WHEN, "cwd": "/project"}


def user(text):
    return UserMessage(content=text)


def reply(text="", *calls, tokens=0, cost=0, **fields):
    """Each call is `(id, tool, arguments)`."""
    content = [TextContent(text=text)] * bool(text) + [ToolCall(id=i, name=n, arguments=a) for i, n, a in calls]
    usage = Usage.model_validate({"input": tokens, "totalTokens": tokens, "cost": {"total": cost}})
    return AssistantMessage(**{"content": content, "provider": "p", "model": "m", "usage": usage} | fields)


def result(call_id, text, tool="read", **fields):
    return ToolResultMessage(tool_call_id=call_id, tool_name=tool, content=[TextContent(text=text)], **fields)


def session_of(*messages, directory=None, cwd="/project"):
    session = Session.create(cwd, directory)
    for message in messages:
        session.append_message(message)
    return session


def texts(session):
    return [message.text for message in session.view().messages]


def said(entry_id, parent_id, text=None, **fields):
    """A stored entry, by default a user's message whose text is its id."""
    links = {"type": "message", "id": entry_id, "parentId": parent_id, "timestamp": WHEN}
    return links | (fields or {"message": {"role": "user", "content": text or entry_id, "timestamp": 1}})


def line(value):
    return value if isinstance(value, bytes) else json.dumps(value, separators=(",", ":")).encode() + b"\n"


def write(path, *lines, header=HEADER):
    """Bytes are written as they are, and anything else as a line of JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"".join(map(line, [header, *lines] if header else lines)))
    return path
