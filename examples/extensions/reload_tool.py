"""A `reload` tool, so that the agent can write an extension and use it without waiting for you to type `/reload`.

Whatever it writes then runs inside pi, with your permissions, and can remove your other extensions' checks.
"""

from pi_agent.extensions import ExtensionAPI, ToolError, tool


def setup(pi: ExtensionAPI) -> None:
    @pi.tool
    @tool(sequential=True)  # After any `write` that the same reply asks for.
    async def reload() -> str:
        """Load pi's extensions, skills and settings again after you change one. New tools work from your next reply."""
        if errors := await pi.ctx.reload():
            raise ToolError("These extensions did not load. Fix them and reload again.\n" + "\n".join(errors))
        skipped = "" if pi.ctx.trusted else " This project is not trusted, so its .pi folder was not read."
        return f"Reloaded.{skipped} Your tools: {', '.join(each.name for each in pi.ctx.tools.active())}."
