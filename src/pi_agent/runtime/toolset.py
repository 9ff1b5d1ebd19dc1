"""Which tools exist, which the model is told about, and which other tools may call.

Nothing here is cached: the answers are derived from the registrations and the user's choices each time, so a tool
that arrives late, or a reload, needs no bookkeeping.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pi_agent.core.tool import AgentTool
from pi_agent.extensions.registrations import RegisteredTool
from pi_agent.resources.settings import select_tools
from pi_ai.errors import PiError, did_you_mean
from pi_ai.messages import SystemMessage

if TYPE_CHECKING:
    from pi_agent.runtime.runtime import Runtime

_MCP_PREFIX = "mcp__"


class Toolset:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        given = runtime.config.tools
        changes = [entry for entry in given or () if entry.startswith(("+", "-"))]
        if changes and len(changes) != len(given or ()):
            raise PiError("--tools takes either names, or only +name and -name entries. Do not mix the two.")
        self._changes = changes
        self._allowed = None if given is None or changes else list(given)
        self._switched: dict[str, bool] = {}

    def all(self) -> dict[str, RegisteredTool]:
        """Every tool that the user's flags leave within reach, by name."""
        return {name: each for name, each in self._registered().items() if self._reachable(name, each)}

    def active(self) -> list[AgentTool]:
        """The tools that are declared to the model."""
        tools = self.all()
        config = self._runtime.config
        defaults = () if config.no_builtin_tools else self._runtime.settings.default_tools
        usual = [*defaults, *(name for name, each in tools.items() if each.active)]
        chosen = set(select_tools(usual, self._changes) if self._changes else usual)
        if self._allowed is not None:
            chosen = {name for name, each in tools.items() if self._listed(name, each)}
        return [each.tool for name, each in tools.items() if self._switched.get(name, name in chosen)]

    def callable(self) -> list[AgentTool]:
        """The tools that another tool may call."""
        active = {tool.name for tool in self.active()}
        return [
            each.tool
            for name, each in self.all().items()
            if each.exposure in ("codemode", "deferred") or (each.exposure == "direct" and name in active)
        ]

    def activate(self, *names: str) -> None:
        """Declare these from the next turn on. What the user's flags rule out stays out."""
        self._switched |= {name: True for name in names if f"-{name}" not in self._changes}

    def deactivate(self, *names: str) -> None:
        self._switched |= dict.fromkeys(names, False)

    def set_active(self, names: Iterable[str]) -> None:
        self.deactivate(*self.all())
        self.activate(*names)

    def restore(self) -> None:
        """Go back to the tools that the current branch last declared, unless flags choose them."""
        config, view = self._runtime.config, self._runtime.session.view()
        self._switched = {}
        changes = [message for message in view.messages if type(message) is SystemMessage]
        if changes and config.tools is None and not config.no_builtin_tools:
            self.deactivate(*(tool.name for tool in self._runtime.workspace.builtin_tools))
            self.deactivate(*(gone.name for change in changes for gone in change.tools_removed or ()))
            self.activate(*(tool.name for tool in view.system.tools_added or ()))

    def check_names(self) -> None:
        """Refuse a mistyped flag. MCP tools cannot be checked, as their servers connect later."""
        config, known = self._runtime.config, self._registered()
        for entry in (*(config.tools or ()), *config.exclude_tools):
            name = entry.lstrip("+-")
            if name not in known and "mcp_" not in name and ("*" not in name or name != entry):
                hint = did_you_mean(name, known) or f" There are: {', '.join(known)}."
                raise PiError(f'There is no tool named "{name}".{hint}')
        for name in self._runtime.settings.default_tools:
            if name not in known and "mcp_" not in name:
                self._runtime.notice(f'defaultTools names "{name}", which is not a tool.{did_you_mean(name, known)}')

    def _registered(self) -> dict[str, RegisteredTool]:
        workspace = self._runtime.workspace
        tools = {tool.name: RegisteredTool(tool, active=False) for tool in workspace.builtin_tools}
        replaced = {name: each for extension in workspace.host.loaded for name, each in extension.tools.items()}
        for name, each in replaced.items():  # A stand-in for a built-in tool is active only if that one would be.
            tools[name] = replace(each, active=False) if name in tools and not self._no_builtins else each
        return tools

    @property
    def _no_builtins(self) -> bool:
        return self._runtime.config.no_builtin_tools

    def _reachable(self, name: str, tool: RegisteredTool) -> bool:
        if tool.exposure == "hidden" or _matches(name, self._runtime.config.exclude_tools):
            return False
        if self._allowed is None or _matches(name, self._allowed):
            return True
        filters_mcp = not self._allowed or any(entry.startswith(_MCP_PREFIX) for entry in self._allowed)
        return (tool.namespace or "").startswith("mcp") and not filters_mcp

    def _listed(self, name: str, tool: RegisteredTool) -> bool:
        return tool.exposure in ("direct", "model-only") and _matches(name, self._allowed or ())


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)
