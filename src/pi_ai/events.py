"""What a stream yields: `Start`, then each block's start, deltas and end, then `Done` or `Error`.

Events are deltas. The message so far is on the stream (`Reply.message`) and is built only when asked for.
Blocks may overlap, so go by `content_index`.
"""

from typing import Literal

from pi_ai.messages import AssistantMessage, StopReason, ToolCall
from pi_ai.record import Event


class Start(Event, frozen=True):
    type: Literal["start"] = "start"


class TextStart(Event, frozen=True):
    content_index: int
    type: Literal["text_start"] = "text_start"


class TextDelta(Event, frozen=True):
    content_index: int
    delta: str
    type: Literal["text_delta"] = "text_delta"


class TextEnd(Event, frozen=True):
    content_index: int
    content: str
    type: Literal["text_end"] = "text_end"


class ThinkingStart(Event, frozen=True):
    content_index: int
    type: Literal["thinking_start"] = "thinking_start"


class ThinkingDelta(Event, frozen=True):
    content_index: int
    delta: str
    type: Literal["thinking_delta"] = "thinking_delta"


class ThinkingEnd(Event, frozen=True):
    content_index: int
    content: str
    type: Literal["thinking_end"] = "thinking_end"


class ToolCallStart(Event, frozen=True):
    content_index: int
    id: str
    tool_name: str
    type: Literal["toolcall_start"] = "toolcall_start"


class ToolCallDelta(Event, frozen=True):
    content_index: int
    delta: str
    """A piece of the arguments' JSON text."""
    type: Literal["toolcall_delta"] = "toolcall_delta"


class ToolCallEnd(Event, frozen=True):
    content_index: int
    tool_call: ToolCall
    type: Literal["toolcall_end"] = "toolcall_end"


class Done(Event, frozen=True):
    reason: StopReason
    message: AssistantMessage
    type: Literal["done"] = "done"


class Error(Event, frozen=True):
    """The call failed or was aborted. The message has all the content and usage that had arrived."""

    reason: StopReason
    message: AssistantMessage
    type: Literal["error"] = "error"


BlockEvent = (
    TextStart
    | TextDelta
    | TextEnd
    | ThinkingStart
    | ThinkingDelta
    | ThinkingEnd
    | ToolCallStart
    | ToolCallDelta
    | ToolCallEnd
)
StreamEvent = Start | BlockEvent | Done | Error
