"""What the loop emits. A turn is one reply with the tool calls that it makes; a run is turns until there is no work."""

from collections.abc import Awaitable, Callable
from typing import Literal

from pi_agent.core.tool import ToolResult
from pi_ai.events import BlockEvent
from pi_ai.jsonio import JsonObject
from pi_ai.messages import AssistantMessage, ToolResultMessage, Usage
from pi_ai.record import Event, Record

Emit = Callable[[Event], Awaitable[None]]
"""The loop waits for it, so a message can be on disk before it is acted on."""


class AgentStart(Event, frozen=True):
    """A run starts, or starts again after a failure."""

    type: Literal["agent_start"] = "agent_start"


class AgentEnd(Event, frozen=True):
    """A run ended. A retry or a queued message may start another."""

    messages: list[Record]
    """What this run added."""
    will_retry: bool = False
    type: Literal["agent_end"] = "agent_end"


class TurnStart(Event, frozen=True):
    """A turn starts."""

    type: Literal["turn_start"] = "turn_start"


class TurnEnd(Event, frozen=True):
    """A reply and the results of all its calls are in."""

    message: AssistantMessage
    tool_results: list[ToolResultMessage]
    type: Literal["turn_end"] = "turn_end"


class MessageStart(Event, frozen=True):
    """A message of any role begins."""

    message: Record
    type: Literal["message_start"] = "message_start"


class MessageUpdate(Event, frozen=True):
    """Another piece of the reply arrived."""

    usage: Usage
    assistant_message_event: BlockEvent
    type: Literal["message_update"] = "message_update"


class MessageEnd(Event, frozen=True):
    """A message is complete."""

    message: Record
    type: Literal["message_end"] = "message_end"


class ToolExecutionStart(Event, frozen=True):
    """A tool was called. The call is not yet checked."""

    tool_call_id: str
    tool_name: str
    args: JsonObject
    parent_tool_call_id: str | None = None
    """Set when another tool made the call."""
    type: Literal["tool_execution_start"] = "tool_execution_start"


class ToolExecutionUpdate(Event, frozen=True):
    """A tool reported progress."""

    tool_call_id: str
    tool_name: str
    args: JsonObject
    partial_result: ToolResult
    parent_tool_call_id: str | None = None
    type: Literal["tool_execution_update"] = "tool_execution_update"


class ToolExecutionEnd(Event, frozen=True):
    """A call has its result, even if it was blocked."""

    tool_call_id: str
    tool_name: str
    result: ToolResult
    is_error: bool
    duration_ms: int | None = None
    """`None` if the tool did not run."""
    parent_tool_call_id: str | None = None
    type: Literal["tool_execution_end"] = "tool_execution_end"
