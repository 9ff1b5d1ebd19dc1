"""Where the session is, what it has used, and which model answers."""

from contextlib import suppress
from pathlib import Path

from pi_agent.modes.terminal.view.canvas import Canvas, Span, span_cells
from pi_agent.modes.terminal.view.figures import count, short_path
from pi_agent.runtime.commands import get_session_stats
from pi_agent.runtime.runtime import Runtime
from pi_agent.session.stats import Stats
from pi_ai.errors import PiError
from pi_ai.userfiles import read_text


def footer_rows(canvas: Canvas, runtime: Runtime) -> list[str]:
    """In a narrow window, the folder gives way first, and the figures take a row of their own."""
    branch, name = _git_branch(runtime.cwd), runtime.session.name
    about = (f" ({branch})" if branch else "") + (f" · {name}" if name else "")
    folder = short_path(runtime.cwd)
    place = [("dim", (folder if len(folder + about) <= canvas.width else f"…/{runtime.cwd.name}") + about)]
    used, model = _usage(runtime), _model(runtime, canvas.width)
    if span_cells([*used, *model]) + 2 <= canvas.width:
        return [canvas.row(*place), canvas.spread(used, model)]
    return [canvas.row(*place), canvas.row(*used), canvas.row(*model)]


def cost(stats: Stats) -> str:
    """An unknown price is never shown as free."""
    known = f"${stats.cost_usd:.3f}"
    return known if not stats.cost_unknown else f"{known}+?" if stats.cost_usd else "$?"


def _usage(runtime: Runtime) -> list[Span]:
    stats, figures = runtime.session.stats(), []
    if stats.total_tokens:
        sent = stats.total_tokens - stats.output_tokens
        figures += [f"↑{count(sent)} ↓{count(stats.output_tokens)}"]
        figures += [f"{stats.cache_read_tokens / sent:.0%} cached"] if stats.cache_read_tokens else []
        figures += [cost(stats)]
    spans = [("dim", "".join(f"{figure} · " for figure in figures))]
    if context := get_session_stats(runtime).get("contextUsage"):
        percent = context["percent"]
        style = "dim" if (percent or 0) < 70 else "warning" if percent < 90 else "error"
        spans.append((style, f"{'?' if percent is None else f'{percent:.0f}'}% of {count(context['contextWindow'])}"))
    return spans


def _model(runtime: Runtime, width: int) -> list[Span]:
    model = runtime.models.model
    if model is None:
        return [("warning", "No model yet: /login")]
    level = f" · {runtime.models.thinking.replace('off', 'thinking off')}" if model.reasoning else ""
    room = max(width - len(level), 2)
    name = model.ref if len(model.ref) <= room else "…" + model.ref[1 - room :]
    return [("muted", name), (f"thinking{runtime.models.thinking.title()}", level)]


def _git_branch(cwd: Path) -> str | None:
    """From the files, since running git would cost more than a frame."""
    with suppress(PiError, OSError):
        git = next((folder / ".git" for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), None)
        if git and git.is_file():  # A worktree or a submodule.
            git = git.parent / (read_text(git) or "").removeprefix("gitdir:").strip()
        if head := git and read_text(git / "HEAD"):
            return head.removeprefix("ref: refs/heads/").strip() if head.startswith("ref:") else head[:7]
    return None
