"""`/share` uploads the session as one HTML page to a secret gist. It needs GitHub's `gh`, logged in."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pi_agent.export import export_html
from pi_agent.extensions import ExtensionAPI, ExtensionContext

WARNING = "Anyone with the link can read every branch of it, with the files and the output that the agent saw."


def setup(pi: ExtensionAPI) -> None:
    @pi.command("share")
    async def share(arguments: str, ctx: ExtensionContext) -> None:
        """Upload this session to a secret gist."""
        if not await ctx.ui.confirm("Share this session?", WARNING, default=True):  # Headless, typing it is consent.
            return
        with TemporaryDirectory() as folder:
            gist = await pi.exec("gh", "gist", "create", export_html(ctx.session, Path(folder, "session.html")))
        ctx.ui.notify(f"Shared at {gist.text}")
