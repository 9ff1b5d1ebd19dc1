"""How an extension reaches the user, whichever mode is running.

This class is the headless behaviour: a question gets its default at once. The terminal and RPC modes override it.
"""

import logging
from collections.abc import Sequence
from typing import Literal

Level = Literal["info", "warning", "error"]
Placement = Literal["aboveEditor", "belowEditor"]


class UI:
    interactive = False
    """Whether there is somebody to answer. For a time limit on a question, wrap it in `asyncio.timeout`."""

    async def confirm(self, title: str, message: str = "", *, default: bool = False) -> bool:
        """Yes or no. `default` is the answer when nobody can be asked; dismissing the question is a no."""
        return default

    async def select(self, title: str, options: Sequence[str]) -> str | None:
        """One of the options, or `None` if the user did not choose."""
        return None

    async def input(self, title: str, placeholder: str = "") -> str | None:
        """A line of text, or `None`."""
        return None

    async def editor(self, title: str, prefill: str = "") -> str | None:
        """Several lines of text, or `None`."""
        return None

    def notify(self, message: str, level: Level = "info") -> None:
        logging.getLogger("pi_agent").log(logging.getLevelNamesMapping()[level.upper()], "%s", message)

    def set_status(self, key: str, text: str | None) -> None:
        """Show a few words in the footer. `None` removes them."""

    def set_widget(self, key: str, lines: Sequence[str] | None, placement: Placement = "aboveEditor") -> None:
        """Show lines beside the editor. `None` removes them."""

    def set_title(self, title: str) -> None:
        """Set the terminal window's title."""

    def set_editor_text(self, text: str) -> None:
        """Put text in the editor for the user to send."""

    def clear(self) -> None:
        """Remove every status and widget. The runtime does this when the extensions that set them are unloaded."""
