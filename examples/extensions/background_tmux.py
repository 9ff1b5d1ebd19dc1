"""Servers, watchers and long builds in tmux, on a server of this agent's own that ends with it."""

import os
from typing import Annotated

from pydantic import Field

from pi_agent.extensions import ExtensionAPI, ExtensionContext, SessionShutdown
from pi_agent.tools.truncate import truncate_tail

SOCKET = f"pi-{os.getpid()}"
TMUX = ("tmux", "-L", SOCKET, "-f", os.devnull)
Name = Annotated[str, Field(pattern=r"^\w[\w-]*$", description="A short name for the job")]


def setup(pi: ExtensionAPI) -> None:
    @pi.tool
    async def background_start(name: Name, command: str) -> str:
        """Start a shell command that keeps running, and return at once."""
        keep_output = ("set-option", "-g", "remain-on-exit", "on", ";")
        # tmux takes a `;` at the end of an argument for its own, so the command gets a line ending.
        await pi.exec(*TMUX, *keep_output, "new-session", "-d", "-s", name, "-x", "200", "bash", "-c", f"{command}\n")
        return f"Started. The user can watch it with: tmux -L {SOCKET} attach -t {name}"

    @pi.tool
    async def background_output(name: Name) -> str:
        """The latest output of a background job, and whether it is still running."""
        state = "#{?pane_dead,It has ended.,It is running.}"
        pane = ("-p", "-t", f"={name}:")
        screen = await pi.exec(*TMUX, "capture-pane", *pane, "-J", "-S", "-200")
        status = await pi.exec(*TMUX, "display-message", *pane, state)
        return f"{truncate_tail(screen.text).content}\n\n{status.text}"

    @pi.tool
    async def background_stop(name: Name) -> None:
        """End a background job, and free its name."""
        await pi.exec(*TMUX, "kill-session", "-t", f"={name}")

    @pi.on(SessionShutdown)
    async def stop_all(event: SessionShutdown, ctx: ExtensionContext) -> None:
        if event.reason == "quit":  # Jobs outlive a reload or a change of session.
            await pi.exec(*TMUX, "kill-server", check=False)
