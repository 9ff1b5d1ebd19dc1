"""Messages as most Python libraries write them, a string or a chat-completions dict, turned into Pi's JSON."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from pi_ai import jsonio
from pi_ai.jsonio import JsonObject


def in_pi_shape(messages: Iterable[Any]) -> Iterator[Any]:
    """Anything else, such as a message that has that shape already, is left for validation."""
    tool_names: dict[str, str] = {}
    for message in messages:
        if isinstance(message, str):
            yield {"role": "user", "content": message}
        elif isinstance(message, dict) and not ("stopReason" in message or "toolCallId" in message):  # Pi's own keys.
            yield _message(message, tool_names)
        else:
            yield message


def _message(message: JsonObject, tool_names: dict[str, str]) -> JsonObject:
    content = message.get("content")
    match message:
        case {"role": "developer"}:
            return message | {"role": "system"}
        case {"role": "user", "content": list()}:
            return message | {"content": _blocks(content)}
        case {"role": "assistant"}:
            calls = [_call(each) for each in message.get("tool_calls") or ()]
            tool_names |= {call["id"]: call["name"] for call in calls}
            rest = {key: value for key, value in message.items() if key != "tool_calls"}
            return rest | {"content": [*_blocks(content), *calls]}
        case {"role": "tool", "tool_call_id": str(call_id)}:
            name = tool_names.get(call_id) or message.get("name", "")
            return {"role": "toolResult", "toolCallId": call_id, "toolName": name, "content": _blocks(content)}
    return message


def _blocks(content: object) -> list[Any]:
    return [_block(each) for each in (content if isinstance(content, list) else [content] if content else [])]


def _block(block: object) -> object:
    match block:
        case str():
            return {"type": "text", "text": block}
        case {"type": "image_url", "image_url": {"url": str(url)} | str(url)}:
            if not (found := re.fullmatch(r"(?s)data:([^;,]+);base64,(.*)", url)):
                raise ValueError("an image must be a base64 data: URL. Download it, and use ImageContent.from_bytes")
            return {"type": "image", "mimeType": found[1], "data": found[2]}
    return block


def _call(call: Mapping[str, Any]) -> JsonObject:
    match call:
        case {"id": str(call_id), "function": {"name": str(name), "arguments": str(arguments)}}:
            return {"type": "toolCall", "id": call_id, "name": name, "arguments": jsonio.loads(arguments or "{}")}
    raise ValueError("each of tool_calls needs an id, and a function with a name and its arguments as JSON text")
