"""A small agent loop, and the `pi` coding agent on top of it.

Nothing is imported until a name is used. Under `python -m pi_agent` this file runs while the working directory is
still first on `sys.path`, and a project's own `typing.py` must not be loaded in place of the real one.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from pi_agent.core.agent import Agent
    from pi_agent.core.function_tool import tool
    from pi_agent.core.hooks import Block, Hooks, Turn
    from pi_agent.core.loop import run_loop
    from pi_agent.core.tool import AgentTool, ToolContext, ToolError, ToolResult
else:

    def __getattr__(name: str) -> object:
        from pi_ai.lazy import lazy_exports

        homes = {
            "core.agent": "Agent",
            "core.function_tool": "tool",
            "core.hooks": "Block Hooks Turn",
            "core.loop": "run_loop",
            "core.tool": "AgentTool ToolContext ToolError ToolResult",
        }
        return lazy_exports(__name__, homes)[0](name)

    def __dir__() -> list[str]:
        return __all__


__all__ = ["Agent", "AgentTool", "Block", "Hooks", "ToolContext", "ToolError", "ToolResult", "Turn", "run_loop", "tool"]
