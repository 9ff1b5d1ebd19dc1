"""Assembles one assistant message from what a protocol decodes, and emits the stream's events.

A protocol names each block by any key that it likes. Block order, indexes, partial JSON and cost are settled here.
"""

import time
from collections.abc import Hashable
from typing import Literal

from pydantic_core import from_json

from pi_ai import events, jsonio
from pi_ai.cost import priced
from pi_ai.failure import Failure
from pi_ai.jsonio import JsonObject
from pi_ai.messages import AssistantBlock, AssistantMessage, StopReason, TextContent, ThinkingContent, ToolCall, Usage
from pi_ai.model import Model
from pi_ai.record import now_ms


class Block:
    """A block as far as it has arrived."""

    def __init__(self, kind: Literal["text", "thinking", "toolCall"], index: int) -> None:
        self.kind = kind
        self.index = index
        self.pieces: list[str] = []
        self.signature: str | None = None
        self.redacted: bool | None = None
        self.id = ""
        self.name = ""
        self.open = True

    def content(self) -> AssistantBlock:
        text = "".join(self.pieces)
        if self.kind == "text":
            return TextContent(text=text, text_signature=self.signature)
        if self.kind == "thinking":
            return ThinkingContent(thinking=text, thinking_signature=self.signature, redacted=self.redacted)
        arguments, error = _parse_arguments(text)
        return ToolCall(
            id=self.id, name=self.name, arguments=arguments, thought_signature=self.signature, arguments_error=error
        )


def _parse_arguments(text: str) -> tuple[JsonObject, str | None]:
    """The arguments, and why they cannot be trusted. Of cut-off text, the part that has arrived is given."""
    try:
        value, error = jsonio.loads(text.strip() or "{}"), None
    except ValueError as cause:
        error = f"they are cut off or are not valid JSON ({cause})"
        try:
            value = from_json(text.encode(errors="replace"), allow_partial="trailing-strings")
        except ValueError:
            value = None
    return (value, error) if isinstance(value, dict) else ({}, error or "they are not a JSON object")


class MessageBuilder:
    def __init__(self, model: Model, thinking_level: str | None = None) -> None:
        self.model = model
        self.events: list[events.BlockEvent] = []
        """Events not yet delivered. The driver empties this list."""
        self.blocks: dict[Hashable, Block] = {}
        self.response_id: str | None = None
        self.response_model: str | None = None
        self.stop_reason: StopReason = "pending"
        self.raw_stop_reason: str | None = None
        self.failure: Failure | None = None
        self.finished = False
        """Set once nothing more is worth reading, so that a server that keeps the stream open does not hold us."""
        self._thinking_level = thinking_level
        self._counts: dict[str, int] = {}
        self._billed_usd: float | None = None
        self._usage: Usage | None = None
        self._timestamp = now_ms()
        self._started_s = time.monotonic()

    def open_text(self, key: Hashable) -> Block:
        if key not in self.blocks:
            self.events.append(events.TextStart(len(self.blocks)))
            self.blocks[key] = Block("text", len(self.blocks))
        return self.blocks[key]

    def open_thinking(self, key: Hashable) -> Block:
        if key not in self.blocks:
            self.events.append(events.ThinkingStart(len(self.blocks)))
            self.blocks[key] = Block("thinking", len(self.blocks))
        return self.blocks[key]

    def open_tool_call(self, key: Hashable, call_id: str, name: str) -> Block:
        """Start a call, or fill in an id or a name that came late."""
        if key not in self.blocks:
            self.events.append(events.ToolCallStart(len(self.blocks), call_id, name))
            self.blocks[key] = Block("toolCall", len(self.blocks))
        block = self.blocks[key]
        block.id, block.name = block.id or call_id, block.name or name
        return block

    def text(self, key: Hashable, delta: str) -> None:
        if delta:
            block = self.blocks.get(key) or self.open_text(key)
            block.pieces.append(delta)
            self.events.append(events.TextDelta(block.index, delta))

    def thinking(self, key: Hashable, delta: str) -> None:
        if delta:
            block = self.blocks.get(key) or self.open_thinking(key)
            block.pieces.append(delta)
            self.events.append(events.ThinkingDelta(block.index, delta))

    def tool_arguments(self, key: Hashable, fragment: str) -> None:
        """A piece of an open call's JSON. Pieces of a call that was never opened, a provider's own, are dropped."""
        if fragment and (block := self.blocks.get(key)):
            block.pieces.append(fragment)
            self.events.append(events.ToolCallDelta(block.index, fragment))

    def close(self, key: Hashable) -> None:
        block = self.blocks.get(key)
        if block is None or not block.open:
            return
        block.open = False
        match block.content():
            case TextContent(text=text):
                self.events.append(events.TextEnd(block.index, text))
            case ThinkingContent(thinking=text):
                self.events.append(events.ThinkingEnd(block.index, text))
            case ToolCall() as call:
                self.events.append(events.ToolCallEnd(block.index, call))

    def count(self, *, billed_usd: float | None = None, **counts: int | None) -> None:
        """Replace the named fields of `Usage`. Providers send running totals; `None` keeps the earlier figure."""
        self._counts |= {name: value for name, value in counts.items() if value is not None}
        self._billed_usd = self._billed_usd if billed_usd is None else billed_usd
        self._usage = None

    def stop(self, reason: StopReason, raw: str | None = None) -> None:
        """The provider said why the reply ends. Usage may still follow."""
        if self.failure is None:
            self.stop_reason, self.raw_stop_reason = reason, raw

    def fail(self, failure: Failure) -> None:
        self.failure = self.failure or failure
        self.stop_reason, self.finished = "error", True

    def finish(self) -> None:
        """No more input will come: close the open blocks. A reply that never said why it ends has been cut."""
        if self.stop_reason == "pending":
            self.fail(Failure(kind="network", message=f"{self.model.provider} ended the stream before the reply did."))
        if self.stop_reason not in ("error", "aborted"):
            for key in self.blocks:
                self.close(key)
        if self.stop_reason == "stop" and any(block.kind == "toolCall" for block in self.blocks.values()):
            self.stop_reason = "toolUse"

    @property
    def usage(self) -> Usage:
        if self._usage is None:
            self._usage = priced(self.model, self._counts, self._billed_usd)
        return self._usage

    def message(self) -> AssistantMessage:
        """The message as it stands. Takes time in proportion to its size, so it is never made per token."""
        aborted = "The request was aborted." if self.stop_reason == "aborted" else None
        return AssistantMessage(
            content=[block.content() for block in self.blocks.values()],
            api=self.model.api,
            provider=self.model.provider,
            model=self.model.id,
            usage=self.usage,
            stop_reason=self.stop_reason,
            timestamp=self._timestamp,
            response_id=self.response_id,
            response_model=self.response_model,
            raw_stop_reason=self.raw_stop_reason,
            error_message=self.failure.message if self.failure else aborted,
            failure=self.failure,
            duration_ms=round((time.monotonic() - self._started_s) * 1000),
            thinking_level=self._thinking_level,
        )
