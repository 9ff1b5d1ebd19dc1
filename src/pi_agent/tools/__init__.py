"""The built-in tools. They reach files and processes only through the operations in their `ToolConfig`."""

from pi_agent.core.tool import AgentTool
from pi_agent.tools.change import edit_tool, write_tool
from pi_agent.tools.config import FileKind, FileOperations, ProcessOperations, ToolConfig
from pi_agent.tools.read import read_tool
from pi_agent.tools.search import find_tool, grep_tool, ls_tool
from pi_agent.tools.shell import ShellOutcome, bash_tool, powershell_tool, run_shell

__all__ = [
    "FileKind",
    "FileOperations",
    "ProcessOperations",
    "ShellOutcome",
    "ToolConfig",
    "builtin_tools",
    "run_shell",
]


def builtin_tools(config: ToolConfig) -> list[AgentTool]:
    """All eight tools, of which the settings and flags choose the active ones."""
    makers = (read_tool, bash_tool, edit_tool, write_tool, grep_tool, find_tool, ls_tool, powershell_tool)
    return [make(config) for make in makers]
