"""The loaded extensions, and the calls into them. An extension's error is reported and never spreads."""

import asyncio
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from pi_agent.core.hooks import Block
from pi_agent.extensions.api import ExtensionAPI
from pi_agent.extensions.context import ExtensionContext
from pi_agent.extensions.events import Intervention
from pi_agent.extensions.registrations import Extension
from pi_agent.resources import Resources, SourceInfo
from pi_ai.awaiting import settled
from pi_ai.catalog import Catalog
from pi_ai.errors import PiError, describe
from pi_ai.record import Event

_I = TypeVar("_I", bound=Intervention)


class ExtensionError(Event, frozen=True):
    """An extension failed to load, or one of its handlers raised."""

    extension_path: str
    event: str
    error: str
    """With the file and the line."""
    type: Literal["extension_error"] = "extension_error"


class Host(msgspec.Struct):
    ctx: ExtensionContext
    catalog: Catalog
    resources: Resources
    flag_values: dict[str, bool | str]
    report: Callable[[ExtensionError], None]
    loaded: list[Extension] = msgspec.field(default_factory=list)
    broken: list[ExtensionError] = msgspec.field(default_factory=list)

    async def load(self, source: SourceInfo, find_setup: Callable[[], Callable[[ExtensionAPI], object]]) -> None:
        """Import an extension and run its `setup`. If either fails, nothing of it stays."""
        extension = Extension(source)
        try:
            await settled(find_setup()(ExtensionAPI(extension, self)))
        except (Exception, SystemExit) as error:
            self.broken.append(_describe(extension, "load", error))
            await self._unload(extension)
        else:
            self.loaded.append(extension)

    async def close(self) -> None:
        while self.loaded:
            await self._unload(self.loaded.pop())

    async def call(self, extension: Extension, occasion: str, function: Callable[[], object]) -> object:
        """What some code of an extension returns, or the `ExtensionError` that was reported for it."""
        try:
            return await settled(function())
        except (Exception, SystemExit) as error:
            return self.failed(extension, occasion, error)

    def failed(self, extension: Extension, occasion: str, error: BaseException) -> ExtensionError:
        described = _describe(extension, occasion, error)
        self.report(described)
        return described

    def handles(self, event: Any) -> bool:
        return any(event.type in extension.handlers for extension in self.loaded)

    async def notify(self, event: Any) -> None:
        for extension, handler in self._handlers(event.type):
            await self.call(extension, event.type, partial(handler, event, self.ctx))

    async def intervene(self, event: _I) -> tuple[_I, object]:
        """The event as the handlers left it, and the decision that one of them made, if any did."""
        name: str = event.type  # type: ignore[attr-defined]
        for extension, handler in self._handlers(name):
            answer = await self.call(extension, name, partial(handler, event, self.ctx))
            if isinstance(answer, type(event)):
                event = answer
            elif isinstance(answer, event.decisions):
                return event, answer
            elif answer is not None:
                if not isinstance(answer, ExtensionError):
                    allowed = ", ".join(["None", "event.replace(...)", *(kind.__name__ for kind in event.decisions)])
                    mistake = TypeError(f"a handler returned a {type(answer).__name__}; it may return {allowed}")
                    answer = self.failed(extension, name, mistake)
                if event.fails_closed:
                    return event, Block(f"It was blocked because an extension failed: {answer.error}")
        return event, None

    def sections(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for extension in self.loaded:
            for name, text_for in extension.sections.items():
                try:
                    found |= {name: str(text)} if (text := text_for(self.ctx)) else {}
                except Exception as error:
                    self.failed(extension, "prompt_section", error)
        return found

    def _handlers(self, name: str) -> Iterator[tuple[Extension, Callable[[Any, ExtensionContext], object]]]:
        for extension in list(self.loaded):
            for handler in list(extension.handlers.get(name, ())):
                yield extension, handler

    async def _unload(self, extension: Extension) -> None:
        for provider_id in extension.providers:
            self.catalog.unregister_provider(provider_id)
        tasks = extension.tasks - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _describe(extension: Extension, occasion: str, error: BaseException) -> ExtensionError:
    """Points at the deepest line that is the extension's own, since that is the one that its author can change."""
    path = extension.source.path
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).is_relative_to(path)]
    frame = (own or frames[2:] or [None])[-1]
    place = f"{frame.filename}:{frame.lineno}" if frame and (own or not isinstance(error, PiError)) else path
    cause = describe(error)
    if isinstance(error, SyntaxError):
        place, cause = f"{error.filename}:{error.lineno}", f"SyntaxError: {error.msg}"
    return ExtensionError(path, occasion, f"{place}: {cause}")
