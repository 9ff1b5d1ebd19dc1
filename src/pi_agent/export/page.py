"""The whole page: totals, an outline of the tree, and every entry. The script only chooses which branch is shown."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files

from pi_agent.export import blocks
from pi_agent.export.blocks import text
from pi_agent.session import Entry, Session
from pi_agent.session.messages import AgentMessage
from pi_ai.messages import ToolCall

_OUTLINE_CHARS = 90
_MAX_INDENT = 8


def render_page(session: Session) -> str:
    style, script = ((files(__package__) / name).read_text(encoding="utf-8") for name in ("page.css", "page.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    # A second line of defence: were any markup to get through, it could neither run nor load anything.
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    current = set(session.branch())
    articles = "\n".join(_articles(session, current))
    title = text(session.name or f"Session {session.id}")
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; base-uri 'none'; form-action 'none'">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<nav aria-label="Session tree"><input type="search" placeholder="Filter the tree" aria-label="Filter the tree">
{_outline(session, current)}</nav>
<main>
<h1>{title}</h1>
{_totals(session)}
{articles}
</main>
<script>{script}</script>
</body>
</html>
"""


def _totals(session: Session) -> str:
    stats = session.stats()
    figures = {
        "Cost": blocks.dollars(stats.cost_usd) + " + unpriced calls" * stats.cost_unknown,
        "Prompts": f"{stats.user_messages:,}",
        "Tool calls": f"{stats.tool_calls:,}",
        "Tokens in": f"{stats.input_tokens:,}",
        "Tokens out": f"{stats.output_tokens:,}",
        "Cache read": f"{stats.cache_read_tokens:,}",
        "Cache write": f"{stats.cache_write_tokens:,}",
    }
    started = _when(str(session.header.get("timestamp", "")))
    cells = "".join(f"<div><dt>{name}</dt><dd>{value}</dd></div>" for name, value in figures.items())
    warnings = "".join(f'<p class="error">{text(warning)}</p>' for warning in session.warnings)
    return f'<p class="muted">{text(session.cwd)} · {text(started)} UTC</p><dl>{cells}</dl>{warnings}'


def _when(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ")


def _label(session: Session, entry: Entry) -> str:
    return f"<mark>{text(label)}</mark> " if (label := session.labels.get(entry.id)) else ""


def _articles(session: Session, current: set[Entry]) -> Iterator[str]:
    calls: dict[str, ToolCall] = {}
    for entry in session.entries():
        if entry.message and entry.message.role == "assistant":
            calls |= {call.id: call for call in entry.message.tool_calls}
        yield _article(session, entry, entry in current, calls)


def _article(session: Session, entry: Entry, current: bool, calls: Mapping[str, ToolCall]) -> str:
    """Every entry has one, even if empty, because the script follows their links."""
    message = entry.message
    if message is None:
        kind, content = "note", _label(session, entry) + blocks.note(entry)
    elif message.role == "custom" and not message.display:
        kind, content = "note", ""
    else:
        kind = message.role + " failed" * (message.role == "toolResult" and message.is_error)
        facts = text(" · ".join([*blocks.facts(entry, message), _when(entry.timestamp)]))
        heading = f"<b>{text(blocks.title(message, calls))}</b> {_label(session, entry)}<span>{facts}</span>"
        content = f"<header>{heading}</header>{blocks.body(message)}"
    parent = f' data-parent="entry-{text(entry.parent.id)}"' if entry.parent else ""
    return f'<article id="entry-{text(entry.id)}"{parent} class="{kind}{" off" * (not current)}">{content}</article>'


def _outline(session: Session, current: set[Entry]) -> str:
    """A line for each thing said. It steps in only where the tree forks."""
    tree, lines = session.tree(), []
    indents: dict[Entry | None, int] = {None: 0}
    starts_branch = False
    for entry, _ in tree.walk():
        forks = len(tree.children(entry.parent)) > 1
        indents[entry] = min(indents[entry.parent] + forks, _MAX_INDENT)
        starts_branch |= forks
        line = _label(session, entry) + text(_gist(entry.message)[:_OUTLINE_CHARS] if entry.message else "")
        if line:
            kinds = f"{entry.message.role if entry.message else ''}{' fork' * starts_branch}"
            attributes = f'class="{kinds}{" off" * (entry not in current)}" style="--indent:{indents[entry]}"'
            lines.append(f'<a href="#entry-{text(entry.id)}" {attributes}>{line}</a>')
            starts_branch = False
    return "\n".join(lines)


def _gist(message: AgentMessage) -> str:
    match message.role:
        case "user":
            return message.text.strip() or "(no text)"
        case "assistant":
            calls = ", ".join(f"{call.name} {blocks.subject(call)[1]}" for call in message.tool_calls)
            return re.sub(r"[*`#|]", "", message.text).strip() or calls or f"({message.stop_reason})"
        case "bashExecution":
            return f"$ {message.command}"
        case "branchSummary" | "compactionSummary":
            return blocks.title(message, {})
    return ""
