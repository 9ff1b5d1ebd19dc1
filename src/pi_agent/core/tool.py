"""What a tool is to the loop.

A tool that raises gives an error result. An abort reaches it as a cancellation at any `await`, and the model is then
shown the tool's last progress update.
"""

from collections.abc import Awaitable, Callable, Hashable, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec

from pi_ai import jsonio
from pi_ai.errors import PiError
from pi_ai.jsonio import JsonObject
from pi_ai.messages import ImageContent, TextContent, Tool, ToolResultMessage, Usage, UserBlock, text_of


class ToolError(PiError):
    """The call cannot be done. The model reads the message, so it should name the next step."""


class ToolResult(msgspec.Struct, frozen=True, rename="camel", omit_defaults=True):
    content: list[UserBlock]
    """What the model sees."""
    details: Any = None
    """JSON for the application, such as a diff. Stored in the session."""
    structured_content: Any = None
    """JSON for scripts that call the tool. Not stored."""
    is_error: bool = False
    usage: Usage | None = None
    """What the tool itself spent on models."""
    nested_calls: JsonObject | None = None
    """Bounded metadata of the calls that the tool made to other tools."""
    terminate: bool = False
    """Ends the run without another reply, if every result of the batch says so."""

    @classmethod
    def of(cls, text: str, **fields: Any) -> Self:
        return cls([TextContent(text=text)], **fields)

    @property
    def text(self) -> str:
        return text_of(self.content)

    def as_message(self, call_id: str, tool_name: str, duration_ms: int | None) -> ToolResultMessage:
        return ToolResultMessage(
            tool_call_id=call_id,
            tool_name=tool_name,
            content=self.content,
            details=self.details,
            usage=self.usage,
            nested_calls=self.nested_calls,
            is_error=self.is_error,
            duration_ms=duration_ms,
        )

    def checked(self) -> Self:
        """Raises now, while it can still become an error result, if this could not be stored."""
        if not all(isinstance(block, (TextContent, ImageContent)) for block in self.content):
            raise TypeError("A tool's content must be a list of TextContent and ImageContent.")
        jsonio.dumps([self.details, self.structured_content])
        return self


async def _no_other_tools(name: str, arguments: JsonObject) -> ToolResult:
    return ToolResult.of(f"There is no tool named {name}.", is_error=True)


class ToolContext(msgspec.Struct, frozen=True):
    cwd: Path
    call_id: str = ""
    env: Mapping[str, str | None] = {}
    """Variables for the commands that the tool starts, on top of ours. `None` unsets one."""
    update: Callable[[ToolResult], None] = lambda partial: None
    """Report progress. Each update replaces the one before."""
    call_tool: Callable[[str, JsonObject], Awaitable[ToolResult]] = _no_other_tools
    """Run another tool, through the same validation and hooks as a call from the model."""


class Claim(msgspec.Struct, frozen=True):
    """What a call touches. Calls with one key run in source order, unless they only read."""

    key: Hashable
    writes: bool


class AgentTool(msgspec.Struct, frozen=True):
    name: str
    description: str
    parameters: JsonObject
    """A JSON Schema. `execute` only ever gets arguments that satisfy it."""
    execute: Callable[[JsonObject, ToolContext], Awaitable[ToolResult]]
    sequential: bool = False
    """A batch with such a tool in it runs one call at a time."""
    prepare_arguments: Callable[[JsonObject], JsonObject] | None = None
    """Turns forms that models often send into the declared one, before validation."""
    claim: Callable[[JsonObject, ToolContext], Claim | None] | None = None
    snippet: str = ""
    """A line about the tool for the system prompt."""
    guidelines: tuple[str, ...] = ()
    """Rules that the system prompt gains while the tool is active."""
    output_schema: JsonObject | None = None
    """The shape of `ToolResult.structured_content`."""
    constrained_sampling: JsonObject | None = None

    @property
    def declaration(self) -> Tool:
        return Tool(
            name=self.name,
            description=self.description,
            parameters=self.parameters,
            constrained_sampling=self.constrained_sampling,
        )
