"""Assembles one assistant message from what a protocol decodes, and emits the stream's events.

A protocol names the block that it is writing by any key that it likes. A key holds one open block at a time: writing
another kind of content to it closes that block and starts the next. Indexes, partial JSON and cost are settled here.
"""

import math
import os
import time
from collections.abc import Hashable
from typing import Literal

from pydantic_core import from_json

from pi_ai import events, jsonio
from pi_ai.cost import priced
from pi_ai.failure import Failure, FailureError
from pi_ai.jsonio import JsonObject
from pi_ai.messages import AssistantBlock, AssistantMessage, StopReason, TextContent, ThinkingContent, ToolCall, Usage
from pi_ai.model import Model
from pi_ai.record import now_ms
from pi_ai.transform.text import well_formed

BlockKind = Literal["text", "thinking", "toolCall"]

MAX_BLOCKS = 50_000
MAX_ARGUMENT_DEPTH = 64  # Far deeper, and pydantic can no longer write the message, nor a provider read it.


class Block:
    """A block as far as it has arrived."""

    def __init__(self, kind: BlockKind, index: int) -> None:
        self.kind = kind
        self.index = index
        self.pieces: list[str] = []
        self.signature: str | None = None
        self.redacted: bool | None = None
        self.id = ""
        self.name = ""
        self.whole = False
        """Whether the model got to the end of it."""
        self._high_surrogate = ""

    def add(self, delta: str) -> str:
        """Append a delta, and give it as it may be shown: half a character waits for its other half."""
        if not delta.isascii() or self._high_surrogate:
            delta, self._high_surrogate = self._high_surrogate + delta, ""
            if "\ud800" <= delta[-1] <= "\udbff":
                delta, self._high_surrogate = delta[:-1], delta[-1]
            delta = well_formed(delta)
        self.pieces.append(delta)
        return delta

    def content(self) -> AssistantBlock:
        text = "".join(self.pieces)
        if self.kind == "text":
            return TextContent(text=text, text_signature=self.signature)
        if self.kind == "thinking":
            return ThinkingContent(thinking=text, thinking_signature=self.signature, redacted=self.redacted)
        arguments, error = parse_arguments(text) if text or self.whole else ({}, "they are cut off")
        return ToolCall(
            id=self.id, name=self.name, arguments=arguments, thought_signature=self.signature, arguments_error=error
        )


def parse_arguments(text: str) -> tuple[JsonObject, str | None]:
    """The arguments, and why they cannot be trusted. Of cut-off text, the part that has arrived is given."""
    try:
        value, error = jsonio.loads(text.strip() or "{}"), None
    except ValueError as cause:
        error = f"they are cut off or are not valid JSON ({cause})"
        try:
            value = from_json(text.encode(errors="replace"), allow_partial="trailing-strings")
        except ValueError:
            value = None
    if value is None and error is None:
        return {}, None  # Some hosts write `null` for a call without parameters.
    if flaw := _flaw_in(value):
        return {}, flaw
    return (value, error) if isinstance(value, dict) else ({}, error or "they are not a JSON object")


def _flaw_in(value: object, depth: int = 0) -> str | None:
    """What would keep parsed JSON from being stored and sent back as it is."""
    if isinstance(value, dict | list):
        if depth == MAX_ARGUMENT_DEPTH:
            return f"they are nested deeper than the limit of {MAX_ARGUMENT_DEPTH} levels"
        items = value.values() if isinstance(value, dict) else value
        return next((flaw for item in items if (flaw := _flaw_in(item, depth + 1))), None)
    return "they hold a number that is not finite" if isinstance(value, float) and not math.isfinite(value) else None


class MessageBuilder:
    def __init__(self, model: Model, thinking_level: str | None = None) -> None:
        self.model = model
        self.events: list[events.BlockEvent] = []
        """Events not yet delivered. The driver empties this list."""
        self.blocks: list[Block] = []
        self.open: dict[Hashable, Block] = {}
        self.response_id: str | None = None
        self.response_model: str | None = None
        self.stop_reason: StopReason = "pending"
        self.raw_stop_reason: str | None = None
        self.failure: Failure | None = None
        self.finished = False
        """Set once nothing more is worth reading, so that a server that keeps the stream open does not hold us."""
        self._thinking_level = thinking_level
        self._call_ids: set[str] = set()
        self._counts: dict[str, int] = {}
        self._billed_usd: float | None = None
        self._price_factor = 1.0
        self._usage: Usage | None = None
        self._timestamp = now_ms()
        self._started_s = time.monotonic()

    def open_text(self, key: Hashable) -> Block:
        """The text block that is open under `key`, started if there is none."""
        block = self.open.get(key)
        if block is None or block.kind != "text":
            block = self._start(key, "text")
            self.events.append(events.TextStart(block.index))
        return block

    def open_thinking(self, key: Hashable) -> Block:
        """The thinking block that is open under `key`, started if there is none."""
        block = self.open.get(key)
        if block is None or block.kind != "thinking":
            block = self._start(key, "thinking")
            self.events.append(events.ThinkingStart(block.index))
        return block

    def open_tool_call(self, key: Hashable, call_id: str, name: str) -> Block:
        """Start a call. An id that is missing or was used before is replaced, so that results can be told apart."""
        block = self._start(key, "toolCall")
        block.name = name
        self.identify(block, call_id)
        self.events.append(events.ToolCallStart(block.index, block.id, name))
        return block

    def identify(self, call: Block, call_id: str) -> None:
        call.id = call_id if call_id and call_id not in self._call_ids else f"call_{os.urandom(12).hex()}"
        self._call_ids.add(call.id)

    def _start(self, key: Hashable, kind: BlockKind) -> Block:
        if len(self.blocks) == MAX_BLOCKS:
            message = f"{self.model.provider} sent more than the limit of {MAX_BLOCKS} blocks in one reply."
            raise FailureError(Failure(kind="provider", message=message))
        self.close(key)
        block = self.open[key] = Block(kind, len(self.blocks))
        self.blocks.append(block)
        return block

    def text(self, key: Hashable, delta: str | None) -> None:
        if delta:
            block = self.open_text(key)
            if delta := block.add(delta):
                self.events.append(events.TextDelta(block.index, delta))

    def thinking(self, key: Hashable, delta: str | None) -> None:
        if delta:
            block = self.open_thinking(key)
            if delta := block.add(delta):
                self.events.append(events.ThinkingDelta(block.index, delta))

    def tool_arguments(self, key: Hashable, fragment: str | None) -> None:
        """A piece of an open call's JSON. Pieces of a call that was never opened, a provider's own, are dropped."""
        if fragment and (block := self.open.get(key)) and block.kind == "toolCall" and (text := block.add(fragment)):
            self.events.append(events.ToolCallDelta(block.index, text))

    def settle(self, key: Hashable, final: str) -> None:
        """Take the server's last word on an open block's whole text. What only adds to the deltas is one more delta."""
        block = self.open[key]
        streamed = "".join(block.pieces)
        if final.startswith(streamed):
            write = {"text": self.text, "thinking": self.thinking, "toolCall": self.tool_arguments}[block.kind]
            write(key, final[len(streamed) :])
        else:
            block.pieces[:] = [well_formed(final)]

    def close(self, key: Hashable) -> None:
        if block := self.open.pop(key, None):
            block.whole = not self._ran_out_before_arguments(block)
            match block.content():
                case TextContent(text=text):
                    self.events.append(events.TextEnd(block.index, text))
                case ThinkingContent(thinking=text):
                    self.events.append(events.ThinkingEnd(block.index, text))
                case ToolCall() as call:
                    self.events.append(events.ToolCallEnd(block.index, call))

    def _ran_out_before_arguments(self, block: Block) -> bool:
        """No argument text means `{}`, unless the output limit fell there."""
        return self.stop_reason == "length" and block is self.blocks[-1] and not block.pieces

    def count(self, *, billed_usd: float | None = None, price_factor: float = 1, **counts: int | None) -> None:
        """Replace the named fields of `Usage`. Providers send running totals; `None` keeps the earlier figure."""
        self._counts |= {name: max(value, 0) for name, value in counts.items() if value is not None}
        self._billed_usd = self._billed_usd if billed_usd is None else billed_usd
        self._price_factor = price_factor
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
        if self.stop_reason in ("error", "aborted"):
            return
        for key in list(self.open):
            self.close(key)
        if self.blocks and self._ran_out_before_arguments(self.blocks[-1]):
            self.blocks[-1].whole = False
        if self.stop_reason in ("stop", "toolUse"):
            self.stop_reason = "toolUse" if self._call_ids else "stop"

    @property
    def usage(self) -> Usage:
        if self._usage is None:
            self._usage = priced(self.model, self._counts, self._billed_usd, self._price_factor)
        return self._usage

    @usage.setter
    def usage(self, usage: Usage) -> None:
        """For a server that does its own pricing."""
        self._usage = usage

    def message(self) -> AssistantMessage:
        """The message as it stands. Takes time in proportion to its size, so it is never made per token."""
        aborted = "The request was aborted." if self.stop_reason == "aborted" else None
        return AssistantMessage(
            content=[block.content() for block in self.blocks],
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
