"""The `pi` that an extension's `setup` is given. Its methods also work later, from any handler."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, overload

from pi_agent.core.tool import AgentTool
from pi_agent.extensions.context import ExtensionContext
from pi_agent.extensions.registrations import Command, Exposure, Extension, Flag, RegisteredTool, Shortcut
from pi_ai.errors import PiError, did_you_mean
from pi_ai.jsonio import JsonObject
from pi_ai.record import Event

if TYPE_CHECKING:
    from pi_agent.extensions.host import Host

_E = TypeVar("_E", bound=Event)
_Handler = Callable[[_E, ExtensionContext], object]
_CommandFunction = TypeVar("_CommandFunction", bound=Callable[[str, ExtensionContext], object])
_ShortcutFunction = TypeVar("_ShortcutFunction", bound=Callable[[ExtensionContext], object])
_SectionFunction = TypeVar("_SectionFunction", bound=Callable[[ExtensionContext], str | None])
_Renderer = TypeVar("_Renderer", bound=Callable[[Any], object])
_Tool = TypeVar("_Tool", bound=AgentTool | Callable[..., object])


def event_types() -> dict[str, type[Event]]:
    """Every event that a handler can be given, by Pi's name for it."""
    found, kinds = {}, [Event]
    for kind in kinds:
        kinds += kind.__subclasses__()
        if "type" in kind.__struct_fields__ and kind.__module__.startswith("pi_agent."):
            found[kind.__struct_defaults__[-1]] = kind
    return found


class ExtensionAPI:
    def __init__(self, extension: Extension, host: "Host") -> None:
        self._extension, self._host = extension, host

    @property
    def ctx(self) -> ExtensionContext:
        """What handlers are given, for use in tools and background tasks. Not for use during `setup`."""
        return self._host.ctx

    @overload
    def on(self, event: type[_E]) -> Callable[[_Handler[_E]], _Handler[_E]]: ...
    @overload
    def on(self, event: str) -> Callable[[_Handler[Any]], _Handler[Any]]: ...
    def on(self, event: type[Event] | str) -> Callable[[_Handler[Any]], _Handler[Any]]:
        """Decorate `handler(event, ctx)`, sync or async. Handlers run in the order in which they were added."""
        known = event_types()
        name = next((name for name, kind in known.items() if event in (name, kind)), None)
        if name is None:
            raise PiError(f"There is no event {event!r}.{did_you_mean(str(event), known)}")

        def register(handler: _Handler[Any]) -> _Handler[Any]:
            self._extension.handlers.setdefault(name, []).append(handler)
            return handler

        return register

    def tool(
        self, tool: _Tool, *, exposure: Exposure = "direct", active: bool = True, namespace: str | None = None
    ) -> _Tool:
        """Add a tool: an `AgentTool`, or a typed function. It replaces any earlier tool of that name."""
        made: AgentTool
        if isinstance(tool, AgentTool):
            made = tool
        else:
            from pi_agent.core import function_tool

            made = function_tool.tool(tool)
        declared = active and exposure in ("direct", "model-only")
        self._extension.tools[made.name] = RegisteredTool(made, exposure, declared, namespace)
        return tool

    def remove_tool(self, name: str) -> None:
        """Withdraw one of this extension's own tools."""
        self._extension.tools.pop(name, None)

    def command(self, name: str, description: str = "") -> Callable[[_CommandFunction], _CommandFunction]:
        """Decorate `run(arguments, ctx)` to add `/name`. The description defaults to the docstring."""

        def register(run: _CommandFunction) -> _CommandFunction:
            self._extension.commands[name] = Command(name, description or _summary(run), run)
            return run

        return register

    def shortcut(self, key: str, description: str = "") -> Callable[[_ShortcutFunction], _ShortcutFunction]:
        """Decorate `run(ctx)` to bind a key, such as `ctrl+alt+p`, in the terminal."""

        def register(run: _ShortcutFunction) -> _ShortcutFunction:
            self._extension.shortcuts[key] = Shortcut(key, description or _summary(run), run)
            return run

        return register

    def flag(self, name: str, description: str = "", *, default: bool | str | None = False) -> Flag:
        """Add `--name` to the command line: a switch if the default is a bool, else an option that takes a value."""
        flag = self._extension.flags[name] = Flag(name, description, default, self._host.flag_values)
        return flag

    def prompt_section(self, name: str) -> Callable[[_SectionFunction], _SectionFunction]:
        """Decorate `text(ctx)`, which is asked before each turn for a part of the system prompt, or `None`."""

        def register(text: _SectionFunction) -> _SectionFunction:
            self._extension.sections[name] = text
            return text

        return register

    def renderer(self, name: str) -> Callable[[_Renderer], _Renderer]:
        """Decorate a function that shows a tool's `ToolExecutionEnd`, or a `CustomMessage` of that custom type.

        It returns text or anything that rich can print. Only the terminal uses it.
        """

        def register(render: _Renderer) -> _Renderer:
            self._extension.renderers[name] = render
            return render

        return register

    def provider(self, provider_id: str, config: JsonObject) -> None:
        """Add or change a provider, described as in `models.json`."""
        self._host.catalog.register_provider(provider_id, config)
        self._extension.providers.add(provider_id)

    def add_resources(
        self, *, skills: Iterable[Path] = (), prompts: Iterable[Path] = (), themes: Iterable[Path] = ()
    ) -> None:
        """Load more skills, prompt templates or themes, from files or folders."""
        self._host.resources.add_paths(self._extension.source.path, skills=skills, prompts=prompts, themes=themes)

    def spawn(self, work: Awaitable[object]) -> asyncio.Task[None]:
        """Run something in the background. An error is reported, and unloading the extension cancels it."""

        async def run() -> None:
            await self._host.call(self._extension, "task", lambda: work)

        task = asyncio.create_task(run())
        self._extension.tasks.add(task)
        task.add_done_callback(self._extension.tasks.discard)
        return task


def _summary(function: object) -> str:
    return (function.__doc__ or "").strip().partition("\n")[0]
