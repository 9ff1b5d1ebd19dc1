"""What extensions register."""

import asyncio
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from pi_agent.core.tool import AgentTool
from pi_agent.resources import SourceInfo

if TYPE_CHECKING:
    from pi_agent.extensions.context import ExtensionContext

Exposure = Literal["direct", "model-only", "codemode", "deferred", "hidden"]
"""`direct`: declared to the model and callable by other tools, while active. `model-only`: never callable by tools.
`codemode` and `deferred`: always callable by tools, and declared only once activated. `hidden`: out of reach."""


class RegisteredTool(msgspec.Struct, frozen=True):
    tool: AgentTool
    exposure: Exposure = "direct"
    active: bool = True
    """Whether it is declared unless the user says otherwise."""
    namespace: str | None = None
    """A group of related tools, such as those of one MCP server."""


class Command(msgspec.Struct, frozen=True):
    name: str
    description: str
    run: "Callable[[str, ExtensionContext], object]"


class Shortcut(msgspec.Struct, frozen=True):
    key: str
    description: str
    run: "Callable[[ExtensionContext], object]"


class Flag(msgspec.Struct, frozen=True):
    name: str
    description: str
    default: bool | str | None
    _given: Mapping[str, bool | str]

    @property
    def value(self) -> bool | str | None:
        """Known from `SessionStart` on: the command line cannot be read until every flag is declared."""
        return self._given.get(self.name, self.default)


class Extension:
    """One extension's registrations. Dropping this object undoes them all, which is how a reload leaves nothing."""

    def __init__(self, source: SourceInfo) -> None:
        self.source = source
        self.handlers: dict[str, list[Callable[[Any, ExtensionContext], object]]] = {}
        self.tools: dict[str, RegisteredTool] = {}
        self.commands: dict[str, Command] = {}
        self.shortcuts: dict[str, Shortcut] = {}
        self.flags: dict[str, Flag] = {}
        self.sections: dict[str, Callable[[ExtensionContext], str | None]] = {}
        self.renderers: dict[str, Callable[[Any], object]] = {}
        self.providers: set[str] = set()
        self.tasks: set[asyncio.Task[None]] = set()
