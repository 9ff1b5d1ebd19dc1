"""What a handler can see and do. It is the runtime itself, so an extension can do whatever the SDK can."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol, Unpack

from pi_agent.extensions.events import Delivery
from pi_agent.extensions.ui import UI
from pi_agent.resources.settings import Settings
from pi_agent.session import Session
from pi_agent.session.messages import CustomMessage
from pi_agent.tools import ToolConfig
from pi_ai.client import Client, Prompt
from pi_ai.jsonio import JsonObject
from pi_ai.messages import AssistantMessage, ImageContent
from pi_ai.model import Model
from pi_ai.options import Options

if TYPE_CHECKING:
    from pi_agent.runtime.budget import Budget
    from pi_agent.runtime.models import ModelChoice
    from pi_agent.runtime.navigation import Navigator
    from pi_agent.runtime.toolset import Toolset

Mode = Literal["sdk", "print", "json", "rpc", "terminal"]
Disposition = Literal["started", "queued", "handled"]


class ExtensionContext(Protocol):
    ui: UI
    mode: Mode
    session: Session
    """The current session: `session.branch()` to read it."""
    models: "ModelChoice"
    """The model and the thinking level."""
    tools: "Toolset"
    """Every tool, and which are active."""
    budget: "Budget"
    """The cost cap, and what has been spent."""
    sessions: "Navigator"
    """New, switch, fork and moves in the tree."""

    @property
    def cwd(self) -> Path: ...

    @property
    def agent_dir(self) -> Path: ...

    @property
    def trusted(self) -> bool:
        """Whether the project's own files may be loaded."""

    @property
    def settings(self) -> Settings: ...

    @property
    def tool_config(self) -> ToolConfig:
        """What the built-in tools were made with."""

    @property
    def client(self) -> Client:
        """The catalog and the credentials."""

    @property
    def busy(self) -> bool:
        """Whether a run or a summary is under way."""

    async def submit(
        self, text: str, images: Sequence[ImageContent] = (), *, delivery: Delivery | None = None
    ) -> Disposition:
        """Send text as the user. While the agent is busy, `delivery` must say when."""

    async def send(self, message: CustomMessage, *, delivery: Delivery | None = None) -> None:
        """Add a message to the history. With a `delivery`, the model also answers it."""

    def append_entry(self, custom_type: str, data: object) -> None:
        """Keep JSON in the session, on this branch. The model never sees it."""

    def entries_of(self, custom_type: str) -> list[JsonObject]:
        """The entries of this type on the current branch, oldest first. Each has its value under `data`."""

    async def complete(
        self, prompt: Prompt, *, model: Model | str | None = None, **options: Unpack[Options]
    ) -> AssistantMessage:
        """Ask a model on the side. The cost is recorded in the session and counts towards the cap."""

    async def compact(self, instructions: str | None = None) -> JsonObject:
        """Stop any run, and summarise the older history."""

    def abort(self) -> None:
        """Stop the current run or summary."""

    async def wait(self) -> None:
        """Wait until nothing more will happen."""

    async def reload(self) -> list[str]:
        """Load settings, resources and extensions again. Gives the errors of the extensions that did not load.

        Raises, and changes nothing, if one that worked now fails.
        """

    def shutdown(self) -> None:
        """Ask the program to exit once the agent has settled."""
