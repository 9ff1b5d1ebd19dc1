"""Request headers that depend on the conversation. Credentials and a model's own headers are added elsewhere."""

from collections.abc import Sequence
from urllib.parse import quote

from pi_ai.wire.call import Call


def conversation_headers(call: Call, session_headers: Sequence[str] = ()) -> dict[str, str]:
    """`session_headers` are the names under which this protocol usually sends the session id."""
    headers = _affinity(call, session_headers)
    if name := call.compat.required_session_header:
        # A call outside any session is named after its first message.
        session_id = call.options.get("session_id") or f"pi-{call.messages[0].timestamp}"
        headers[name.lower()] = quote(session_id, errors="replace")
    return headers | (_initiator(call) if call.compat.send_initiator_headers else {})


def _affinity(call: Call, usual: Sequence[str]) -> dict[str, str]:
    if not (call.cache_key and call.compat.send_session_affinity_headers):
        return {}
    names = {
        "openai-nosession": [name for name in usual if not name.startswith("session")],
        "openrouter": ["x-session-id"],
    }
    return dict.fromkeys(names.get(call.compat.session_affinity_format, usual), call.cache_key)


def _initiator(call: Call) -> dict[str, str]:
    last = next(message for message in reversed(call.messages) if message.role != "system")
    headers = {"x-initiator": "user" if last.role == "user" else "agent"}
    contents = (message.content for message in call.messages if not isinstance(message.content, str))
    if any(block.type == "image" for content in contents for block in content):
        headers["copilot-vision-request"] = "true"
    return headers
