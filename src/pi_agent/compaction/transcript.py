"""Messages as one plain text, so that a model reports on the conversation instead of continuing it."""

from collections.abc import Iterable, Iterator

from pi_agent.session.messages import AgentMessage
from pi_ai import jsonio
from pi_ai.messages import ImageContent

_OUTPUT_CHARS = 2000


def shortened(text: str, limit_chars: int) -> str:
    """The start and the end of a text that is too long. Commands put their verdict last."""
    if len(text) <= limit_chars:
        return text
    head = limit_chars * 2 // 3
    return f"{text[:head]}\n[{len(text) - limit_chars} characters left out]\n{text[len(text) - limit_chars + head :]}"


def flatten(messages: Iterable[AgentMessage]) -> str:
    """What people and the model said is whole. Output and arguments are shortened, and thinking is left out."""
    return "\n\n".join(f"[{speaker}]: {text}" for message in messages for speaker, text in _parts(message) if text)


def _parts(message: AgentMessage) -> Iterator[tuple[str, str]]:
    match message.role:
        case "user" | "custom":
            yield "User" if message.role == "user" else "Note", message.text + _image_marks(message.content)
        case "assistant" if not message.failed:
            yield "Assistant", message.text
            for call in message.tool_calls:
                yield f"Call to {call.name}", shortened(jsonio.dumps(call.arguments).decode(), _OUTPUT_CHARS)
        case "toolResult":
            speaker = f"{'Error from' if message.is_error else 'Result of'} {message.tool_name}"
            yield speaker, shortened(message.text, _OUTPUT_CHARS) + _image_marks(message.content)
        case "bashExecution" if not message.exclude_from_context:
            yield "User", shortened(message.text, _OUTPUT_CHARS)
        case "branchSummary":
            yield "Notes on a path that was left", message.summary
        case "compactionSummary":
            yield "Earlier notes", message.summary


def _image_marks(content: str | Iterable[object]) -> str:
    return "" if isinstance(content, str) else "".join(" (image)" for block in content if type(block) is ImageContent)
