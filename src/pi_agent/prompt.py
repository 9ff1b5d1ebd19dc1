"""The system prompt, in named sections, and the message that brings a history up to date with it."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from pi_agent.core.tool import AgentTool
from pi_agent.resources import Resources, skills_section
from pi_ai.messages import SystemMessage, ToolReference

_PREAMBLE = (
    "You are pi, a coding agent working in the user's project. Look at the code before you change it, make the "
    "smallest change that does the job, and check that it works."
)
_RULES = ("Keep answers short, and name files by their path.", "Say so when something failed or was not checked.")
_PACKAGE = Path(__file__).parent


def manual_dir() -> Path:
    """The folder with `docs/` and `examples/`: inside an installed wheel, or the root of a checkout."""
    return _PACKAGE.parents[1] if _PACKAGE.parent.name == "src" else _PACKAGE / "manual"


def build_sections(
    resources: Resources, tools: Sequence[AgentTool], cwd: Path, extra: Mapping[str, str]
) -> dict[str, str]:
    """A prompt of the user's own takes the place of our preamble, tool list, rules and docs, and of nothing else."""
    parts: dict[str, str] = {}
    if not resources.system_prompt:
        parts["tools"] = _bullets(f"{tool.name}: {tool.snippet}" for tool in tools if tool.snippet)
        parts["rules"] = _bullets([*(rule for tool in tools for rule in tool.guidelines), *_RULES])
        parts["docs"] = (
            f"For questions about pi itself, or to extend it with a Python file, read docs/ (start with "
            f"extensions.md) and examples/ in {manual_dir()}"
        )
    parts["addendum"] = resources.append_system_prompt
    parts["project_context"] = "\n\n".join(f"## {file.path}\n\n{file.text.strip()}" for file in resources.context_files)
    if any(tool.name in ("read", "bash") for tool in tools):  # Without one, the model could not open a skill.
        parts["skills"] = skills_section(resources.skills)
    tagged = {
        name: f"<{name}>\n{text}\n</{name}>" for name, text in {**parts, **extra, "cwd": str(cwd)}.items() if text
    }
    return {"preamble": resources.system_prompt or _PREAMBLE, **tagged}


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in dict.fromkeys(lines))


def system_change(
    declared: SystemMessage, sections: Mapping[str, str], tools: Sequence[AgentTool]
) -> SystemMessage | None:
    """What must be added to a history that has `declared` so far. `None` if it is up to date."""
    old_sections = declared.sections or {}
    changed: dict[str, str | None] = dict.fromkeys(name for name in old_sections if name not in sections)
    changed |= {name: text for name, text in sections.items() if old_sections.get(name) != text}

    old_tools = {tool.name: (tool.description, tool.parameters) for tool in declared.tools_added or ()}
    added = [
        tool.declaration for tool in tools if old_tools.pop(tool.name, None) != (tool.description, tool.parameters)
    ]
    removed = [ToolReference(name=name) for name in old_tools]
    if not (changed or added or removed):
        return None
    return SystemMessage(sections=changed or None, tools_added=added or None, tools_removed=removed or None)
