"""One entry as HTML. Every string from the session passes through `text` or `markdown`, so none becomes markup."""

import html
import json
import re
from collections.abc import Iterable, Mapping

from markdown_it import MarkdownIt

from pi_agent.session import Entry
from pi_agent.session.messages import AgentMessage, BashExecutionMessage
from pi_agent.text import printable
from pi_ai.messages import AssistantMessage, ImageContent, SystemMessage, ToolCall, ToolResultMessage, UserBlock

_IMAGE_TYPES = frozenset({"image/png", "image/jpeg", "image/gif", "image/webp"})
_OPEN_LINES = 12
_SUBJECT_CHARS = 80
_MAX_MARKDOWN_CHARS = 200_000
_TITLES = {
    "user": "You",
    "assistant": "Assistant",
    "system": "Prompt and tools",
    "bashExecution": "Your command",
    "branchSummary": "Summary of another branch",
    "compactionSummary": "Compaction",
}
# Without the image rule, `![alt](url)` is a link, which loads nothing until it is followed.
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable("image")


def text(value: object) -> str:
    return html.escape(printable(str(value)))


def markdown(source: str) -> str:
    if len(source) > _MAX_MARKDOWN_CHARS:
        return _plain(source)
    return f'<div class="markdown">{_MARKDOWN.render(printable(source))}</div>'


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 or not amount else f"${amount:.4f}"


def _plain(source: str) -> str:
    return f'<div class="plain">{text(source)}</div>'


def _folded(title: str, body: str, *, start_open: bool = False) -> str:
    return f"<details{' open' * start_open}><summary>{text(title)}</summary>{body}</details>"


def _output(source: str) -> str:
    """Short output is shown. Longer output is a click away."""
    source = source.rstrip("\n")
    block, lines = f"<pre>{text(source)}</pre>" if source else "", source.count("\n") + 1
    if lines > _OPEN_LINES:
        return _folded(f"{lines:,} lines", block)
    return _folded(f"{len(source):,} characters", block) if len(source) > _OPEN_LINES * 200 else block


def _as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=str)


def _diff(source: str) -> str:
    kinds = {"+": "added", "-": "removed"}
    lines = (f'<span class="{kinds.get(line[:1], "same")}">{text(line)}\n</span>' for line in source.split("\n"))
    return f'<pre class="diff">{"".join(lines)}</pre>'


def _images(content: str | Iterable[UserBlock]) -> str:
    return "" if isinstance(content, str) else "".join(_image(block) for block in content if block.type == "image")


def _image(image: ImageContent) -> str:
    if image.mime_type in _IMAGE_TYPES and re.fullmatch(r"[A-Za-z0-9+/=\s]+", image.data):
        return f'<img alt="Attached image" src="data:{image.mime_type};base64,{image.data}">'
    return f'<p class="muted">An image of type {text(image.mime_type)} cannot be shown.</p>'


def subject(call: ToolCall) -> tuple[str, str]:
    """The argument that says most about a call: its name and value."""
    keys = (key for key in ("command", "pattern", "path") if isinstance(call.arguments.get(key), str))
    return next(((key, call.arguments[key]) for key in keys), ("", ""))


def _call(call: ToolCall) -> str:
    key, value = subject(call)
    rest = {name: argument for name, argument in call.arguments.items() if name != key}
    body = _output(rest.pop("content")) if isinstance(rest.get("content"), str) else ""
    body += _folded("Arguments", f"<pre>{text(_as_json(rest))}</pre>", start_open=not key) if rest else ""
    return f'<div class="call"><code><b>{text(call.name)}</b> {text(value)}</code>{body}</div>'


def _reply(message: AssistantMessage) -> str:
    parts = []
    for block in message.content:
        if block.type == "text":
            parts.append(markdown(block.text))
        elif block.type == "toolCall":
            parts.append(_call(block))
        elif block.thinking.strip() and not block.redacted:
            parts.append(_folded("Thinking", markdown(block.thinking)))
    endings = {"aborted": "Stopped.", "length": "Cut off at the output limit.", "error": "The request failed."}
    if message.stop_reason in endings:
        parts.append(f'<p class="error">{text(message.error_message or endings[message.stop_reason])}</p>')
    return "".join(parts)


def _result(message: ToolResultMessage) -> str:
    match message.details:
        case {"diff": str(diff)} if diff and not message.is_error:
            return _output(message.text) + _diff(diff)
    return _output(message.text) + _images(message.content)


def _prompt(message: SystemMessage) -> str:
    body = _folded("Prompt", f"<pre>{text(message.text)}</pre>") if message.text else ""
    if added := message.tools_added:
        tools = "".join(f"<p><code>{text(tool.name)}</code> {text(tool.description)}</p>" for tool in added)
        body += _folded("Tools: " + ", ".join(tool.name for tool in added), tools)
    if removed := message.tools_removed:
        body += f'<p class="muted">Tools removed: {text(", ".join(tool.name for tool in removed))}</p>'
    return body


def _command(message: BashExecutionMessage) -> str:
    ending = "Cancelled." if message.cancelled else message.exit_code and f"Exit status {message.exit_code}."
    body = f'<div class="call"><code><b>$</b> {text(message.command)}</code></div>{_output(message.output)}'
    return body + (f'<p class="error">{ending}</p>' if ending else "")


def body(message: AgentMessage) -> str:
    match message.role:
        case "user":
            return _plain(message.text) + _images(message.content)
        case "custom":
            return markdown(message.text) + _images(message.content)
        case "assistant":
            return _reply(message)
        case "toolResult":
            return _result(message)
        case "system":
            return _prompt(message)
        case "bashExecution":
            return _command(message)
        case "branchSummary" | "compactionSummary":
            return markdown(message.summary)


def title(message: AgentMessage, calls: Mapping[str, ToolCall]) -> str:
    """`calls` has the latest call with each id, so that a result can say what it answers."""
    if message.role == "toolResult":
        call = calls.get(message.tool_call_id)
        about = f": {subject(call)[1][:_SUBJECT_CHARS]}" if call and subject(call)[1] else ""
        return f"{message.tool_name} {'failed' if message.is_error else 'result'}{about}"
    return message.custom_type if message.role == "custom" else _TITLES[message.role]


def facts(entry: Entry, message: AgentMessage) -> list[str]:
    """What made a message, and what it cost."""
    if message.role == "assistant":
        usage = message.usage
        sent = usage.input + usage.cache_read + usage.cache_write
        price = "price unknown" if usage.cost.unknown else dollars(usage.cost.total)
        spent = [f"{sent:,} in, {usage.output:,} out", price] if sent or usage.output else []
        return [f"{message.provider}/{message.model}", *spent]
    found = [f"from {message.tokens_before:,} tokens"] if message.role == "compactionSummary" else []
    if entry.type in ("compaction", "branch_summary"):
        match entry.to_json():
            case {"usage": {"cost": {"total": int(total) | float(total)}}}:
                found.append(dollars(total))
    return found


def note(entry: Entry) -> str:
    """An entry that has no message to show. Bookkeeping that the page shows in other ways gives nothing."""
    match stored := entry.to_json():
        case {"type": "model_change", "provider": provider, "modelId": model_id}:
            return f"Model: {text(provider)}/{text(model_id)}"
        case {"type": "thinking_level_change", "thinkingLevel": level}:
            return f"Thinking: {text(level)}"
        case {"type": "context_edit", "targetId": target}:
            change = "changed for" if stored.get("replacement") else "hidden from"
            return f'<a href="#entry-{text(target)}">An earlier message</a> was {change} the model.'
        case {"type": "label" | "session_info" | "usage" | "custom"}:
            return ""
    return _folded(f"Entry of type {entry.role or entry.type}", f"<pre>{text(_as_json(stored))}</pre>")
